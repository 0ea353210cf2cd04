// For the tests that delete each wait from compiled kernels in turn, and expect a simulator to object.
#pragma once

#include <algorithm>
#include <map>

#include "compiler/harness.h"
#include "engine/kernel.h"

namespace lanewise::test {

// The body of a shader, which changes `x`.
struct Sample {
  std::string_view name;
  std::string_view body;
  bool is_stressed = false;

  Module module() const;
};
std::span<const Sample> deletion_samples();

struct Trial {
  std::string objection;
  std::vector<uint32_t> results;
  uint64_t executed = 0;
};
// Of a sample or a random shader, on several inputs.
Trial run_trial(Kernel& kernel, const Interface& interface);

template <class Survivor>
struct Excuse {
  std::string_view name;
  bool (*applies)(const Survivor&);
};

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
