// Follows which accesses happen before which, as barriers, fences and atomics order them. ../../README.md explains how.
#pragma once

#include <unordered_map>

#include "tools/sanitizer/races/clock.h"
#include "tools/sanitizer/races/race.h"

namespace lanewise::sanitizer {

// Says which accesses are known to have happened. It has a clock for each storage class, and if the shader needs them,
// for each Availability and each of two degrees of visibility. A clock's key is a party of some workgroup, and all that
// party's accesses before the clock's time are known. An empty list stands for empty clocks.
using Knowledge = std::vector<Clock>;

// Holds what has been released to the atomics at each address. The inner key names the scope's instance that may
// acquire it, such as one workgroup.
using Releases = std::unordered_map<uint64_t, std::map<uint64_t, Knowledge>>;

// Holds what the invocations of the workgroup that one thread is running know.
class HappensBefore {
 public:
  HappensBefore(const InstrumentedLayout& plan, uint32_t subgroup_size);

  void start_workgroup(uint32_t number);
  uint32_t workgroup() const { return workgroup_; }
  uint64_t now() const { return now_; }

  // Returns the smallest scope that holds both parties. `later` is in this workgroup.
  Scope distance(const Accessor& earlier, Party later) const;
  // Says whether the earlier access is ordered before one that the party makes now.
  bool is_ordered(const Accessor& earlier, Party party, const TracedAccess& later) const;

  void pass_fence(Party invocation, const Fence& fence);
  // `members` is one subgroup, the workgroup, or a list of some invocations of one subgroup.
  void pass_barrier(std::span<const Party> members, const Fence& fence);
  // An atomic reads before its own access is checked, and writes after it.
  void read_atomic(Party invocation, const TracedAccess& atomic, uint64_t address, const Releases& releases);
  void write_atomic(Party invocation, const TracedAccess& atomic, uint64_t address, Releases& releases);

 private:
  // These are indexed by a scope, from the subgroup up.
  using ByScope = std::array<Knowledge, 3>;

  // Says what has been done to make writes available, besides what each did for itself. The Vulkan memory model calls
  // the steps of that an availability chain.
  enum Availability : uint8_t {
    kNothing,
    kByWriter,          // The writer has made them available.
    kByWriterToDevice,  // It has, and then it or another has made them available to the device.
    kToDevice,          // Someone has made them available to the device, which does for a write that began the chain.
    kAvailabilities,
  };

  // Holds what a party has beyond what the larger parties around it have.
  struct State {
    // The second degree of visibility is what someone has made visible from the device.
    Knowledge known;
    // The party has itself made this visible, which helps nobody else. The second degree is from the device.
    Knowledge seen;
    ByScope released;  // A fence has released this, and the next atomic write or barrier will pass it on.
    ByScope received;  // An atomic read or a barrier has brought this, and the next fence may acquire it.
  };

  bool needs_clocks_for_workgroup() const { return has_fences_ || model_.needs_visibility; }
  uint64_t key_of(Party party) const;
  uint64_t instance_of(Party party, Scope scope) const;
  size_t index_of(size_t storage, Availability availability = kNothing, bool is_from_device = false) const;

  State& state_of(Party party) { return party == Party::workgroup() ? of_workgroup_ : of_others_[party]; }
  void for_each_around(Party party, const std::invocable<const State&> auto& visit) const;
  void for_each_within(Party party, const std::invocable<Party> auto& visit) const;
  Knowledge known_to(Party party) const;

  void join(Knowledge& into, const Knowledge& from, const Fence::ByStorage& scopes, Scope least) const;
  void join(Knowledge& into, const Knowledge& from) const;
  void add_own_accesses(Knowledge& knowledge, Party party, const Fence::ByStorage& scopes, Scope least) const;
  void make_available(Knowledge& knowledge, std::span<const Party> writers, const Fence& fence) const;
  void make_visible(Party party, const Fence& fence);
  void acquire(Party party, const Fence& fence);
  const Knowledge& prepare_release(Party party, const Fence& fence);
  void release(Party party, const Fence& fence);
  Knowledge gather(std::span<const Party> members, const Fence& fence, Scope scope);

  const ModelTraits& model_;
  uint32_t subgroup_size_;
  size_t clocks_for_storage_;
  bool has_fences_;
  std::vector<Scope> scopes_;  // An acquire may have one of these scopes.
  uint32_t workgroup_ = 0;
  uint64_t now_ = 0;
  // If nothing but barriers orders accesses, a workgroup barrier only sets these, one for each storage class. Every
  // access of the workgroup before such a time is known to all of it.
  std::array<uint64_t, kStorageClasses> barrier_times_{};
  State of_workgroup_;
  std::map<Party, State> of_others_;
};

}  // namespace lanewise::sanitizer
