// The software scoreboard: finds what each instruction must wait for, and an annotation or a `sync` that expresses it.

#include <algorithm>
#include <span>
#include <tuple>
#include <utility>

#include "support/bits.h"
#include "support/dataflow.h"
#include "target/xe/isa/outlook.h"
#include "target/xe/isa/passes.h"

namespace lanewise::xe {

namespace {

// A wait may be moved up by at most this many instructions to save a `sync`.
constexpr size_t kLongestHoist = 6;

// Holds one instruction of the code that is being annotated, with the registers that it uses.
struct Step {
  const Instruction* instruction;
  Footprint footprint;
  Field field;
  std::optional<uint8_t> token;  // kept from the first reading, so that a loop's header sees no stale tokens
};

// Holds one instruction of the annotated code, which is a Step or a new `sync`, with the waits that it has been given.
struct Slot {
  const Step* step;  // null for a new `sync`
  Field field;
  Waits waits;

  bool is_unmasked() const { return step == nullptr || step->instruction->control.is_unmasked; }

  bool take(Waits more) {
    if (!field.holds(waits | more)) return false;
    waits |= more;
    return true;
  }
};

bool is_request(const Instruction& instruction) {
  return instruction.opcode == Opcode::sync && instruction.sources[0].file == File::general;
}

const Instruction* branch_of(const std::vector<Instruction>& block) {
  return !block.empty() && info(block.back().opcode).form == Form::branch ? &block.back() : nullptr;
}

bool may_go_to_uip(const Instruction& branch) {
  return branch.opcode == Opcode::break_ || branch.opcode == Opcode::goto_;
}

size_t after_loop(const Code& code, size_t end) {
  while (code.blocks.at(end).empty()) ++end;
  return end + 1;
}

// Returns the block where the channels that a branch turns off come back on. For a branch that leaves a loop, that is
// the block after the loop. Until then the thread may go on with no channel on, to follow the thread that it is fused
// with (see outlook.h).
std::optional<size_t> waking_of(const Instruction& branch, size_t block, const Code& code) {
  switch (branch.opcode) {
    case Opcode::if_:
    case Opcode::else_: return branch.jip;
    case Opcode::goto_: return branch.has_branch_control ? block + 1 : branch.uip;
    case Opcode::while_: return block + 1;
    case Opcode::break_: return after_loop(code, branch.uip);
    default: return std::nullopt;
  }
}

// Splits the waits into parts that can be placed separately, and calls `visit` with each: one part for each token, and
// then one for all the distances.
void for_each_part(Waits waits, const auto& visit) {
  for (Tokens rest = waits.only_sources(); rest != 0; rest &= rest - 1) visit(Waits::for_sources(rest & -rest));
  for (Tokens rest = waits.results(); rest != 0; rest &= rest - 1) visit(Waits::for_results(rest & -rest));
  if (waits.distances()) visit(waits.distances());
}

// Returns the waits as they must be written if they are moved up to `step`, or nothing if they cannot move there. A
// wait cannot come before the instruction that it waits for. Nor is a wait for a result put on a send, as the two
// latencies would add up.
std::optional<Waits> moved_before(const Step& step, Waits waits) {
  if (step.token && (waits.tokens() & token_bit(*step.token)) != 0) return std::nullopt;
  if (waits.results() != 0 && is_send(*step.instruction)) return std::nullopt;
  const std::optional<Pipe> pipe = step.footprint.pipe;
  if (!pipe || !waits.in(*pipe)) return waits;
  if (waits.distance(*pipe) == 1) return std::nullopt;
  return waits | Waits::for_distance(*pipe, waits.distance(*pipe) - 1);
}

// Returns the distances that a wait for `distances` amounts to after the instructions in `slots` have been issued.
Waits moved_after(std::span<const Slot> slots, Waits distances) {
  Waits moved;
  for (const Pipe pipe : kAllPipes) {
    const auto counts = [&](const Slot& slot) { return slot.step && slot.step->footprint.pipe == pipe; };
    const size_t distance = distances.distance(pipe) + std::ranges::count_if(slots, counts);
    if (distances.in(pipe) && distance <= kLongestDistance) moved |= Waits::for_distance(pipe, distance);
  }
  return moved;
}

// Gives each instruction its software scoreboard annotation, which says what it must wait for.
class Annotator {
 public:
  Annotator(Code& code, Chip chip) : code_(code), chip_(chip), blocks_(code.blocks.size()) {
    size_t count = 0;
    for (const std::vector<Instruction>& block : code.blocks) count += block.size();
    steps_.reserve(count);
    slots_.reserve(count + count / 4);
    for (size_t block = 0; block < blocks_.size(); ++block) {
      blocks_[block].first_step = steps_.size();
      for (const Instruction& instruction : code.blocks[block])
        steps_.push_back({&instruction, Footprint(instruction, chip), Field(instruction, chip)});
      if (const Instruction* branch = branch_of(code.blocks[block])) {
        blocks_.at(branch->jip).is_target = true;
        if (may_go_to_uip(*branch)) blocks_.at(branch->uip).is_target = true;
      }
    }
  }

