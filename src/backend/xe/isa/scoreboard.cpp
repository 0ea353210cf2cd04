#include "backend/xe/isa/scoreboard.h"

#include <algorithm>

namespace lanewise::xe {

namespace {

// The hardware itself makes a reader of the flags or accumulators wait for their writer.
constexpr uint8_t kAwaitedByReaders = Registers::kAddress | Registers::kSharedLoads;
constexpr uint8_t kAwaitedByWriters = Registers::kAddress | Registers::kAccumulators | Registers::kFlags;

}  // namespace

// A pipe reads and writes in order, so within one only a read must wait.
bool Scoreboard::Pending::has_result_in_the_way_of(const Footprint& next) const {
  if ((writes.special & next.reads.special & kAwaitedByReaders) != 0) return true;
  if (writes.shares_general(next.reads) && (!exact || next.reads_any_of(exact->result))) return true;
  if (pipe && pipe == next.pipe) return false;
  if ((writes.special & next.writes.special & kAwaitedByWriters) != 0) return true;
  return writes.shares_general(next.writes) && (!exact || next.result.overlaps(exact->result));
}

bool Scoreboard::Pending::has_source_in_the_way_of(const Footprint& next) const {
  if (pipe && pipe == next.pipe) return false;
  if ((reads.special & next.writes.special & kAwaitedByWriters) != 0) return true;
  return reads.shares_general(next.writes) && (!exact || exact->reads_any_of(next.result));
}

Waits Scoreboard::needed_by(const Footprint& footprint) const {
  Waits waits;
  for (const Pending& pending : pending_) {
    const bool needs_result = pending.has_result_in_the_way_of(footprint);
    if (!needs_result && !pending.has_source_in_the_way_of(footprint)) continue;
    if (pending.pipe)
      waits.add_distance(*pending.pipe, pending.number);
    else
      (needs_result ? waits.results : waits.sources) |= token_bit(pending.number);
  }
  return waits;
}

Tokens Scoreboard::awaited_results() const {
  Tokens tokens = 0;
  for (const Pending& pending : pending_)
    if (!pending.pipe && !pending.writes.is_empty()) tokens |= token_bit(pending.number);
  return tokens;
}

void Scoreboard::wait(const Waits& waits) {
  if (waits.is_empty()) return;
  if (waits.sources != 0) {
    for (Pending& pending : pending_)
      if (!pending.pipe && (waits.sources & token_bit(pending.number)) != 0) pending.reads = {};
  }
  std::erase_if(pending_, [&](const Pending& pending) {
    if (!pending.pipe)
      return (waits.results & token_bit(pending.number)) != 0 || (pending.reads | pending.writes).is_empty();
    const uint8_t distance = waits.distances[index_of(*pending.pipe)];
    return distance != 0 && pending.number >= distance;
  });
}

void Scoreboard::advance(Pipe pipe) {
  for (Pending& pending : pending_) pending.number += pending.pipe == pipe ? 1 : 0;
  std::erase_if(pending_, [&](const Pending& it) { return it.pipe == pipe && it.number > depth_of(pipe); });
}

void Scoreboard::issue_in_order(const Footprint& footprint, Pipe pipe) {
  advance(pipe);
  if (!footprint.reads.is_empty() || !footprint.writes.is_empty())
    pending_.push_back({footprint.reads, footprint.writes, &footprint, pipe, 1});
}

// An instruction does not start until its token is free. It takes its descriptor from a0 at once.
void Scoreboard::issue_with_token(const Footprint& footprint, uint8_t token) {
  wait({.results = token_bit(token)});
  pending_.push_back({{footprint.reads.general}, footprint.writes, &footprint, std::nullopt, token});
}

bool Scoreboard::merge(const Scoreboard& other) {
  bool has_grown = false;
  for (const Pending& theirs : other.pending_) {
    const auto ours = std::ranges::find_if(
        pending_, [&](const Pending& it) { return it.number == theirs.number && it.pipe == theirs.pipe; });
    if (ours == pending_.end()) {
      pending_.push_back(theirs);
      has_grown = true;
      continue;
    }
    const Pending both = {ours->reads | theirs.reads, ours->writes | theirs.writes,
                          ours->exact == theirs.exact ? ours->exact : nullptr, ours->pipe, ours->number};
    has_grown |= both.reads != ours->reads || both.writes != ours->writes || both.exact != ours->exact;
    *ours = both;
  }
  return has_grown;
}

}  // namespace lanewise::xe
