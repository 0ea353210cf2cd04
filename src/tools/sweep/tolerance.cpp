// Integers must be equal. A float may differ by a share of its magnitude.
//
// That is too strict for a sum whose terms cancelled, which is near zero but has the rounding errors of those terms.
// Their magnitude is not known, so it is estimated from the other results. The estimates are medians, since buffers
// often hold huge sentinel values that mean "none", and those must not excuse a wrong result.

#include "tools/sweep/tolerance.h"

#include <cmath>

namespace lanewise::sweep {
namespace {

// A difference between two floats is taken for a rounding error if it is between these multiples of one ULP (unit in
// the last place) of a typical value in the results.
constexpr double kLeastRounding = 1.0 / 1024;
constexpr double kMostRounding = 64;

double last_place_of_one(Type type) { return to_double(type, from_double(type, 1) + 1) - 1; }

}  // namespace

bool Tolerance::covers(const Element& element) {
  if (element.actual == element.expected) return true;
  if (is_float(element.type)) return covers_floats(element);
  // However close two floats are, the format may round them to neighbouring integers.
  const bool is_next = element.actual - element.expected == 1 || element.expected - element.actual == 1;
  return element.is_rounded && share_ != 0 && is_next;
}

bool Tolerance::covers_floats(const Element& element) {
  const double actual = to_double(element.type, element.actual);
  const double expected = to_double(element.type, element.expected);
  if (std::isnan(actual) && std::isnan(expected)) return true;
  if (!std::isfinite(actual) || !std::isfinite(expected)) return false;
  const double gap = std::abs(actual - expected);
  if (gap <= share_ * std::abs(expected) || gap <= share_ * size_of_changed(element)) return true;
  const double usual = size_of_usual(element.type);
  const double last_place = last_place_of_one(element.type) * usual;
  return kLeastRounding * last_place <= gap && gap <= std::min(kMostRounding * last_place, share_ * usual);
}

// Returns the median magnitude of the values that differ between the runs and have the same type and Element::source as
// `like`.
double Tolerance::size_of_changed(const Element& like) {
  const auto [entry, is_new] = changed_.try_emplace({like.type, like.source});
  if (!is_new) return entry->second;
  return entry->second = median_size([&](const Element& it) {
           return it.type == like.type && it.source == like.source && it.actual != it.expected;
         });
}

double Tolerance::size_of_usual(Type type) {
  const auto [entry, is_new] = usual_.try_emplace(type);
  if (is_new) entry->second = median_size([&](const Element& it) { return it.type == type; });
  return entry->second;
}

// A value counts once however often it occurs, so that a sentinel that fills most of a buffer is not the median.
double Tolerance::median_size(const std::function<bool(const Element&)>& counts) const {
  std::vector<double> sizes;
  elements_.for_each([&](const Element& it) {
    if (counts(it)) sizes.push_back(std::abs(to_double(it.type, it.expected)));
  });
  std::erase_if(sizes, [](double size) { return !std::isfinite(size); });
  std::ranges::sort(sizes);
  const size_t distinct = std::ranges::unique(sizes).begin() - sizes.begin();
  return distinct == 0 ? 0 : sizes[(distinct - 1) / 2];
}

}  // namespace lanewise::sweep
