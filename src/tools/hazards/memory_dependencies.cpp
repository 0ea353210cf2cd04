#include "tools/hazards/memory_dependencies.h"

namespace lanewise::hazards {

std::vector<MemoryDependencies::Piece> MemoryDependencies::cut_out(Pieces& pieces, const Range& range) {
  std::vector<Piece> removed;
  for (auto it = pieces.upper_bound(range.begin); it != pieces.end() && it->second.begin < range.end;) {
    auto& [end, piece] = *it;
    removed.push_back(piece);
    if (piece.begin < range.begin) pieces.emplace_hint(it, range.begin, piece);
    if (end > range.end) {
      piece.begin = range.end;
      break;
    }
    it = pieces.erase(it);
  }
  return removed;
}

void MemoryDependencies::add(uint32_t strand, Time time, const Scope& first, const Scope& second, const Range& range,
                             std::shared_ptr<const Clock> waited) {
  if (range.is_empty() || (first.flags == 0 && second.flags == 0)) return;
  Pieces& pieces = barriers_[{strand, first, second, range == kAllMemory}];
  Piece added{range.begin, time, time, std::move(waited)};
  for (const Piece& replaced : cut_out(pieces, range)) {
    added.since = std::min(added.since, replaced.since);
    // A wait for an event covers less than an earlier one did, if its event was set before the other.
    if (added.waited->includes(*replaced.waited)) continue;
    Clock both = *added.waited;
    both.join(*replaced.waited);
    added.waited = std::make_shared<const Clock>(std::move(both));
  }
  pieces.emplace(range.end, std::move(added));
}

void MemoryDependencies::forget(const Range& range) {
  for (auto& [masks, pieces] : barriers_) {
    if (!masks.is_for_all_memory) cut_out(pieces, range);
  }
}

// Calls the action for each piece that has a barrier after the write, with the earliest moment at which that can have
// been. The barrier that holds a layout transition counts as after it.
template <class Action>
void MemoryDependencies::for_each_after(const Access& write, const Masks& masks, const Pieces& pieces,
                                        const Range& bounds, const Action& action) {
  const Time earliest = write.moment.time + (write.moment.is_of_barrier ? 0 : 1);
  for (auto it = pieces.upper_bound(bounds.begin); it != pieces.end() && it->second.begin < bounds.end; ++it) {
    const auto& [end, piece] = *it;
    if (piece.time < earliest) continue;
    const Moment moment{masks.strand, std::max(piece.since, earliest), masks.second.stages, true};
    action(piece, Operation{bounds.within({piece.begin, end}), moment, piece.time});
  }
}

std::vector<MemoryDependencies::Operation> MemoryDependencies::availability_operations(const Access& write,
                                                                                       const Range& bounds) const {
  if (write.role == Role::transition) return {{bounds, write.moment, write.moment.time}};
  std::vector<Operation> operations;
  for (const auto& [masks, pieces] : barriers_) {
    if (!masks.first.covers_write(write.usage)) continue;
    for_each_after(write, masks, pieces, bounds, [&](const Piece& piece, const Operation& operation) {
      if (piece.waited->follows(write.moment)) operations.push_back(operation);
    });
  }
  return operations;
}

Ranges MemoryDependencies::available(const Access& write, const Clock& clock, const Range& bounds) const {
  Ranges ranges;
  for (const auto& [bytes, moment, latest] : availability_operations(write, bounds)) {
    if (clock.follows(moment)) ranges.push_back(bytes);
  }
  normalize(ranges);
  return ranges;
}

Ranges MemoryDependencies::visible(const Access& write, const Usage& read, const Clock& clock,
                                   const Range& bounds) const {
  Ranges ranges;
  for (const Operation& availability : availability_operations(write, bounds)) {
    const Moment& made_available = availability.moment;
    for (const auto& [masks, pieces] : barriers_) {
      if (!masks.second.covers_read(read)) continue;
      for_each_after(write, masks, pieces, availability.bytes, [&](const Piece& piece, const Operation& visibility) {
        // A first scope does not include the operations of its own command, so that case is tested separately.
        const bool may_share_command = masks.strand == made_available.strand &&
                                       (made_available.stages & read.stages) != 0 &&
                                       piece.since <= availability.latest && made_available.time <= piece.time;
        const bool is_later = may_share_command || piece.waited->follows(made_available);
        if (is_later && clock.follows(visibility.moment)) ranges.push_back(visibility.bytes);
      });
    }
  }
  normalize(ranges);
  return ranges;
}

}  // namespace lanewise::hazards
