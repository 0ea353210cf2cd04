#pragma once

#include "analysis/uniformity.h"
#include "target/cpu/gang.h"

namespace lanewise::cpu {

// Represents one value in all the lanes of a gang, as scalars, a vector or both. Where both forms exist both are
// emitted, and the one that goes unused is dead code.
struct Lanes {
  // A run is a group of neighbouring lanes in which the value is uniform or steps evenly. If the value has runs, this
  // holds what each run's first lane would hold if it were active. That may differ from what the vector has there, and
  // it means nothing for a run with no active lane.
  Codes firsts;
  int64_t stride = 0;     // from lane to lane in a run
  Code holds = nullptr;   // if not null, `firsts` and `stride` are right only when this is true
  Code vector = nullptr;  // if null, it is made from `firsts` when needed

  bool is_uniform() const { return firsts.size() == 1 && stride == 0 && holds == nullptr; }
};

// Maps each value of the function to its Lanes.
class Values {
 public:
  Values(Gang& gang, const Function& function, const Uniformity& uniformity)
      : gang_(gang), function_(function), uniformity_(uniformity), lanes_(function) {}

  // Returns how many runs the value's pattern has in a gang, or 0 if it has too many or no pattern.
  uint32_t runs_of(Value value) const;

  Lanes& operator[](Value value) { return lanes_[value]; }
  Code vector(Value value) { return vector(lanes_[value]); }
  Code vector(Lanes& lanes);
  // Returns a scalar if the value is uniform, and otherwise the vector.
  Code simplest(Lanes& lanes) { return lanes.is_uniform() ? lanes.firsts[0] : vector(lanes); }
  // Computes one lane of a value that has runs, by scalar arithmetic.
  Code lane(const Lanes& lanes, uint32_t index);

  // Records a value. If its pattern has runs but only the vector is given, this adds the scalars.
  void define(Value value, Lanes lanes);

 private:
  Code unspoiled_vector(Lanes& lanes);
  Code plus(Code first, llvm::Constant* distance);
  Code spread(Code first, int64_t stride, uint32_t span);

  Gang& gang_;
  const Function& function_;
  const Uniformity& uniformity_;
  ValueMap<Lanes> lanes_;
};

}  // namespace lanewise::cpu
