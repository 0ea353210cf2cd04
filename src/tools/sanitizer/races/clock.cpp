#include "tools/sanitizer/races/clock.h"

#include <bit>

namespace lanewise::sanitizer {
namespace {

// Returns the bits of the key that are above `bit`.
uint64_t above(uint64_t key, uint64_t bit) { return key & ~((2 * bit) - 1); }

}  // namespace

// A leaf has a key and its time. A branch has the bits that all its keys start with, and the bit after those, which
// chooses between its children.
struct Clock::Node {
  uint64_t key = 0;
  uint64_t bit = 0;  // This is 0 in a leaf.
  uint64_t time = 0;
  Clock low;
  Clock high;
};

Clock::Clock(Node node) : root_(std::make_shared<const Node>(std::move(node))) {}
Clock::Clock(uint64_t key, uint64_t time) : Clock(Node{.key = key, .time = time}) {}

uint64_t Clock::operator[](uint64_t key) const {
  const Node* node = root_.get();
  if (node == nullptr) return 0;
  while (node->bit != 0) node = ((key & node->bit) != 0 ? node->high : node->low).root_.get();
  return node->key == key ? node->time : 0;
}

Clock Clock::with_children(const Clock& low, const Clock& high) const {
  if (low.is_same_object(root_->low) && high.is_same_object(root_->high)) return *this;
  return Clock(Node{root_->key, root_->bit, 0, low, high});
}

Clock Clock::joined(const Clock& other) const {
  if (is_same_object(other) || other.is_empty()) return *this;
  if (is_empty()) return other;
  const Node& own = *root_;
  const Node& theirs = *other.root_;
  if (own.bit < theirs.bit) return other.joined(*this);
  if (own.bit == theirs.bit && own.key == theirs.key) {
    if (own.bit == 0) return own.time >= theirs.time ? *this : other;
    const Clock low = own.low.joined(theirs.low);
    const Clock high = own.high.joined(theirs.high);
    return low.is_same_object(theirs.low) && high.is_same_object(theirs.high) ? other : with_children(low, high);
  }
  if (own.bit > theirs.bit && above(theirs.key, own.bit) == own.key) {
    return (theirs.key & own.bit) != 0 ? with_children(own.low, own.high.joined(other))
                                       : with_children(own.low.joined(other), own.high);
  }
  const uint64_t bit = std::bit_floor(own.key ^ theirs.key);
  const bool is_high = (own.key & bit) != 0;
  return Clock(Node{above(own.key, bit), bit, 0, is_high ? other : *this, is_high ? *this : other});
}

}  // namespace lanewise::sanitizer
