#include "tools/sanitizer/races/shared_accesses.h"

#include <numeric>

#include "analysis/objects.h"
#include "analysis/slice.h"
#include "tools/sanitizer/races/own_cells.h"

namespace lanewise::sanitizer {
namespace {

using Accesses = std::vector<const Instruction*>;

// Finds the parts that the flow graph falls into when it is cut at some barriers. All invocations pass the same
// barriers or are reported for it, so between two barriers they are all in one part.
class Intervals {
 public:
  Intervals(const Function& function, const std::function<bool(const Instruction&)>& cuts) : parents_(function.size()) {
    std::iota(parents_.begin(), parents_.end(), 0);
    for (const Instruction& it : function) {
      if (it.op == Op::break_) {
        if (it.target != 0) join(it.position, function[it.target].end);
      } else if (it.op == Op::continue_) {
        join(it.position, it.parent + 1);
      } else if (it.op != Op::unreachable && !cuts(it)) {
        join(it.position, it.position + 1);
      }
      if (it.op == Op::if_) join(it.position, it.else_begin);
    }
  }

  // Returns a number that is the same for all the instructions of one interval.
  Position operator[](Position position) {
    while (parents_[position] != position) position = parents_[position] = parents_[parents_[position]];
    return position;
  }

 private:
  void join(Position a, Position b) { parents_[(*this)[b]] = (*this)[a]; }

  std::vector<Position> parents_;
};

Accesses shared_accesses_in(const Module& module) {
  Accesses accesses;
  for (const Instruction& it : module.entry()) {
    const std::optional<uint32_t> variable = accessed_variable(module.entry(), it);
    if (variable && module.variables[*variable].space == Space::shared && !it.attributes.is_trusted)
      accesses.push_back(&it);
  }
  return accesses;
}

Intervals intervals_for(const Accesses& accesses, const Function& function, const MemoryModel& model) {
  const bool has_private = std::ranges::any_of(accesses, [](auto* it) { return it->attributes.semantics.is_private; });
  const bool are_coherent =
      std::ranges::all_of(accesses, [&](auto* it) { return model.scope_of(*it) >= Scope::workgroup; });
  return {function, [&](const Instruction& it) {
            if (it.op != Op::barrier || it.attributes.scope != Scope::workgroup || has_private) return false;
            const Fence& fence = model.fence_of(it);
            const auto shared = static_cast<size_t>(StorageClass::shared);
            return std::min(fence.releases[shared], fence.acquires[shared]) >= Scope::workgroup &&
                   (are_coherent || std::min(fence.available, fence.visible) >= Scope::workgroup);
          }};
}

bool may_race(const Accesses& accesses, const Function& function, OwnCells& cells) {
  const auto writes = [](const Instruction* it) { return has(it->op, Property::writes); };
  const auto is_wide_atomic = [](const Instruction* it) {
    return has(it->op, Property::atomic) && it->attributes.scope >= Scope::workgroup;
  };
  if (std::ranges::none_of(accesses, writes) || std::ranges::all_of(accesses, is_wide_atomic)) return false;
  std::vector<OwnCells::Access> places;
  for (const Instruction* it : accesses)
    places.push_back({it->attributes.displacement, it->offset(), function.access_bytes(*it)});
  return !cells.holds_for(places);
}

bool may_differ_between_workgroups(const Instruction& it) {
  return it.op == Op::workgroup_id || (has(it.op, Property::reads) && !it.is_invariant_load());
}

}  // namespace

SharedAccesses::SharedAccesses(const Module& module, const MemoryModel& model, uint32_t subgroup_size)
    : needs_trace_(module.entry().size()) {
  const Function& function = module.entry();
  const Accesses all = shared_accesses_in(module);
  if (all.empty()) return;
  Intervals intervals = intervals_for(all, function, model);
  std::map<std::pair<Value, Position>, Accesses> groups;
  for (const Instruction* it : all) groups[{it->base(), intervals[it->position]}].push_back(it);

  // The slice holds whatever decides where the traced accesses are, and whether they and the barriers are reached.
  Slice slice(function);
  OwnCells cells(function, module.interface, subgroup_size, nullptr);
  for (const auto& [key, accesses] : groups) {
    const bool is_checked = may_race(accesses, function, cells);
    for (const Instruction* it : accesses) {
      needs_trace_[it->position] = is_checked || (model.traits().synchronizes && has(it->op, Property::atomic));
      if (!is_checked) continue;
      slice.add(it->offset());
      slice.add(function[it->parent]);
    }
  }
  for (const Instruction& it : function) {
    if (it.op == Op::barrier || it.op == Op::fence) slice.add(it);
  }
  are_alike_ = !model.traits().synchronizes && std::ranges::none_of(function, [&](const Instruction& it) {
    return slice.contains(it) && may_differ_between_workgroups(it);
  });
}

}  // namespace lanewise::sanitizer
