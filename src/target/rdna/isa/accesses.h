// The registers that an instruction reads and writes.
#pragma once

#include <algorithm>

#include "target/rdna/isa/instruction.h"

namespace lanewise::rdna {

inline constexpr uint32_t kRegisterNumbers = kFirstVgpr + kVgprCount;

struct RegisterRange {
  uint16_t first = 0;  // the first register, numbered as in Register
  uint16_t end = 0;

  bool is_vector() const { return first >= kFirstVgpr; }
  bool overlaps(RegisterRange other) const { return first < other.end && other.first < end; }
  bool covers(RegisterRange other) const { return first <= other.first && other.end <= end; }
  bool operator==(const RegisterRange&) const = default;
};

inline constexpr RegisterRange kExec = {number_of(Register::exec), number_of(Register::exec_hi) + 1};
inline constexpr RegisterRange kVcc = {number_of(Register::vcc), number_of(Register::vcc_hi) + 1};

class RegisterRanges {
 public:
  void add(RegisterRange range) { ranges_[count_++] = range; }
  const RegisterRange* begin() const { return ranges_.data(); }
  const RegisterRange* end() const { return ranges_.data() + count_; }
  bool overlap(RegisterRange other) const {
    return std::any_of(begin(), end(), [&](RegisterRange range) { return range.overlaps(other); });
  }

 private:
  std::array<RegisterRange, 6> ranges_;
  uint32_t count_ = 0;
};

// The lists leave out NULL, SCC, the read-only registers, and the implicit read of EXEC by every vector instruction.
struct Accesses {
  Accesses(const Instruction& instruction, const Gpu& gpu);

  RegisterRanges reads;
  RegisterRanges writes;
};

}  // namespace lanewise::rdna
