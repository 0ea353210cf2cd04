#include "tools/sanitizer/instrument.h"

#include "analysis/joins.h"
#include "analysis/uses.h"
#include "ir/image.h"
#include "maths/integers.h"
#include "passes/guard.h"
#include "tools/sanitizer/races.h"
#include "tools/sanitizer/undefined.h"

namespace lanewise::sanitizer {
namespace {

// Walks the shader once and adds every check. It emits those of bounds, addresses and time itself, and leaves the
// others to RaceChecks and UndefinedValueTracker.
class Instrumenter final : public Guarder {
 public:
  Instrumenter(Module& module, const FlattenResult& flattening, const InstrumentOptions& request)
      : Guarder(module.entry()),
        p_(module, *this, out(), request, flattening),
        uses_(source()),
        caches_(add_caches()),
        undefined_(p_),
        races_(p_) {
    p_.plan.verdicts = p_.reserve(sizeof(uint64_t) * module.interface.invocations());
  }

  InstrumentedLayout& plan() { return p_.plan; }

 protected:
  void visit(const Instruction& it) override {
    if (it.position == 1) {
      p_.set_helper({out(), out().boolean(false)});
      races_.start();
      undefined_.start();
    }
    const Instruction& parent = source()[it.parent];
    if (parent.op == Op::loop && it.position == parent.position + 1) undefined_.receive(parent.parameters);
    if (has(it.op, Property::construct)) {
      visit_construct(it);
    } else if (has(it.op, Property::terminator)) {
      visit_terminator(it);
    } else if (undefined_.loads_marker(it)) {
      bind(it.result(), out().constant(source().type(it.result()), 0));
      undefined_.follow(it);
    } else if (has(it.op, Property::access)) {
      visit_access(it);
    } else {
      visit_other(it);
    }
  }

 private:
  bool is_bounds_finding(const Instruction& it) const {
    return it.op == Op::print && p_.module.interface.messages[it.attributes.index].kind == Message::Kind::finding;
  }
  Expr clock() const {
    return p_.load(p_.out.emit(Op::buffer, {p_.number(0)}, {.index = p_.plan.clock_resource}), p_.number(0), 0);
  }

  void visit_construct(const Instruction& it) {
    if (it.op == Op::if_)
      undefined_.require(it.operands, is_bounds_finding(source()[it.else_begin]) ? "an address" : "a branch");
    if (it.op == Op::loop) undefined_.send(it.operands, it.parameters);
    if (it.op == Op::loop && p_.request.has_time_limit) loop_starts_.insert_or_assign(it.position, clock());
    copy(it);
    if (out().is_reachable()) undefined_.receive(it.results);
  }

  // A loop inherits the line of whatever came before it, so the first line of its body is a better place to report.
  Location location_of(const Instruction& loop) const {
    for (const Instruction& it : source().all_in(loop.contents())) {
      if (it.location.line != 0 && !has(it.op, Property::construct)) return it.location;
    }
    return loop.location;
  }

  // Emits code that reports the loop and ends the shader, if the time limit has passed and this loop has run for at
  // least half of the limit. The second condition avoids blaming a short loop that is nested in the endless one.
  void check_time(const Instruction& loop) {
    const Expr now = clock();
    p_.when(kTicksInLimit <= now, [&] {
      p_.when(p_.number(kTicksInLimit / 2) <= now - loop_starts_.at(loop.position), [&] {
        out().set_location(location_of(loop));
        p_.emit_event(p_.add_site({.kind = Site::Kind::loop}));
        out().emit_break(out().function().root());
      });
    });
  }

  void visit_terminator(const Instruction& it) {
    if (it.op == Op::continue_ && p_.request.has_time_limit) check_time(source()[it.parent]);
    undefined_.send(it.operands, receivers_of(source(), it));
    copy(it);
  }

  bool has_unknown_base(const Instruction& it) const {
    if (!has(it.op, Property::access) || it.attributes.is_trusted) return false;
    const auto comes_from = [&](Op op) { return source().producer(it.base(), op) != nullptr; };
    return it.attributes.space != Space::shared && it.attributes.space != Space::private_ &&
           !source().variable(it.base()) && !comes_from(Op::buffer) && !comes_from(Op::image_texel) &&
           !comes_from(Op::push_constants);
  }

