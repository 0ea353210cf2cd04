// Supports the tests that delete each wait from compiled kernels in turn, and expect a simulator to report a fault.
#pragma once

#include <algorithm>
#include <map>

#include "compiler/harness.h"
#include "engine/kernel.h"

namespace lanewise::test {

// A sample is a few GLSL statements that change a variable `x`, which the whole shader then stores.
struct Sample {
  std::string_view name;
  std::string_view body;
  bool is_stressed = false;  // whether to compile it with few registers, so that it spills

  Module module() const;
};
std::span<const Sample> deletion_samples();

// Records what happened when a kernel ran in a simulator.
struct Trial {
  std::string objection;  // the fault that the simulator reported, if any
  std::vector<uint32_t> results;
  uint64_t executed = 0;  // the number of instructions
};
// Runs the kernel of a sample or of a random shader on several inputs.
Trial run_trial(Kernel& kernel, const Interface& interface);

// A survivor is a deletion that the simulator did not notice. An excuse is a known reason why it need not.
template <class Survivor>
struct Excuse {
  std::string_view name;
  bool (*applies)(const Survivor&);
};

// Counts the deletions that the simulator noticed, and the others by their excuses.
struct Tally {
  size_t deleted = 0;
  std::vector<std::string> objections;
  std::map<std::string_view, size_t> survivors;

  // Says whether the damage went unnoticed, in which case it must have done no harm.
  bool survives(const Trial& damaged, const Trial& whole);

  template <class Survivor, size_t Count>
  void excuse(const Survivor& survivor, const std::array<Excuse<Survivor>, Count>& excuses) {
    const auto* found = std::ranges::find_if(excuses, [&](const auto& it) { return it.applies(survivor); });
    ASSERT_NE(found, excuses.end()) << "the simulator does without this:\n" << survivor.surroundings();
    ++survivors[found->name];
  }

  bool has_objection(std::string_view cause) const;
  void print(std::string_view gpu, std::string_view scope) const;
};

}  // namespace lanewise::test
