// Before: folding has moved constants into displacements.
// After: outside private memory, a load that starts where an earlier load of its type ends is merged into the earlier
// one, if only arithmetic and other loads stand between them. Loads stay separate if neighbouring lanes' merged loads
// would overlap, as in a stencil, because each of them is already one contiguous vector load across the lanes.

#include <map>

#include "analysis/uniformity.h"
#include "ir/limits.h"
#include "ir/rewriter.h"
#include "passes/passes.h"

namespace lanewise {
namespace {

bool can_merge(const Instruction& instruction) {
  return instruction.op == Op::load && !instruction.attributes.is_volatile &&
         instruction.attributes.space != Space::private_;
}

class Merger final : public Rewriter {
 public:
  Merger(const Function& source, const Target& target)
      : Rewriter(source), uniformity_(source, target.subgroup_size, kMinSubgroupSize), parts_(source.size()) {
    for (const Instruction& instruction : source) {
      if (can_merge(instruction)) {
        add(instruction);
      } else if (instruction.has_effects() || has(instruction.op, Property::construct | Property::terminator)) {
        by_end_.clear();
      }
    }
  }

 protected:
  void visit(const Instruction& instruction) override {
    if (!can_merge(instruction)) {
      copy(instruction);
      return;
    }
    const std::vector<Value>& parts = parts_[instruction.position];
    if (parts.empty()) return;
    const ValueRange loaded =
        out().append(Op::load, map_all(instruction.operands), source().types(parts), instruction.attributes);
    for (size_t i = 0; i < parts.size(); ++i) bind(parts[i], loaded[i]);
  }

 private:
  using Place = std::tuple<Value, Value, Type, bool, uint32_t>;

  void add(const Instruction& load) {
    const auto place = [&](uint32_t beyond) {
      return Place{load.base(), load.offset(), source().access_type(load), load.attributes.read_only,
                   load.attributes.displacement + beyond};
    };
    Position first = load.position;
    if (const auto earlier = by_end_.extract(place(0))) {
      const size_t count = parts_[earlier.mapped()].size() + load.results.size();
      const LanePattern base = uniformity_.pattern(load.base());
      const LanePattern offset = uniformity_.pattern(load.offset());
      const bool overlaps = std::min(base.span, offset.span) > 1 &&
                            std::cmp_less(base.stride + offset.stride, count * byte_size(source().access_type(load)));
      if (count <= kMaxAccessValues && !overlaps) first = earlier.mapped();
    }
    std::ranges::copy(load.results, std::back_inserter(parts_[first]));
    by_end_[place(source().access_bytes(load))] = first;
  }

  Uniformity uniformity_;
  std::map<Place, Position> by_end_;
  // For each load, by position, this lists its own results followed by those of the later loads that are merged into
  // it. The list is empty for a load that is itself merged into an earlier one.
  std::vector<std::vector<Value>> parts_;
};

}  // namespace

void merge_loads(Module& module, const Target& target) { rewrite_functions<Merger>(module, target); }

}  // namespace lanewise
