// The software scoreboard: finds what each instruction must wait for, and an annotation or a `sync` to say it.
//
// Fused EUs may run a block with no channel on (Wa_1407528679). Its unmasked instructions then work as ever, while the
// masked ones neither work nor wait. So the state has a scoreboard for each case, and an unmasked instruction heeds
// both.

#include <algorithm>
#include <span>
#include <tuple>
#include <utility>

#include "backend/xe/isa/passes.h"
#include "backend/xe/isa/scoreboard.h"
#include "support/bits.h"
#include "support/dataflow.h"

namespace lanewise::xe {

namespace {

// How many instructions early a wait may come, to save a `sync`.
constexpr size_t kLongestHoist = 6;

struct State {
  Scoreboard busy;  // with some channel on
  Scoreboard idle;  // with none
  bool follows_lone_instruction = false;

  void wait(Waits waits, bool is_unmasked) {
    busy.wait(waits);
    if (is_unmasked) idle.wait(waits);
  }

  bool merge(const State& other) {
    bool has_grown = other.follows_lone_instruction && !follows_lone_instruction;
    follows_lone_instruction |= other.follows_lone_instruction;
    has_grown |= busy.merge(other.busy);
    has_grown |= idle.merge(other.idle);
    return has_grown;
  }
};

// One of the code's instructions.
struct Step {
  const Instruction* instruction;
  Footprint footprint;
  Field field;
  std::optional<uint8_t> token;  // kept from the first reading, or a loop's head would see stale ones
};

// An instruction of the output.
struct Slot {
  const Step* step;  // none for a new `sync`
  Field field;
  Waits waits;

  bool is_unmasked() const { return !step || step->instruction->control.is_unmasked; }

  bool take(Waits more) {
    if (!field.holds(waits | more)) return false;
    waits |= more;
    return true;
  }
};

// What an instruction has yet to wait for.
struct Need {
  Waits all;
  Waits when_idle;  // the part that only an unmasked instruction can meet

