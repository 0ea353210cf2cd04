// Cuts a SPIR-V binary into instructions, and gives checked access to their operands.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "spirv/read/spirv.h"

namespace lanewise::spirv {

using Id = uint32_t;

inline constexpr size_t kHeaderWords = 5;

// Holds one instruction of the binary. Asking for an operand that it lacks throws an InputError.
struct Words {
  spv::Op op = spv::Op::OpNop;
  std::span<const uint32_t> operands;
  uint32_t offset = 0;  // in bytes, from the start of the module

  size_t size() const { return operands.size(); }
  uint32_t operator[](size_t index) const { return from(index, 1)[0]; }
  template <class Enum>
  Enum as(size_t index) const {
    return static_cast<Enum>((*this)[index]);
  }
  // Returns the operands from `index` on, of which there must be `at_least`.
  std::span<const uint32_t> from(size_t index, size_t at_least = 0) const;
  // Decodes the string that starts at this operand.
  std::string text(size_t index) const;

  // These two apply only to an instruction that has a typed result.
  Id result_type() const { return (*this)[0]; }
  Id result() const { return (*this)[1]; }
};

// Holds a copy of a module in the host's byte order, and the list of its instructions.
class Binary {
 public:
  explicit Binary(std::span<const std::byte> bytes);
  Binary(const Binary&) = delete;
  Binary& operator=(const Binary&) = delete;

  std::span<const uint32_t> words() const { return words_; }
  std::span<const Words> instructions() const { return instructions_; }

 private:
  std::vector<uint32_t> words_;
  std::vector<Words> instructions_;
};

}  // namespace lanewise::spirv
