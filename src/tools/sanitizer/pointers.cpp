#include "tools/sanitizer/pointers.h"

#include <fmt/format.h>

#include <cstring>

#include "analysis/objects.h"
#include "maths/integers.h"
#include "tools/sanitizer/check.h"

namespace lanewise::sanitizer {
namespace {

// An address below this is taken for a null pointer plus an offset.
constexpr uint64_t kNullBytes = 1 << 20;

// The host's verdict on an address is one of these, or else the distance of the WrittenBits of the buffer it is in. The
// thread's memory starts with a verdict for each invocation.
constexpr uint64_t kInNoBuffer = 0;
constexpr uint64_t kAllWritten = 1;

// Remembers the buffer that an access used last, so that it seldom has to ask the host.
struct RangeCache {
  uint64_t start = 0;
  uint64_t size = 0;
  uint64_t verdict = kInNoBuffer;
};

bool look_up(const Event& event, const Site& site, const EventContext& context) {
  RangeCache cache;
  if (const auto buffer = context.memory.find_reachable(event.wide_operand(), site.bytes)) {
    const std::shared_ptr<WrittenBits> bits = context.memory.written_bits_of(*buffer);
    cache = {start_of(*buffer), buffer->size(), bits != nullptr ? bits->distance() : kAllWritten};
    std::memcpy(context.thread_memory + site.index, &cache, sizeof(cache));
  }
  std::memcpy(context.thread_memory + (event.invocation * sizeof(cache.verdict)), &cache.verdict,
              sizeof(cache.verdict));
  return cache.verdict == kInNoBuffer;
}

Finding describe_stray(const Describer& describer, const EventGroup& group) {
  const Site& site = describer.site(group.event.site);
  const uint64_t address = group.event.wide_operand();
  const std::string access = fmt::format("a {} of {} bytes", read_or_write(site.writes), site.bytes);
  if (address < kNullBytes) {
    return describer.finding(Bug::invalid_pointer, group,
                             fmt::format("{} through a null pointer, at address {:#x}", access, address));
  }
  if (const std::optional<std::string> freed = name_of_freed(bytes_between(address, address + 1)))
    return describer.finding(Bug::invalid_pointer, group, fmt::format("{} is in {}", access, *freed));
  return describer.finding(Bug::out_of_bounds, group,
                           fmt::format("{} at address {:#x} is in no {}", access, address, site.subject));
}

constexpr SiteKind kLookUp{.describe = describe_stray, .answer = look_up};
constexpr SiteKind kStray{.describe = describe_stray};

bool may_reach(const Instruction& access, Space space) {
  if (space == Space::constant && has(access.op, Property::writes)) return false;
  const Space named = access.attributes.space;
  // A kernel's `constant` arguments are buffers.
  return named == space || named == Space::generic || (named == Space::constant && space == Space::buffer);
}

Site site_for(const SiteKind& kind, const Function& function, const Instruction& access) {
  return {.kind = &kind,
          .subject = may_reach(access, Space::buffer) ? "buffer" : "variable",
          .writes = has(access.op, Property::writes),
          .bytes = function.access_bytes(access)};
}

}  // namespace

bool needs_pointer_check(const Module& module, const Instruction& it) {
  if (!has(it.op, Property::access) || it.attributes.is_trusted || !has_unknown_base(module.entry(), it)) return false;
  const Space space = it.attributes.space;
  return module.interface.stage == Stage::kernel || space == Space::buffer || space == Space::shared;
}

bool may_point_into_buffer(const Module& module, const Instruction& it) {
  return needs_pointer_check(module, it) && may_reach(it, Space::buffer);
}

DispatchMemory::Pointers pointers_in(const Module& module) {
  DispatchMemory::Pointers pointers;
  for (const Instruction& it : module.entry()) {
    if (!may_point_into_buffer(module, it)) continue;
    const bool is_device_address =
        module.interface.stage != Stage::kernel && module.entry().producer(it.base(), Op::bitcast) != nullptr;
    (is_device_address ? pointers.reach_addressable_buffers : pointers.reach_descriptors) = true;
  }
  return pointers;
}

PointerChecks::PointerChecks(Probes& probes) : p_(probes), escaping_(escaping_variables(p_.source)) {
  for (const Variable& variable : p_.module.variables) {
    for (const Variable::Reference& reference : variable.references) escaping_.insert(reference.variable);
  }
  for (const Instruction& it : p_.source) {
    if (!may_point_into_buffer(p_.module, it)) continue;
    if (caches_.empty()) p_.reserve(sizeof(uint64_t) * p_.module.interface.invocations());
    caches_[it.position] = p_.reserve(sizeof(RangeCache));
  }
  p_.plan.kept_bytes = p_.plan.thread_bytes;
}

void PointerChecks::check_and_emit(const Instruction& access) {
  p_.expect_unwritten_bytes(access);
  std::vector<uint32_t> shared;
  for (const uint32_t index : escaping_) {
    if (p_.module.variables[index].space == Space::shared && may_reach(access, Space::shared)) shared.push_back(index);
  }
  const Results results = in_shared_variables(access, p_.address_of(access), shared);
  for (size_t i = 0; i < results.size(); ++i) p_.bind(access.results[i], results[i]);
}

PointerChecks::Results PointerChecks::either(const Instruction& access, Expr condition, const Arm& yes,
                                             const Arm& no) const {
  if (p_.out.function().constant(condition) == 0) return no();
  p_.out.begin_if(condition, p_.source.types(access.results));
  p_.out.emit_yield(yes());
  p_.out.begin_else();
  p_.out.emit_yield(no());
  const ValueRange results = p_.out.end();
  return {results.begin(), results.end()};
}

PointerChecks::Results PointerChecks::emit(const Instruction& access, Value base, Value offset,
                                           const Attributes& attributes) const {
  std::vector<Value> operands = {base, offset};
  for (const Value value : access.data()) operands.push_back(p_.map(value));
  const ValueRange results = p_.out.append(access.op, operands, p_.source.types(access.results), attributes);
  return {results.begin(), results.end()};
}

Expr PointerChecks::fits(const Instruction& access, Expr address, Value start, uint32_t size) const {
  const uint32_t bytes = p_.source.access_bytes(access);
  return address - address.with(start).as(Type::i64) < (size >= bytes ? size - bytes + 1 : 0);
}

// Each of these accesses names its variable, so the race detector treats it like any other access to that variable.
PointerChecks::Results PointerChecks::in_shared_variables(const Instruction& access, Expr address,
                                                          std::span<const uint32_t> variables) {
  if (variables.empty()) return in_own_memory(access, address);
  const Expr start(p_.out, p_.out.address(variables[0]));
  Attributes attributes = access.attributes;
  attributes.space = Space::shared;
  attributes.displacement = 0;
  return either(
      access, fits(access, address, start, p_.module.variables[variables[0]].size),
      [&] { return emit(access, start, maths::low_word(address - start.as(Type::i64)), attributes); },
      [&] { return in_shared_variables(access, address, variables.subspan(1)); });
}

// Handles the memory in which there can be no race: private and constant variables, and a kernel's arguments.
PointerChecks::Results PointerChecks::in_own_memory(const Instruction& access, Expr address) {
  Expr is_own(p_.out, p_.out.boolean(false));
  if (p_.module.interface.stage == Stage::kernel) {
    for (const uint32_t index : escaping_) {
      const Variable& variable = p_.module.variables[index];
      if (variable.space != Space::shared && may_reach(access, variable.space))
        is_own = is_own | fits(access, address, p_.out.address(index), variable.size);
    }
    if (may_reach(access, Space::constant))
      is_own = is_own | fits(access, address, p_.query(Op::push_constants), kMaxArgumentBytes);
  }
  Attributes attributes = access.attributes;
  attributes.is_trusted = true;
  return either(
      access, is_own, [&] { return emit(access, p_.map(access.base()), p_.map(access.offset()), attributes); },
      [&] { return in_buffer(access, address); });
}

PointerChecks::Results PointerChecks::in_buffer(const Instruction& access, Expr address) {
  const auto skip = [&] {
    Results zeros;
    for (const Value result : access.results) zeros.push_back(p_.out.constant(p_.source.type(result), 0));
    return zeros;
  };
  if (!caches_.contains(access.position)) {
    p_.emit_event(p_.add_site(site_for(kStray, p_.source, access)),
                  {maths::low_word(address), maths::high_word(address)});
    return skip();
  }
  const Expr verdict = find_buffer(access, address);
  const auto perform = [&] {
    p_.find_unwritten_bytes(access, select(equal(verdict, kAllWritten), 0, verdict));
    Attributes attributes = access.attributes;
    attributes.space = Space::buffer;
    return emit(access, p_.map(access.base()), p_.map(access.offset()), attributes);
  };
  return either(access, differs(verdict, kInNoBuffer), perform, skip);
}

// Gives the verdict on an address. The host is asked only if the address is outside the buffer that was used last.
Expr PointerChecks::find_buffer(const Instruction& access, Expr address) {
  Site site = site_for(kLookUp, p_.source, access);
  site.index = caches_.at(access.position);
  const auto cached = [&](uint32_t field) { return p_.load(p_.thread(), p_.number(0), site.index + field, Type::i64); };
  const Expr offset = address - cached(offsetof(RangeCache, start));
  const Expr size = cached(offsetof(RangeCache, size));
  const Expr verdict = cached(offsetof(RangeCache, verdict));
  const auto ask_host = [&] {
    p_.emit_event(p_.add_site(site), {maths::low_word(address), maths::high_word(address)});
    p_.flush();
    return p_.load(p_.thread(), p_.query(Op::local_index) * sizeof(uint64_t), 0, Type::i64);
  };
  const Expr room = size.apply(Op::umax, site.bytes - 1) - (site.bytes - 1);
  return p_.choose(offset < room, Type::i64, [&] { return verdict; }, ask_host);
}

}  // namespace lanewise::sanitizer
