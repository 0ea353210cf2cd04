// Before: calls are inlined, and invocations know only their local_index.
// After: no operation needs more lanes in lock step than the target's piece_size. A wider subgroup is divided into
// pieces of that many lanes, which exchange values through shared memory:
//
//   reduce(x)  ->  slots[local_index] = reduce_cluster(x); barrier; combine one slot of each piece
//
// The barrier is for the whole workgroup, so every invocation must reach each such operation. If that is not certain,
// or if an operation has no rule here, the pass changes nothing.

#include "analysis/meetings.h"
#include "analysis/reach.h"
#include "ir/expression.h"
#include "ir/rewriter.h"
#include "passes/passes.h"
#include "support/bits.h"

namespace lanewise {
namespace {

constexpr Attributes kShared = {.space = Space::shared};
constexpr Attributes kWorkgroupBarrier = {.scope = Scope::workgroup, .ordering = Ordering::acq_rel};

bool is_too_wide(const Function& function, const Instruction& instruction, const Target& target) {
  return reach_of(function, instruction, target.subgroup_size) > target.piece_size;
}

bool can_split(const Module& module, const Target& target) {
  const Function& function = module.entry();
  const uint32_t invocations = module.interface.invocations();
  if (target.piece_size >= target.subgroup_size || invocations % target.subgroup_size != 0) return false;
  const std::vector<bool> meets = find_meetings(function, target.subgroup_size, invocations);
  uint64_t shared_bytes = VariableLayout(module).size(Space::shared);
  for (const Instruction& instruction : function) {
    // A shader that polls memory is not split. The pieces of a subgroup run at different times, so they could read
    // different values and take different branches, where the whole subgroup would have agreed.
    if (instruction.op == Op::pause || instruction.attributes.is_volatile) return false;
    if (!is_too_wide(function, instruction, target)) continue;
    const bool has_rule =
        instruction.op != Op::ballot && instruction.op != Op::inclusive_scan && instruction.op != Op::exclusive_scan;
    if (!has_rule || !meets[instruction.position]) return false;
    if (instruction.operands.empty()) continue;
    shared_bytes += align_up(invocations * byte_size(function.type(instruction.result())), kVariableAlignment);
  }
  return shared_bytes <= kMaxSharedBytes;
}

class Splitter final : public Rewriter {
 public:
  Splitter(const Function& source, Module& module, const Target& target)
      : Rewriter(source), module_(module), target_(target) {}

 protected:
  void visit(const Instruction& instruction) override {
    if (!is_too_wide(source(), instruction, target_)) {
      copy(instruction);
    } else if (instruction.op == Op::barrier) {
      out().append(Op::barrier, {}, {}, kWorkgroupBarrier);
    } else {
      bind(instruction.result(), result_of(instruction));
    }
  }

 private:
  Value result_of(const Instruction& instruction) {
    const uint32_t size = target_.subgroup_size;
    const Expr index(out(), out().emit(Op::local_index));
    const auto lane = [&] { return index.with(map(instruction.operands[1])) & (size - 1); };
    switch (instruction.op) {
      case Op::elect: return equal(index & (size - 1), 0);
      case Op::broadcast_first: return read_from(instruction, first_of(index, size));
      case Op::shuffle: return read_from(instruction, first_of(index, size) + lane());
      case Op::shuffle_xor: return read_from(instruction, index ^ lane());
      case Op::vote_any: return reduce(instruction, Op::ior, index);
      case Op::vote_all: return reduce(instruction, Op::iand, index);
      default: return reduce(instruction, instruction.attributes.combiner, index);
    }
  }

  static Expr first_of(Expr index, uint32_t run) { return index & index.bits(~Bits{run - 1}); }

  Value read_from(const Instruction& instruction, Expr invocation) {
    const Value own = map(instruction.operands[0]);
    return read(publish(instruction, own), out().type(own), invocation);
  }

  Value reduce(const Instruction& instruction, Op combiner, Expr index) {
    const Value own = out().emit(Op::reduce_cluster, {map(instruction.operands[0])},
                                 {.index = target_.piece_size, .combiner = combiner});
    const Value slots = publish(instruction, own);
    const uint32_t reach = reach_of(source(), instruction, target_.subgroup_size);
    const Expr first = first_of(index, reach);
    Value total = read(slots, out().type(own), first);
    for (uint32_t lane = target_.piece_size; lane < reach; lane += target_.piece_size) {
      total = out().emit(combiner, {total, read(slots, out().type(own), first + lane)});
    }
    return total;
  }

  // Returns the address of an array with every invocation's value.
  Value publish(const Instruction& instruction, Value own) {
    const uint32_t size = byte_size(out().type(own));
    const Value slots =
        out().address(module_.add_variable({"exchange", Space::shared, module_.interface.invocations() * size}));
    // In a loop, an extra barrier keeps this store from overwriting values that another piece of the subgroup has yet
    // to read from the previous iteration.
    if (source().is_in_loop(instruction)) out().append(Op::barrier, {}, {}, kWorkgroupBarrier);
    out().store(slots, Expr(out(), out().emit(Op::local_index)) * size, {&own, 1}, kShared);
    out().append(Op::barrier, {}, {}, kWorkgroupBarrier);
    return slots;
  }

  Value read(Value slots, Type type, Expr invocation) {
    return out().load(type, slots, invocation * byte_size(type), kShared);
  }

  Module& module_;
  const Target& target_;
};

}  // namespace

void split_subgroups(Module& module, const Target& target) {
  if (can_split(module, target)) rewrite_functions<Splitter>(module, module, target);
}

}  // namespace lanewise
