// A workgroup runs on one thread, so its atomics on shared memory are plain loads and stores.

#include "support/error.h"
#include "target/cpu/memory.h"

namespace lanewise::cpu {
namespace {

using Rmw = llvm::AtomicRMWInst;

// Even a relaxed atomic acquires and releases. x86 has no cheaper update or load. AArch64 has, but GLSL's and OpenCL
// 1.2's atomics cannot state an ordering, and programs that use them for locks and flags rely on one.
constexpr auto kOrdering = llvm::AtomicOrdering::SequentiallyConsistent;

Rmw::BinOp binary_op_of(const Instruction& atomic) {
  constexpr std::array<std::pair<Op, Rmw::BinOp>, 11> kByCombiner = {{{Op::iadd, Rmw::Add},
                                                                      {Op::iand, Rmw::And},
                                                                      {Op::ior, Rmw::Or},
                                                                      {Op::ixor, Rmw::Xor},
                                                                      {Op::umin, Rmw::UMin},
                                                                      {Op::umax, Rmw::UMax},
                                                                      {Op::smin, Rmw::Min},
                                                                      {Op::smax, Rmw::Max},
                                                                      {Op::fadd, Rmw::FAdd},
                                                                      {Op::fmin, Rmw::FMin},
                                                                      {Op::fmax, Rmw::FMax}}};
  if (atomic.op == Op::atomic_swap) return Rmw::Xchg;
  for (const auto& [combiner, op] : kByCombiner) {
    if (combiner == atomic.attributes.combiner) return op;
  }
  fail("there is no atomic {}", name_of(atomic.attributes.combiner));
}

// Emits one atomic operation on shared memory. Like on_buffer(), it returns the value that memory held before.
Code on_shared(Gang& gang, const Instruction& atomic, Type type, Code address, llvm::ArrayRef<Code> data) {
  llvm::IRBuilder<>& ir = gang.ir;
  Code old = ir.CreateLoad(gang.scalar_type(type), address);
  if (atomic.op == Op::atomic_load) return old;
  Code updated = data.back();
  if (atomic.op == Op::atomic_update)
    updated = compute(gang, {atomic.attributes.combiner, type, type, true}, {old, updated});
  if (atomic.op == Op::atomic_swap_if) updated = ir.CreateSelect(ir.CreateICmpEQ(old, data[0]), updated, old);
  ir.CreateStore(updated, address);
  return old;
}

Code on_buffer(Gang& gang, const Instruction& atomic, Type type, Code address, llvm::ArrayRef<Code> data) {
  llvm::IRBuilder<>& ir = gang.ir;
  const llvm::Align aligned(byte_size(type));
  switch (atomic.op) {
    case Op::atomic_load: {
      llvm::LoadInst* load = ir.CreateAlignedLoad(gang.scalar_type(type), address, aligned);
      load->setAtomic(kOrdering);
      return load;
    }
    case Op::atomic_store:
      ir.CreateAlignedStore(data[0], address, aligned)
          ->setAtomic(atomic.attributes.ordering == Ordering::seq_cst ? kOrdering : llvm::AtomicOrdering::Release);
      return nullptr;
    case Op::atomic_swap_if:
      return ir.CreateExtractValue(ir.CreateAtomicCmpXchg(address, data[0], data[1], aligned, kOrdering, kOrdering), 0);
    default: return ir.CreateAtomicRMW(binary_op_of(atomic), address, data[0], aligned, kOrdering);
  }
}

}  // namespace

void emit_atomic(const Emitter& emitter, const Instruction& instruction) {
  Gang& gang = emitter.gang;
  Values& values = emitter.values;
  const Access access = access_of(emitter, instruction);
  const auto perform = [&](Code base, Code offset, llvm::ArrayRef<Code> data) {
    Code address = address_at(gang, base, offset, access.displacement);
    return (instruction.attributes.space == Space::shared ? on_shared : on_buffer)(gang, instruction, access.type,
                                                                                   address, data);
  };
  Codes inputs;
  for (const Value operand : instruction.operands) inputs.push_back(values.simplest(values[operand]));
  const bool has_one_address = access.base.is_uniform() && access.offset.is_uniform();

  if (has_one_address && instruction.op == Op::atomic_load) {
    values.define(instruction.result(), {{perform(inputs[0], inputs[1], {})}});
  } else if (has_one_address && instruction.op == Op::atomic_update && is_integer(access.type)) {
    // The gang makes one update, and each lane's result includes the updates of the lanes before it.
    const Combiner lanes(gang, instruction.attributes.combiner, access.type, gang.width);
    Code data = values.vector(instruction.data()[0]);
    Code old = perform(inputs[0], inputs[1], gang.ir.CreateExtractElement(lanes.reduce(data), uint64_t{0}));
    values.define(instruction.result(),
                  {.vector = lanes.combine(gang.splat(old, gang.width), lanes.exclusive_scan(data))});
  } else {
    const bool returns = !instruction.results.empty() && !emitter.uses.of(instruction.result()).empty();
    const llvm::SmallVector<llvm::Type*, 1> types(returns ? 1 : 0, gang.scalar_type(access.type));
    const Codes results = gang.for_each_lane(inputs, types, [&](const Codes& lane) {
      return Codes{perform(lane[0], lane[1], llvm::ArrayRef(lane).drop_front(2))};
    });
    if (returns) values.define(instruction.result(), {.vector = results[0]});
  }
}

}  // namespace lanewise::cpu
