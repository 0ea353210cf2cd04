// Writes the LLVM intrinsics that clang uses for OpenCL C.

#include <llvm/IR/IntrinsicInst.h>
#include <spirv/unified1/OpenCL.std.h>

#include "frontend/clang/call.h"
#include "support/error.h"

namespace lanewise::clang {
namespace {

using enum spv::Op;
using C = const Call&;
namespace cl = OpenCLLIB;

Id copy_memory(C call, Id source, llvm::Align alignment) {
  return call.perform(OpCopyMemorySized, {call[0], source, call[2], spv::MemoryAccessMask::Aligned, alignment.value()});
}

}  // namespace

Id write_intrinsic(C call) {
  namespace id = llvm::Intrinsic;
  static const std::map<id::ID, uint32_t> kStandard = {
      {id::fmuladd, cl::Mad},       {id::fma, cl::Fma},     {id::fabs, cl::Fabs},   {id::sqrt, cl::Sqrt},
      {id::copysign, cl::Copysign}, {id::floor, cl::Floor}, {id::ceil, cl::Ceil},   {id::trunc, cl::Trunc},
      {id::rint, cl::Rint},         {id::minnum, cl::Fmin}, {id::maxnum, cl::Fmax}, {id::ctpop, cl::Popcount},
      {id::ctlz, cl::Clz},          {id::cttz, cl::Ctz},    {id::abs, cl::SAbs}};
  const id::ID which = call.site.getIntrinsicID();
  if (kStandard.contains(which)) {
    Operands operands;
    for (size_t i = 0; i < call.size() && call.type(i) == call.result(); ++i) operands.add(call[i]);
    return call.writer.extended(kStandard.at(which), call.result(), operands);
  }
  if (const auto* copy = llvm::dyn_cast<llvm::MemCpyInst>(&call.site)) {
    return copy_memory(call, call[1], std::min(copy->getDestAlign().valueOrOne(), copy->getSourceAlign().valueOrOne()));
  }
  if (const auto* fill = llvm::dyn_cast<llvm::MemSetInst>(&call.site);
      fill != nullptr && call.constant(1) && call.constant(2)) {
    const Id filler =
        call.writer.filler(call.constant(2).value_or(0), static_cast<uint8_t>(call.constant(1).value_or(0)));
    return copy_memory(call, filler, std::min(fill->getDestAlign().valueOrOne(), llvm::Align(sizeof(uint64_t))));
  }
  if (which == id::expect) return call[0];
  if (which == id::assume || which == id::var_annotation) return 0;
  fail("{} is not supported", call.site.getCalledFunction()->getName().str());
}

}  // namespace lanewise::clang
