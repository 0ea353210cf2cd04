#include "target/rdna/compiler/anchors.h"

#include <map>

namespace lanewise::rdna {
namespace {

class AnchorFinder {
 public:
  AnchorFinder(const Function& function, const Ranges& ranges)
      : function_(function), ranges_(ranges), anchors_(function.size()), proofs_(function) {}

  std::vector<uint32_t> run() {
    for (const Instruction& instruction : function_) {
      if (has(instruction.op, Property::construct | Property::terminator)) {
        for (const auto& [offset, accesses] : std::exchange(in_stretch_, {})) assign(offset, accesses);
      } else if (has(instruction.op, Property::access) && !ranges_.is_non_negative(instruction.offset())) {
        in_stretch_[instruction.offset()].push_back(&instruction);
      }
    }
    return std::move(anchors_);
  }

 private:
  // Tells whether every lane that runs `later` has run `earlier`.
  bool dominates(const Instruction& earlier, const Instruction& later) const {
    return Function::region_around(function_[earlier.parent], earlier.position).contains(later.position);
  }

  void assign(Value offset, std::span<const Instruction* const> accesses) {
    const auto displacement = [](const Instruction* access) { return access->attributes.displacement; };
    const Instruction* lowest = std::ranges::min(accesses, {}, displacement);
    const Instruction*& proof = proofs_[offset];
    if (proof == nullptr || !dominates(*proof, *lowest) || displacement(lowest) < displacement(proof)) proof = lowest;
    for (const Instruction* access : accesses) anchors_[access->position] = displacement(proof);
  }

  const Function& function_;
  const Ranges& ranges_;
  std::vector<uint32_t> anchors_;
  // For each offset, this holds the access whose displacement was most recently chosen as the anchor (see anchors.h).
  ValueMap<const Instruction*> proofs_;
  // These are the accesses since the last control flow, grouped by offset.
  std::map<Value, std::vector<const Instruction*>> in_stretch_;
};

}  // namespace

std::vector<uint32_t> find_anchors(const Function& function, const Ranges& ranges) {
  return AnchorFinder(function, ranges).run();
}

}  // namespace lanewise::rdna
