// Declares the translators of the extended instruction sets, and the helpers that the tables of GLSL.std.450 and
// OpenCL.std share.
#pragma once

#include "spirv/read/instructions/matrix.h"
#include "spirv/read/instructions/memory.h"

namespace lanewise::spirv {

inline constexpr size_t kFirst = 4;  // the index of an OpExtInst's first argument

void translate_glsl(Translator& translator, const Words& words);
void translate_opencl(Translator& translator, const Words& words);
// Reads the operands from `first` on, and adds the message.
void translate_print(Translator& translator, const Words& words, size_t first, Message message);

Translation each(Formula formula);
Translation each(Op op);
// These are for functions that exist only on f32 and f16, and compute both in f32.
Translation in_single(Formula formula);
Translation in_single(Expr (*function)(Expr));
Translation clamping(Op max, Op min);

Expr sign_of(const Components& c);
Expr step(const Components& c);
Expr smooth_step(const Components& c);

// Gives access to an instruction's vector operands, which must all have as many components as the first. A scalar
// operand at the end is read with scalar().
class Vectors {
 public:
  Vectors(Translator& translator, const Words& words) : translator_(translator), words_(words) {}

  Leaves operator[](size_t index) const {
    Leaves leaves = translator_.operand(words_[kFirst + index]);
    if (leaves.size() != size() || leaves.empty()) fail("its operands' sizes differ");
    return leaves;
  }
  size_t size() const { return translator_.type_of(words_[kFirst]).leaves; }
  Expr scalar(size_t index) const { return translator_.scalar(words_[kFirst + index]); }
  Matrix matrix() const { return Matrix::operand(translator_, words_[kFirst]); }

  Leaves build(const std::invocable<size_t> auto& component) const {
    Leaves leaves;
    for (size_t i = 0; i < size(); ++i) leaves.push_back(component(i));
    return leaves;
  }

 private:
  Translator& translator_;
  const Words& words_;
};
using V = const Vectors&;

Translation whole(std::function<Leaves(V)> function);
// measuring() applies `measure` to the first operand, and measuring_distance() to the difference of the first two.
Translation measuring(Expr (*measure)(const Leaves&));
Translation measuring_distance(Expr (*measure)(const Leaves&));
// If the operands have a fourth component, the result's is 0.
Leaves cross(V v);

}  // namespace lanewise::spirv
