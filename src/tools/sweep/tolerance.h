// Decides whether two values are the same, apart from rounding.
#pragma once

#include "tools/sweep/elements.h"

namespace lanewise::sweep {

class Tolerance {
 public:
  // `elements` are all those of the region, which give the scale of its floats.
  Tolerance(const Elements& elements, double share) : elements_(elements), share_(share) {}

  bool covers(const Element& element);

 private:
  bool covers_floats(const Element& element);
  double size_of_changed(const Element& like);
  double size_of_usual(Type type);
  double median_size(const std::function<bool(const Element&)>& counts) const;

  const Elements& elements_;
  double share_;
  std::map<std::pair<Type, uint32_t>, double> changed_;
  std::map<Type, double> usual_;
};

}  // namespace lanewise::sweep
