// Leads from a difference between two replays to lines of the shader.
#pragma once

#include "tools/reporter.h"
#include "tools/sweep/comparison.h"

namespace lanewise::sweep {

// Describes two replays whose results differ.
struct Disagreement {
  std::span<const Difference> differences;
  Conditions conditions;
  // These are the conditions that gave the expected results. They are missing if those cannot be replayed, because they
  // came from other inputs.
  std::optional<Conditions> reference;
  std::string circumstances;  // These words follow the difference's own, as in "with subgroups of 8 in place of 32".
};

// Holds a finding, and the difference that it is about.
struct Blame {
  sanitizer::Finding finding;
  std::string difference;
};

// Replays a dispatch again to find the store that wrote a differing value, and where that value started to differ.
class Blamer {
 public:
  // `command` names the dispatch in findings.
  Blamer(Replayer& replayer, const Limits& limits, const sanitizer::Reporter& reporter, std::string command)
      : replayer_(replayer), limits_(limits), reporter_(reporter), command_(std::move(command)) {}

  // Blames the first store that the user has not suppressed. Returns nothing if there is none.
  std::optional<Blame> blame(const Disagreement& disagreement);
  // Makes the finding for a replay that got stuck under a schedule.
  sanitizer::Finding blame_hang(const Execution& stuck_at, const std::string& circumstances) const;

 private:
  std::map<MemoryPlace, Execution> find_writers(const Disagreement& disagreement);
  std::vector<sanitizer::Diagnostic> find_causes(const Disagreement& disagreement, const Execution& store);
  bool is_suppressed(sanitizer::Finding finding) const;

  Replayer& replayer_;
  Limits limits_;
  const sanitizer::Reporter& reporter_;
  std::string command_;
};

}  // namespace lanewise::sweep
