#include "tools/hazards/event_clock.h"

#include <algorithm>
#include <array>

namespace lanewise::hazards {
namespace {

constexpr uint32_t kChildren = 4;

}  // namespace

// The digits of a strand's number, from the lowest on, are its path from the root. So strand 0 is the root itself.
struct EventClock::Node {
  uint64_t time = 0;
  std::array<Link, kChildren> children;

  bool operator==(const Node&) const = default;
};

uint64_t EventClock::time_of(uint32_t strand) const {
  const Node* node = root_.get();
  for (uint32_t path = strand; path != 0 && node != nullptr; path /= kChildren)
    node = node->children[path % kChildren].get();
  return node != nullptr ? node->time : 0;
}

void EventClock::add(uint32_t strand, uint64_t time) { root_ = with(root_, strand, time); }

void EventClock::join(const EventClock& other) { root_ = joined(root_, other.root_); }

EventClock::Link EventClock::with(const Link& node, uint32_t path, uint64_t time) {
  Node copy = node ? *node : Node();
  if (path == 0) {
    copy.time = std::max(copy.time, time);
  } else {
    Link& child = copy.children[path % kChildren];
    child = with(child, path / kChildren, time);
  }
  return std::make_shared<const Node>(std::move(copy));
}

EventClock::Link EventClock::joined(const Link& one, const Link& other) {
  if (!other || one == other) return one;
  if (!one) return other;
  Node both{std::max(one->time, other->time)};
  for (uint32_t i = 0; i < kChildren; ++i) both.children[i] = joined(one->children[i], other->children[i]);
  if (both == *other) return other;
  return both == *one ? one : std::make_shared<const Node>(std::move(both));
}

}  // namespace lanewise::hazards
