#include "sanitizer/instrument.h"

#include "sanitizer/races.h"
#include "sanitizer/undefined.h"

namespace lanewise::sanitizer {
namespace {

class Instrumenter final : public Rewriter {
 public:
  Instrumenter(Module& module, uint32_t first_marker, const Request& request)
      : Rewriter(module.entry()),
        p_(module, *this, out(), request),
        caches_(add_caches()),
        undefined_(p_, first_marker),
        races_(p_) {
    p_.plan.verdicts = p_.reserve(kCellBytes * module.interface.invocations());
  }

  Plan& plan() { return p_.plan; }

 protected:
  void visit(const Instruction& it) override {
    if (it.position == 1) {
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
  // Control flow.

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

  // A construct has the line of what came before it.
  Location location_of(const Instruction& loop) const {
    for (const Instruction& it : source().all_in(loop.contents())) {
      if (it.location.line != 0 && !has(it.op, Property::construct)) return it.location;
    }
    return loop.location;
  }

  // A loop within the one that is stuck keeps starting afresh, so it is not blamed.
  void check_time(const Instruction& loop) {
    const Expr now = clock();
    p_.when(kTicksInLimit <= now, [&] {
      p_.when(p_.number(kTicksInLimit / 2) <= now - loop_starts_.at(loop.position), [&] {
        out().set_location(location_of(loop));
        p_.tell(p_.add_site({.kind = Site::Kind::loop}));
        out().emit_break(out().function().root());
      });
    });
  }

  void visit_terminator(const Instruction& it) {
    if (it.op == Op::break_) undefined_.send(it.operands, source()[it.target].results);
    if (it.op == Op::continue_) {
      if (p_.request.has_time_limit) check_time(source()[it.parent]);
      undefined_.send(it.operands, source()[it.parent].parameters);
    }
    copy(it);
  }

  // Memory.

  // Those that check_bounds cannot guard.
  bool is_by_address(const Instruction& it) const {
    if (!has(it.op, Property::access) || it.attributes.space != Space::buffer || it.attributes.is_trusted) return false;
    const auto comes_from = [&](Op op) { return source().producer(it.base(), op) != nullptr; };
    if (p_.module.interface.stage != Stage::kernel) return comes_from(Op::bitcast);
    return !source().variable(it.base()) && !comes_from(Op::buffer) && !comes_from(Op::image_texel) &&
           !comes_from(Op::push_constants);
  }

  std::map<Position, uint32_t> add_caches() {
    std::map<Position, uint32_t> caches;
    for (const Instruction& it : source()) {
      if (is_by_address(it))
        caches[it.position] = std::exchange(p_.plan.kept_bytes, p_.plan.kept_bytes + sizeof(RangeCache));
    }
    return caches;
  }

  // Only an address outside the last buffer that this access used goes to the host.
  Expr is_in_some_buffer(const Instruction& access) {
    const uint32_t cache = caches_.at(access.position);
    const uint32_t bytes = source().access_bytes(access);
    const auto cached = [&](uint32_t field) { return p_.load(p_.thread(), p_.number(0), cache + field, Type::i64); };
    const Expr address = p_.map(access.base()).as(Type::i64) + p_.offset_of(access).resize_signed(Type::i64);
    const Expr offset = address - cached(offsetof(RangeCache, start));
    const Expr size = cached(offsetof(RangeCache, size));
    out().begin_if((offset < size) & (offset + bytes <= size), std::array{Type::i1});
    out().emit_yield(std::array{out().boolean(true)});
    out().begin_else();
    const Site site{
        .kind = Site::Kind::address, .writes = has(access.op, Property::writes), .bytes = bytes, .index = cache};
    p_.tell(p_.add_site(site), {address.resize_unsigned(Type::i32), (address >> 32U).resize_unsigned(Type::i32)});
    const Expr slot = p_.query(Op::local_index) * kCellBytes;
    out().emit_yield(std::array<Value, 1>{differs(p_.load(p_.thread(), slot, p_.plan.verdicts), 0)});
    return {out(), out().end()[0]};
  }

  void copy_if(Expr condition, const Instruction& access) {
    const std::vector<Type> types = source().types(access.results);
    std::vector<Value> zeros;
    for (const Type type : types) zeros.push_back(out().constant(type, 0));
    out().begin_if(condition, types);
    copy(access);
    out().emit_yield(map_all(access.results));
    out().begin_else();
    out().emit_yield(zeros);
    bind_all(access.results, out().end());
  }

  void visit_access(const Instruction& it) {
    undefined_.require(it.operands.first(2), "an address");
    if (it.attributes.space == Space::buffer)
      undefined_.require(it.data(), it.attributes.is_trusted ? "an output" : p_.name_of(it.base()));
    races_.synchronize(it);
    races_.access(it, [&] { is_by_address(it) ? copy_if(is_in_some_buffer(it), it) : copy(it); });
    undefined_.follow(it);
  }

  // The image operations skip such a texel by themselves.
  void check_texel(const Instruction& it) {
    constexpr size_t kTexelOperands = 6;
    const std::span<const Value> texel = it.operands.first(kTexelOperands);
    undefined_.require(texel, "an address");
    undefined_.require(it.operands.subspan(kTexelOperands), p_.name_of(texel[0]));
    if (p_.request.has_robust_images) return;
    const std::vector<Value> place = map_all(texel);
    const Expr exists(out(), out().append(Op::image_texel, place, std::array{Type::ptr, Type::i32, Type::i1})[2]);
    const Site site{.kind = Site::Kind::texel, .subject = p_.name_of(texel[0]), .writes = it.op != Op::image_load};
    p_.when(~exists, [&] { p_.tell(p_.add_site(site), {place[1], place[2], place[3]}); });
  }

  void report_bounds(const Instruction& finding) {
    const Instruction& guard = source()[finding.parent];
    const bool is_of_buffer = guard.op == Op::if_ && source()[guard.position + 1].attributes.space == Space::buffer;
    if (is_of_buffer && p_.request.has_robust_buffers) return;
    p_.tell(p_.add_site({.kind = Site::Kind::bounds, .index = finding.attributes.index}), map_all(finding.operands));
  }

  void visit_other(const Instruction& it) {
    if (has(it.op, Property::atomic)) races_.synchronize(it);
    if (it.op == Op::image_load || it.op == Op::image_store || it.op == Op::image_texel) check_texel(it);
    if (it.op == Op::barrier) {
      races_.barrier(it, [&] { copy(it); });
    } else if (is_bounds_finding(it)) {
      report_bounds(it);
    } else {
      copy(it);
      undefined_.follow(it);
    }
  }

  Probes p_;
  std::map<Position, uint32_t> caches_;
  Undefined undefined_;
  Races races_;
  std::map<Position, Expr> loop_starts_;
};

}  // namespace

Plan instrument(Module& module, uint32_t first_marker, const Request& request) {
  Instrumenter instrumenter(module, first_marker, request);
  module.functions.back() = instrumenter.run();
  return std::move(instrumenter.plan());
}

}  // namespace lanewise::sanitizer
