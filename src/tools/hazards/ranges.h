// Ranges of addresses, and the operations on sorted lists of them.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace lanewise::hazards {

// Holds the numbers from `begin` up to but not including `end`.
template <class Number>
struct Interval {
  Number begin = 0;
  Number end = 0;

  bool is_empty() const { return end <= begin; }
  size_t size() const { return end - begin; }
  Interval within(const Interval& other) const { return {std::max(begin, other.begin), std::min(end, other.end)}; }
  bool operator==(const Interval&) const = default;
};

using Range = Interval<uintptr_t>;
using Ranges = std::vector<Range>;
inline constexpr Range kAllMemory = {0, UINTPTR_MAX};

inline Range range_of(std::span<const std::byte> bytes) {
  const auto begin = std::bit_cast<uintptr_t>(bytes.data());
  return {begin, begin + bytes.size()};
}
inline std::span<std::byte> bytes_of(const Range& range) {
  return {std::bit_cast<std::byte*>(range.begin), range.size()};
}

inline size_t size_of(const Ranges& ranges) {
  size_t size = 0;
  for (const Range& range : ranges) size += range.size();
  return size;
}

// Adds an interval to a list, by extending the last one if it begins within that or directly after it.
template <class Number>
void extend(std::vector<Interval<Number>>& list, const Interval<Number>& added) {
  if (added.is_empty()) return;
  if (!list.empty() && list.back().begin <= added.begin && added.begin <= list.back().end) {
    list.back().end = std::max(list.back().end, added.end);
  } else {
    list.push_back(added);
  }
}

// Sorts a list and joins the intervals that touch. The functions below take lists in that form.
template <class Number>
void normalize(std::vector<Interval<Number>>& list) {
  const auto is_out_of_place = [](const auto& one, const auto& next) { return next.begin <= one.end; };
  if (std::ranges::adjacent_find(list, is_out_of_place) == list.end()) return;
  std::ranges::sort(list, {}, &Interval<Number>::begin);
  std::vector<Interval<Number>> joined;
  for (const Interval<Number>& each : list) extend(joined, each);
  list = std::move(joined);
}

// Returns the intervals of the list that overlap `bounds`. The first and the last may reach beyond them.
template <class Number>
std::span<const Interval<Number>> overlapping(const std::vector<Interval<Number>>& list,
                                              const Interval<Number>& bounds) {
  const auto first = std::ranges::upper_bound(list, bounds.begin, {}, &Interval<Number>::end);
  return {first, std::ranges::lower_bound(first, list.end(), bounds.end, {}, &Interval<Number>::begin)};
}

template <class Number>
Interval<Number> hull_of(const std::vector<Interval<Number>>& list) {
  return list.empty() ? Interval<Number>() : Interval<Number>{list.front().begin, list.back().end};
}

template <class Number>
std::vector<Interval<Number>> intersection(const std::vector<Interval<Number>>& one,
                                           const std::vector<Interval<Number>>& other) {
  std::vector<Interval<Number>> both;
  const auto left = overlapping(one, hull_of(other));
  const auto right = overlapping(other, hull_of(one));
  for (size_t i = 0, j = 0; i < left.size() && j < right.size();) {
    extend(both, left[i].within(right[j]));
    ++(left[i].end < right[j].end ? i : j);
  }
  return both;
}

template <class Number>
std::vector<Interval<Number>> difference(const std::vector<Interval<Number>>& from,
                                         const std::vector<Interval<Number>>& taken) {
  std::vector<Interval<Number>> rest;
  const auto holes = overlapping(taken, hull_of(from));
  auto hole = holes.begin();
  for (Interval<Number> part : from) {
    for (; hole != holes.end() && hole->begin < part.end; ++hole) {
      extend(rest, {part.begin, hole->begin});
      part.begin = std::max(part.begin, hole->end);
      if (hole->end > part.end) break;
    }
    extend(rest, part);
  }
  return rest;
}

}  // namespace lanewise::hazards
