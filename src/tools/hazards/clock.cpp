#include "tools/hazards/clock.h"

#include <algorithm>
#include <bit>
#include <functional>

namespace lanewise::hazards {
namespace {

void for_each_stage(Stages stages, const std::invocable<uint32_t> auto& action) {
  for (uint32_t rest = stages; rest != 0; rest &= rest - 1) action(std::countr_zero(rest));
}

uint32_t first_slot_of(const Moment& moment) { return moment.is_of_barrier ? stage::kCount : 0; }

}  // namespace

bool Clock::has_reached(const Moment& moment, uint32_t first) const {
  if (moment.strand >= strands_.size()) return false;
  Time latest = 0;
  for_each_stage(moment.stages, [&](uint32_t index) {
    latest = std::max(latest, strands_[moment.strand][first + first_slot_of(moment) + index]);
  });
  return latest >= moment.time;
}

bool Clock::includes(const Clock& other) const {
  if (strands_.size() < other.strands_.size()) return false;
  for (size_t strand = 0; strand < other.strands_.size(); ++strand) {
    if (!std::ranges::equal(strands_[strand], other.strands_[strand], std::greater_equal())) return false;
  }
  return true;
}

void Clock::add(const Moment& moment) {
  if (strands_.size() <= moment.strand) strands_.resize(moment.strand + 1);
  for_each_stage(moment.stages, [&](uint32_t index) {
    Time& time = strands_[moment.strand][first_slot_of(moment) + index];
    time = std::max(time, moment.time);
  });
}

void Clock::join(const Clock& other) {
  if (strands_.size() < other.strands_.size()) strands_.resize(other.strands_.size());
  for (size_t strand = 0; strand < other.strands_.size(); ++strand) {
    Times& times = strands_[strand];
    for (size_t slot = 0; slot < times.size(); ++slot)
      times[slot] = std::max(times[slot], other.strands_[strand][slot]);
  }
}

void Clock::flush() {
  for (Times& times : strands_) std::copy_n(times.begin(), kFlushed, times.begin() + kFlushed);
}

// Of two graphics stages, the later has the higher bit and follows all that the earlier does.
const Clock& Frontier::before(Stages stages) const { return before_[std::bit_width(stages) - 1]; }

Clock Frontier::first_scope(Stages stages, Time now) const {
  Clock first;
  for (const uint32_t strand : strands_) first.add({strand, now, stages});
  for_each_stage(stages, [&](uint32_t index) {
    first.join(before_[index]);
    first.join(before_subpasses_[index]);
  });
  return first;
}

void Frontier::order(const Clock& first, Stages stages, Time now) {
  for_each_stage(stages, [&](uint32_t index) {
    before_[index].join(first);
    before_[index].add({strand(), now, static_cast<Stages>(1 << index), true});
  });
}

Frontier Frontier::begin_subpass(uint32_t strand) {
  if (std::ranges::count(strands_, strand) == 0) strands_.push_back(strand);
  Frontier subpass(strand);
  subpass.before_ = before_;
  return subpass;
}

void Frontier::end_subpass(const Frontier& subpass) {
  for (uint32_t index = 0; index < stage::kCount; ++index) before_subpasses_[index].join(subpass.before_[index]);
}

}  // namespace lanewise::hazards