  void run() {
    flow_forwards(blocks_.size(), Outlook(unions_), [&](size_t block, Outlook& outlook, const auto& flow_to) {
      outlook_ = &outlook;
      do {
        read(block);
        follow_branch(block, flow_to);
        ++block;
      } while (block < blocks_.size() && !blocks_[block].is_target);
      if (block < blocks_.size()) flow_to(block, outlook);
    });
    for (size_t block = 0; block < blocks_.size(); ++block) write(block);
  }

 private:
  // Holds the annotator's bookkeeping for one block of the code.
  struct Block {
    bool is_target = false;
    size_t first_step = 0;
    size_t first_slot = 0;  // where the block's last reading starts in `slots_`
    size_t slot_count = 0;
  };

  void read(size_t block) {
    block_ = &blocks_[block];
    block_->first_slot = slots_.size();
    outlook_->enter(block);
    Need requested;
    for (Step& step : std::span(steps_).subspan(block_->first_step, code_.blocks[block].size())) {
      if (is_request(*step.instruction))
        requested.all |= outlook_->need_of(step.footprint, false).all;
      else
        visit(step, std::exchange(requested.all, {}));
    }
    for_each_part(requested.all, [&](Waits part) { hoist(part, requested); });
    while (requested.all) add_sync(requested);
    block_->slot_count = slots_.size() - block_->first_slot;
  }

  void follow_branch(size_t block, const auto& flow_to) {
    const Instruction* branch = branch_of(code_.blocks[block]);
    if (!branch) return;
    if (const std::optional<size_t> waking = waking_of(*branch, block, code_)) outlook_->may_idle_until(*waking);
    if (branch->opcode == Opcode::else_) {
      // If a thread had no channel on in the first arm, all its channels take the second, so it cannot skip that arm.
      Outlook skipping = *outlook_;
      skipping.cannot_idle_until(block + 1);
      flow_to(branch->jip, skipping);
    } else {
      flow_to(branch->jip, *outlook_);
    }
    if (may_go_to_uip(*branch)) flow_to(branch->uip, *outlook_);
  }

  void visit(Step& step, Waits requested) {
    const Instruction& instruction = *step.instruction;
    Slot slot = {&step, step.field};
    Need need = outlook_->need_of(step.footprint, slot.is_unmasked());
    need.all |= requested;
    if (takes_token(instruction)) {
      if (!step.token) step.token = choose_token(need.all);
      need.drop(Waits::for_results(token_bit(*step.token)), true);
    }
    // Wa_14013672992 requires the end of the thread to wait for all the pipes too.
    if (step.footprint.stands_alone || instruction.message.ends_thread) {
      slot.waits = Waits::for_all_pipes(chip_);
      need.drop(slot.waits, true);
    }
    if (outlook_->follows_lone_instruction()) {
      need.all |= Waits::for_all_pipes(chip_);
      if (!slot.field.holds(slot.waits | need.all)) add_sync(need);
    }
    if (!slot.take(need.all)) spread(need, slot);
    push(slot);
    outlook_->issue(step.footprint, step.token, slot.is_unmasked());
  }

