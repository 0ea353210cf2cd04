#include "tools/sweep/comparison.h"

#include <fmt/format.h>

#include "tools/sweep/tolerance.h"

namespace lanewise::sweep {
namespace {

using schedules::Freedom;

// Several stores may share a mark, so more than one difference is kept for each.
constexpr uint32_t kDifferencesForEachMark = 256;

// Says which of the things that a store may depend on were different in the two replays.
struct Leeway {
  bool has_other_tickets;
  bool tickets_decide;
  bool has_other_timing;
  bool has_other_subgroups;
};

bool is_of_kind(const Element& element, StoreKind kind) {
  return mark::kind_in(element.actual_mark) == kind || mark::kind_in(element.expected_mark) == kind;
}

// Returns a number by which values are sorted in their numerical order, so that floats that are nearly equal get the
// same rank.
Bits sort_key(const Element& element) {
  if (!is_float(element.type)) return element.actual;
  const Bits sign = sign_bit(element.type);
  return (element.actual & sign) != 0 ? ~element.actual & (sign - 1) : element.actual | sign;
}

class RegionComparer {
 public:
  RegionComparer(const Regions& regions, size_t index, const Accesses& expected, const Accesses& actual,
                 double tolerance, const Leeway& leeway, Comparison& result)
      : region_(regions[index]),
        index_(index),
        expected_(expected),
        actual_(actual),
        elements_(region_, expected, actual),
        tolerance_(elements_, tolerance),
        leeway_(leeway),
        result_(result) {}

  void run() {
    // If the same places are written for each subgroup at both sizes, then they do not hold partial results. The shader
    // only uses the subgroup's id to share out its work.
    elements_.for_each([&](const Element& it) {
      leeway_.has_other_subgroups |= (mark::kind_in(it.actual_mark) == StoreKind::per_subgroup) !=
                                     (mark::kind_in(it.expected_mark) == StoreKind::per_subgroup);
    });
    elements_.for_each([&](const Element& it) {
      if (!tolerance_.covers(it)) judge(it);
    });
    if (has_other_list_) compare_lists();
  }

 private:
  // A list holds the values of one type, or of one channel, that were appended to the region.
  using Lists = std::map<std::pair<Type, uint32_t>, std::vector<Element>>;

  void judge(const Element& it) {
    if (leeway_.has_other_subgroups && is_of_kind(it, StoreKind::per_subgroup)) {
      result_.partial_regions.insert(index_);
    } else if ((leeway_.has_other_tickets && is_of_kind(it, StoreKind::by_ticket)) ||
               (leeway_.has_other_timing && is_of_kind(it, StoreKind::by_timing))) {
      result_.has_order_dependent = true;
    } else if (leeway_.has_other_tickets && is_of_kind(it, StoreKind::appended)) {
      has_other_list_ = true;
    } else if (kept_[{it.actual_mark, it.expected_mark}]++ < kDifferencesForEachMark) {
      add_difference(it, fmt::format("{} is {}, not {}", place_of(region_, it), text_of(it.type, it.actual),
                                     text_of(it.type, it.expected)));
    }
  }

  void add_difference(const Element& it, std::string text) {
    result_.differences.push_back({{index_, it.offset}, std::move(text)});
  }

  Lists sorted_lists_of(const Accesses& accesses) const {
    Lists lists;
    Elements(region_, accesses, accesses).for_each([&](const Element& it) {
      if (is_of_kind(it, StoreKind::appended)) lists[{it.type, it.source}].push_back(it);
    });
    for (auto& [key, list] : lists) std::ranges::sort(list, {}, sort_key);
    return lists;
  }

  void compare_lists() {
    Lists expected = sorted_lists_of(expected_);
    Lists actual = sorted_lists_of(actual_);
    for (const auto& [key, list] : expected) actual.try_emplace(key);
    for (const auto& [key, list] : actual) compare_list(expected[key], list);
  }

  void compare_list(std::span<const Element> expected, std::span<const Element> actual) {
    const auto agree = [&](Element own, const Element& other) {
      own.expected = other.actual;
      return tolerance_.covers(own);
    };
    const auto [own, other] = std::ranges::mismatch(actual, expected, agree);
    if (own == actual.end() && other == expected.end()) {
      result_.is_permuted = true;
    } else if (leeway_.tickets_decide) {
      result_.has_order_dependent = true;
    } else {
      const bool is_extra = other == expected.end() || (own != actual.end() && sort_key(*own) < sort_key(*other));
      const Element& odd = is_extra ? *own : *other;
      add_difference(odd, fmt::format("{} gets {} appended values where it got {}, and a {} is {} them",
                                      region_.label(), actual.size(), expected.size(), text_of(odd.type, odd.actual),
                                      is_extra ? "new among" : "missing from"));
    }
  }

  const MemoryRegion& region_;
  size_t index_;
  const Accesses& expected_;
  const Accesses& actual_;
  Elements elements_;
  Tolerance tolerance_;
  Leeway leeway_;
  Comparison& result_;
  std::map<std::pair<std::byte, std::byte>, uint32_t> kept_;
  bool has_other_list_ = false;
};

}  // namespace

Comparison compare(const Regions& regions, const Footprint& expected, const Footprint& actual, double tolerance,
                   const std::optional<schedules::Schedule>& schedule) {
  const auto uses = [&](Freedom freedom) { return schedule && schedule->freedom() == freedom; };
  // A lock gives every invocation the same ticket in any order, so equal tickets prove nothing under the schedules that
  // are meant to change the order.
  const Leeway leeway{.has_other_tickets = expected.atomics.tickets != actual.atomics.tickets ||
                                           uses(Freedom::workgroup_order) || uses(Freedom::lock_step),
                      .tickets_decide = expected.atomics.has_decided != 0 || actual.atomics.has_decided != 0,
                      .has_other_timing = schedule.has_value(),
                      .has_other_subgroups = uses(Freedom::lane_order)};
  std::set<size_t> written;
  for (const Footprint* footprint : {&expected, &actual}) {
    for (const auto& [region, accesses] : footprint->regions) {
      if (!accesses.writes.empty()) written.insert(region);
    }
  }
  Comparison result;
  for (const size_t region : written) {
    const Accesses& wanted = expected.of(region);
    const Accesses& found = actual.of(region);
    if (wanted.writes != found.writes || wanted.values != found.values)
      RegionComparer(regions, region, wanted, found, tolerance, leeway, result).run();
  }
  return result;
}

}  // namespace lanewise::sweep
