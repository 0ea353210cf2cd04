#pragma once

#include <functional>

#include "tools/sanitizer/races/happens_before.h"
#include "tools/sanitizer/races/shadow.h"

namespace lanewise::sanitizer {

// Describes what one record did to one line.
struct LineAccess {
  const TracedAccess* access = nullptr;
  uint64_t line = 0;
  ByteMask bytes = 0;
  Owners owners;
  std::array<Party, 2> examples;  // If the owner is a group, these two of its invocations made the access.
  LineValues values{};            // A plain store wrote these.
};

// Checks accesses against a line's entries, and adds them to it.
class LineChecker {
 public:
  LineChecker(const HappensBefore& order, const ModelTraits& model, uint32_t subgroup_size, ShadowThread& thread,
              const std::function<void(const Race&)>& report)
      : order_(order), model_(model), subgroup_size_(subgroup_size), thread_(thread), report_(report) {}

  void add(ShadowLine& line, const LineAccess& access);
  // Says whether any two accesses have been unordered, even if they were excused for storing the same value.
  bool has_seen_conflict() const { return has_seen_conflict_; }

 private:
  bool is_plainly_ordered(const ShadowEntry& entry, const LineAccess& access) const;
  ByteMask unordered_bytes(const ShadowEntry& entry, const LineAccess& access, ByteMask bytes) const;
  Race race_of(const ShadowEntry& entry, const LineAccess& access, ByteMask bytes) const;
  void check_list(ShadowEntry* list, const LineAccess& access);
  bool check_stores(ShadowLine& line, const LineAccess& access);
  bool try_merge(ShadowEntry& entry, const LineAccess& access);
  bool has_ended(const ShadowEntry& entry) const;
  ByteMask fold_ended_workgroups(ShadowEntry* list, const TracedAccess* access);
  void drop_table(ShadowEntry& entry);
  void remember(ShadowEntry*& list, const LineAccess& access);
  void add_entry(ShadowEntry*& list, const LineAccess& access);
  void remember_values(ShadowLine& line, const LineAccess& access);

  const HappensBefore& order_;
  const ModelTraits& model_;
  uint32_t subgroup_size_;
  ShadowThread& thread_;
  const std::function<void(const Race&)>& report_;
  bool has_seen_conflict_ = false;
};

}  // namespace lanewise::sanitizer
