#include "compiler/xe_hazards.h"

#include <set>

#include "target/xe/isa/scoreboard.h"

namespace lanewise::xe {

struct HazardFinder::Walk {
  size_t at = 0;
  uint32_t distance = 1;
  bool needs_the_wait = false;
  bool passes_branch = false;

  auto operator<=>(const Walk&) const = default;
};

HazardFinder::HazardFinder(const Code& code, Chip chip, bool idles) : chip_(chip), idles_(idles) {
  for (const std::vector<Instruction>& block : code.blocks) {
    block_starts_.push_back(instructions_.size());
    instructions_.insert(instructions_.end(), block.begin(), block.end());
  }
}

std::vector<size_t> HazardFinder::successors(size_t at) const {
  const Instruction& instruction = instructions_[at];
  if (instruction.message.ends_thread) return {};
  std::vector<size_t> all = {at + 1};
  if (info(instruction.opcode).form == Form::branch) all.push_back(block_starts_[instruction.jip]);
  if (instruction.opcode == Opcode::break_ || instruction.opcode == Opcode::goto_)
    all.push_back(block_starts_[instruction.uip]);
  return all;
}

void HazardFinder::walk_from(size_t earlier, bool is_result, Waits waits, size_t place,
                             std::vector<Hazard>& hazards) const {
  const Footprint footprint(instructions_[earlier], chip_);
  const uint8_t token = instructions_[earlier].annotation.token;
  std::deque<Footprint> unions;
  Scoreboard alone(unions);
  alone.issue(footprint, token);
  const Waits token_event = is_result ? Waits::for_results(token_bit(token)) : Waits::for_sources(token_bit(token));

  std::set<Walk> seen;
  std::vector<Walk> walks;
  for (const size_t next : successors(earlier))
    walks.push_back({.at = next, .passes_branch = info(instructions_[earlier].opcode).form == Form::branch});
  while (!walks.empty()) {
    Walk walk = walks.back();
    walks.pop_back();
    if (!seen.insert(walk).second) continue;
    const Instruction& later = instructions_[walk.at];
    const Waits event = footprint.pipe ? Waits::for_distance(*footprint.pipe, walk.distance) : token_event;
    const bool does_wait = !idles_ || later.control.is_unmasked;
    if (does_wait && !event.without(waits_of(later, chip_))) continue;
    walk.needs_the_wait |= walk.at == place && !event.without(waits);

    const Footprint theirs(later, chip_);
    const Waits needed = walk.needs_the_wait ? alone.needed_by(theirs) : Waits{};
    if (needed && (needed.results() != 0) == is_result) {
      hazards.push_back({instructions_[earlier], later, walk.passes_branch});
      continue;
    }
    if (footprint.pipe && theirs.pipe == footprint.pipe && ++walk.distance > depth_of(*footprint.pipe)) continue;
    walk.passes_branch |= info(later.opcode).form == Form::branch;
    for (const size_t next : successors(walk.at)) walks.emplace_back(walk).at = next;
  }
}

std::vector<Hazard> HazardFinder::prevented_by(Waits waits, size_t block, size_t position) const {
  const size_t place = block_starts_[block] + position;
  std::vector<Hazard> hazards;
  for (size_t earlier = 0; earlier < instructions_.size(); ++earlier) {
    const Instruction& instruction = instructions_[earlier];
    const std::optional<Pipe> pipe = pipe_of(instruction, chip_);
    const Tokens token = takes_token(instruction) ? token_bit(instruction.annotation.token) : 0;
    if ((pipe && waits.in(*pipe)) || (waits.tokens() & token) != 0) walk_from(earlier, false, waits, place, hazards);
    if ((waits.results() & token) != 0) walk_from(earlier, true, waits, place, hazards);
  }
  return hazards;
}

}  // namespace lanewise::xe
