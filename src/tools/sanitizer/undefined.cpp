#include "tools/sanitizer/undefined.h"

#include <algorithm>

#include "analysis/joins.h"
#include "analysis/objects.h"
#include "ir/limits.h"
#include "support/bits.h"

namespace lanewise::sanitizer {
namespace {

// A shadow variable of up to this many words is cleared by separate stores and not by a loop, so that it can still be
// promoted to SSA values.
constexpr uint32_t kMostUnrolledCells = 256;

constexpr uint32_t kCellBytes = 4;

// Returns each variable's granule, which is the size of the smallest value that is loaded from it or stored to it, but
// at most a word. A variable that is never accessed gets 0.
std::vector<uint32_t> granules_of_variables(const Module& module) {
  const Function& function = module.entry();
  std::vector<uint32_t> granules(module.variables.size());
  for (const Instruction& it : function) {
    const std::optional<uint32_t> variable = accessed_variable(function, it);
    if (!variable) continue;
    uint32_t& granule = granules[*variable];
    granule = std::min(granule != 0 ? granule : kCellBytes, byte_size(function.access_type(it)));
  }
  return granules;
}

// Converts a byte offset in a variable to an offset in its shadow, which has one cell for every `granule` bytes.
Expr cell_at(Expr offset, uint32_t granule) { return offset << trailing_zeros(kCellBytes / granule); }

bool is_shift(Op op) { return op == Op::shl || op == Op::lshr || op == Op::ashr; }
bool is_shuffle(Op op) { return op == Op::shuffle || op == Op::shuffle_xor; }

}  // namespace

UndefinedValueTracker::UndefinedValueTracker(Probes& probes)
    : p_(probes), markers_(p_.flattening.first_marker, p_.module.variables.size()), origins_(p_.source) {
  add_shadows(markers_.first);
  find_maybe_undefined();
}

void UndefinedValueTracker::add_shadows(uint32_t first_marker) {
  const std::vector<uint32_t> granules = granules_of_variables(p_.module);
  // These variables cannot be tracked, since a write through a pointer to one would be missed.
  const std::set<uint32_t> escaping = variables_used_as_values(p_.source);
  uint64_t private_bytes = VariableLayout(p_.module).size(Space::private_);
  for (uint32_t index = 0; index < first_marker; ++index) {
    if (granules[index] == 0 || escaping.contains(index)) continue;
    const Space space = p_.module.variables[index].space;
    Shadow shadow{granules[index], divide_up(p_.module.variables[index].size, granules[index]) * kCellBytes};
    if (space == Space::shared) {
      shadow.start = p_.reserve(shadow.bytes);
    } else if (space == Space::private_ && private_bytes + shadow.bytes <= kMaxPrivateBytes / 2) {
      private_bytes += shadow.bytes;
      shadow.variable = p_.module.add_variable({.name = "sanitizer", .size = shadow.bytes});
    } else if (space == Space::private_) {
      shadow.stride = shadow.bytes;
      shadow.start = p_.reserve(shadow.bytes * p_.module.interface.invocations());
    } else {
      continue;
    }
    shadows_.emplace(index, shadow);
  }
}

bool UndefinedValueTracker::loads_marker(const Instruction& it) const {
  const std::optional<uint32_t> variable = it.op == Op::load ? p_.source.variable(it.base()) : std::nullopt;
  return variable && *variable >= markers_.first && *variable < markers_.second &&
         p_.module.variables[*variable].space == Space::shared;
}

const UndefinedValueTracker::Shadow* UndefinedValueTracker::shadow_of(const Instruction& it) const {
  const std::optional<uint32_t> variable = accessed_variable(p_.source, it);
  return variable && shadows_.contains(*variable) ? &shadows_.at(*variable) : nullptr;
}

bool UndefinedValueTracker::makes_undefined(const Instruction& it) const {
  if (!is_shift(it.op)) return is_shuffle(it.op) || loads_marker(it) || shadow_of(it) != nullptr;
  // OpenCL C defines a shift by any count, so only a shader's shift can be too wide.
  return it.attributes.exact && p_.module.interface.stage != Stage::kernel &&
         p_.source.constant(it.operands[1]).value_or(UINT32_MAX) >= bit_width(p_.source.type(it.result()));
}

// Finds the values that may be undefined or depend on one that is. The other values need no tracking code.
void UndefinedValueTracker::find_maybe_undefined() {
  ValueMap<std::vector<Value>> dependents(p_.source);
  std::vector<Value> pending;
  for (const Instruction& it : p_.source) {
    const ValueRange receivers = receivers_of(p_.source, it);
    for (size_t i = 0; i < receivers.size(); ++i) dependents[it.operands[i]].push_back(receivers[i]);
    if (makes_undefined(it)) std::ranges::copy(it.results, std::back_inserter(pending));
    if (!has(it.op, Property::arithmetic | Property::convergent) && it.op != Op::call_pure) continue;
    for (const Value operand : it.operands) std::ranges::copy(it.results, std::back_inserter(dependents[operand]));
  }
  may_be_undefined_.resize(p_.source.value_count());
  while (!pending.empty()) {
    const Value value = pending.back();
    pending.pop_back();
    if (may_be_undefined_[index_of(value)]) continue;
    may_be_undefined_[index_of(value)] = true;
    std::ranges::copy(dependents[value], std::back_inserter(pending));
  }
}

std::pair<Value, Attributes> UndefinedValueTracker::place_in(const Shadow& shadow, uint32_t cell) const {
  return {
      shadow.variable ? p_.out.address(*shadow.variable) : Value(p_.thread()),
      {.displacement = shadow.start + (cell * kCellBytes), .space = shadow.variable ? Space::private_ : Space::buffer}};
}

void UndefinedValueTracker::clear(const Shadow& shadow) const {
  Builder& out = p_.out;
  const auto [base, attributes] = place_in(shadow, 0);
  const std::array zero = {out.i32(0)};
  if (shadow.bytes <= kMostUnrolledCells * kCellBytes) {
    for (uint32_t offset = 0; offset < shadow.bytes; offset += kCellBytes)
      out.store(base, out.i32(offset), zero, attributes);
    return;
  }
  const Instruction& loop = out.begin_loop(zero, {}, {.unrolling = Unrolling::unwanted});
  const Expr offset(out, loop.parameters[0]);
  p_.when(equal(offset, shadow.bytes), [&] { out.emit_break(loop); });
  out.store(base, offset, zero, attributes);
  out.emit_continue(std::array<Value, 1>{offset + kCellBytes});
  out.end();
}

void UndefinedValueTracker::start() {
  for (const auto& [variable, shadow] : shadows_) {
    if (shadow.variable) clear(shadow);
  }
}

Expr UndefinedValueTracker::origin(Value value) const { return {p_.out, origins_[value].value_or(p_.out.i32(0))}; }

// Emits code that gives the index of the site that made one of the values undefined, or 0 if all are defined. If
// several are undefined, any of their sites would do, so it takes the highest index.
Expr UndefinedValueTracker::latest(std::span<const Value> values) const {
  std::optional<Expr> found;
  for (const Value value : values) {
    if (origins_[value]) found = found ? found->apply(Op::umax, origin(value)) : origin(value);
  }
  return found.value_or(p_.number(0));
}

void UndefinedValueTracker::require(std::span<const Value> values, const std::string& subject) {
  const Expr source = latest(values);
  p_.when(differs(source, 0), [&] { p_.emit_event(p_.add_site({.kind = &kUse, .subject = subject}), {source}); });
}

uint32_t UndefinedValueTracker::carrier_of(Value receiver) {
  const auto [entry, is_new] = carriers_.try_emplace(receiver);
  if (is_new) entry->second = p_.add_local();
  return entry->second;
}

void UndefinedValueTracker::send(std::span<const Value> values, ValueRange receivers) {
  for (size_t i = 0; i < values.size(); ++i) {
    if (may_be_undefined_[index_of(receivers[i])]) p_.set(carrier_of(receivers[i]), origin(values[i]));
  }
}

void UndefinedValueTracker::receive(ValueRange receivers) {
  for (const Value receiver : receivers) {
    if (may_be_undefined_[index_of(receiver)]) origins_[receiver] = p_.get(carrier_of(receiver));
  }
}

// Returns the site that made an arithmetic result undefined, or 0 if it is defined. An undefined operand is ignored if
// a select does not choose it, or if the other operand alone decides the result, as in `x & 0`.
Expr UndefinedValueTracker::of_arithmetic(const Instruction& it) {
  const std::span<const Value> operands = it.operands;
  if (it.op == Op::select) {
    const Expr chosen = select(p_.map(operands[0]), origin(operands[1]), origin(operands[2]));
    return origins_[operands[0]] ? chosen.apply(Op::umax, origin(operands[0])) : chosen;
  }
  Expr found = latest(operands);
  if (makes_undefined(it)) {
    const unsigned width = bit_width(p_.source.type(it.result()));
    return select(p_.map(operands[1]) < width, found, p_.add_site({.kind = &kShift, .bytes = width / 8}));
  }
  if (it.op != Op::iand && it.op != Op::ior && it.op != Op::imul) return found;
  for (const Value operand : operands) {
    const Expr value = p_.map(operand);
    found = select(equal(origin(operand), 0) & equal(value, value.bits(it.op == Op::ior ? ~Bits{0} : 0)), 0, found);
  }
  return found;
}

Expr UndefinedValueTracker::of_shuffle(const Instruction& shuffle) {
  constexpr uint32_t kWordBits = 32;
  const Expr given = p_.map(shuffle.operands[1]);
  const Expr lane = shuffle.op == Op::shuffle ? given : given ^ p_.query(Op::lane_id);
  Expr word = p_.number(0);
  for (uint32_t i = 0; i * kWordBits < p_.request.subgroup_size; ++i) {
    const Expr ballot(p_.out, p_.out.emit(Op::ballot, {p_.out.boolean(true)}, {.index = i}));
    word = select(equal(lane >> 5U, i), ballot, word);
  }
  const Expr theirs =
      origins_[shuffle.operands[0]] ? origin(shuffle.operands[0]).apply(shuffle.op, given) : p_.number(0);
  return select(equal((word >> lane) & 1, 0), p_.add_site({.kind = &kShuffle}),
                theirs.apply(Op::umax, origin(shuffle.operands[1])));
}

// Returns the site that made a subgroup operation's result undefined, or 0. The result is undefined if an operand is
// undefined in any lane that contributes to it, so the operands' sites go through a matching subgroup operation.
Expr UndefinedValueTracker::across_lanes(const Instruction& it) {
  if (is_shuffle(it.op)) return of_shuffle(it);
  const Expr own = latest(it.operands);
  if (it.op == Op::broadcast_first) return own.apply(it.op);
  const bool combines = has(it.op, Property::combines);
  return own.with(p_.out.emit(combines ? it.op : Op::reduce, {own},
                              {.index = combines ? it.attributes.index : 0, .combiner = Op::umax}));
}

// The load that copies out a stage's output has no source line. The finding then points to a store to the same
// variable, which must have left part of it unwritten.
uint32_t UndefinedValueTracker::add_unwritten_site(const Instruction& load) {
  const uint32_t site = p_.add_site({.kind = &kUnwritten, .subject = p_.name_of(load.base())});
  if (load.location != Location{}) return site;
  const auto store = std::ranges::find_if(p_.source, [&](const Instruction& it) {
    return it.op == Op::store && it.base() == load.base() && it.location != Location{};
  });
  if (store != p_.source.end()) {
    p_.plan.sites[site].location = store->location;
    p_.plan.sites[site].writes = true;
  }
  return site;
}

void UndefinedValueTracker::follow_access(const Instruction& access, const Shadow& shadow) {
  Expr offset = cell_at(p_.offset_of(access), shadow.granule);
  if (shadow.stride != 0) offset = offset + (p_.query(Op::local_index) * shadow.stride);
  const uint32_t cells = byte_size(p_.source.access_type(access)) / shadow.granule;
  const uint32_t site = access.results.empty() ? 0 : add_unwritten_site(access);
  for (uint32_t i = 0; i < Function::access_count(access); ++i) {
    Expr held = p_.number(0);
    for (uint32_t cell = 0; cell < cells && !access.results.empty(); ++cell) {
      const auto [base, attributes] = place_in(shadow, (i * cells) + cell);
      const Expr state(p_.out, p_.out.load(Type::i32, base, offset, attributes));
      const Expr own = select(equal(state, 0), site, state - 1);
      held = cell == 0 ? own : held.apply(Op::umax, own);
    }
    if (!access.results.empty()) origins_[access.results[i]] = held;
    if (!has(access.op, Property::writes)) continue;
    Expr stored = access.op == Op::store ? origin(access.data()[i]) : latest(access.data());
    if (access.op == Op::atomic_update || access.op == Op::atomic_swap_if) stored = stored.apply(Op::umax, held);
    for (uint32_t cell = 0; cell < cells; ++cell) {
      const auto [base, attributes] = place_in(shadow, (i * cells) + cell);
      p_.out.store(base, offset, std::array<Value, 1>{stored + 1}, attributes);
    }
  }
}

void UndefinedValueTracker::follow(const Instruction& it) {
  if (const Shadow* shadow = shadow_of(it)) {
    follow_access(it, *shadow);
    return;
  }
  if (it.results.empty() || !may_be_undefined_[index_of(it.results[0])]) return;
  const Expr found = loads_marker(it) ? p_.number(p_.add_site({.kind = &kUnwritten, .subject = p_.name_of(it.base())}))
                                      : (has(it.op, Property::convergent) ? across_lanes(it) : of_arithmetic(it));
  for (const Value result : it.results) origins_[result] = found;
}

}  // namespace lanewise::sanitizer
