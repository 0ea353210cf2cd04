// Builds reductions, scans and broadcasts across a workgroup. Each subgroup leaves its partial result in memory, and
// after a barrier every invocation reads what it needs.

#include "spirv/read/instructions/workgroups.h"

#include "ir/evaluate.h"
#include "ir/limits.h"
#include "spirv/read/instructions/built_ins.h"
#include "spirv/read/instructions/memory.h"
#include "support/bits.h"

namespace lanewise::spirv {
namespace {

// Reads and writes the variable through which subgroups pass values, which has a slot for each subgroup. The variable
// is in the generic space, so that it does not count against the kernel's limit on shared memory.
class Exchange {
 public:
  explicit Exchange(Translator& translator) : out_(translator.out) {
    Module& module = translator.context.shader.module;
    std::optional<uint32_t>& index = translator.context.progress.exchange;
    const uint32_t slots = divide_up(module.interface.invocations(), kMinSubgroupSize);
    if (!index) index = module.add_variable({"exchange", Space::generic, slots * kSlot});
    address_ = out_.address(*index);
  }

  void write_if(Expr condition, Expr slot, Value value) {
    out_.begin_if(condition);
    out_.store(address_, slot * kSlot, {&value, 1}, {.space = Space::generic});
    out_.emit_yield();
    out_.end();
  }

  Expr read(Expr slot, Type type) {
    return slot.with(out_.load(type, address_, slot * kSlot, {.space = Space::generic}));
  }

 private:
  static constexpr uint32_t kSlot = sizeof(Bits);
  Builder& out_;
  Value address_{};
};

}  // namespace

void emit_workgroup_barrier(Builder& out) {
  out.append(Op::barrier, {}, {}, {.scope = Scope::workgroup, .ordering = Ordering::acq_rel});
}

Expr combine_in_workgroup(Translator& translator, Op op, Op combiner, Expr value) {
  Builder& out = translator.out;
  const std::optional<Bits> identity = identity_of(combiner, value.type());
  if (!identity) fail("its operand has the wrong type");
  const auto in_subgroup = [&](Op how) { return value.with(out.emit(how, {value}, {.combiner = combiner})); };
  Exchange exchange(translator);
  const Expr own = translator.query(Op::subgroup_id);
  const Expr total = in_subgroup(Op::reduce);
  exchange.write_if(equal(translator.query(Op::lane_id), 0), own, total);
  emit_workgroup_barrier(out);

  const Expr end = op == Op::reduce ? read_built_in(translator, spv::BuiltIn::NumSubgroups)[0] : own;
  const Pointer sum = add_local(translator, scalar_type(value.type()));
  store(translator, sum, {value.bits(*identity)});
  emit_counted_loop(translator.i32(0), end, 1, [&](Expr other) {
    const Expr so_far = load(translator, sum)[0];
    store(translator, sum, {so_far.apply(combiner, exchange.read(other, value.type()))});
  });
  emit_workgroup_barrier(out);
  const Expr of_others = load(translator, sum)[0];
  return op == Op::reduce ? of_others : of_others.apply(combiner, in_subgroup(op));
}

Expr broadcast_in_workgroup(Translator& translator, Expr value, const Leaves& local_id) {
  Expr is_source = translator.boolean(true);
  for (uint32_t axis = 0; axis < std::min<size_t>(local_id.size(), 3); ++axis) {
    is_source = is_source & equal(translator.query(Op::local_id, axis), local_id[axis].resize_unsigned(Type::i32));
  }
  Exchange exchange(translator);
  exchange.write_if(is_source, translator.i32(0), value);
  emit_workgroup_barrier(translator.out);
  const Expr received = exchange.read(translator.i32(0), value.type());
  emit_workgroup_barrier(translator.out);
  return received;
}

}  // namespace lanewise::spirv
