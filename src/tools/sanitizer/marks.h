// Emits the code that marks which bytes a dispatch reads and writes, for the sweep. The marks go in two planes, which
// are arrays with a byte for each byte of a buffer. sweep/footprint.h reads them on the host.
#pragma once

#include "analysis/uses.h"
#include "tools/sanitizer/probes.h"

namespace lanewise::sanitizer {

// Emits the stores that mark which bytes an instruction reads or writes. Call each function before emitting the
// instruction itself. They do nothing unless InstrumentOptions::marks is set.
class AccessMarker {
 public:
  AccessMarker(Probes& probes, const Uses& uses) : p_(probes), uses_(uses) {}

  // Marks an access whose base is a descriptor or the push constants, and ignores any other.
  void access(const Instruction& access);
  // Marks an access through a raw address. Adding `distance` to that address gives its mark in the plane of reads.
  void access_by_address(const Instruction& access, Expr distance);
  // Marks what an instruction other than a memory access uses, such as a texel or an element of a descriptor array.
  void other(const Instruction& instruction);

 private:
  // Identifies the memory that an access goes to, which is either one descriptor or the push constants.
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
