#include "tools/sweep/dependences.h"

#include <algorithm>

#include "analysis/joins.h"
#include "ir/evaluate.h"

namespace lanewise::sweep {
namespace {

constexpr uint8_t kTicket = 1 << 0;
// The value is an unchanged entry of a list whose order was decided by tickets.
constexpr uint8_t kListed = 1 << 1;
// The value was computed from an atomic or volatile read. If that changes what a plain store writes, the shader relies
// on an order that nothing ensures, so this excuses nothing by itself.
constexpr uint8_t kObserved = 1 << 2;
// An observed value chose a branch or an address, as when a search skips what another invocation has found.
constexpr uint8_t kTiming = 1 << 3;
constexpr uint8_t kSubgroupSize = 1 << 4;
constexpr uint8_t kSubgroupId = 1 << 5;
constexpr uint8_t kLane = 1 << 6;

// Returns the taint of whatever a value chooses, when it is used as a condition or an address.
uint8_t chosen_by(uint8_t taint) {
  return ((taint & (kTicket | kListed)) != 0 ? kTicket : 0) | ((taint & (kObserved | kTiming)) != 0 ? kTiming : 0);
}

std::span<const Value> address_of(const Instruction& access) {
  if (has(access.op, Property::access)) return access.operands.first(2);
  return access.op == Op::image_store ? access.operands.first(kTexelOperands) : access.operands;
}

std::span<const Value> data_of(const Instruction& store) { return store.operands.subspan(address_of(store).size()); }

uint8_t taint_made_by(Op op) {
  switch (op) {
    case Op::subgroup_size: return kSubgroupSize;
    case Op::subgroup_id: return kSubgroupId;
    case Op::lane_id:
    case Op::local_id:
    case Op::local_index:
    case Op::inclusive_scan:
    case Op::exclusive_scan: return kLane;
    default: return 0;
  }
}

}  // namespace

Object Object::accessed_by(const Function& function, const Instruction& access) {
  Value base = access.base();
  for (const Op op : {Op::advance, Op::image_texel}) {
    while (const Instruction* step = function.producer(base, op)) base = step->operands[0];
  }
  if (const Instruction* descriptor = function.producer(base, Op::buffer))
    return {Space::buffer, descriptor->attributes.index};
  if (function.producer(base, Op::push_constants) != nullptr) return {Space::constant};
  return {access.attributes.space, function.variable(base)};
}

bool Object::may_overlap(const Object& other) const {
  const bool spaces_meet = space == other.space || space == Space::generic || other.space == Space::generic;
  return spaces_meet && (!index || !other.index || index == other.index);
}

bool is_read(const Instruction& instruction) {
  return has(instruction.op, Property::access | Property::image) && has(instruction.op, Property::reads);
}

bool is_write(const Function& function, const Instruction& instruction) {
  if (!has(instruction.op, Property::access | Property::image) || !has(instruction.op, Property::writes)) return false;
  if (instruction.op == Op::atomic_swap_if) return instruction.data()[0] != instruction.data()[1];
  if (instruction.op != Op::atomic_update) return true;
  const Value operand = instruction.data()[0];
  const std::optional<Bits> constant = function.constant(operand);
  return !constant || constant != identity_of(instruction.attributes.combiner, function.type(operand));
}

// Shaders store floats as words, and keep integers in the spare component of a vector of floats, so this looks through
// bitcasts to the type that the value was made as.
Type meaning_of(const Function& function, Value value) {
  Value origin = value;
  while (const Instruction* cast = function.producer(origin, Op::bitcast)) origin = cast->operands[0];
  const bool is_copied = function.producer(origin, Op::load) != nullptr && is_float(function.type(value));
  const Type type = function.type(is_copied || function.constant(origin) ? value : origin);
  return is_float(type) ? type : integer_type(8 * byte_size(type));
}

const Instruction* poll_in(const Function& function, const Instruction& loop) {
  for (const Instruction& it : function.all_in(loop.contents())) {
    if (is_read(it) && (has(it.op, Property::atomic) || it.attributes.is_volatile)) return &it;
  }
  return nullptr;
}

const Instruction& outermost_loop_around(const Function& function, const Instruction& instruction) {
  const Instruction* found = &instruction;
  for (Position at = instruction.parent; at != kNowhere; at = function[at].parent) {
    if (function[at].op == Op::loop) found = &function[at];
  }
  return *found;
}

Dependences::Dependences(const Function& function)
    : function_(function), values_(function), controls_(function.size()), kinds_(function.size()) {
  for (const Instruction& it : function) {
    if (is_write(function, it)) memory_.try_emplace(Object::accessed_by(function, it));
  }
  do {
    has_changed_ = false;
    for (const Instruction& it : function) visit(it);
  } while (has_changed_);
}

bool Dependences::depends_on_ticket(Value value) const { return (chosen_by(values_[value]) & kTicket) != 0; }

bool Dependences::reads_written_memory(const Instruction& read) const {
  const Object object = Object::accessed_by(function_, read);
  return std::ranges::any_of(memory_, [&](const auto& entry) { return entry.first.may_overlap(object); });
}

void Dependences::add(Taint& known, Taint more) {
  has_changed_ |= (more & ~known) != 0;
  known |= more;
}

Dependences::Taint Dependences::of_all(std::span<const Value> values) const {
  Taint taint = 0;
  for (const Value value : values) taint |= values_[value];
  return taint;
}

Dependences::Taint Dependences::control_of(const Instruction& instruction) const {
  if (instruction.parent == kNowhere) return 0;
  const Control& around = controls_[instruction.parent];
  return around.inherited | around.own | (instruction.position >= first_wait_ ? kTicket : 0);
}

void Dependences::visit(const Instruction& instruction) {
  const ValueRange receivers = receivers_of(function_, instruction);
  for (size_t i = 0; i < receivers.size(); ++i) add(values_[receivers[i]], values_[instruction.operands[i]]);
  if (has(instruction.op, Property::construct)) {
    visit_construct(instruction);
  } else if (instruction.op == Op::break_) {
    visit_break(instruction);
  } else if (!instruction.results.empty()) {
    const Taint taint = is_read(instruction) ? of_read(instruction) : of_computation(instruction);
    for (const Value result : instruction.results) add(values_[result], taint);
  }
  if (is_write(function_, instruction)) visit_write(instruction);
}

// A jump out of a loop also decides whether the code before it runs again, so a loop keeps what earlier passes found.
void Dependences::visit_construct(const Instruction& construct) {
  Control& control = controls_[construct.position];
  control.inherited = control_of(construct);
  if (construct.op != Op::loop) control.own = construct.op == Op::if_ ? chosen_by(of_all(construct.operands)) : 0;
}

void Dependences::visit_break(const Instruction& jump) {
  Taint taken = 0;
  for (Position at = jump.parent; at != function_[jump.target].parent; at = function_[at].parent) {
    Taint& own = controls_[at].own;
    taken |= own;
    if (function_[at].op != Op::loop) {
      own = taken;
      continue;
    }
    add(own, taken);
    const Instruction& outermost = outermost_loop_around(function_, function_[at]);
    if ((taken & kTicket) != 0) first_wait_ = std::min(first_wait_, outermost.position);
  }
  for (const Value result : function_[jump.target].results) add(values_[result], taken);
}

Dependences::Taint Dependences::of_read(const Instruction& read) const {
  if (is_write(function_, read)) return kTicket;
  const Taint address = of_all(address_of(read));
  Taint taint = chosen_by(address) | (address & kLane);
  const Object object = Object::accessed_by(function_, read);
  const bool observes =
      has(read.op, Property::atomic) || (read.attributes.is_volatile && object.space == Space::buffer);
  for (const auto& [written, contents] : memory_) {
    if (!written.may_overlap(object)) continue;
    taint |= contents | (observes ? kObserved : 0) | (object.space != Space::private_ ? control_of(read) : 0);
  }
  return taint;
}

Dependences::Taint Dependences::of_computation(const Instruction& instruction) const {
  const std::span<const Value> operands = instruction.operands;
  if (instruction.op == Op::select) return chosen_by(values_[operands[0]]) | of_all(operands.subspan(1));
  Taint taint = of_all(operands) | taint_made_by(instruction.op);
  if ((taint & kListed) != 0 && instruction.op != Op::bitcast) taint |= kTicket;
  // HLSL has no built-in for the subgroup's id, so shaders divide an invocation's index by the subgroup's size.
  constexpr std::array kDivisions = {Op::udiv, Op::sdiv, Op::lshr, Op::ashr};
  const bool finds_subgroup = std::ranges::count(kDivisions, instruction.op) != 0 &&
                              (values_[operands[0]] & kLane) != 0 && (values_[operands[1]] & kSubgroupSize) != 0;
  return finds_subgroup ? (taint & ~kLane) | kSubgroupId : taint;
}

void Dependences::visit_write(const Instruction& store) {
  const Taint address = of_all(address_of(store));
  const Taint data = of_all(data_of(store));
  const Taint control = control_of(store);
  const bool is_placed = (chosen_by(address) & kTicket) != 0;
  add(memory_.at(Object::accessed_by(function_, store)), data | (is_placed ? kListed : control | chosen_by(address)));

  const bool is_atomic = has(store.op, Property::atomic);
  const bool adds_floats = is_atomic && is_float(meaning_of(function_, store.operands.back())) &&
                           (store.op != Op::atomic_update || store.attributes.combiner == Op::fadd);
  const bool last_one_wins = store.op == Op::atomic_store || store.op == Op::atomic_swap;
  // The first of these rules that holds decides the kind.
  const auto rules = std::to_array<std::pair<bool, StoreKind>>({
      {(address & (kSubgroupId | kLane)) == kSubgroupId, StoreKind::per_subgroup},
      {adds_floats && !is_placed, StoreKind::by_timing},
      {(data & kTicket) != 0 || store.op == Op::atomic_swap_if, StoreKind::by_ticket},
      {is_placed || (data & kListed) != 0, is_atomic ? StoreKind::by_ticket : StoreKind::appended},
      {(control & kTicket) != 0, StoreKind::by_ticket},
      {((chosen_by(address) | data | control) & kTiming) != 0, StoreKind::by_timing},
      {last_one_wins || (is_atomic && (data & kObserved) != 0), StoreKind::by_timing},
      {true, StoreKind::exact},
  });
  kinds_[store.position] = std::ranges::find(rules, true, &std::pair<bool, StoreKind>::first)->second;
}

// Going backwards finds most of the stores in one pass, since a value is usually written before it is read.
Slice Dependences::way_to(const Instruction& store, bool through_buffers) const {
  Slice way(function_);
  way.add(store);
  // For each object that is read on the way, this is the end of the code that can run before such a read.
  std::map<Object, Position> read_until;
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (const Instruction& it : std::views::reverse(function_)) {
      if (way.contains(it) && is_read(it)) {
        const Position end = outermost_loop_around(function_, it).end;
        Position& known = read_until[Object::accessed_by(function_, it)];
        has_grown |= known < end;
        known = std::max(known, end);
      } else if (!way.contains(it) && is_write(function_, it)) {
        const Object object = Object::accessed_by(function_, it);
        const auto sees_it = [&](const auto& read) {
          return it.position < read.second && read.first.may_overlap(object);
        };
        if ((object.space == Space::buffer && !through_buffers) || std::ranges::none_of(read_until, sees_it)) continue;
        way.add(it);
        has_grown = true;
      }
    }
  }
  return way;
}

}  // namespace lanewise::sweep
