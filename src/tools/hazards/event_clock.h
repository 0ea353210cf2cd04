// The vector clock that says which OpenCL commands have ended before a command starts.
#pragma once

#include <cstdint>
#include <memory>

namespace lanewise::hazards {

// The commands are divided into strands, in each of which every command waits for the one before it. The clock holds
// the time of the last command of each strand that precedes a point.
//
// Every independent command of an out-of-order queue starts a strand, so there may be very many. The clock is therefore
// an immutable tree that shares its nodes with those it was made from. A copy is free, and a join visits only the nodes
// in which the two clocks differ.
class EventClock {
 public:
  uint64_t time_of(uint32_t strand) const;
  void add(uint32_t strand, uint64_t time);
  void join(const EventClock& other);

 private:
  struct Node;
  using Link = std::shared_ptr<const Node>;

  static Link with(const Link& node, uint32_t path, uint64_t time);
  static Link joined(const Link& one, const Link& other);

  Link root_;
};

}  // namespace lanewise::hazards
