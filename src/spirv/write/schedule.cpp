// Orders the instructions of a run, which is a stretch of code without control flow, so that each pack (see
// vectorize.h) can be written as one vector instruction. It also finds the packs that would depend on themselves.

#include <algorithm>

#include "spirv/write/memory.h"
#include "spirv/write/vectorize.h"

namespace lanewise::to_spirv {
namespace {

// The search for cycles may cross a whole run, so this limit bounds its time.
constexpr uint32_t kLongestRun = 4096;

bool ends_run(const Instruction& it) { return has(it.op, Property::construct | Property::terminator); }

}  // namespace

// Returns whether an instruction may be reordered within its run. That includes sampling, because nothing writes a
// sampled image, and the same lanes are active throughout a run.
bool Vectors::is_movable(const Instruction& it) const {
  const bool only_samples = has(it.op, Property::image) && has(it.op, Property::indexed);
  const bool is_handle = it.op == Op::buffer || it.op == Op::buffer_size;
  return it.is_speculatable() || it.op == Op::derivative || it.is_invariant_load() || only_samples || is_handle;
}

std::vector<Value> Vectors::needs_of(const Instruction& it) const {
  if (const Formula* formula = it.results.size() == 1 ? formulas_.of(it.result()) : nullptr) return formula->operands;
  std::vector needs(it.operands.begin(), it.operands.end());
  if (const std::optional<Value> index = has(it.op, Property::access) ? index_in(shader_, it) : std::nullopt)
    needs[1] = *index;
  return needs;
}

void Vectors::find_runs() {
  run_ends_.resize(function_.size());
  previous_fixed_.resize(function_.size(), kNowhere);
  for (Position begin = 0, end = 0; begin < function_.size(); begin = std::max(end, begin + 1)) {
    Position fixed = kNowhere;
    for (end = begin; end - begin < kLongestRun && !ends_run(function_[end]); ++end) {
      if (!is_movable(function_[end])) previous_fixed_[end] = std::exchange(fixed, end);
    }
    std::fill(run_ends_.begin() + begin, run_ends_.begin() + end, end);
  }
}

// Finds the instructions that must be written, and those whose results are used after their run. An instruction is not
// needed if its only user became an idiom that includes it, as a `dot` includes its products.
void Vectors::find_live_values() {
  is_live_.resize(function_.size());
  leaves_run_.resize(function_.size());
  for (const Instruction& it : std::views::reverse(function_)) {
    if (!is_movable(it)) is_live_[it.position] = true;
    if (!is_live_[it.position]) continue;
    for (const Value value : needs_of(it)) {
      const Position definition = function_.info(value).definition;
      if (definition == kNowhere) continue;
      is_live_[definition] = true;
      if (run_ends_[definition] <= it.position) leaves_run_[definition] = true;
    }
  }
}

// Lists the instructions in the same run that must come before this one. A pack is represented by its first value's
// instruction.
std::vector<Position> Vectors::predecessors_of(Position position) const {
  const Instruction& it = function_[position];
  std::vector<Position> found;
  if (previous_fixed_[position] != kNowhere) found.push_back(previous_fixed_[position]);
  const auto add_needs_of = [&](const Instruction& user) {
    for (const Value value : needs_of(user)) {
      const Position definition = function_.info(pack_of(value)[0]).definition;
      if (definition != kNowhere && run_ends_[definition] == run_ends_[position]) found.push_back(definition);
    }
  };
  if (it.results.size() != 1) {
    add_needs_of(it);
    return found;
  }
  for (const Value value : pack_of(it.result())) add_needs_of(function_[function_.info(value).definition]);
  return found;
}

bool Vectors::would_make_a_cycle(const Pack& pack) {
  std::vector<Position> members;
  for (const Value value : pack) members.push_back(function_.info(value).definition);
  ++visit_;
  for (std::vector<Position> pending = members; !pending.empty();) {
    const Position position = pending.back();
    pending.pop_back();
    for (const Position earlier : predecessors_of(position)) {
      if (std::ranges::count(members, earlier) != 0) return true;
      if (std::exchange(visits_[earlier], visit_) != visit_) pending.push_back(earlier);
    }
  }
  return false;
}

// Places each instruction just before the first one that needs its result, which is where a person would have put it.
std::vector<Position> Vectors::order_of(Region run) const {
  // Says how far the depth-first ordering has got with an instruction.
  enum class State : uint8_t { unseen, waiting, placed };
  std::vector<State> states(run.size());
  std::vector<Position> order;
  std::vector<Position> pending;
  for (Position position = run.end; position-- > run.begin;) {
    const Instruction& it = function_[position];
    if (!is_movable(it) || leaves_run_[position])
      pending.push_back(it.results.size() == 1 ? function_.info(pack_of(it.result())[0]).definition : position);
  }
  while (!pending.empty()) {
    const Position position = pending.back();
    State& state = states[position - run.begin];
    if (state == State::unseen) {
      std::ranges::reverse_copy(predecessors_of(position), std::back_inserter(pending));
      state = State::waiting;
      continue;
    }
    pending.pop_back();
    if (std::exchange(state, State::placed) == State::waiting) order.push_back(position);
  }
  return order;
}

}  // namespace lanewise::to_spirv
