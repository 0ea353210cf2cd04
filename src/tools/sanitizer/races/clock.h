#pragma once

#include <cstdint>
#include <memory>

namespace lanewise::sanitizer {

// Is a vector clock: it maps keys to times, and any key that it lacks to 0.
//
// A chain of releases and acquires may run through every workgroup of a dispatch, and each link would copy a flat
// vector. So this is an immutable Patricia tree (Okasaki and Gill, "Fast Mergeable Integer Maps"). Clocks share the
// parts in which they agree, and joining two of them visits only the rest.
class Clock {
 public:
  Clock() = default;
  Clock(uint64_t key, uint64_t time);

  uint64_t operator[](uint64_t key) const;
  // Returns the clock that has the later time for each key.
  Clock joined(const Clock& other) const;

  bool is_empty() const { return root_ == nullptr; }
  bool is_same_object(const Clock& other) const { return root_ == other.root_; }

 private:
  struct Node;

  explicit Clock(Node node);
  Clock with_children(const Clock& low, const Clock& high) const;

  std::shared_ptr<const Node> root_;
};

}  // namespace lanewise::sanitizer
