#include "tools/hazards/history.h"

#include <xxhash.h>

#include <set>

namespace lanewise::hazards {
namespace {

constexpr size_t kSampleBytes = 64;
// The search for superseded entries gives up once it has had to keep this many for the same bytes in a row. Any that it
// leaves cost only memory, and the limit keeps the time linear when many commands read the same bytes in no order.
constexpr size_t kPatience = 64;

Range range_in(uintptr_t start, const Interval<uint16_t>& run) { return {start + run.begin, start + run.end}; }

Interval<uint16_t> run_in(uintptr_t start, const Range& range) {
  return {static_cast<uint16_t>(range.begin - start), static_cast<uint16_t>(range.end - start)};
}

// Finds the hazards of one access. It asks the order only once about each earlier access, however many blocks they
// share.
class ConflictSearch {
 public:
  ConflictSearch(std::shared_ptr<const Access> later, const Order& order) : later_(std::move(later)), order_(order) {}

  const Access* later() const { return later_.get(); }

  // Returns the bytes in which the two accesses would be a hazard if both touched them.
  const Ranges& unsynchronized_with(const Access& earlier) {
    const auto [known, is_new] = unsynchronized_.try_emplace(&earlier);
    if (is_new) {
      const Range bounds = earlier.hull.within(later_->hull);
      known->second = difference({bounds}, order_.synchronized(earlier, *later_, bounds));
    }
    return known->second;
  }

  Hazard hazard_with(const std::shared_ptr<const Access>& earlier, const Range& bytes) {
    unsynchronized_[earlier.get()].clear();  // One hazard is enough for each pair of accesses.
    return {earlier, later_, bytes};
  }

