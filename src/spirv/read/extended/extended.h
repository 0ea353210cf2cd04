// Declares the translators of the extended instruction sets, and the helpers that the tables of GLSL.std.450 and
// OpenCL.std share.
#pragma once

#include "spirv/read/instructions/memory.h"

namespace lanewise::spirv {

inline constexpr size_t kFirst = 4;  // the index of an OpExtInst's first argument

void translate_glsl(Translator& translator, const Words& words);
void translate_opencl(Translator& translator, const Words& words);
// Emits a `print` of the operands from `first` on, and adds its message to the module.
void translate_print(Translator& translator, const Words& words, size_t first, Message message);

// These translate an instruction by computing each component of its result from the same component of its operands.
Translation each(Formula formula);
Translation each(Op op);
Translation each(Expr (*function)(Expr));
Translation each(Expr (*function)(Expr, Expr));
Translation each(Expr (*function)(Expr, Expr, Expr));
// The in_single() forms are like each(), for functions that exist only on f32 and f16. An f16 is computed as an f32.
Translation in_single(Formula formula);
Translation in_single(Expr (*function)(Expr));
Translation clamping(Op max, Op min);
// Translates `mix` by a formula that takes its two values and its weight.
Translation mixing(Expr (*formula)(Expr, Expr, Expr));

// Gives access to an instruction's vector operands, which must all have as many components as the first. A scalar
// operand at the end is read with scalar().
class Vectors {
 public:
  Vectors(Translator& translator, const Words& words) : translator_(translator), words_(words) {}

  Leaves operator[](size_t index) const {
    Leaves leaves = translator_.operand(words_[kFirst + index]);
    if (leaves.size() != translator_.type_of(words_[kFirst]).leaves || leaves.empty())
      fail("its operands' sizes do not fit together");
    return leaves;
  }
  Expr scalar(size_t index) const { return translator_.scalar(words_[kFirst + index]); }
  maths::Matrix matrix() const { return translator_.matrix(words_[kFirst]); }

 private:
  Translator& translator_;
  const Words& words_;
};
using V = const Vectors&;

// Translates an instruction whose function takes and gives whole vectors.
Translation whole(std::function<Leaves(V)> function);
// measuring() applies `measure` to the first operand, and measuring_distance() to the difference of the first two.
Translation measuring(Expr (*measure)(const Leaves&));
Translation measuring_distance(Expr (*measure)(const Leaves&));

}  // namespace lanewise::spirv
