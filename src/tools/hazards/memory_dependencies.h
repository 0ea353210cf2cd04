// Keeps the availability and visibility operations of Vulkan's barriers, and judges a write against them.
//
// A barrier is not applied to the earlier accesses, which would take time for each of them. It is only noted, and is
// looked up when a later access conflicts with a write. Of the barriers with the same masks, the last one over each
// byte covers all that the others did, so only that one is kept.
#pragma once

#include <map>

#include "tools/hazards/access.h"

namespace lanewise::hazards {

class MemoryDependencies {
 public:
  // Notes a barrier at `time` on this strand. `waited` holds what its first scope includes.
  void add(uint32_t strand, Time time, const Scope& first, const Scope& second, const Range& range,
           std::shared_ptr<const Clock> waited);
  void forget(const Range& range);

  // These return the parts of `bounds` in which the write is available before `clock`, or is visible to a read that
  // follows `clock`. Another write needs only the former.
  Ranges available(const Access& write, const Clock& clock, const Range& bounds) const;
  Ranges visible(const Access& write, const Usage& read, const Clock& clock, const Range& bounds) const;

 private:
  struct Masks {
    uint32_t strand;
    Scope first;
    Scope second;
    bool is_for_all_memory;  // Such a barrier is kept apart, so that those with ranges do not cut it into pieces.

    auto operator<=>(const Masks&) const = default;
  };

  // Stands for the barriers with the same masks over some bytes, of which the first ran at `since` and the last at
  // `time`.
  struct Piece {
    uintptr_t begin;
    Time since;
    Time time;
    std::shared_ptr<const Clock> waited;
  };
  using Pieces = std::map<uintptr_t, Piece>;  // by their end

  // Describes an operation that applies to some bytes. It happened no earlier than its moment, and no later than
  // `latest`.
  struct Operation {
    Range bytes;
    Moment moment;
    Time latest;
  };

  static std::vector<Piece> cut_out(Pieces& pieces, const Range& range);
  template <class Action>
  static void for_each_after(const Access& write, const Masks& masks, const Pieces& pieces, const Range& bounds,
                             const Action& action);
  std::vector<Operation> availability_operations(const Access& write, const Range& bounds) const;

  std::map<Masks, Pieces> barriers_;
};

}  // namespace lanewise::hazards
