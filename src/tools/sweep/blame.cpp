#include "tools/sweep/blame.h"

#include <fmt/ranges.h>

#include "tools/sweep/elements.h"

namespace lanewise::sweep {
namespace {

using sanitizer::Bug;
using sanitizer::Diagnostic;
using sanitizer::Finding;
using schedules::Freedom;

// A schedule that changes only the order of execution cannot change a subgroup operation by itself, so its differences
// start at a read.
Tracing tracing_for(const Conditions& conditions) {
  const auto uses = [&](Freedom freedom) { return conditions.schedule && conditions.schedule->freedom() == freedom; };
  return uses(Freedom::workgroup_order) || uses(Freedom::lock_step) ? Tracing::reads : Tracing::subgroups;
}

std::string_view name_of_source(Op op) {
  switch (op) {
    case Op::lane_id: return "the lane's number";
    case Op::subgroup_id: return "the subgroup's number";
    case Op::subgroup_size: return "the subgroup's size";
    default: return has(op, Property::convergent) ? "this subgroup operation" : "this read";
  }
}

// Holds a value that one invocation computed in both replays, with different results.
struct Divergence {
  uint32_t invocation;
  Bits actual;
  Bits expected;
};

using Divergences = std::map<Position, Divergence>;

// Returns the first divergence of each traced instruction. It is that of the preferred invocation, if that has one.
Divergences divergences_between(const Replay& expected, const Replay& actual, uint32_t preferred) {
  Divergences found;
  for (const auto& [key, values] : actual.trace) {
    const auto [position, invocation] = key;
    const auto others = expected.trace.find(key);
    if (others == expected.trace.end() || (found.contains(position) && invocation != preferred)) continue;
    const auto [own, other] = std::ranges::mismatch(values, others->second);
    if (own != values.end() && other != others->second.end()) found[position] = {invocation, *own, *other};
  }
  return found;
}

// Built-ins such as the lane's number differ in nearly any shader. So if one of them comes first, the first subgroup
// operation that differs is named too.
std::vector<Diagnostic> first_on_way(const ReplayedShader& shader, const Execution& store,
                                     const Divergences& divergences, bool through_buffers) {
  const Function& function = shader.module().entry();
  const Slice way = shader.dependences().way_to(function[store.position], through_buffers);
  const Position end = outermost_loop_around(function, function[store.position]).end;
  std::vector<Diagnostic> notes;
  for (const auto& [position, divergence] : divergences) {
    const Instruction& it = function[position];
    const bool is_built_in = has(it.op, Property::query);
    if (position >= end || !way.contains(it) || (is_built_in && !notes.empty())) continue;
    const Type type = function.type(it.result());
    Diagnostic note = shader.info().at(it.location, "");
    if (!notes.empty() && notes[0].place.label() == note.place.label()) notes.clear();
    note.text = fmt::format(
        "{} is the first {} on the way there that differs: it is {}, not {}, in invocation {} of workgroup ({})",
        name_of_source(it.op), notes.empty() ? "value" : "one", text_of(type, divergence.actual),
        text_of(type, divergence.expected), divergence.invocation, fmt::join(store.workgroup, ", "));
    notes.push_back(std::move(note));
    if (!is_built_in) break;
  }
  return notes;
}

}  // namespace

// A place that only the reference wrote is blamed on the store that wrote it there.
std::map<MemoryPlace, Execution> Blamer::find_writers(const Disagreement& disagreement) {
  Inquiry inquiry{tracing_for(disagreement.conditions)};
  for (const Difference& difference : disagreement.differences) inquiry.watched.push_back(difference.place);
  std::map<MemoryPlace, Execution> writers = replayer_.run(disagreement.conditions, limits_, inquiry).last_writers;
  std::erase_if(inquiry.watched, [&](const MemoryPlace& place) { return writers.contains(place); });
  if (disagreement.reference && !inquiry.watched.empty())
    writers.merge(replayer_.run(*disagreement.reference, limits_, inquiry).last_writers);
  return writers;
}

// A shader that reads and writes one buffer seldom reads what it wrote, so ways through buffers are tried last.
std::vector<Diagnostic> Blamer::find_causes(const Disagreement& disagreement, const Execution& store) {
  if (!disagreement.reference) return {};
  const Inquiry inquiry{.tracing = tracing_for(disagreement.conditions), .traced = store.workgroup};
  const Replay expected = replayer_.run(*disagreement.reference, limits_, inquiry);
  const Replay actual = replayer_.run(disagreement.conditions, limits_, inquiry);
  const Divergences divergences = divergences_between(expected, actual, store.invocation);
  const ReplayedShader& shader = replayer_.shader();
  std::vector<Diagnostic> notes = first_on_way(shader, store, divergences, false);
  if (notes.empty()) notes = first_on_way(shader, store, divergences, true);
  for (Diagnostic& note : notes) note.command = command_;
  return notes;
}

// A user who has accepted a race has also accepted that its result depends on the schedule.
bool Blamer::is_suppressed(Finding finding) const {
  if (reporter_.is_suppressed(finding)) return true;
  return std::exchange(finding.bug, Bug::data_race) == Bug::schedule_dependence && reporter_.is_suppressed(finding);
}

std::optional<Blame> Blamer::blame(const Disagreement& disagreement) {
  const std::optional<schedules::Schedule>& schedule = disagreement.conditions.schedule;
  const ReplayedShader& shader = replayer_.shader();
  const std::map<MemoryPlace, Execution> writers = find_writers(disagreement);
  std::set<Position> suppressed;
  for (const Difference& difference : disagreement.differences) {
    const auto writer = writers.find(difference.place);
    const Execution store = writer != writers.end() ? writer->second : Execution();
    if (!suppressed.insert(store.position).second) continue;
    Finding finding = shader.info().finding(
        schedule ? Bug::schedule_dependence : Bug::different_results, shader.module().entry()[store.position].location,
        fmt::format("{}, {}", difference.text, disagreement.circumstances), command_);
    // One store may rely on several freedoms, and each of them needs its own repair.
    if (schedule) finding.origin += fmt::to_string(static_cast<int>(schedule->freedom()));
    if (is_suppressed(finding)) continue;
    if (writer != writers.end()) finding.notes = find_causes(disagreement, store);
    if (!is_suppressed(finding)) return Blame{std::move(finding), difference.text};
  }
  return std::nullopt;
}

// The best line to show is the read that the loop waits on. A loop's own location is that of whatever came before it.
Finding Blamer::blame_hang(const Execution& stuck_at, const std::string& circumstances) const {
  const ReplayedShader& shader = replayer_.shader();
  const Function& function = shader.module().entry();
  const Instruction* shown = poll_in(function, function[stuck_at.position]);
  for (Position at = stuck_at.position; shown == nullptr; ++at) {
    if (!has(function[at].op, Property::construct)) shown = &function[at];
  }
  const std::string text = fmt::format("the dispatch hangs in this loop, in workgroup ({}), {}",
                                       fmt::join(stuck_at.workgroup, ", "), circumstances);
  return shader.info().finding(Bug::schedule_dependence, shown->location, text, command_);
}

}  // namespace lanewise::sweep
