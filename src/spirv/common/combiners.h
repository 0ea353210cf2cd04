// Lists SPIR-V's atomics, reductions and scans, for the code that reads them and the code that writes them.
#pragma once

#include <algorithm>
#include <array>
#include <spirv/unified1/spirv.hpp11>

#include "ir/opcode.h"

namespace lanewise::spirv {

// Holds the instructions that combine values by one of the IR's operations. OpNop stands for one that SPIR-V lacks.
struct Combiner {
  Op op;
  spv::Op atomic;
  spv::Op non_uniform;  // This combines the active lanes of a subgroup.
  spv::Op uniform;      // This combines a whole subgroup or workgroup.
  spv::Op non_uniform_on_booleans = spv::Op::OpNop;
  spv::Op uniform_on_booleans = spv::Op::OpNop;
};

inline constexpr auto kCombiners = [] {
  using enum spv::Op;
  return std::to_array<Combiner>({
      {Op::iadd, OpAtomicIAdd, OpGroupNonUniformIAdd, OpGroupIAdd},
      {Op::imul, OpNop, OpGroupNonUniformIMul, OpGroupIMulKHR},
      {Op::smin, OpAtomicSMin, OpGroupNonUniformSMin, OpGroupSMin},
      {Op::umin, OpAtomicUMin, OpGroupNonUniformUMin, OpGroupUMin},
      {Op::smax, OpAtomicSMax, OpGroupNonUniformSMax, OpGroupSMax},
      {Op::umax, OpAtomicUMax, OpGroupNonUniformUMax, OpGroupUMax},
      {Op::fadd, OpAtomicFAddEXT, OpGroupNonUniformFAdd, OpGroupFAdd},
      {Op::fmul, OpNop, OpGroupNonUniformFMul, OpGroupFMulKHR},
      {Op::fmin, OpAtomicFMinEXT, OpGroupNonUniformFMin, OpGroupFMin},
      {Op::fmax, OpAtomicFMaxEXT, OpGroupNonUniformFMax, OpGroupFMax},
      {Op::iand, OpAtomicAnd, OpGroupNonUniformBitwiseAnd, OpGroupBitwiseAndKHR, OpGroupNonUniformLogicalAnd,
       OpGroupLogicalAndKHR},
      {Op::ior, OpAtomicOr, OpGroupNonUniformBitwiseOr, OpGroupBitwiseOrKHR, OpGroupNonUniformLogicalOr,
       OpGroupLogicalOrKHR},
      {Op::ixor, OpAtomicXor, OpGroupNonUniformBitwiseXor, OpGroupBitwiseXorKHR, OpGroupNonUniformLogicalXor,
       OpGroupLogicalXorKHR},
  });
}();

// Returns the row of kCombiners for `op`. There is one for every operation that valid IR uses in an atomic, a reduction
// or a scan.
inline const Combiner& combiner_for(Op op) { return *std::ranges::find(kCombiners, op, &Combiner::op); }

// These are the IR's reductions and scans, indexed by spv::GroupOperation.
inline constexpr std::array kByGroupOperation = {Op::reduce, Op::inclusive_scan, Op::exclusive_scan,
                                                 Op::reduce_cluster};

}  // namespace lanewise::spirv
