// The input variables of a compute shader.

#include "frontend/spirv/memory.h"
#include "ir/limits.h"

namespace lanewise::spirv {
namespace {

Leaves each(uint32_t count, const std::invocable<uint32_t> auto& component) {
  Leaves leaves;
  for (uint32_t i = 0; i < count; ++i) leaves.push_back(component(i));
  return leaves;
}

Leaves lanes_between(Expr first, Expr end) {
  return each(kMaxSubgroupSize / 32, [&](uint32_t word) {
    const Expr before = lanes_below(first, word);
    return lanes_below(end, word) & ~before;
  });
}

}  // namespace

Expr lanes_below(Expr lane, uint32_t word) {
  const Expr count = lane.apply(Op::umax, 32 * word) - (32 * word);
  const Expr partial = (count.number(1) << count) - 1;
  return select(count < 32, partial, -1);
}

Leaves read_built_in(Translator& translator, spv::BuiltIn built_in) {
  using enum spv::BuiltIn;
  const Interface& interface = translator.context.shader.module.interface;
  const auto by_axis = [&](Op op) { return each(3, [&](uint32_t axis) { return translator.query(op, axis); }); };
  // Unused queries are dead code.
  const Expr lane = translator.query(Op::lane_id);
  const Expr size = translator.query(Op::subgroup_size);
  switch (built_in) {
    case NumWorkgroups: return by_axis(Op::workgroup_count);
    case WorkgroupId: return by_axis(Op::workgroup_id);
    case LocalInvocationId: return by_axis(Op::local_id);
    case WorkgroupSize: return each(3, [&](uint32_t axis) { return translator.i32(interface.workgroup_size[axis]); });
    case GlobalInvocationId:
      return each(3, [&](uint32_t axis) {
        const Expr first = translator.query(Op::workgroup_id, axis) * interface.workgroup_size[axis];
        return first + translator.query(Op::local_id, axis);
      });
    case LocalInvocationIndex: return {translator.query(Op::local_index)};
    case DeviceIndex: return {translator.i32(0)};
    case SubgroupSize: return {size};
    case SubgroupLocalInvocationId: return {lane};
    case SubgroupId: return {translator.query(Op::subgroup_id)};
    case NumSubgroups: return {(size + (interface.invocations() - 1)) / size};
    case SubgroupEqMask: return lanes_between(lane, lane + 1);
    case SubgroupGeMask: return lanes_between(lane, size);
    case SubgroupGtMask: return lanes_between(lane + 1, size);
    case SubgroupLeMask: return lanes_between(translator.i32(0), lane + 1);
    case SubgroupLtMask: return lanes_between(translator.i32(0), lane);
    default: fail("the built-in {} is not supported in a compute shader", name_of(built_in));
  }
}

}  // namespace lanewise::spirv
