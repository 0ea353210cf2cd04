// Before: private variables are loaded and stored.
// After: those accessed only at constant offsets are SSA values, passed on as constructs' results and loops'
// parameters. A read before any write gives 0, which is an `unwritten` if the variable has a `lifetime_start`.

#include <map>

#include "ir/rewriter.h"
#include "passes/passes.h"
#include "passes/private_accesses.h"

namespace lanewise {
namespace {

// A slot is one scalar of a variable.
struct Slot {
  Type type = Type::i32;
  Position first = kNowhere;
  Position last = 0;  // its last access, or the end of a loop that carries it
  bool starts_with_store = false;
  std::vector<Position> stores;
};

using SlotIndex = uint32_t;

// Describes a variable that has a lifetime_start. It has slots only if it is promoted.
struct Lifetime {
  std::vector<Position> starts;
  std::vector<SlotIndex> slots;
  Location first_use;  // A finding points here if the use of an unwritten value has no line of its own.
};

// Finds the slots of the variables that can be promoted, and which constructs store to each.
class Slots {
 public:
  Slots(const Module& module, const Function& function)
      : function_(function), first_slot_(function.size(), kNone), stored_in_(function.size()) {
    for (const Instruction& it : function) {
      const std::optional<uint32_t> variable =
          it.op == Op::lifetime_start ? function.variable(it.base()) : std::nullopt;
      if (variable) lifetimes_[*variable].starts.push_back(it.position);
    }
    for (const auto& [index, accesses] : private_accesses(module, function)) {
      const size_t first = slots_.size();
      add_variable(module.variables[index], accesses);
      if (lifetimes_.contains(index)) add_lifetime(lifetimes_.at(index), first, accesses);
    }
    for (SlotIndex index = 0; index < slots_.size(); ++index) place(index);
  }

  size_t size() const { return slots_.size(); }
  Type type(SlotIndex index) const { return slots_[index].type; }
  // Returns the slot of an access's first value. Its other values have the slots that follow.
  std::optional<SlotIndex> first_of(const Instruction& access) const {
    const SlotIndex index = first_slot_[access.position];
    return index == kNone ? std::nullopt : std::optional(index);
  }
  std::span<const SlotIndex> stored_in(const Instruction& construct) const { return stored_in_[construct.position]; }
  bool outlives(SlotIndex index, const Instruction& construct) const { return slots_[index].last >= construct.end; }
  bool may_enter(SlotIndex index, const Instruction& loop) const {
    return !slots_[index].starts_with_store || slots_[index].first < loop.position;
  }
  // Returns null unless the instruction is the lifetime_start of a variable that is promoted.
  const Lifetime* started_by(const Instruction& it) const {
    const std::optional<uint32_t> variable = it.op == Op::lifetime_start ? function_.variable(it.base()) : std::nullopt;
    return variable && !lifetimes_.at(*variable).slots.empty() ? &lifetimes_.at(*variable) : nullptr;
  }
  bool starts_with_store(SlotIndex index) const { return slots_[index].starts_with_store; }

 private:
  static constexpr SlotIndex kNone = ~SlotIndex{0};

  // The start of a lifetime acts as a store to each of the variable's slots, which are those from `first` on.
  void add_lifetime(Lifetime& lifetime, size_t first, std::span<const Instruction* const> accesses) {
    for (auto index = static_cast<SlotIndex>(first); index < slots_.size(); ++index) {
      lifetime.slots.push_back(index);
      slots_[index].stores.insert(slots_[index].stores.end(), lifetime.starts.begin(), lifetime.starts.end());
    }
    for (const Instruction* access : std::views::reverse(accesses)) {
      if (access->location != Location{}) lifetime.first_use = access->location;
    }
  }

  void add_variable(const Variable& variable, std::span<const Instruction* const> accesses) {
    std::map<uint32_t, Slot> by_offset;
    std::vector<uint32_t> starts;
    for (const Instruction* access : accesses) {
      const std::optional<uint32_t> start = fixed_offset(function_, *access, variable);
      if (!start) return;
      starts.push_back(*start);
      const Type type = function_.access_type(*access);
      const bool is_store = access->op == Op::store;
      for (uint32_t i = 0; i < Function::access_count(*access); ++i) {
        Slot& slot = by_offset[*start + (i * byte_size(type))];
        if (slot.first == kNowhere) slot = {.type = type, .first = access->position, .starts_with_store = is_store};
        if (bit_width(slot.type) != bit_width(type)) return;
        // If a scalar is accessed both as an integer and as a float or pointer, it takes the latter type, because the
        // integer access may only be copying raw memory.
        if (is_integer(slot.type)) slot.type = type;
        slot.last = access->position;
        if (is_store) slot.stores.push_back(access->position);
      }
    }
    uint32_t end = 0;
    for (const auto& [offset, slot] : by_offset) {
      if (std::exchange(end, offset + byte_size(slot.type)) > offset) return;
    }
    std::map<uint32_t, SlotIndex> indices;
    for (auto& [offset, slot] : by_offset) {
      indices[offset] = static_cast<SlotIndex>(slots_.size());
      slots_.push_back(std::move(slot));
    }
    for (size_t i = 0; i < accesses.size(); ++i) first_slot_[accesses[i]->position] = indices[starts[i]];
  }

