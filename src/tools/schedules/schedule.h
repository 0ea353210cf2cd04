// A schedule runs a dispatch in a way that a GPU may and that Lanewise otherwise never does. ../sweep/README.md says
// why each is allowed.
#pragma once

#include <string_view>

#include "ir/module.h"

namespace lanewise::schedules {

// Names the things that Vulkan and OpenCL leave to the device. A schedule changes only one of them, so that a finding
// can say which one the shader relies on.
enum class Freedom : uint8_t { workgroup_order, lane_order, lock_step, reconvergence };
inline constexpr uint32_t kFreedoms = 4;

// The seeds from 1 up take the freedoms in turn. The first seed of each freedom is the variation that is most likely to
// expose a bug, and later ones are pseudo-random.
class Schedule {
 public:
  explicit Schedule(uint32_t seed) : seed_(seed) {}

  uint32_t seed() const { return seed_; }
  Freedom freedom() const { return static_cast<Freedom>((seed_ - 1) % kFreedoms); }
  uint32_t variation() const { return (seed_ - 1) / kFreedoms; }
  // Returns a number that depends only on the seed and the salt.
  uint32_t random(uint32_t salt) const;
  // Returns words that can follow "when", such as "the workgroups run from last to first".
  std::string_view description() const;

  bool operator==(const Schedule&) const = default;

 private:
  uint32_t seed_;
};

// Says which workgroup runs in each turn, by their indices in a dispatch of `count` workgroups.
class WorkgroupOrder {
 public:
  WorkgroupOrder(const std::optional<Schedule>& schedule, uint32_t count);

  uint32_t in_turn(uint32_t turn) const { return static_cast<uint32_t>((first_ + (step_ * turn)) % count_); }

 private:
  uint64_t count_;
  uint64_t first_ = 0;
  uint64_t step_ = 1;
};

// Each of the other freedoms has a function that rewrites a module whose calls are inlined, and one that tests whether
// that could make any difference.
bool can_reorder_lanes(const Module& module);
void reorder_lanes(Module& module, const Schedule& schedule);

bool can_break_lock_step(const Module& module);
void break_lock_step(Module& module, const Schedule& schedule);

bool can_withhold_reconvergence(const Module& module, uint32_t subgroup_size);
void withhold_reconvergence(Module& module, const Schedule& schedule, uint32_t subgroup_size);

// Tests whether an instruction's effect depends on which invocations share a subgroup, or on their lanes.
bool depends_on_subgroup(const Instruction& instruction);

}  // namespace lanewise::schedules