  // check_bounds cannot guard an access whose buffer is unknown, so its address is looked up at run time.
  bool needs_address_check(const Instruction& it) const {
    if (!has_unknown_base(it) || it.attributes.space == Space::constant) return false;
    return p_.module.interface.stage == Stage::kernel || source().producer(it.base(), Op::bitcast) != nullptr;
  }

  std::map<Position, uint32_t> add_caches() {
    std::map<Position, uint32_t> caches;
    for (const Instruction& it : source()) {
      if (needs_address_check(it))
        caches[it.position] = std::exchange(p_.plan.kept_bytes, p_.plan.kept_bytes + sizeof(RangeCache));
    }
    return caches;
  }

  Expr choose(Expr condition, const std::function<Expr()>& yes, const std::function<Expr()>& no) {
    out().begin_if(condition, std::array{Type::i64});
    out().emit_yield(std::array<Value, 1>{yes()});
    out().begin_else();
    out().emit_yield(std::array<Value, 1>{no()});
    return {out(), out().end()[0]};
  }

  // Returns the `distance` of the RangeCache for the buffer that holds the access, or 0 if no buffer does. The host is
  // asked only when the address is outside the buffer that this access used last.
  Expr find_buffer(const Instruction& access, Expr address) {
    const uint32_t cache = caches_.at(access.position);
    const uint32_t bytes = source().access_bytes(access);
    const auto cached = [&](uint32_t field) { return p_.load(p_.thread(), p_.number(0), cache + field, Type::i64); };
    const Expr offset = address - cached(offsetof(RangeCache, start));
    const Expr size = cached(offsetof(RangeCache, size));
    const Expr distance = cached(offsetof(RangeCache, distance));
    const auto ask_host = [&] {
      const Site site{.kind = Site::Kind::address,
                      .writes = has(access.op, Property::writes),
                      .is_physical = p_.module.interface.stage != Stage::kernel && needs_address_check(access),
                      .is_checked = needs_address_check(access),
                      .bytes = bytes,
                      .index = cache};
      p_.emit_event(p_.add_site(site), {maths::low_word(address), maths::high_word(address)});
      return p_.load(p_.thread(), p_.query(Op::local_index) * sizeof(uint64_t), p_.plan.verdicts, Type::i64);
    };
    return choose((offset < size) & (offset + bytes <= size), [&] { return distance; }, ask_host);
  }

  void access_by_address(const Instruction& access) {
    const Expr address = p_.map(access.base()).as(Type::i64) + p_.offset_of(access).resize_signed(Type::i64);
    const Expr is_of_buffer(out(), access.attributes.space != Space::generic
                                       ? out().boolean(true)
                                       : out().emit(Op::points_into, {address.as(Type::ptr)},
                                                    {.index = static_cast<uint32_t>(Space::buffer)}));
    const Expr distance =
        choose(is_of_buffer, [&] { return find_buffer(access, address); }, [&] { return address.number(0); });
    if (needs_address_check(access)) {
      guard(differs(distance, 0) | ~is_of_buffer, access, [&] { copy(access); });
    } else {
      copy(access);
    }
  }

  void visit_access(const Instruction& it) {
    undefined_.require(it.operands.first(2), "an address");
    if (it.attributes.space == Space::buffer)
      undefined_.require(it.data(), it.attributes.is_trusted ? "an output" : p_.name_of(it.base()));
    races_.synchronize(it);
    races_.access(it, [&] { caches_.contains(it.position) ? access_by_address(it) : copy(it); });
    undefined_.follow(it);
  }

  Expr boolean(bool value) { return {out(), out().boolean(value)}; }
  Robustness robustness_of(uint32_t resource) const {
    return resource < p_.request.robustness.size() ? p_.request.robustness[resource] : Robustness();
  }
  // Tests whether the access is an atomic whose result is used. Vulkan's robustness features drop an atomic that is out
  // of bounds but leave its result undefined, so using the result is an error even with those features.
  bool needs_old_value(const Instruction& access) const {
    return has(access.op, Property::access) && has(access.op, Property::writes) && !access.results.empty() &&
           !uses_.of(access.result()).empty();
  }

