// Code that marks the bytes that a dispatch reads and writes, for the sweep. footprint.h has the host's side.
#pragma once

#include "analysis/uses.h"
#include "tools/sanitizer/probes.h"

namespace lanewise::sanitizer {

// Each function comes before its instruction, and does nothing unless the request asks for marks.
class Marks {
 public:
  Marks(Probes& probes, const Uses& uses) : p_(probes), uses_(uses) {}

  // For one whose base is a descriptor or the push constants.
  void access(const Instruction& access);
  // `distance` is that from the access's address to its mark in the plane of reads.
  void access_by_address(const Instruction& access, Expr distance);
  // For an instruction that is no access.
  void other(const Instruction& instruction);

 private:
  // A descriptor, or the push constants.
  struct Place {
    uint32_t resource;
    Expr element;
  };

  std::optional<Place> place_of(Value base) const;
  Expr region_of(const Place& place) const;
  Value usages() const;
  Value plane(const Place& place, bool of_writes) const;
  void set_usage(const Place& place, uint32_t field) const;
  void announce_write(const Place& place);
  void mark_reads(const Instruction& access, Value base, Expr offset) const;
  void mark_writes(const Instruction& access, Value base, Expr offset);
  void image_operation(const Instruction& instruction);

  Probes& p_;
  const Uses& uses_;
  uint32_t stored_values_ = 0;
};

}  // namespace lanewise::sanitizer
