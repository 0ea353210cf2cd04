// Judges one dispatch: compares it with the first run's, and replays it under the schedules.
#pragma once

#include "tools/journal.h"
#include "tools/sweep/blame.h"
#include "tools/sweep/first_run.h"
#include "tools/sweep/leftovers.h"

namespace lanewise::sweep {

// Holds what the sweep keeps from one dispatch of a process to the next.
struct History {
  uint64_t dispatches = 0;
  std::map<std::string, uint64_t> occurrences;  // For each Occurrence::hash, this counts the dispatches that had it.
  Leftovers leftovers;
  ReservedMemory marks;
};

class SweptDispatch {
 public:
  SweptDispatch(const ReplayedShader& shader, const Dispatch& dispatch, const sanitizer::Options& options,
                const sanitizer::Reporter& reporter, History& history);

  // Call this before the dispatch runs for real. It leaves the memory as it was.
  void judge();
  // If the dispatch is sure to hang, this returns a number of seconds in which the sanitizer will get that far.
  std::optional<double> time_to_hang() const { return time_to_hang_; }
  // Call this afterwards. It reports the findings, which thus follow the sanitizer's for the same dispatch. It also
  // replaces floats that agree within the tolerance by the first run's, so that later dispatches have equal inputs.
  void finish();

 private:
  using Verdict = sanitizer::DispatchOutcome::Verdict;
  using Outcome = sanitizer::DispatchOutcome;

  bool is_compared() const { return options_.sweep != sanitizer::Sweep::only; }
  Conditions own_conditions() const { return {shader_.subgroup_size()}; }
  Replay replay_unless_waiting();
  std::vector<schedules::Schedule> relevant_schedules() const;
  void try_schedule(const schedules::Schedule& schedule);

  Outcome compare_with_first_run(const FirstRun& first_run);
  Outcome follow_partial_results(const FirstRun& first_run, const Leftover& leftover);
  Outcome compare_with_replay(uint32_t first_size, const std::optional<Counterpart>& counterpart, bool is_explained);
  Outcome accept(const Comparison& comparison, Counterpart counterpart);
  Outcome excuse(const Comparison& comparison, Verdict if_whole, Leftover::Kind kind_of_partial);
  Outcome reject(const Comparison& comparison, uint32_t first_size, bool can_replay);
  void leave_all(const Leftover& leftover);

  const ReplayedShader& shader_;
  const Dispatch& dispatch_;
  const sanitizer::Options& options_;
  History& history_;
  const sanitizer::Reporter& reporter_;
  Limits limits_;
  std::string command_;
  Replayer replayer_;
  Blamer blamer_;

  Replay own_;
  std::optional<double> time_to_hang_;
  std::optional<Outcome> outcome_;
  std::vector<sanitizer::Finding> findings_;
  std::optional<Footprint> adopted_;
  std::map<size_t, Leftover> leftovers_;  // by region
};

}  // namespace lanewise::sweep