  Expr is_defined_texel(const Instruction& it) {
    const Instruction* descriptor = source().producer(it.operands[0], Op::buffer);
    const auto needs_texel = [&](Position user) { return needs_old_value(source()[user]); };
    if (descriptor == nullptr ||
        (it.op == Op::image_texel && std::ranges::any_of(uses_.of(it.results[0]), needs_texel)))
      return boolean(false);
    const Robustness robustness = robustness_of(descriptor->attributes.index);
    const Expr levels(out(), out().emit(Op::image_size, {map(it.operands[0]), p_.number(0)},
                                        {.index = static_cast<uint32_t>(ImageSize::levels)}));
    const Expr has_level = p_.map(it.operands[4]) < levels;
    return select(equal(levels, 0), boolean(robustness.defines_null),
                  select(has_level, boolean(robustness.defines_overruns), boolean(robustness.defines_missing_levels)));
  }

  // This only reports a texel outside the image. No guard is needed, since the image operations skip it themselves.
  void check_texel(const Instruction& it) {
    const std::span<const Value> texel = it.operands.first(kTexelOperands);
    undefined_.require(texel, "an address");
    undefined_.require(it.operands.subspan(kTexelOperands), p_.name_of(texel[0]));
    const Expr exists(out(), p_.find_texel(texel)[2]);
    const Site site{.kind = Site::Kind::texel, .subject = p_.name_of(texel[0]), .writes = it.op != Op::image_load};
    p_.when(~exists, [&] { p_.emit_event(p_.add_site(site), map_all(texel.subspan(1, 3)), is_defined_texel(it)); });
  }

  Expr is_defined_overrun(const Instruction& finding) {
    const auto buffer = p_.flattening.overrun_buffers.find(finding.attributes.index);
    if (buffer == p_.flattening.overrun_buffers.end() || needs_old_value(source()[finding.parent + 1]))
      return boolean(false);
    if (!buffer->second) return boolean(has_robust_storage());
    const Robustness robustness = robustness_of(*buffer->second);
    const Expr size = p_.map(finding.operands[1]);
    return select(equal(size, 0), boolean(robustness.defines_null), boolean(robustness.defines_overruns));
  }

  // Tests whether robustness defines out-of-bounds accesses for any buffer. This decides for an access whose buffer is
  // chosen at run time, since that is always a storage buffer, and all storage buffers have the same robustness.
  bool has_robust_storage() const {
    for (size_t i = 0; i < p_.request.robustness.size(); ++i) {
      if (p_.module.interface.resources[i].kind == Resource::Kind::buffer && p_.request.robustness[i].defines_overruns)
        return true;
    }
    return false;
  }

  // The offset is sent as two words, because it has 64 bits in an OpenCL kernel.
  void report_bounds(const Instruction& finding) {
    const Expr place = p_.map(finding.operands[0]).resize_unsigned(Type::i64);
    p_.emit_event(p_.add_site({.kind = Site::Kind::bounds, .index = finding.attributes.index}),
                  {maths::low_word(place), maths::high_word(place), map(finding.operands[1])},
                  is_defined_overrun(finding));
  }

  void visit_other(const Instruction& it) {
    if (has(it.op, Property::atomic)) races_.synchronize(it);
    if (it.op == Op::image_load || it.op == Op::image_store || it.op == Op::image_texel) check_texel(it);
    if (it.op == Op::barrier) {
      races_.barrier(it, [&] { copy(it); });
    } else if (is_bounds_finding(it)) {
      report_bounds(it);
    } else if (it.op == Op::print && it.attributes.index == p_.flattening.helper_message) {
      p_.set_helper(p_.map(it.operands[0]));
    } else {
      copy(it);
      undefined_.follow(it);
    }
  }

  Probes p_;
  Uses uses_;
  std::map<Position, uint32_t> caches_;
  UndefinedValueTracker undefined_;
  RaceChecks races_;
  std::map<Position, Expr> loop_starts_;
};

}  // namespace

InstrumentedLayout instrument(Module& module, const FlattenResult& flattening, const InstrumentOptions& request) {
  Instrumenter instrumenter(module, flattening, request);
  module.functions.back() = instrumenter.run();
  return std::move(instrumenter.plan());
}

}  // namespace lanewise::sanitizer
