#include "tools/sweep/swept_dispatch.h"

#include <fmt/ranges.h>

#include <cmath>

#include "support/bits.h"
#include "tools/coverage.h"
#include "tools/dispatch_names.h"
#include "tools/hash.h"

namespace lanewise::sweep {
namespace {

using sanitizer::Finding;
using schedules::Freedom;
using schedules::Schedule;

// A loop that idles for this long is taken to be endless even with no schedule, so that the time limit is not waited
// for twice. The sanitizer then reports it.
constexpr uint32_t kMostIdleIterations = 1 << 26;
// After this many, a loop that reads a buffer is examined to see if it waits for something that will never happen.
constexpr uint32_t kSuspiciousIdleIterations = 1 << 20;
// The sanitizer takes at most about this many times as long as a replay.
constexpr double kSanitizerSlowdown = 20;
// Under a schedule, a dispatch may idle for so many iterations, or so many times as long as it did without one.
constexpr uint64_t kLeastIdleLimit = 1 << 14;
constexpr uint64_t kIdleFactor = 64;
// Likewise, it may take so long, or so many times as long as it did without one.
constexpr Seconds kLeastTimeLimit{10};
constexpr double kTimeFactor = 200;

constexpr const char* kOtherCall = "the program chose another shader, other constants or another size";
constexpr const char* kOnSchedules = "results under a schedule";

Limits usual_limits(const sanitizer::Options& options) {
  return {options.time_limit != 0 ? std::optional(Seconds(options.time_limit)) : std::nullopt, kMostIdleIterations};
}

uint64_t workgroups_in(const Dispatch& dispatch) {
  const auto [x, y, z] = dispatch.workgroup_count;
  return uint64_t{x} * y * z;
}

DispatchNumbers next_numbers(const ReplayedShader& shader, const Dispatch& dispatch, History& history) {
  const auto next = [&](std::string_view in_common) {
    const std::string hash = sanitizer::hash_of(in_common);
    return Occurrence{hash, history.occurrences[hash]++};
  };
  std::string bindings;
  for (const Resource& it : shader.module().interface.resources)
    bindings += fmt::format("{} {} {} {}\n", name_of(it.kind), it.set, it.binding, it.count);
  return {next(fmt::format("{} {} {}", shader.hash(), dispatch.workgroup_count, dispatch.first_workgroup)),
          next(bindings)};
}

std::string at_same_size(uint32_t size) { return fmt::format("it had subgroups of {} both times", size); }

}  // namespace

SweptDispatch::SweptDispatch(const ReplayedShader& shader, const Dispatch& dispatch, const sanitizer::Options& options,
                             const sanitizer::Reporter& reporter, History& history)
    : shader_(shader),
      dispatch_(dispatch),
      options_(options),
      history_(history),
      reporter_(reporter),
      limits_(usual_limits(options)),
      command_(name_of_command(shader.info(), history.dispatches, dispatch.workgroup_count)),
      replayer_(shader, dispatch, history.marks, is_compared()),
      blamer_(replayer_, limits_, reporter, command_) {}

void SweptDispatch::judge() {
  const std::vector<Schedule> schedules = relevant_schedules();
  const bool may_wait = !options_.schedules.empty() && shader_.has_atomics();
  if (!is_compared() && schedules.empty() && !may_wait) return;
  const DispatchNumbers numbers = next_numbers(shader_, dispatch_, history_);
  own_ = may_wait ? replay_unless_waiting() : replayer_.run(own_conditions(), limits_);
  if (own_.ending != Replay::Ending::finished) {
    if (is_compared()) outcome_ = {Verdict::not_compared, "it was stopped"};
    if (!schedules.empty()) note_unchecked(options_, kOnSchedules, "the dispatch was stopped", schedules.size());
    return;
  }
  if (is_compared()) {
    const FirstRun first_run(options_.journal.parent_path(), numbers, replayer_.regions(), own_.footprint);
    if (options_.sweep == sanitizer::Sweep::first) first_run.save(shader_.subgroup_size());
    outcome_ =
        options_.sweep == sanitizer::Sweep::first ? Outcome{Verdict::recorded} : compare_with_first_run(first_run);
  }
  // A shader that does not use subgroups runs alike at every size, so the first run has already tried its schedules.
  if (!shader_.uses_subgroups() && outcome_ && outcome_->verdict == Verdict::same) return;
  for (const Schedule& schedule : schedules) try_schedule(schedule);
}

// Even the ordinary order is a schedule, in which a workgroup that waits for a later one hangs. A loop that takes work
// from a queue also seems idle, but it changes memory. So a wait is proved by idling twice as long, to no effect.
Replay SweptDispatch::replay_unless_waiting() {
  Replay early = replayer_.run(own_conditions(), {limits_.time, kSuspiciousIdleIterations});
  if (early.ending != Replay::Ending::stuck) return early;
  Replay late = replayer_.run(own_conditions(), {limits_.time, 2 * kSuspiciousIdleIterations});
  if (late.ending != Replay::Ending::stuck) return late;
  const Function& function = shader_.module().entry();
  const Instruction* poll = poll_in(function, function[late.stuck_at.position]);
  const auto is_unchanged = [&](const auto& it) { return it.second.values == early.footprint.of(it.first).values; };
  if (poll == nullptr || poll->attributes.space == Space::shared ||
      late.stuck_at.workgroup != early.stuck_at.workgroup ||
      !std::ranges::all_of(late.footprint.regions, is_unchanged)) {
    return replayer_.run(own_conditions(), limits_);
  }
  findings_.push_back(blamer_.blame_hang(
      late.stuck_at,
      "when the workgroups run one at a time, from first to last, and the lanes of a subgroup in lock step"));
  time_to_hang_ = std::ceil(kSanitizerSlowdown * early.time.count());
  return late;
}

// The sanitizer's code may round floats differently from a replay's. So even the first run takes its replay's results,
// which are the ones that it saved.
void SweptDispatch::finish() {
  if (is_compared() && own_.ending == Replay::Ending::finished)
    replayer_.settle(own_.footprint, adopted_ ? *adopted_ : own_.footprint);
  for (const auto& [region, leftover] : leftovers_)
    history_.leftovers.add(leftover, replayer_.regions()[region], own_.footprint.of(region).writes);
  for (const Finding& finding : findings_) reporter_.report(finding, dispatch_.sink);
  if (outcome_) append(options_.journal, with_name(*outcome_, shader_.module(), history_.dispatches));
}

std::vector<Schedule> SweptDispatch::relevant_schedules() const {
  std::vector<Schedule> relevant;
  for (const uint32_t seed : options_.schedules) {
    const Schedule schedule(seed);
    const bool has_one_order = schedule.freedom() == Freedom::workgroup_order && workgroups_in(dispatch_) == 1;
    if (shader_.is_affected_by(schedule.freedom()) && !has_one_order) relevant.push_back(schedule);
  }
  return relevant;
}

// A workgroup that does not wait for an earlier one may do that one's work itself, so it is allowed an idle iteration
// for each subgroup of the dispatch as well.
void SweptDispatch::try_schedule(const Schedule& schedule) {
  const uint64_t subgroups =
      workgroups_in(dispatch_) * divide_up(shader_.module().interface.invocations(), shader_.subgroup_size());
  const uint64_t idle = kLeastIdleLimit + (kIdleFactor * own_.most_idle_iterations) + subgroups;
  const Seconds time = std::max(kLeastTimeLimit, kTimeFactor * own_.time);
  const Limits limits{std::min(time, limits_.time.value_or(time)),
                      static_cast<uint32_t>(std::min<uint64_t>(idle, INT32_MAX))};
  const Conditions conditions{shader_.subgroup_size(), schedule};
  const Replay replay = replayer_.run(conditions, limits);
  if (replay.ending == Replay::Ending::stopped) {
    note_unchecked(options_, kOnSchedules, "the dispatch took too long");
    return;
  }
  const std::string circumstances =
      fmt::format("when {0}; the seed is {1} (--schedules {1})", schedule.description(), schedule.seed());
  if (replay.ending == Replay::Ending::stuck) {
    findings_.push_back(blamer_.blame_hang(replay.stuck_at, circumstances));
    note_checked(options_, kOnSchedules);
    return;
  }
  const Comparison comparison =
      compare(replayer_.regions(), own_.footprint, replay.footprint, options_.tolerance, schedule);
  if (!comparison.differences.empty()) {
    std::optional<Blame> blame = blamer_.blame({comparison.differences, conditions, own_conditions(), circumstances});
    if (blame) findings_.push_back(std::move(blame->finding));
  }
  if (comparison.is_whole()) {
    note_checked(options_, kOnSchedules);
  } else {
    note_unchecked(
        options_, kOnSchedules,
        comparison.has_order_dependent ? "they depend on the order of atomics" : "each subgroup has its own");
  }
}

SweptDispatch::Outcome SweptDispatch::compare_with_first_run(const FirstRun& first_run) {
  const Regions& regions = replayer_.regions();
  if (std::optional<Counterpart> match = first_run.find_by_inputs()) {
    if (match->subgroup_size == shader_.subgroup_size())
      return {Verdict::not_compared, at_same_size(match->subgroup_size)};
    const Comparison comparison = compare(regions, match->footprint, own_.footprint, options_.tolerance);
    if (comparison.differences.empty()) return accept(comparison, std::move(*match));
    // A program may choose another shader or workgroup count at another subgroup size, and may then intend other
    // results.
    return match->is_same_call ? reject(comparison, match->subgroup_size, true)
                               : Outcome{Verdict::not_compared, kOtherCall};
  }
  const std::optional<Leftover> leftover = history_.leftovers.read_by(regions, own_.footprint);
  if (leftover && leftover->kind != Leftover::Kind::reordered) return follow_partial_results(first_run, *leftover);
  const std::optional<uint32_t> first_size = first_run.size_of_same_call();
  if (!first_size) return {Verdict::not_compared, kOtherCall};
  if (first_size == shader_.subgroup_size()) return {Verdict::not_compared, at_same_size(*first_size)};
  std::optional<Counterpart> counterpart = first_run.find_by_number();
  if (counterpart && !counterpart->is_same_call) counterpart.reset();
  if (counterpart) {
    const Comparison comparison = compare(regions, counterpart->footprint, own_.footprint, options_.tolerance);
    if (comparison.differences.empty() && comparison.is_whole()) return accept(comparison, std::move(*counterpart));
  }
  Outcome outcome = compare_with_replay(*first_size, counterpart, leftover.has_value());
  if (leftover && outcome.verdict == Verdict::same_on_replay) leave_all(*leftover);
  return outcome;
}

// A dispatch that combines partial results cannot have the same inputs at both sizes, and may even be another call. It
// must still end with the same results, unless they are partial results again.
SweptDispatch::Outcome SweptDispatch::follow_partial_results(const FirstRun& first_run, const Leftover& leftover) {
  std::optional<Counterpart> counterpart = first_run.find_by_number();
  const auto writes_same_places = [&](const Footprint& a, const Footprint& b) {
    return std::ranges::all_of(a.regions, [&](const auto& it) { return it.second.writes == b.of(it.first).writes; });
  };
  if (leftover.kind == Leftover::Kind::partial && counterpart &&
      writes_same_places(own_.footprint, counterpart->footprint) &&
      writes_same_places(counterpart->footprint, own_.footprint)) {
    const Comparison comparison =
        compare(replayer_.regions(), counterpart->footprint, own_.footprint, options_.tolerance);
    if (comparison.differences.empty()) return accept(comparison, std::move(*counterpart));
    Outcome outcome = reject(comparison, counterpart->subgroup_size, false);
    if (outcome.verdict == Verdict::different && leftover.store) findings_.back().notes.push_back(*leftover.store);
    return outcome;
  }
  leave_all(leftover);
  return {Verdict::may_differ, "it reads results that were stored for each subgroup, and has no counterpart"};
}

// If the inputs differ from the first run's, the first size is tried on this run's. But the program may have chosen
// them to suit the size. So a difference is an error only if those inputs are known to be as good as the first run's:
// either they differ because of the order of atomics, or they lead to the first run's results.
SweptDispatch::Outcome SweptDispatch::compare_with_replay(uint32_t first_size,
                                                          const std::optional<Counterpart>& counterpart,
                                                          bool is_explained) {
  if (!shader_.uses_subgroups()) return excuse({}, Verdict::same_on_replay, {});
  const Replay reference = replayer_.run({first_size}, limits_);
  if (reference.ending != Replay::Ending::finished) return {Verdict::not_compared, "its inputs differ"};
  const Regions& regions = replayer_.regions();
  is_explained |= counterpart &&
                  compare(regions, counterpart->footprint, reference.footprint, options_.tolerance).differences.empty();
  const Comparison comparison = compare(regions, reference.footprint, own_.footprint, options_.tolerance);
  if (comparison.differences.empty())
    return excuse(comparison, Verdict::same_on_replay,
                  is_explained ? Leftover::Kind::partial : Leftover::Kind::partial_of_others);
  Outcome outcome = reject(comparison, first_size, true);
  if (is_explained || outcome.verdict != Verdict::different) return outcome;
  findings_.back().is_warning = true;
  findings_.back().error.text += "; its inputs differ between the runs, so the program may have allowed for that";
  return {Verdict::size_dependent, "its inputs differ, and its results depend on the size"};
}

SweptDispatch::Outcome SweptDispatch::accept(const Comparison& comparison, Counterpart counterpart) {
  if (comparison.is_whole() && !comparison.is_permuted) adopted_ = std::move(counterpart.footprint);
  return excuse(comparison, Verdict::same, Leftover::Kind::partial);
}

// Gives the outcome of a comparison that found no difference, and notes the results that later dispatches must allow
// for.
SweptDispatch::Outcome SweptDispatch::excuse(const Comparison& comparison, Verdict if_whole,
                                             Leftover::Kind kind_of_partial) {
  if (comparison.is_permuted || comparison.has_order_dependent) leave_all({Leftover::Kind::reordered});
  if (!comparison.partial_regions.empty()) {
    const Function& function = shader_.module().entry();
    const auto store = std::ranges::find_if(function, [&](const Instruction& it) {
      return shader_.dependences().kind_of(it) == StoreKind::per_subgroup && it.attributes.space == Space::buffer;
    });
    const sanitizer::Diagnostic note = shader_.info().at(
        store != function.end() ? store->location : Location(),
        "its inputs include the results that this stores for each subgroup, so the fault may be here", command_);
    for (const size_t region : comparison.partial_regions) leftovers_[region] = {kind_of_partial, note};
    return {Verdict::may_differ,
            fmt::format("it stores a result for each subgroup at {}; its other results agree", note.place.label())};
  }
  if (comparison.has_order_dependent)
    return {Verdict::may_differ, "some of its results depend on the order of atomics; the others agree"};
  if (own_.has_printed && !own_.footprint.has_writes()) return {Verdict::not_compared, "it only prints its results"};
  return {if_whole, if_whole == Verdict::same ? "" : "its inputs differ, so both sizes were tried on this run's"};
}

SweptDispatch::Outcome SweptDispatch::reject(const Comparison& comparison, uint32_t first_size, bool can_replay) {
  const std::optional<Conditions> reference = can_replay ? std::optional(Conditions{first_size}) : std::nullopt;
  const std::string circumstances =
      fmt::format("with subgroups of {} in place of {}", shader_.subgroup_size(), first_size);
  std::optional<Blame> blame = blamer_.blame({comparison.differences, own_conditions(), reference, circumstances});
  if (!blame) return {Verdict::suppressed};
  findings_.push_back(std::move(blame->finding));
  return {Verdict::different, std::move(blame->difference)};
}

void SweptDispatch::leave_all(const Leftover& leftover) {
  for (const auto& [region, accesses] : own_.footprint.regions) leftovers_[region] = leftover;
}

}  // namespace lanewise::sweep
