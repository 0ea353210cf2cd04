// Keeps the most recently used variants of some compiled code, so that a program which asks for thousands, as a tuner
// does, cannot use up the memory. A variant that was dropped is made again, usually from the cache on disk.
#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <vector>

namespace lanewise {

// Any thread may use the cache. Keys are compared one by one with ==, because there are few entries and the wanted one
// is usually the first.
template <class Key, class Variant>
class VariantCache {
 public:
  static constexpr size_t kCapacity = 64;

  // `make` runs under the cache's lock, so that no variant is compiled twice.
  std::shared_ptr<Variant> find_or_make(const Key& key, const std::invocable auto& make) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(entries_, key, &Entry::key);
    if (found != entries_.end()) {
      std::rotate(entries_.begin(), found, found + 1);
    } else {
      entries_.insert(entries_.begin(), {key, make()});
      if (entries_.size() > kCapacity) entries_.pop_back();
    }
    return entries_.front().variant;
  }

  // Returns whether the key is here already, or could be added without making more than `limit` entries.
  bool has_room_for(const Key& key, size_t limit) {
    const std::scoped_lock lock(mutex_);
    return entries_.size() < limit || std::ranges::count(entries_, key, &Entry::key) != 0;
  }

 private:
  struct Entry {
    Key key;
    std::shared_ptr<Variant> variant;
  };

  std::mutex mutex_;
  std::vector<Entry> entries_;  // the most recently used is first
};

}  // namespace lanewise