 private:
  std::shared_ptr<const Access> later_;
  const Order& order_;
  std::unordered_map<const Access*, Ranges> unsynchronized_;
};

}  // namespace

// The writes are entered before the reads, so that the checksums of the bytes that the command itself changed are up to
// date by the time that a read verifies them.
Hazards History::add(Accesses accesses, const Order& order) {
  std::vector<Part> parts;
  for (AccessedBytes& accessed : accesses) split(std::move(accessed), parts);
  Hazards hazards;
  check(parts, order, hazards);
  for (const Part& part : parts) {
    const Access& access = *part.entry.access;
    if (access.writes() && (!access.is_atomic || part.is_watched))
      overwrite(part.start, *part.block, part.entry.runs, access.is_atomic);
  }
  for (Part& part : parts) {
    const Access& access = *part.entry.access;
    Entries& list = access.is_atomic ? part.block->atomics : access.writes() ? part.block->writes : part.block->reads;
    if (&list != &part.block->writes) drop_superseded(part, list, order, hazards);
    if (part.is_watched) part.entry.checksum = checksum_of(part.start, part.entry);
    list.push_back(std::move(part.entry));
  }
  return hazards;
}

void History::split(AccessedBytes accessed, std::vector<Part>& parts) {
  normalize(accessed.bytes);
  if (accessed.bytes.empty()) return;
  accessed.access.hull = hull_of(accessed.bytes);
  const auto access = std::make_shared<const Access>(std::move(accessed.access));
  const bool is_watched = is_mapped_(access->hull);
  const bool is_sampled = is_watched && size_of(accessed.bytes) > kLargestWatchedWhole;
  has_sampled_ |= is_sampled;
  std::vector<uintptr_t> starts;
  for (const Range& range : accessed.bytes) {
    for (uintptr_t start = range.begin / kBlockBytes * kBlockBytes; start < range.end; start += kBlockBytes) {
      if (starts.empty() || starts.back() != start) {
        starts.push_back(start);
        parts.push_back({start, &blocks_[start], {.access = access, .is_sampled = is_sampled}, is_watched});
      }
      Entry& entry = parts.back().entry;
      entry.runs.push_back(run_in(start, range.within({start, start + kBlockBytes})));
      entry.hull = hull_of(entry.runs);
    }
  }
  const Moment& moment = access->moment;
  if (is_watched) watched_[{moment.strand, moment.stages, moment.is_of_barrier}].push_back({moment, std::move(starts)});
}

void History::check(std::span<const Part> parts, const Order& order, Hazards& hazards) {
  std::optional<ConflictSearch> search;
  for (const auto& [start, block, entry, is_watched] : parts) {
    const Access& later = *entry.access;
    if (!search || search->later() != &later) search.emplace(entry.access, order);
    const auto compare_with = [&](const Entries& list) {
      for (const Entry& other : list) {
        if (other.hull.within(entry.hull).is_empty() || (!later.writes() && !other.access->writes())) continue;
        const Ranges& unsynchronized = search->unsynchronized_with(*other.access);
        if (unsynchronized.empty()) continue;
        Ranges shared;
        for (const Interval<uint16_t>& run : intersection(other.runs, entry.runs))
          shared.push_back(range_in(start, run));
        shared = intersection(shared, unsynchronized);
        if (!shared.empty()) hazards.push_back(search->hazard_with(other.access, shared.front()));
      }
    };
    compare_with(block->writes);
    if (later.writes()) compare_with(block->reads);
    if (!later.is_atomic) compare_with(block->atomics);
  }
}

void History::overwrite(uintptr_t start, Block& block, const Runs& runs, bool keeps_entries) {
  const Interval<uint16_t> hull = hull_of(runs);
  for (Entries* list : block.lists()) {
    for (Entry& entry : *list) {
      if (!entry.hull.within(hull).is_empty()) take(start, entry, keeps_entries ? Runs() : runs);
    }
    std::erase_if(*list, [](const Entry& entry) { return entry.hull.is_empty(); });
  }
}

void History::drop_superseded(const Part& part, Entries& list, const Order& order, Hazards& hazards) {
  auto entry = list.end();
  for (size_t kept = 0; entry != list.begin() && kept < kPatience;) {
    --entry;
    if (entry->hull.within(part.entry.hull).is_empty()) continue;
    if (!order.supersedes(*part.entry.access, *entry->access)) {
      ++kept;
      continue;
    }
    verify(part.start, *entry, hazards);
    take(part.start, *entry, part.entry.runs);
    kept = 0;
  }
  list.erase(std::remove_if(entry, list.end(), [](const Entry& it) { return it.hull.is_empty(); }), list.end());
}

void History::take(uintptr_t start, Entry& entry, const Runs& runs) {
  entry.runs = difference(entry.runs, runs);
  entry.hull = hull_of(entry.runs);
  if (entry.checksum) entry.checksum = checksum_of(start, entry);
}

uint64_t History::checksum_of(uintptr_t start, const Entry& entry) {
  uint64_t sum = 0;
  const auto add = [&](const Interval<uint16_t>& run) {
    sum = XXH3_64bits(bytes_of(range_in(start, run)).data(), run.size()) + (sum * 31);
  };
  if (!entry.is_sampled) {
    std::ranges::for_each(entry.runs, add);
    return sum;
  }
  // Each sample is the start of the first run in its stretch of the block.
  for (uintptr_t offset = 0; offset < kBlockBytes; offset += kSamplePitch) {
    const Interval<uint16_t> stretch = run_in(0, {offset, offset + kSamplePitch});
    const auto runs = overlapping(entry.runs, stretch);
    if (runs.empty()) continue;
    const Interval<uint16_t> run = runs.front().within(stretch);
    add(run.within(run_in(0, {run.begin, run.begin + kSampleBytes})));
  }
  return sum;
}

void History::verify(uintptr_t start, const Entry& entry, Hazards& hazards) {
  if (entry.checksum && *entry.checksum != checksum_of(start, entry))
    hazards.push_back({entry.access, nullptr, range_in(start, entry.hull)});
}

Hazards History::settle(const Clock& host) {
  std::set<uintptr_t> starts;
  for (auto& [key, watched] : watched_) {
    for (; !watched.empty() && host.follows(watched.front().moment); watched.pop_front())
      starts.insert(watched.front().blocks.begin(), watched.front().blocks.end());
  }
  Hazards hazards;
  for (const uintptr_t start : starts) {
    const auto block = blocks_.find(start);
    if (block == blocks_.end()) continue;
    for (Entries* list : block->second.lists()) {
      for (Entry& entry : *list) {
        if (!entry.checksum || !host.follows(entry.access->moment)) continue;
        verify(start, entry, hazards);
        entry.checksum.reset();
      }
    }
  }
  return hazards;
}

void History::accept_changes(const Range& range) { change(range, true); }
void History::forget(const Range& range) { change(range, false); }

void History::change(const Range& range, bool keeps_entries) {
  for (uintptr_t start = range.begin / kBlockBytes * kBlockBytes; start < range.end; start += kBlockBytes) {
    const auto block = blocks_.find(start);
    if (block == blocks_.end()) continue;
    overwrite(start, block->second, {run_in(start, range.within({start, start + kBlockBytes}))}, keeps_entries);
    if (std::ranges::all_of(block->second.lists(), [](const Entries* list) { return list->empty(); }))
      blocks_.erase(block);
  }
}

}  // namespace lanewise::hazards
