// Slang drops the qualifier `precise`, so in a shader that has it anywhere, no product may be fused with a sum.

#include <algorithm>

#include "frontend/slang/module.h"

namespace lanewise::slang {

void forbid_contraction(std::vector<uint32_t>& words) {
  using enum spv::Op;
  constexpr std::array kArithmetic = {OpFAdd,
                                      OpFSub,
                                      OpFMul,
                                      OpDot,
                                      OpVectorTimesScalar,
                                      OpMatrixTimesScalar,
                                      OpVectorTimesMatrix,
                                      OpMatrixTimesVector,
                                      OpMatrixTimesMatrix,
                                      OpOuterProduct};
  constexpr uint32_t kDecorate = (3 << spv::WordCountShift) | static_cast<uint32_t>(OpDecorate);
  const spirv::Binary binary(std::as_bytes(std::span(words)));
  std::vector<uint32_t> decorations;
  for (const spirv::Words& it : binary.instructions()) {
    if (std::ranges::count(kArithmetic, it.op) == 0) continue;
    decorations.insert(decorations.end(),
                       {kDecorate, it.result(), static_cast<uint32_t>(spv::Decoration::NoContraction)});
  }
  const auto is_type = [](const spirv::Words& it) { return it.op >= OpTypeVoid && it.op <= OpTypeForwardPointer; };
  const auto first_type = std::ranges::find_if(binary.instructions(), is_type);
  if (first_type == binary.instructions().end()) return;
  const auto place = static_cast<std::ptrdiff_t>(first_type->offset / sizeof(uint32_t));
  words.insert(words.begin() + place, decorations.begin(), decorations.end());
}

}  // namespace lanewise::slang
