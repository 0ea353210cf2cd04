#include "spirv/read/instructions/built_ins.h"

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

Expr global_index(Translator& translator, uint32_t axis, Type type) {
  const uint32_t size = translator.context.shader.module.interface.workgroup_size[axis];
  const Expr first = translator.query(Op::workgroup_id, axis).resize_unsigned(type) * size;
  return first + translator.query(Op::local_id, axis).resize_unsigned(type);
}

Type type_of_ids(const Translator& translator) {
  return translator.context.progress.shape.has_wide_ids ? Type::i64 : Type::i32;
}

Expr field_of_range(Translator& translator, size_t offset, Type type) {
  const Attributes attributes{.displacement = static_cast<uint32_t>(offset), .space = Space::constant};
  return translator.expr(
      translator.out.load(type, translator.query(Op::push_constants), translator.i32(0), attributes));
}

Expr global_size(Translator& translator, uint32_t axis) {
  return field_of_range(translator, offsetof(NdRange, size) + (axis * sizeof(uint64_t)), type_of_ids(translator));
}

void note_question(Reflection& reflection, spv::BuiltIn built_in) {
  using enum spv::BuiltIn;
  constexpr std::array kOfRange = {WorkDim, GlobalSize, GlobalOffset, GlobalInvocationId, GlobalLinearId};
  constexpr std::array kOfWorkgroup = {NumWorkgroups,        WorkgroupId,   LocalInvocationId,
                                       LocalInvocationIndex, WorkgroupSize, EnqueuedWorkgroupSize};
  if (std::ranges::count(kOfWorkgroup, built_in) != 0) {
    reflection.asks_about_workgroup = true;
  } else if (std::ranges::count(kOfRange, built_in) == 0) {
    reflection.asks_about_subgroup = true;
  }
}

// Handles the built-ins that only kernels have, or that mean something else in a kernel.
std::optional<Leaves> read_kernel_built_in(Translator& translator, spv::BuiltIn built_in) {
  using enum spv::BuiltIn;
  const KernelShape& shape = translator.context.progress.shape;
  const Type type = type_of_ids(translator);
  const auto size = [&](uint32_t axis) { return global_size(translator, axis); };
  const auto offset = [&](uint32_t axis) {
    if (!shape.has_wide_ids) return translator.i32(0);
    return field_of_range(translator, offsetof(NdRange, offset) + (axis * sizeof(uint64_t)), type);
  };
  switch (built_in) {
    case WorkDim: return Leaves{field_of_range(translator, offsetof(NdRange, dimensions), Type::i32)};
    case GlobalSize: return each(3, size);
    case GlobalOffset: return each(3, offset);
    case GlobalInvocationId:
      return each(3, [&](uint32_t axis) { return global_index(translator, axis, type) + offset(axis); });
    case GlobalLinearId: {
      Expr linear = translator.i32(0).resize_unsigned(Type::i64);
      for (const uint32_t axis : {2, 1, 0}) {
        linear = linear * size(axis).resize_unsigned(Type::i64);
        linear = linear + global_index(translator, axis, type).resize_unsigned(Type::i64);
      }
      return Leaves{linear};
    }
    case SubgroupSize: {
      // In a kernel this is the number of invocations in the current subgroup, which may be fewer in the workgroup's
      // last.
      const Expr full = translator.query(Op::subgroup_size);
      const uint32_t invocations = translator.context.shader.module.interface.invocations();
      const Expr left = invocations - (translator.query(Op::subgroup_id) * full);
      return Leaves{select(equal((full - 1) & invocations, 0), full, full.apply(Op::umin, left))};
    }
    default: return std::nullopt;
  }
}

}  // namespace

Expr lanes_below(Expr lane, uint32_t word) {
  const Expr count = lane.apply(Op::umax, 32 * word) - (32 * word);
  const Expr partial = (count.number(1) << count) - 1;
  return select(count < 32, partial, -1);
}

Leaves read_built_in(Translator& translator, spv::BuiltIn built_in) {
  using enum spv::BuiltIn;
  if (translator.context.is_kernel) {
    note_question(translator.context.shader.reflection, built_in);
    if (std::optional<Leaves> leaves = read_kernel_built_in(translator, built_in)) return std::move(*leaves);
  }
  const Interface& interface = translator.context.shader.module.interface;
  const auto by_axis = [&](Op op) { return each(3, [&](uint32_t axis) { return translator.query(op, axis); }); };
  // These two are emitted for every built-in. Where they are not needed, they are later removed as dead code.
  const Expr lane = translator.query(Op::lane_id);
  const Expr size = translator.query(Op::subgroup_size);
  switch (built_in) {
    case NumWorkgroups: return by_axis(Op::workgroup_count);
    case WorkgroupId: return by_axis(Op::workgroup_id);
    case LocalInvocationId: return by_axis(Op::local_id);
    case EnqueuedWorkgroupSize:
    case WorkgroupSize: return each(3, [&](uint32_t axis) { return translator.i32(interface.workgroup_size[axis]); });
    case GlobalInvocationId: return each(3, [&](uint32_t axis) { return global_index(translator, axis, Type::i32); });
    case LocalInvocationIndex: return {translator.query(Op::local_index)};
    case DeviceIndex: return {translator.i32(0)};
    case SubgroupMaxSize:
    case SubgroupSize: return {size};
    case SubgroupLocalInvocationId: return {lane};
    case SubgroupId: return {translator.query(Op::subgroup_id)};
    case NumEnqueuedSubgroups:
    case NumSubgroups: return {(size + (interface.invocations() - 1)) / size};
    case SubgroupEqMask: return lanes_between(lane, lane + 1);
    case SubgroupGeMask: return lanes_between(lane, size);
    case SubgroupGtMask: return lanes_between(lane + 1, size);
    case SubgroupLeMask: return lanes_between(translator.i32(0), lane + 1);
    case SubgroupLtMask: return lanes_between(translator.i32(0), lane);
    case HelperInvocation: return {translator.query(Op::is_helper)};
    default: fail("the built-in {} is not supported in a {} shader", name_of(built_in), name_of(interface.stage));
  }
}

}  // namespace lanewise::spirv
