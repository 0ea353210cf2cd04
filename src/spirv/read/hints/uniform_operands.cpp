// Finds the operands that SPIR-V requires to be the same in all the invocations that run an instruction together.

#include <algorithm>

#include "spirv/common/combiners.h"
#include "spirv/read/hints/hints.h"
#include "spirv/read/instructions/built_ins.h"

namespace lanewise::spirv {
namespace {

using enum spv::Op;

// These instructions lead from an index into an array of descriptors to the operand that an access takes.
constexpr std::array kOnWayToAccess = {OpCopyObject,     OpAccessChain, OpInBoundsAccessChain,
                                       OpPtrAccessChain, OpLoad,        OpImageTexelPointer,
                                       OpImage,          OpSampledImage};

bool is_on_way_to_access(const Words& words) {
  return words.size() > 2 && std::ranges::count(kOnWayToAccess, words.op) != 0;
}

// Returns the operands that the result's descriptor comes from.
std::span<const Id> handles_of(const Words& words) {
  return words.op == OpSampledImage ? words.from(2) : words.from(2).first(1);
}

// Says which operand of an instruction must be uniform.
struct UniformOperand {
  spv::Op op;
  size_t index;
  Hint hint;
};
constexpr auto kUniformOperands = std::to_array<UniformOperand>({
    {OpGroupNonUniformBroadcast, 4, Hint::broadcast_lane},
    {OpGroupBroadcast, 4, Hint::broadcast_lane},
    {OpSubgroupReadInvocationKHR, 3, Hint::broadcast_lane},
    {OpGroupNonUniformQuadBroadcast, 4, Hint::quad_lane},
    {OpGroupNonUniformRotateKHR, 4, Hint::rotation},
    {OpGroupNonUniformInverseBallot, 3, Hint::ballot},
});

// Unlike the non-uniform operations, these must be reached by every invocation of their scope.
bool is_collective(spv::Op op) {
  const auto is_its = [&](const Combiner& row) { return op == row.uniform || op == row.uniform_on_booleans; };
  return op == OpGroupAll || op == OpGroupAny || op == OpGroupBroadcast ||
         (op != OpNop && std::ranges::any_of(kCombiners, is_its));
}

bool has_scope(Translator& translator, Id scope, spv::Scope wanted) {
  return translator.context.find<Constant>(scope) != nullptr &&
         translator.context.number(scope) == static_cast<uint32_t>(wanted);
}

}  // namespace

// Vulkan wants the decoration on the operand that the access takes. Compilers have put it anywhere between the index
// and that operand, and drivers accept that, so it is spread back to the access chain that takes the index.
std::unordered_set<Id> find_non_uniform(Context& context, std::span<const Words> module) {
  std::unordered_set<Id> covered;
  for (const Words& words : std::views::reverse(module)) {
    if (has_typed_result(words.op) && words.size() > 1 &&
        context.annotations.has({words.result()}, spv::Decoration::NonUniform)) {
      covered.insert(words.result());
    }
    if (!is_on_way_to_access(words) || !covered.contains(words.result())) continue;
    // A variable is not covered by one of its uses, because that would excuse all the others.
    for (const Id handle : handles_of(words)) {
      if (context.find<GlobalVariable>(handle) == nullptr) covered.insert(handle);
    }
  }
  return covered;
}

void hint_uniform_operands(Translator& translator, const Words& words) {
  const bool is_kernel = translator.context.is_kernel;
  if (is_kernel && (is_collective(words.op) || words.op == OpControlBarrier) &&
      has_scope(translator, words[words.op == OpControlBarrier ? 0 : 2], spv::Scope::Subgroup)) {
    add_hint(translator, Hint::whole_subgroup, read_built_in(translator, spv::BuiltIn::SubgroupSize));
  }
  const auto* row = std::ranges::find(kUniformOperands, words.op, &UniformOperand::op);
  if (row == kUniformOperands.end()) return;
  Leaves operands = translator.operand(words[row->index]);
  if (operands.empty()) fail("its operand is empty");
  for (Expr& operand : operands) operand = operand.resize_unsigned(Type::i32);
  const bool is_of_workgroup = words.op == OpGroupBroadcast && has_scope(translator, words[2], spv::Scope::Workgroup);
  add_hint(translator, is_of_workgroup ? Hint::broadcast_source : row->hint, operands);
}

}  // namespace lanewise::spirv
