#include "target/cpu/stress.h"

namespace lanewise::cpu {
namespace {

// The garbage differs from lane to lane. As an address or an offset, it is far from any memory.
llvm::Constant* garbage(llvm::Type* type, uint32_t lane) {
  constexpr uint64_t kBits = 0x5a5a'dead'5eed'beef;
  constexpr uint64_t kStep = 0x0001'0203'0004'0507;
  const unsigned width = type->isPointerTy() ? 64 : type->getScalarSizeInBits();
  const llvm::APInt bits = llvm::APInt(64, kBits + (lane * kStep)).trunc(width);
  llvm::Constant* integer = llvm::ConstantInt::get(type->getContext(), bits);
  return type->isPointerTy() ? llvm::ConstantExpr::getIntToPtr(integer, type)
                             : llvm::ConstantExpr::getBitCast(integer, type);
}

}  // namespace

Code spoil_inactive_lanes(Gang& gang, Code vector) {
  llvm::SmallVector<llvm::Constant*, 32> elements;
  for (uint32_t lane = 0; lane < gang.width; ++lane)
    elements.push_back(garbage(vector->getType()->getScalarType(), lane));
  return gang.blend(vector, llvm::ConstantVector::get(elements));
}

void spoil(Gang& gang, Lanes& lanes) {
  if (lanes.vector != nullptr) lanes.vector = spoil_inactive_lanes(gang, lanes.vector);
  if (lanes.holds != nullptr) lanes.holds = gang.ir.getFalse();
  const auto runs = static_cast<uint32_t>(lanes.firsts.size());
  for (uint32_t run = 0; run < runs; ++run) {
    Code& first = lanes.firsts[run];
    const uint32_t span = gang.width / runs;
    if (lanes.holds != nullptr) {
      first = garbage(first->getType(), run);
    } else if (runs > 1 && gang.mask != nullptr) {
      first = gang.ir.CreateSelect(gang.has_active_lane(run * span, span), first, garbage(first->getType(), run));
    }
  }
}

}  // namespace lanewise::cpu
