// Merges the findings of the runs at all sizes, and puts causes before their effects.
#pragma once

#include <set>

#include "tools/journal.h"

namespace lanewise::cli {

class MergedFindings {
 public:
  void add(const sanitizer::Journal& journal, uint32_t size);
  // Returns the findings in the order of their dispatches. The text of each says at which sizes it was found.
  std::vector<sanitizer::Finding> in_order() const;

 private:
  struct Entry {
    sanitizer::Finding finding;
    std::set<uint32_t> sizes;
    uint64_t dispatch = 0;  // This is the earliest dispatch that had it, counted from 0.
  };

  bool may_follow(const Entry& entry, const Entry& difference) const;

  std::vector<Entry> entries_;
  std::map<std::string, size_t> by_identity_;
  size_t runs_ = 0;
};

}  // namespace lanewise::cli
