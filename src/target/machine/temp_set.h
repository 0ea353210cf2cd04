#pragma once

#include "target/machine/program.h"

namespace lanewise::machine {

// A set of temporaries that also counts the registers that its members take. It is Briggs and Torczon's sparse set.
class TempSet {
 public:
  explicit TempSet(const Program& program) : program_(program), places_(program.temp_count()) {}

  bool contains(Temp temp) const { return places_[temp] < members_.size() && members_[places_[temp]] == temp; }
  const std::vector<Temp>& members() const { return members_; }
  const Pressure& pressure() const { return pressure_; }

  // These return whether the set changed.
  bool insert(Temp temp) {
    if (contains(temp)) return false;
    places_[temp] = static_cast<uint32_t>(members_.size());
    members_.push_back(temp);
    pressure_[program_.class_of(temp).bank] += program_.class_of(temp).size;
    return true;
  }
  bool erase(Temp temp) {
    if (!contains(temp)) return false;
    places_[members_.back()] = places_[temp];
    members_[places_[temp]] = members_.back();
    members_.pop_back();
    pressure_[program_.class_of(temp).bank] -= program_.class_of(temp).size;
    return true;
  }
  void clear() {
    members_.clear();
    pressure_ = {};
  }

 private:
  const Program& program_;
  std::vector<uint32_t> places_;
  std::vector<Temp> members_;
  Pressure pressure_;
};

}  // namespace lanewise::machine
