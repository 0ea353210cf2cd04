// Remembers, for each byte, the accesses that a later command could still conflict with.
//
// A write that is ordered after the earlier accesses stands for them from then on, as whatever follows it follows them.
// So the history holds only the last write of each byte and the reads and atomics since, and it grows with the memory
// that a program touches and not with the number of its commands.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <unordered_map>

#include "tools/hazards/access.h"

namespace lanewise::hazards {

// Answers, by the rules of one API, whether an access of the present command is ordered after an earlier one.
class Order {
 public:
  virtual ~Order() = default;

  // Returns the parts of `bounds` in which the two conflicting accesses are properly synchronized.
  virtual Ranges synchronized(const Access& earlier, const Access& later, const Range& bounds) const = 0;
  // The two accesses do not conflict. Returns whether whatever is synchronized with `later` must be with `earlier` too.
  virtual bool supersedes(const Access& later, const Access& earlier) const = 0;
};

struct Hazard {
  std::shared_ptr<const Access> earlier;
  std::shared_ptr<const Access> later;  // This is null if the host wrote to the bytes.
  Range bytes;                          // These are the first bytes in conflict, or hold the host's write.
};
using Hazards = std::vector<Hazard>;

class History {
 public:
  // The history can watch mapped memory for the host's writes, by keeping a checksum of each access's bytes until the
  // host has waited for its command. For a larger access than this, the checksum takes only samples.
  static constexpr size_t kLargestWatchedWhole = size_t{1} << 20;
  static constexpr size_t kSamplePitch = 4096;

  using IsMapped = std::function<bool(const Range&)>;
  explicit History(IsMapped is_mapped) : is_mapped_(std::move(is_mapped)) {}

  // Adds the accesses of a command that has just run, and returns their hazards.
  Hazards add(Accesses accesses, const Order& order);
  // Stops watching the accesses that the host has waited for, and returns those whose bytes it wrote before that.
  Hazards settle(const Clock& host);
  // Takes the bytes as they are now, after Lanewise itself has changed them.
  void accept_changes(const Range& range);
  void forget(const Range& range);

  // Returns whether an access has been too large to watch whole.
  bool has_sampled() const { return has_sampled_; }

 private:
  // Memory is divided into blocks, so that the work for an access does not depend on what happened elsewhere.
  static constexpr uintptr_t kBlockBytes = uintptr_t{1} << 15;
  using Runs = std::vector<Interval<uint16_t>>;

  // Holds the bytes of an access that lie in one block, as offsets from its start.
  struct Entry {
    std::shared_ptr<const Access> access;
    Runs runs;
    Interval<uint16_t> hull;
    bool is_sampled = false;
    std::optional<uint64_t> checksum;
  };
  using Entries = std::vector<Entry>;

  struct Block {
    std::array<Entries*, 3> lists() { return {&writes, &reads, &atomics}; }

    Entries writes;
    Entries reads;
    Entries atomics;
  };

  // Holds an entry that is about to be added to the block that starts at `start`.
  struct Part {
    uintptr_t start;
    Block* block;
    Entry entry;
    bool is_watched;
  };

  struct Watched {
    Moment moment;
    std::vector<uintptr_t> blocks;
  };

  void split(AccessedBytes accessed, std::vector<Part>& parts);
  static void check(std::span<const Part> parts, const Order& order, Hazards& hazards);
  static void overwrite(uintptr_t start, Block& block, const Runs& runs, bool keeps_entries);
  static void drop_superseded(const Part& part, Entries& list, const Order& order, Hazards& hazards);
  static void take(uintptr_t start, Entry& entry, const Runs& runs);
  static uint64_t checksum_of(uintptr_t start, const Entry& entry);
  static void verify(uintptr_t start, const Entry& entry, Hazards& hazards);
  void change(const Range& range, bool keeps_entries);

  IsMapped is_mapped_;
  std::unordered_map<uintptr_t, Block> blocks_;
  // The host learns of the end of the accesses in one stage of one strand in the order of their times.
  std::map<std::tuple<uint32_t, Stages, bool>, std::deque<Watched>> watched_;
  bool has_sampled_ = false;
};

}  // namespace lanewise::hazards