  void drop(Waits done, bool is_unmasked) {
    if (is_unmasked) when_idle = when_idle.without(done);
    all = all.without(done) | when_idle;
  }
};

bool is_request(const Instruction& instruction) {
  return instruction.opcode == Opcode::sync && instruction.sources[0].file == File::general;
}

bool is_branch(const Instruction& instruction) { return info(instruction.opcode).form == Form::branch; }
bool ends_loop(const Instruction& branch) { return branch.opcode == Opcode::while_ || branch.has_branch_control; }
bool only_rejoins(const Instruction& branch) { return branch.opcode == Opcode::endif || branch.opcode == Opcode::join; }
bool may_go_to_uip(const Instruction& branch) {
  using enum Opcode;
  return branch.opcode == break_ || branch.opcode == goto_ || branch.opcode == cont || branch.opcode == halt;
}

// Those that a branch spans.
std::vector<bool> blocks_that_may_idle(const Code& code) {
  std::vector<size_t> span_ends(code.blocks.size());
  for (size_t block = 0; block < code.blocks.size(); ++block) {
    if (code.blocks[block].empty()) continue;
    const Instruction& last = code.blocks[block].back();
    if (!is_branch(last) || only_rejoins(last)) continue;
    const size_t jip = last.jip;
    const size_t uip = may_go_to_uip(last) ? last.uip : jip;
    size_t& end = span_ends.at(std::min({block, jip, uip}));
    end = std::max({end, block + 1, jip + 1, uip + 1});
  }
  std::vector<bool> may_idle(code.blocks.size());
  size_t end = 0;
  for (size_t block = 0; block < code.blocks.size(); ++block) {
    end = std::max(end, span_ends[block]);
    may_idle[block] = block < end;
  }
  return may_idle;
}

// Calls `visit` with each token and then with the distances.
void for_each_part(Waits waits, const auto& visit) {
  for (Tokens rest = waits.only_sources(); rest != 0; rest &= rest - 1) visit(Waits::for_sources(rest & -rest));
  for (Tokens rest = waits.results(); rest != 0; rest &= rest - 1) visit(Waits::for_results(rest & -rest));
  if (waits.distances()) visit(waits.distances());
}

// A wait cannot pass what it waits for. Nor should one for a result hold up a message, as their latencies would add up.
std::optional<Waits> moved_before(const Step& step, Waits waits) {
  if (step.token && (waits.tokens() & token_bit(*step.token)) != 0) return std::nullopt;
  if (waits.results() != 0 && is_send(*step.instruction)) return std::nullopt;
  const std::optional<Pipe> pipe = step.footprint.pipe;
  if (!pipe || !waits.in(*pipe)) return waits;
  if (waits.distance(*pipe) == 1) return std::nullopt;
  return waits | Waits::for_distance(*pipe, waits.distance(*pipe) - 1);
}

// What a wait for these distances is worth after some more instructions.
Waits moved_after(std::span<const Slot> slots, Waits distances) {
  Waits moved;
  for (const Pipe pipe : kAllPipes) {
    const auto counts = [&](const Slot& slot) { return slot.step && slot.step->footprint.pipe == pipe; };
    const size_t distance = distances.distance(pipe) + std::ranges::count_if(slots, counts);
    if (distances.in(pipe) && distance <= kLongestDistance) moved |= Waits::for_distance(pipe, distance);
  }
  return moved;
}

class Annotator {
 public:
  Annotator(Code& code, Chip chip) : code_(code), chip_(chip), may_idle_(blocks_that_may_idle(code)) {
    size_t count = 0;
    for (const std::vector<Instruction>& block : code.blocks) count += block.size();
    steps_.reserve(count);
    slots_.reserve(count + count / 4);
    blocks_.reserve(code.blocks.size());
    for (const std::vector<Instruction>& block : code.blocks) {
      blocks_.push_back({.first_step = steps_.size()});
      for (const Instruction& instruction : block)
        steps_.push_back({&instruction, Footprint(instruction, chip), Field(instruction, chip)});
    }
  }

  void run() {
    flow_forwards(blocks_.size(), State{Scoreboard(unions_), Scoreboard(unions_)},
                  [&](size_t block, State& state, const auto& flow_to) {
                    read(block, state);
                    leave(block, state, [&](size_t target) {
                      if (target < blocks_.size()) flow_to(target, state);
                    });
                  });
    for (size_t block = 0; block < blocks_.size(); ++block) write(block);
  }

 private:
  struct Block {
    size_t first_step = 0;
    size_t first_slot = 0;  // of its last reading
    size_t slot_count = 0;
  };

  void read(size_t block, State& state) {
    state_ = &state;
    block_ = &blocks_[block];
    block_->first_slot = slots_.size();
    is_idling_possible_ = may_idle_[block];
    if (!is_idling_possible_) {
      state.busy.merge(state.idle);
      state.idle.wait(Waits::for_all_pipes(chip_) | Waits::for_results(kAllTokens));
    }
    Waits requested;
    for (Step& step : std::span(steps_).subspan(block_->first_step, code_.blocks[block].size())) {
      if (is_request(*step.instruction))
        requested |= state.busy.needed_by(step.footprint);
      else
        visit(step, std::exchange(requested, {}));
    }
    Need need = {requested};
    for_each_part(requested, [&](Waits part) { hoist(part, need); });
    while (need.all) add_sync(need);
    block_->slot_count = slots_.size() - block_->first_slot;
  }

  // Any branch may leave no channel on, and some bring channels back.
  void leave(size_t block, State& state, const auto& go_to) const {
    const std::vector<Instruction>& instructions = code_.blocks[block];
    if (!instructions.empty() && is_branch(instructions.back())) {
      const Instruction& branch = instructions.back();
      if (only_rejoins(branch) || branch.opcode == Opcode::else_) state.busy.merge(state.idle);
      state.idle.merge(state.busy);
      go_to(branch.jip);
      if (may_go_to_uip(branch)) go_to(branch.uip);
      if (ends_loop(branch)) state.busy.merge(state.idle);
    }
    go_to(block + 1);
  }

