#include "target/xe/isa/scoreboard.h"

#include "support/bits.h"

namespace lanewise::xe {

namespace {

// The hardware itself makes a reader of the flags or accumulators wait for their writer.
constexpr uint8_t kAwaitedByReaders = Registers::kAddress | Registers::kSharedLoads;
constexpr uint8_t kAwaitedByWriters = Registers::kAddress | Registers::kAccumulators | Registers::kFlags;

inline bool reads_result(const Footprint& next, const Footprint& earlier) {
  return (earlier.writes.special & next.reads.special & kAwaitedByReaders) != 0 ||
         (earlier.writes.shares_general(next.reads) && (!earlier.is_exact || next.reads_any_of(earlier.result)));
}

inline bool overwrites_result(const Footprint& next, const Footprint& earlier) {
  return earlier.writes.shares_general(next.writes) && (!earlier.is_exact || next.result.overlaps(earlier.result));
}

inline bool overwrites_source(const Footprint& next, const Footprint& earlier) {
  return earlier.reads.shares_general(next.writes) && (!earlier.is_exact || earlier.reads_any_of(next.result));
}

// Returns whether `next` must wait for `earlier`. A pipe reads and writes in order, so if both run in the same pipe,
// `next` waits only if it reads the result of `earlier`.
bool must_follow(const Footprint& next, const Footprint& earlier) {
  if (reads_result(next, earlier)) return true;
  if (next.pipe == earlier.pipe) return false;
  return overwrites_result(next, earlier) || overwrites_source(next, earlier) ||
         ((earlier.reads.special | earlier.writes.special) & next.writes.special & kAwaitedByWriters) != 0;
}

}  // namespace

Waits Scoreboard::needed_by(const Footprint& next) const {
  Waits waits;
  for (const Pipe pipe : kAllPipes) {
    const Queue& queue = queues_[index_of(pipe)];
    for (uint32_t ages = queue.open; ages != 0; ages &= ages - 1) {
      const uint32_t age = trailing_zeros(ages);
      if (!must_follow(next, *queue.ring[queue.place_of(age)])) continue;
      waits |= Waits::for_distance(pipe, age + 1);
      break;
    }
  }
  for (Tokens rest = writing_; rest != 0; rest &= rest - 1) {
    const Footprint& holder = *holders_[trailing_zeros(rest)];
    if (reads_result(next, holder) || overwrites_result(next, holder)) waits |= Waits::for_results(rest & -rest);
  }
  // A send or `math` has no further use for a0 or its predicate once it is issued.
  for (Tokens rest = reading_; rest != 0; rest &= rest - 1)
    if (overwrites_source(next, *holders_[trailing_zeros(rest)])) waits |= Waits::for_sources(rest & -rest);
  return waits;
}

void Scoreboard::wait(Waits waits) {
  reading_ &= ~waits.tokens();
  writing_ &= ~waits.results();
  for (const Pipe pipe : kAllPipes)
    if (waits.in(pipe)) queues_[index_of(pipe)].open &= low_bits(waits.distance(pipe) - 1);
}

void Scoreboard::advance(Pipe pipe) {
  Queue& queue = queues_[index_of(pipe)];
  ++queue.newest;
  queue.open = (queue.open << 1) & low_bits(depth_of(pipe));
}

void Scoreboard::issue(const Footprint& footprint, std::optional<uint8_t> token) {
  if (footprint.pipe) {
    advance(*footprint.pipe);
    Queue& queue = queues_[index_of(*footprint.pipe)];
    queue.ring[queue.place_of(0)] = &footprint;
    if (!footprint.is_empty()) queue.open |= 1;
  } else if (token) {
    // The instruction does not start until the token's last holder has finished.
    holders_[*token] = &footprint;
    reading_ |= token_bit(*token);
    writing_ &= ~token_bit(*token);
    if (footprint.result.count != 0) writing_ |= token_bit(*token);
  }
}

bool Scoreboard::merge(const Footprint*& ours, bool is_open, const Footprint* theirs) {
  if (!is_open || ours == theirs) {
    ours = theirs;
    return !is_open;
  }
  const Registers reads = ours->reads | theirs->reads;
  const Registers writes = ours->writes | theirs->writes;
  const auto covers_both = [&](const Footprint& it) {
    return !it.is_exact && it.reads == reads && it.writes == writes;
  };
  if (covers_both(*ours)) return false;
  if (covers_both(*theirs)) {
    ours = theirs;
    return true;
  }
  Footprint& both = unions_->emplace_back(*ours);
  both.reads = reads;
  both.writes = writes;
  both.is_exact = false;
  ours = &both;
  return true;
}

bool Scoreboard::merge(const Scoreboard& other) {
  bool has_grown = ((other.reading_ & ~reading_) | (other.writing_ & ~writing_)) != 0;
  for (Tokens rest = other.reading_ | other.writing_; rest != 0; rest &= rest - 1) {
    const uint32_t token = trailing_zeros(rest);
    has_grown |= merge(holders_[token], ((reading_ | writing_) & token_bit(token)) != 0, other.holders_[token]);
  }
  reading_ |= other.reading_;
  writing_ |= other.writing_;

  for (const Pipe pipe : kAllPipes) {
    Queue& ours = queues_[index_of(pipe)];
    const Queue& theirs = other.queues_[index_of(pipe)];
    for (uint32_t ages = theirs.open; ages != 0; ages &= ages - 1) {
      const uint32_t age = trailing_zeros(ages);
      has_grown |= merge(ours.ring[ours.place_of(age)], (ours.open >> age & 1) != 0, theirs.ring[theirs.place_of(age)]);
    }
    ours.open |= theirs.open;
  }
  return has_grown;
}

}  // namespace lanewise::xe
