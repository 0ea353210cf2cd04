// Before: blocks with jumps for lanes, in an order in which only loops go back.
// After: the chip's branches.
//
// A lane that jumps ahead waits at its target until the thread arrives, where an instruction must take it up again.
// What nests properly becomes if, else and endif, or while and break; the rest becomes goto and join. A branch that may
// leave no lane active also names, as its JIP, the next place where any could be waiting.

#include <algorithm>
#include <set>

#include "target/xe/compiler/passes.h"

namespace lanewise::xe {
namespace {

// Each input block becomes three: an entry for its `join` or `endif`, a body, and an exit for its branch.
constexpr int32_t entry_of(BlockIndex block) { return static_cast<int32_t>(3 * block); }
constexpr int32_t body_of(BlockIndex block) { return entry_of(block) + 1; }
constexpr int32_t exit_of(BlockIndex block) { return entry_of(block) + 2; }

constexpr BlockIndex kNone = ~BlockIndex{0};

// Turns the jumps between lowered blocks into Xe's branch instructions, and the places where lanes rejoin.
class Layout {
 public:
  Layout(std::vector<LoweredBlock> blocks, const Gpu& gpu)
      : blocks_(std::move(blocks)), gpu_(gpu), roles_(blocks_.size() + 1) {}

  Code run() {
    find_loops();
    for (BlockIndex index = 0; index < count(); ++index) note_exits_from_loops(index);
    for (BlockIndex index = 0; index < count(); ++index) choose_for_loops(index);
    for (BlockIndex index = 0; index < count(); ++index) choose_for_ifs(index);
    code_.blocks.resize(3 * blocks_.size());
    for (BlockIndex index = 0; index < count(); ++index) note_waiting_place(index);
    for (BlockIndex index = 0; index < count(); ++index) emit(index);
    return std::move(code_);
  }

 private:
  // Describes the part that one block plays in the control flow: its loop, its branch, and the lanes that rejoin at it.
  struct Role {
    BlockIndex loop = kNone;        // the latch of the innermost loop that it is in
    BlockIndex outer_loop = kNone;  // for a latch, the latch of the enclosing loop
    bool has_other_exits = false;   // for a latch: a lane can leave the loop for somewhere other than its end
    Opcode branch = Opcode::goto_;
    int32_t waits_at = 0;           // where the lanes that take its branch wait
    std::optional<Opcode> gathers;  // the `join` or `endif` at its entry
    uint32_t arrivals = 0;          // how many jumps make lanes wait at its entry, not counting `break`s
    BlockIndex first_arrival = kNone;
    std::vector<int32_t> opens;  // places where lanes may be waiting from here on
  };

  BlockIndex count() const { return static_cast<BlockIndex>(blocks_.size()); }
  // Returns kNone if the block has no jump.
  BlockIndex target_of(BlockIndex index) const { return blocks_[index].jump.value_or(Jump{kNone}).target; }
  bool is_conditional(BlockIndex index) const { return blocks_[index].jump.value_or(Jump{}).condition.has_value(); }
  bool goes_back(BlockIndex index) const { return target_of(index) <= index; }
  bool goes_ahead(BlockIndex index) const { return target_of(index) != kNone && !goes_back(index); }

  void find_loops() {
    BlockIndex loop = kNone;
    for (BlockIndex index = count(); index-- > 0;) {
      while (loop != kNone && target_of(loop) > index) loop = roles_[loop].outer_loop;
      if (goes_back(index)) roles_[index].outer_loop = std::exchange(loop, index);
      roles_[index].loop = loop;
    }
  }

  // Calls `action` with the latch of each loop that the block's jump leaves, from the innermost outwards.
  void for_each_loop_left(BlockIndex index, const std::invocable<BlockIndex> auto& action) const {
    if (!goes_ahead(index)) return;
    for (BlockIndex loop = roles_[index].loop; loop < target_of(index); loop = roles_[loop].outer_loop) action(loop);
  }

  void note_exits_from_loops(BlockIndex index) {
    for_each_loop_left(index, [&](BlockIndex loop) {
      roles_[loop].has_other_exits |= loop != roles_[index].loop || target_of(index) != loop + 1;
    });
  }

  void choose_for_loops(BlockIndex index) {
    Role& role = roles_[index];
    const bool is_structured = role.loop != kNone && !roles_[role.loop].has_other_exits;
    if (goes_back(index) && is_structured) {
      role.branch = Opcode::while_;
    } else if (goes_ahead(index) && is_structured && target_of(index) > role.loop) {
      role.branch = Opcode::break_;
    } else if (goes_ahead(index) || is_conditional(index)) {
      // The lanes that do not go back wait just after the loop.
      const BlockIndex target = goes_back(index) ? index + 1 : target_of(index);
      role.waits_at = entry_of(target);
      roles_[target].gathers = Opcode::join;
      roles_[target].first_arrival = std::min(roles_[target].first_arrival, index);
      ++roles_[target].arrivals;
    }
    if (role.branch != Opcode::goto_) role.waits_at = exit_of(role.loop);
  }