  void push(const Slot& slot) {
    outlook_->wait(slot.field.rounded(slot.waits), slot.is_unmasked());
    slots_.push_back(slot);
  }

  // The best token is one whose result the instruction needs anyway, since taking it adds no wait. Otherwise the one
  // that has been unused for longest is likeliest to be free, unless its result is still to come.
  uint8_t choose_token(Waits needed) {
    const Tokens awaited = outlook_->awaited_results();
    const auto cost = [&](uint32_t token) {
      const auto has = [&](Tokens tokens) { return (tokens & token_bit(token)) != 0; };
      return std::tuple(!has(needed.results()), has(awaited), last_uses_[token]);
    };
    uint8_t best = 0;
    for (uint8_t token = 1; token < kTokenCount; ++token)
      if (cost(token) < cost(best)) best = token;
    last_uses_[best] = ++clock_;
    return best;
  }

  // Handles more waits than the instruction can hold, by moving some to earlier instructions or to new `sync`s.
  void spread(Need& need, Slot& slot) {
    for_each_part(need.all, [&](Waits part) {
      if (!slot.field.holds(slot.waits | need.all)) hoist(part, need);
    });
    if (slot.take(need.all)) return;
    fill(slot, need);
    while (need.all) add_sync(need);
  }

  static void fill(Slot& slot, Need& need) {
    slot.take(need.all.distances());
    if (!slot.take(Waits::for_results(need.all.results())) || !slot.take(Waits::for_sources(need.all.only_sources())))
      for_each_part(need.all, [&](Waits part) { slot.take(part); });
    need.drop(slot.waits, true);
  }

  void add_sync(Need& need) {
    Slot slot = {nullptr, Field(chip_)};
    fill(slot, need);
    push(slot);
  }

  // Moves the waits in `part` to the nearest earlier instruction whose annotation has room for them, if there is one,
  // and removes them from `need`.
  void hoist(Waits part, Need& need) {
    const bool must_be_unmasked = need.when_idle.without(part) != need.when_idle;
    const std::span earlier = std::span(slots_).last(std::min(slots_.size() - block_->first_slot, kLongestHoist));
    std::optional<Waits> there = part;
    for (size_t at = earlier.size(); at-- != 0;) {
      Slot& slot = earlier[at];
      if (slot.step != nullptr) there = moved_before(*slot.step, *there);
      if (!there) return;
      if ((must_be_unmasked && !slot.is_unmasked()) || !slot.take(*there)) continue;
      const Waits done = part | moved_after(earlier.subspan(at), slot.field.rounded(slot.waits).distances());
      outlook_->wait(done, slot.is_unmasked());
      need.drop(done, slot.is_unmasked());
      return;
    }
  }

  void write(size_t block) {
    std::vector<Instruction>& instructions = code_.blocks[block];
    const std::span slots = std::span(slots_).subspan(blocks_[block].first_slot, blocks_[block].slot_count);
    const auto annotation_of = [](const Slot& slot) {
      return slot.field.annotation_for(slot.waits, slot.step->token.value_or(0));
    };
    if (slots.size() == instructions.size() && std::ranges::all_of(slots, &Slot::step)) {
      for (size_t i = 0; i < slots.size(); ++i) instructions[i].annotation = annotation_of(slots[i]);
      return;
    }
    std::vector<Instruction> written;
    written.reserve(slots.size());
    for (const Slot& slot : slots) {
      written.push_back(slot.step != nullptr ? *slot.step->instruction : slot.field.sync_for(slot.waits));
      if (slot.step != nullptr) written.back().annotation = annotation_of(slot);
    }
    instructions = std::move(written);
  }

  Code& code_;
  Chip chip_;
  std::vector<Step> steps_;
  std::deque<Footprint> unions_;
  std::vector<Block> blocks_;
  std::vector<Slot> slots_;
  std::array<uint32_t, kTokenCount> last_uses_{};
  uint32_t clock_ = 0;

  // These belong to the block that is being read.
  Outlook* outlook_ = nullptr;
  Block* block_ = nullptr;
};

}  // namespace

void annotate(Code& code, const Gpu& gpu) { Annotator(code, gpu.chip).run(); }

}  // namespace lanewise::xe
