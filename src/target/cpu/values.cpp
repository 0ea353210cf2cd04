#include "target/cpu/values.h"

#include "target/cpu/stress.h"

namespace lanewise::cpu {
namespace {

llvm::IntegerType* type_of_distance(Code scalar) {
  llvm::Type* type = scalar->getType();
  return type->isPointerTy() ? llvm::Type::getInt64Ty(type->getContext()) : llvm::cast<llvm::IntegerType>(type);
}

}  // namespace

uint32_t Values::runs_of(Value value) const {
  const uint32_t span = std::min(uniformity_.pattern(value).span, gang_.width);
  return span >= 4 && gang_.width / span <= kMaxRuns ? gang_.width / span : 0;
}

Code Values::plus(Code first, llvm::Constant* distance) {
  return first->getType()->isPtrOrPtrVectorTy() ? gang_.ir.CreatePtrAdd(first, distance)
                                                : gang_.ir.CreateAdd(first, distance);
}

Code Values::spread(Code first, int64_t stride, uint32_t span) {
  Code same = gang_.splat(first, span);
  return stride == 0 ? same : plus(same, Gang::steps(type_of_distance(first), stride, span));
}

Code Values::vector(Lanes& lanes) {
  Code whole = unspoiled_vector(lanes);
  return gang_.plan.stresses_lanes ? spoil_inactive_lanes(gang_, whole) : whole;
}

Code Values::unspoiled_vector(Lanes& lanes) {
  if (lanes.vector != nullptr) return lanes.vector;
  // The vector is built right after the scalars, so that it serves every use and is in no loop that they are not in.
  const llvm::IRBuilderBase::InsertPointGuard guard(gang_.ir);
  llvm::Instruction* latest = nullptr;
  bool share_block = true;
  for (Code first : lanes.firsts) {
    auto* definition = llvm::dyn_cast<llvm::Instruction>(first);
    if (definition == nullptr) continue;
    share_block &= latest == nullptr || latest->getParent() == definition->getParent();
    if (share_block && (latest == nullptr || latest->comesBefore(definition))) latest = definition;
  }
  llvm::BasicBlock* entry = &gang_.ir.GetInsertBlock()->getParent()->getEntryBlock();
  if (latest == nullptr) {
    gang_.ir.SetInsertPoint(entry->getTerminator());
  } else if (share_block) {
    llvm::BasicBlock* block = latest->getParent();
    gang_.ir.SetInsertPoint(
        block, llvm::isa<llvm::PHINode>(latest) ? block->getFirstNonPHIIt() : std::next(latest->getIterator()));
  }
  Codes parts;
  const auto span = static_cast<uint32_t>(gang_.width / lanes.firsts.size());
  for (Code first : lanes.firsts) parts.push_back(spread(first, lanes.stride, span));
  Code whole = gang_.concatenate(parts);
  if (share_block) lanes.vector = whole;
  return whole;
}

Code Values::lane(const Lanes& lanes, uint32_t index) {
  const size_t span = gang_.width / lanes.firsts.size();
  Code first = lanes.firsts[index / span];
  const llvm::APInt distance(64, (index % span) * static_cast<uint64_t>(lanes.stride));
  if (distance.isZero()) return first;
  return plus(first, gang_.ir.getInt(distance.trunc(type_of_distance(first)->getBitWidth())));
}

void Values::define(Value value, Lanes lanes) {
  const uint32_t runs = runs_of(value);
  if (gang_.plan.stresses_lanes) spoil(gang_, lanes);
  if (lanes.firsts.empty()) {
    // Only the vector was given, so each run's scalar is extracted from it. Such a value is uniform in each run,
    // because arithmetic, which can step from lane to lane, supplies its own scalars. The scalar is read from an active
    // lane, because an inactive one may hold garbage.
    for (uint32_t run = 0; run < runs; ++run) {
      const uint32_t span = gang_.width / runs;
      Code first = gang_.ir.CreateExtractElement(lanes.vector, gang_.first_active_lane(run * span, span));
      lanes.firsts.push_back(function_.type(value) == Type::i1 ? gang_.to_condition(first) : first);
    }
  }
  lanes_[value] = std::move(lanes);
}

}  // namespace lanewise::cpu
