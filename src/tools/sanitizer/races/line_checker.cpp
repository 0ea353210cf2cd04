#include "tools/sanitizer/races/line_checker.h"

#include <cstring>

namespace lanewise::sanitizer {
namespace {

// These limits keep the time for one access small, where very many invocations touch one line. An access that has
// raced, or has stored the same value, this many times is compared with no more entries.
constexpr uint32_t kMostRaces = 8;
constexpr uint32_t kMostEqualStores = 32;
// The search for an entry to merge with gives up after this many entries of other workgroups.
constexpr uint32_t kMostSkipped = 16;

void for_each_byte(ByteMask bytes, const std::invocable<unsigned> auto& visit) {
  for (; bytes != 0; bytes &= bytes - 1) visit(trailing_zeros(bytes));
}

ByteMask differing_bytes(const LineValues& a, const LineValues& b, ByteMask among) {
  ByteMask differing = 0;
  for_each_byte(among, [&](unsigned byte) { differing |= a[byte] != b[byte] ? ByteMask{1} << byte : 0; });
  return differing;
}

Accessor accessor_of(const ShadowEntry& entry, Party party) {
  return {entry.access, entry.workgroup, party, entry.time};
}

}  // namespace

// Handles the two usual cases without looking at single bytes. Either each byte has the same invocation as before, or a
// barrier has come between.
bool LineChecker::is_plainly_ordered(const ShadowEntry& entry, const LineAccess& access) const {
  if (entry.workgroup != order_.workgroup()) return false;
  const bool has_single_owners = access.owners.stride != 0 || access.owners[0].scope() == Scope::invocation;
  if (has_single_owners && entry.table == nullptr && entry.owners == access.owners) return true;
  return entry.time != order_.now() &&
         order_.is_ordered(accessor_of(entry, Party::workgroup()), Party::workgroup(), *access.access);
}

ByteMask LineChecker::unordered_bytes(const ShadowEntry& entry, const LineAccess& access, ByteMask bytes) const {
  if (entry.workgroup != order_.workgroup() && !model_.synchronizes && !entry.access->is_atomic) return bytes;
  if (is_plainly_ordered(entry, access)) return 0;
  const bool are_atomic = entry.access->is_atomic && access.access->is_atomic;
  const Scope atomic_scope = are_atomic ? std::min(entry.access->scope, access.access->scope) : Scope::invocation;
  ByteMask unordered = 0;
  std::optional<std::pair<Party, Party>> last;
  bool races = false;
  for_each_byte(bytes, [&](unsigned byte) {
    const std::pair parties(entry.owner(byte), access.owners[byte]);
    if (std::exchange(last, parties) != parties) {
      const Accessor earlier = accessor_of(entry, parties.first);
      races = order_.distance(earlier, parties.second) > atomic_scope &&
              !order_.is_ordered(earlier, parties.second, *access.access);
    }
    unordered |= races ? ByteMask{1} << byte : 0;
  });
  return unordered;
}

Race LineChecker::race_of(const ShadowEntry& entry, const LineAccess& access, ByteMask bytes) const {
  const unsigned byte = trailing_zeros(bytes);
  const Party earlier = entry.owner(byte);
  Party later = access.owners[byte];
  if (later.scope() != Scope::invocation) later = access.examples[access.examples[0] == earlier ? 1 : 0];
  return {{access.access, order_.workgroup(), later, order_.now()},
          accessor_of(entry, earlier),
          (access.line * kLineBytes) + byte};
}

void LineChecker::check_list(ShadowEntry* list, const LineAccess& access) {
  uint32_t races = 0;
  for (const ShadowEntry* entry = list; entry != nullptr && races < kMostRaces; entry = entry->next) {
    const ByteMask common = entry->bytes & access.bytes;
    if (common == 0 || (!entry->access->writes && !access.access->writes)) continue;
    if (const ByteMask racing = unordered_bytes(*entry, access, common); racing != 0) {
      has_seen_conflict_ = true;
      report_(race_of(*entry, access, racing));
      ++races;
    }
  }
}

// Checks a plain store against the line's writes. It does not race with another store of the same value, and it takes
// the place of the writes that are ordered before it. Returns whether it is worth remembering.
bool LineChecker::check_stores(ShadowLine& line, const LineAccess& access) {
  uint32_t races = 0;
  uint32_t equal_stores = 0;
  for (ShadowEntry* entry = line.writes; entry != nullptr; entry = entry->next) {
    const ByteMask common = entry->bytes & access.bytes;
    if (common == 0) continue;
    const ByteMask unordered = unordered_bytes(*entry, access, common);
    entry->bytes &= ~common | unordered;
    if (unordered == 0) continue;
    has_seen_conflict_ = true;
    const ByteMask racing =
        entry->access->is_plain_store() ? differing_bytes(*line.values, access.values, unordered) : unordered;
    if (racing != 0) {
      report_(race_of(*entry, access, racing));
      if (++races == kMostRaces) return false;
      continue;
    }
    if (model_.warns_of_equal_stores) {
      Race race = race_of(*entry, access, unordered);
      race.has_equal_values = true;
      report_(race);
    }
    if (common == access.bytes && ++equal_stores == kMostEqualStores) return false;
  }
  return true;
}

// The entry must be for the same access of the shader, in the same workgroup, at the same time.
bool LineChecker::try_merge(ShadowEntry& entry, const LineAccess& access) {
  if (entry.table == nullptr && entry.owners == access.owners) {
    entry.bytes |= access.bytes;
    return true;
  }
  const ByteMask common = entry.bytes & access.bytes;
  if (model_.orders_single_invocations) {
    // A group as the owner would hide which invocations it stands for.
    bool is_same = true;
    for_each_byte(common, [&](unsigned byte) { is_same &= entry.owner(byte) == access.owners[byte]; });
    if (!is_same) return false;
  } else if (entry.table == nullptr && entry.owners.stride == 0 && access.owners.stride == 0 &&
             entry.bytes == access.bytes) {
    entry.owners = Owners::only(entry.owners[0].joined(access.owners[0], subgroup_size_));
    return true;
  }
  if (entry.table == nullptr) {
    OwnerTable* table = thread_.tables.make({});
    for_each_byte(entry.bytes, [&](unsigned byte) { (*table)[byte] = entry.owners[byte]; });
    entry.table = table;
  }
  OwnerTable& table = *entry.table;
  for_each_byte(common, [&](unsigned byte) { table[byte] = table[byte].joined(access.owners[byte], subgroup_size_); });
  for_each_byte(access.bytes & ~common, [&](unsigned byte) { table[byte] = access.owners[byte]; });
  entry.bytes |= access.bytes;
  return true;
}

bool LineChecker::has_ended(const ShadowEntry& entry) const {
  return entry.workgroup != entry.thread->workgroup.load(std::memory_order_relaxed);
}

void LineChecker::drop_table(ShadowEntry& entry) {
  if (entry.table == nullptr) return;
  thread_.tables.give_back(std::exchange(entry.table, nullptr));
  entry.owners = Owners::only(Party::workgroup());
}

// With no releases, every access that is still to come is unordered with those of a workgroup that has ended. It then
// matters only to a message who made them, so they can share one entry. Returns the bytes that they touched.
ByteMask LineChecker::fold_ended_workgroups(ShadowEntry* list, const TracedAccess* access) {
  ShadowEntry* kept = nullptr;
  for (ShadowEntry* entry = list; entry != nullptr; entry = entry->next) {
    if (entry->access != access || entry->bytes == 0 || !has_ended(*entry)) continue;
    drop_table(*entry);
    if (kept == nullptr) {
      kept = entry;
      continue;
    }
    kept->bytes |= std::exchange(entry->bytes, 0);
    kept->workgroup = kEarlierWorkgroups;
  }
  return kept != nullptr ? kept->bytes : 0;
}

void LineChecker::remember(ShadowEntry*& list, const LineAccess& access) {
  if (!model_.synchronizes && (access.bytes & ~fold_ended_workgroups(list, access.access)) == 0) return;
  bool is_merged = false;
  uint32_t skipped = 0;
  for (ShadowEntry** link = &list; *link != nullptr && !is_merged && skipped < kMostSkipped;) {
    ShadowEntry& entry = **link;
    if (entry.workgroup != order_.workgroup()) {
      skipped += model_.synchronizes ? 1 : 0;
    } else if (entry.access == access.access && entry.bytes != 0) {
      if (entry.time == order_.now()) {
        is_merged = try_merge(entry, access);
      } else if ((entry.bytes & access.bytes) != 0 && is_plainly_ordered(entry, access)) {
        // Whatever races with the earlier access also races with this one.
        entry.bytes &= ~access.bytes;
      }
    }
    if (entry.bytes != 0) {
      link = &entry.next;
      continue;
    }
    *link = entry.next;
    drop_table(entry);
    thread_.entries.give_back(&entry);
  }
  if (!is_merged) add_entry(list, access);
}

inline void LineChecker::add_entry(ShadowEntry*& list, const LineAccess& access) {
  list = thread_.entries.make(
      {access.bytes, list, access.access, order_.now(), order_.workgroup(), access.owners, nullptr, &thread_});
}

inline void LineChecker::remember_values(ShadowLine& line, const LineAccess& access) {
  if (line.values == nullptr) {
    line.values = thread_.values.make(access.values);
    return;
  }
  for_each_run_of_bits(access.bytes, [&](unsigned first, unsigned count) {
    std::memcpy(&(*line.values)[first], &access.values[first], count);
  });
}

void LineChecker::add(ShadowLine& line, const LineAccess& access) {
  const TracedAccess& what = *access.access;
  if (what.writes && line.reads != nullptr) check_list(line.reads, access);
  if (!what.is_wide_atomic() && line.atomics != nullptr) check_list(line.atomics, access);
  ShadowEntry*& of_atomic = what.is_wide_atomic() ? line.atomics : line.writes;
  ShadowEntry*& of_plain = what.writes ? line.writes : line.reads;
  ShadowEntry*& own = what.is_atomic ? of_atomic : of_plain;
  bool is_worth_remembering = true;
  if (what.is_plain_store()) {
    is_worth_remembering = line.writes == nullptr || check_stores(line, access);
    remember_values(line, access);
  } else if (line.writes != nullptr) {
    check_list(line.writes, access);
  }
  if (own == nullptr) {
    add_entry(own, access);
  } else if (is_worth_remembering) {
    remember(own, access);
  }
}

}  // namespace lanewise::sanitizer
