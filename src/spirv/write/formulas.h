// Decides how each arithmetic value is written: as its own operation, or as an idiom such as `dot` that absorbs the
// instructions of some of its operands.
#pragma once

#include <spirv/unified1/GLSL.std.450.h>

#include <map>
#include <spirv/unified1/spirv.hpp11>

#include "analysis/uses.h"
#include "spirv/write/backend.h"

namespace lanewise::to_spirv {

// Says whether an instruction reads its integers as signed or as unsigned.
enum class Sign : uint8_t { either, signed_, unsigned_ };

// Says which SPIR-V instruction, or GLSL.std.450 function, an operation is written as.
struct Spelling {
  spv::Op code = spv::Op::OpExtInst;
  GLSLstd450 extended = GLSLstd450Bad;
  Sign sign = Sign::either;
  bool commutes = false;
  bool is_zero_safe = false;
  bool is_exact = false;

  bool operator==(const Spelling&) const = default;
};

// Describes how one arithmetic value is written: the SPIR-V operation and the values that it takes.
struct Formula {
  Spelling spelling;
  std::vector<Value> operands;
  uint32_t width = 1;  // the size of each operand of a dot product or a length

  std::span<const Value> operand(size_t index) const { return std::span(operands).subspan(index * width, width); }
  size_t operand_count() const { return operands.size() / width; }
};

// Names the vector from which a value comes: an input, a uniform, or the results of one instruction.
struct Origin {
  uint64_t vector = 0;  // numbered from 1 in program order; 0 for none
  uint32_t component = 0;
  bool is_direct = false;  // the value is that component, rather than computed from it
};

// Holds the Formula that was chosen for each arithmetic value of a shader.
class Formulas {
 public:
  Formulas(const Shader& shader, Audience audience);

  // Returns null for a value that is not arithmetic.
  const Formula* of(Value value) const { return formulas_[value].operands.empty() ? nullptr : &formulas_[value]; }
  const Origin& origin(Value value) const { return origins_[value]; }

  // Scores how much two values look like components of one vector. A score of 0 means not at all.
  uint32_t likeness(Value a, Value b, uint32_t depth = 0) const;
  // Returns likeness(a, b) for two values with the same operation, but gives 0 unless every pair of their corresponding
  // operands could also share a vector.
  uint32_t likeness_of_all(Value a, Value b) const;
  // Swaps the operands of a commutative formula if they then match those of `with` better.
  void align(Value value, Value with);

 private:
  // Scores how well the operands of two formulas match, both in order (`straight`) and reversed (`crossed`).
  struct Likeness {
    uint32_t straight = 0;
    uint32_t crossed = 0;
  };

  void find_origins(const Shader& shader, const Instruction& instruction);
  Formula formula_for(const Instruction& instruction) const;
  std::optional<Formula> as_idiom(const Instruction& instruction) const;
  std::optional<Formula> as_dot_product(const Instruction& sum) const;
  std::optional<Formula> as_clamp(const Formula& outer) const;
  Value without_finite_bounds(Value value) const;
  const Formula* absorbable(Value value, const Spelling& spelling) const;
  Likeness likeness_of_operands(const Formula& a, const Formula& b, uint32_t depth) const;

  const Function& function_;
  Audience audience_;
  Uses uses_;
  ValueMap<Formula> formulas_;
  ValueMap<Origin> origins_;
  std::map<std::array<uint32_t, 3>, uint64_t> vectors_;
};

// Returns the spelling of an operation by itself, on operands of this type.
Spelling spelling_of(const Instruction& instruction, Type type, Audience audience);
// Returns the comparison that gives the same result with its operands swapped, if this is a less-than or less-or-equal
// comparison.
std::optional<spv::Op> mirrored(spv::Op comparison);

}  // namespace lanewise::to_spirv