  // Tells whether the blocks between `before` and `after` are entered only at the first and left only from the last,
  // except by `break`. An if's own jumps are allowed: the one from `before` and, if `may_jump_last`, one from the last
  // block.
  bool is_closed(BlockIndex before, BlockIndex after, bool may_jump_last) const {
    for (BlockIndex index = before + 1; index < after; ++index) {
      const bool is_excused =
          roles_[index].branch == Opcode::break_ || target_of(index) == kNone || (may_jump_last && index + 1 == after);
      const bool stays = target_of(index) > before && target_of(index) < after;
      if ((!is_excused && !stays) || (index != before + 1 && roles_[index].first_arrival <= before)) return false;
    }
    return true;
  }

  void choose_for_ifs(BlockIndex index) {
    const auto is_sole_goto = [&](BlockIndex from) {
      return goes_ahead(from) && roles_[from].branch == Opcode::goto_ && roles_[target_of(from)].arrivals == 1;
    };
    if (!is_conditional(index) || !is_sole_goto(index)) return;
    const BlockIndex second = target_of(index);
    const BlockIndex last = second - 1;
    const bool has_else = !is_conditional(last) && is_sole_goto(last) && is_closed(last, target_of(last), false);
    if (!is_closed(index, second, has_else)) return;
    roles_[index].branch = Opcode::if_;
    roles_[second].gathers = Opcode::endif;
    if (!has_else) return;
    roles_[index].waits_at = exit_of(last);
    roles_[last].branch = Opcode::else_;
    roles_[second].gathers.reset();
    roles_[target_of(last)].gathers = Opcode::endif;
  }

  // Records the first block from which lanes may be waiting because of this block's branch. If the branch leaves or
  // repeats a loop, that is the loop's start, since lanes that have left wait throughout its later iterations.
  void note_waiting_place(BlockIndex index) {
    if (roles_[index].waits_at == 0) return;
    BlockIndex from = goes_back(index) ? target_of(index) : index;
    for_each_loop_left(index, [&](BlockIndex loop) { from = target_of(loop); });
    roles_[from].opens.push_back(roles_[index].waits_at);
  }

  int32_t next_waiting_place(int32_t after) const {
    const auto found = waiting_places_.upper_bound(after);
    return found != waiting_places_.end() ? *found : after + 1;
  }

  Instruction branch_of(BlockIndex index, const Jump& jump) const {
    const Role& role = roles_[index];
    Instruction branch{.opcode = role.branch, .control = {.size = static_cast<uint8_t>(gpu_.width)}};
    // The predicate of an `if` selects the lanes that stay, not those that jump.
    if (jump.condition) (role.branch == Opcode::if_ ? !*jump.condition : *jump.condition).predicate(branch.control);
    branch.jip = next_waiting_place(exit_of(index));
    branch.uip = role.waits_at;
    if (role.branch == Opcode::if_) {
      branch.jip = entry_of(jump.target);
      if (role.waits_at != branch.jip) branch.uip = entry_of(target_of(jump.target - 1));
    } else if (role.branch == Opcode::while_) {
      branch.jip = body_of(jump.target);
      branch.uip = 0;
    } else if (goes_back(index)) {
      branch.uip = body_of(jump.target);
      branch.has_branch_control = true;
    }
    return branch;
  }

  void emit(BlockIndex index) {
    const Role& role = roles_[index];
    const auto block = [&](int32_t number) -> auto& { return code_.blocks[static_cast<size_t>(number)]; };
    if (role.gathers) {
      const Control control = {.size = static_cast<uint8_t>(gpu_.width)};
      block(entry_of(index)) = {
          {.opcode = *role.gathers, .control = control, .jip = next_waiting_place(entry_of(index))}};
    }
    waiting_places_.insert(role.opens.begin(), role.opens.end());
    block(body_of(index)) = std::move(blocks_[index].instructions);
    if (const std::optional<Jump>& jump = blocks_[index].jump) block(exit_of(index)) = {branch_of(index, *jump)};
  }

  std::vector<LoweredBlock> blocks_;
  const Gpu& gpu_;
  std::vector<Role> roles_;
  std::set<int32_t> waiting_places_;
  Code code_;
};

}  // namespace

Code lay_out(std::vector<LoweredBlock> blocks, const Gpu& gpu) { return Layout(std::move(blocks), gpu).run(); }

}  // namespace lanewise::xe