  void visit(Step& step, Waits requested) {
    const Instruction& instruction = *step.instruction;
    Slot slot = {&step, step.field};
    Need need;
    if (slot.is_unmasked()) need.when_idle = state_->idle.needed_by(step.footprint);
    need.all = state_->busy.needed_by(step.footprint) | need.when_idle | requested;
    if (takes_token(instruction)) {
      if (!step.token) step.token = choose_token(need.all);
      need.drop(Waits::for_results(token_bit(*step.token)), true);
    }
    // Wa_14013672992 asks the same of the end of the thread.
    if (step.footprint.stands_alone || instruction.message.ends_thread) {
      slot.waits = Waits::for_all_pipes(chip_);
      need.drop(slot.waits, true);
    }
    if (std::exchange(state_->follows_lone_instruction, step.footprint.stands_alone)) {
      need.all |= Waits::for_all_pipes(chip_);
      if (!slot.field.holds(slot.waits | need.all)) add_sync(need);
    }
    if (!slot.take(need.all)) spread(need, slot);
    push(slot);
    issue(step, slot.is_unmasked());
  }

  void push(const Slot& slot) {
    state_->wait(slot.field.rounded(slot.waits), slot.is_unmasked());
    slots_.push_back(slot);
  }

  void issue(const Step& step, bool is_unmasked) {
    const auto issue_on = [&](Scoreboard& scoreboard) {
      if (step.token) scoreboard.issue_with_token(step.footprint, *step.token);
      if (step.footprint.pipe) scoreboard.issue_in_order(step.footprint, *step.footprint.pipe);
    };
    issue_on(state_->busy);
    if (!is_idling_possible_) return;
    if (is_unmasked)
      issue_on(state_->idle);
    else if (step.footprint.pipe)
      state_->idle.advance(*step.footprint.pipe);
  }

  // Taking the token of a result that it needs is a wait for nothing. Otherwise the longest unused is likeliest to be
  // free, unless its result is still to come.
  uint8_t choose_token(Waits needed) {
    const Tokens awaited = state_->busy.awaited_results();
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

  // For more waits than the instruction can hold.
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

  // Gives a part of the need to the nearest earlier instruction with room for it, if there is one.
  void hoist(Waits part, Need& need) {
    const bool must_be_unmasked = need.when_idle.without(part) != need.when_idle;
    const std::span earlier = std::span(slots_).last(std::min(slots_.size() - block_->first_slot, kLongestHoist));
    std::optional<Waits> there = part;
    for (size_t at = earlier.size(); at-- != 0;) {
      Slot& slot = earlier[at];
      if (slot.step) there = moved_before(*slot.step, *there);
      if (!there) return;
      if ((must_be_unmasked && !slot.is_unmasked()) || !slot.take(*there)) continue;
      const Waits done = part | moved_after(earlier.subspan(at), slot.field.rounded(slot.waits).distances());
      state_->wait(done, slot.is_unmasked());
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
      written.push_back(slot.step ? *slot.step->instruction : slot.field.sync_for(slot.waits));
      if (slot.step) written.back().annotation = annotation_of(slot);
    }
    instructions = std::move(written);
  }

  Code& code_;
  Chip chip_;
  std::vector<bool> may_idle_;
  std::vector<Step> steps_;
  std::deque<Footprint> unions_;
  std::vector<Block> blocks_;
  std::vector<Slot> slots_;
  std::array<uint32_t, kTokenCount> last_uses_{};
  uint32_t clock_ = 0;

  // Of the reading under way.
  State* state_ = nullptr;
  Block* block_ = nullptr;
  bool is_idling_possible_ = false;
};

}  // namespace

void annotate(Code& code, const Gpu& gpu) { Annotator(code, gpu.chip).run(); }

}  // namespace lanewise::xe