  // Records which constructs store to a slot (one scalar of a variable), and how far its value must stay alive. That
  // range is kept short, because a value that is passed out of a divergent construct is no longer known to be uniform.
  void place(SlotIndex index) {
    Slot& slot = slots_[index];
    const Instruction& home = function_[function_[slot.first].parent];
    slot.starts_with_store &= Function::region_around(home, slot.first).contains(slot.last);
    for (Position at = function_[slot.last].parent; at != 0; at = function_[at].parent) {
      if (function_[at].op == Op::loop && may_enter(index, function_[at])) slot.last = function_[at].end - 1;
    }
    for (const Position store : slot.stores) {
      for (Position at = function_[store].parent; at != 0; at = function_[at].parent) {
        if (!stored_in_[at].empty() && stored_in_[at].back() == index) break;
        stored_in_[at].push_back(index);
      }
    }
  }

  const Function& function_;
  std::vector<Slot> slots_;
  std::vector<SlotIndex> first_slot_;
  std::vector<std::vector<SlotIndex>> stored_in_;
  std::map<uint32_t, Lifetime> lifetimes_;  // by variable
};

class Promoter final : public Rewriter {
 public:
  Promoter(const Function& source, const Slots& slots) : Rewriter(source), slots_(slots), passed_(source.size()) {
    for (SlotIndex index = 0; index < slots.size(); ++index) current_.push_back(out().constant(slots.type(index), 0));
  }

 protected:
  void visit(const Instruction& instruction) override {
    if (const std::optional<SlotIndex> first = slots_.first_of(instruction)) {
      visit_access(instruction, *first);
    } else if (has(instruction.op, Property::construct)) {
      visit_construct(instruction);
    } else if (instruction.op == Op::break_) {
      out().emit_break(target_of(instruction), with_slots(instruction.operands, passed_[instruction.target].results));
    } else if (instruction.op == Op::continue_) {
      out().emit_continue(with_slots(instruction.operands, passed_[instruction.parent].parameters));
    } else if (const Lifetime* lifetime = slots_.started_by(instruction)) {
      start(*lifetime, source().variable(instruction.base()).value_or(0));
    } else {
      copy(instruction);
    }
  }

 private:
  // Lists the slots (scalars of promoted variables) that become extra results and parameters of one construct.
  struct Passed {
    std::vector<SlotIndex> results;
    std::vector<SlotIndex> parameters;
  };

  // A pointer stays null, which is just as easy to report and does not hide what it may point to.
  void start(const Lifetime& lifetime, uint32_t variable) {
    out().set_location(lifetime.first_use);
    for (const SlotIndex index : lifetime.slots) {
      const Type type = slots_.type(index);
      const bool may_be_read = !slots_.starts_with_store(index) && type != Type::ptr;
      current_[index] =
          may_be_read ? out().emit(Op::unwritten, type, {}, {.index = variable}) : out().constant(type, 0);
    }
  }

  void visit_access(const Instruction& access, SlotIndex first) {
    for (const Value result : access.results) {
      bind(result, out().convert(Op::bitcast, current_[first++], source().type(result)));
    }
    for (const Value stored : access.data()) {
      current_[first] = out().convert(Op::bitcast, map(stored), slots_.type(first));
      ++first;
    }
  }

  std::vector<Value> with_slots(std::span<const Value> operands, std::span<const SlotIndex> slots) {
    std::vector<Value> values = map_all(operands);
    for (const SlotIndex index : slots) values.push_back(current_[index]);
    return values;
  }

  void receive(ValueRange own, std::span<const SlotIndex> slots, const auto& values) {
    bind_all(own, values);
    for (size_t i = 0; i < slots.size(); ++i) current_[slots[i]] = values[own.size() + i];
  }

  void visit_construct(const Instruction& construct) {
    const std::span<const SlotIndex> stored = slots_.stored_in(construct);
    Passed& passed = passed_[construct.position];
    std::vector<Type> types = source().types(construct.results);
    for (const SlotIndex index : stored) {
      if (construct.op == Op::loop && slots_.may_enter(index, construct)) passed.parameters.push_back(index);
      if (!slots_.outlives(index, construct)) continue;
      passed.results.push_back(index);
      types.push_back(slots_.type(index));
    }
    const std::vector<Value> on_entry = with_slots({}, stored);
    const Instruction& opened = open_like(construct, with_slots(construct.operands, passed.parameters), types);
    receive(construct.parameters, passed.parameters, opened.parameters);
    visit_region(construct.body());
    if (construct.op == Op::if_) {
      receive({}, stored, on_entry);
      out().begin_else();
      visit_region(construct.else_body());
    }
    receive(construct.results, passed.results, out().end());
  }

  const Slots& slots_;
  std::vector<Passed> passed_;
  std::vector<Value> current_;
};

}  // namespace

void promote_variables(Module& module, const Target& /*target*/) {
  for (Function& function : module.functions) {
    const Slots slots(module, function);
    if (slots.size() != 0) function = Promoter(function, slots).run();
  }
}

}  // namespace lanewise
