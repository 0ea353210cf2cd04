// Before: subgroups are filled along the rows of the workgroup, in order of local_index.
// After: they are filled down its columns, or in some other order. Each lane keeps its place in its subgroup, and takes
// the local_id and local_index of another invocation.

#include "ir/expression.h"
#include "ir/rewriter.h"
#include "tools/schedules/schedule.h"

namespace lanewise::schedules {
namespace {

using Size = std::array<uint32_t, 3>;

// An order is a list of walks, from the one that changes with every lane to the one that changes least often. A walk
// takes `count` steps along an axis.
struct Walk {
  uint32_t axis;
  uint32_t count;
};

std::vector<Walk> order_for(const Size& size, const Schedule& schedule) {
  const auto [x, y, z] = size;
  const bool has_columns = x > 1 && y > 1;
  const uint32_t choice = schedule.variation() % 3;
  if (choice == 0 && has_columns) return {{1, y}, {0, x}, {2, z}};
  // Some GPUs keep squares of four invocations together, as a fragment shader's quads are.
  if (choice == 1 && x % 2 == 0 && y % 2 == 0) return {{0, 2}, {1, 2}, {0, x / 2}, {1, y / 2}, {2, z}};
  return {{2, z}, {1, y}, {0, x}};
}

Expr id_along(uint32_t axis, Expr position, std::span<const Walk> order) {
  Expr id = position.number(0);
  uint32_t lanes_in_step = 1;
  uint32_t step = 1;
  for (const Walk& walk : order) {
    if (walk.axis == axis) {
      id = id + ((position / lanes_in_step).apply(Op::urem, walk.count) * step);
      step *= walk.count;
    }
    lanes_in_step *= walk.count;
  }
  return id;
}

// The front end builds OpenCL's scans of a whole workgroup from those of its subgroups, which pass their totals through
// a generic variable. That code relies on Lanewise's own order of lanes, and the kernel is not to blame for it.
bool may_scan_workgroup(const Module& module) {
  const auto is_scan = [](const Instruction& it) { return it.op == Op::inclusive_scan || it.op == Op::exclusive_scan; };
  return std::ranges::count(module.variables, Space::generic, &Variable::space) != 0 &&
         std::ranges::any_of(module.entry(), is_scan);
}

}  // namespace

bool can_reorder_lanes(const Module& module) {
  const bool is_a_line = std::ranges::count(module.interface.workgroup_size, 1) >= 2;
  return !is_a_line && std::ranges::any_of(module.entry(), depends_on_subgroup) && !may_scan_workgroup(module);
}

void reorder_lanes(Module& module, const Schedule& schedule) {
  const Size size = module.interface.workgroup_size;
  const std::vector<Walk> order = order_for(size, schedule);
  replace_values(module, [&](Builder& out, const Instruction& it, auto /*operands*/) -> std::optional<Value> {
    if (it.op != Op::local_id && it.op != Op::local_index) return std::nullopt;
    const Expr position(out, out.emit(Op::local_index));
    if (it.op == Op::local_id) return id_along(it.attributes.index, position, order);
    Expr index = position.number(0);
    for (const uint32_t axis : {2, 1, 0}) {
      index = index * size[axis];
      index = index + id_along(axis, position, order);
    }
    return index;
  });
}

}  // namespace lanewise::schedules
