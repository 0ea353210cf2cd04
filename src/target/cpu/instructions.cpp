// Passes each instruction to the code for its family, and emits those that belong to no family.

#include "abi/arguments.h"
#include "support/error.h"
#include "target/cpu/memory.h"

namespace lanewise::cpu {
namespace {

Code load_argument(const Emitter& emitter, llvm::Type* type, size_t offset) {
  llvm::IRBuilder<>& ir = emitter.gang.ir;
  return ir.CreateLoad(type, ir.CreatePtrAdd(emitter.schedule->arguments(), ir.getInt64(offset)));
}

Lanes read_descriptor(const Emitter& emitter, const Instruction& instruction) {
  Gang& gang = emitter.gang;
  llvm::IRBuilder<>& ir = gang.ir;
  Code tables = load_argument(emitter, ir.getPtrTy(), offsetof(Arguments, resources));
  Lanes table{
      {ir.CreateLoad(ir.getPtrTy(), ir.CreateConstGEP1_32(ir.getPtrTy(), tables, instruction.attributes.index))}};

  Lanes& element = emitter.values[instruction.operands[0]];
  const auto scaled = [&](Code index) {
    return ir.CreateMul(index, llvm::ConstantInt::get(index->getType(), sizeof(Descriptor)));
  };
  Lanes offset;
  if (element.firsts.empty() || element.stride != 0 || element.holds != nullptr) {
    offset.vector = scaled(emitter.values.vector(element));
  } else {
    for (Code first : element.firsts) offset.firsts.push_back(scaled(first));
  }
  const uint32_t field = instruction.op == Op::buffer ? offsetof(Descriptor, address) : offsetof(Descriptor, size);
  return emit_load(emitter, {table, offset, field, emitter.function.type(instruction.result())})[0];
}

// Emits a call to a pure function, which takes no mask and so runs in all lanes. Inactive lanes are given zeros as
// arguments, since their garbage could keep the callee's loops running for a long time.
void call_pure(const Emitter& emitter, const Instruction& instruction) {
  Gang& gang = emitter.gang;
  Codes arguments;
  for (const Value operand : instruction.operands) {
    Code vector = emitter.values.vector(operand);
    arguments.push_back(gang.blend(vector, llvm::Constant::getNullValue(vector->getType())));
  }
  Code results = gang.ir.CreateCall(emitter.callees[instruction.attributes.index], arguments);
  for (unsigned i = 0; i < instruction.results.size(); ++i) {
    emitter.values.define(instruction.results[i], {.vector = gang.ir.CreateExtractValue(results, i)});
  }
}

// Keeps LLVM from moving or merging accesses across this point. It costs no instruction.
void compiler_fence(Gang& gang) {
  gang.ir.CreateFence(llvm::AtomicOrdering::AcquireRelease, llvm::SyncScope::SingleThread);
}

// Only another thread could see the processor reorder accesses, and a workgroup stays on one thread. So only device
// scope can need an instruction.
void fence(Gang& gang, const Attributes& attributes) {
  if (attributes.scope != Scope::device) {
    compiler_fence(gang);
    return;
  }
  const bool is_total = attributes.ordering >= Ordering::acq_rel;
  gang.ir.CreateFence(is_total ? llvm::AtomicOrdering::SequentiallyConsistent : llvm::AtomicOrdering::AcquireRelease);
}

// Shaders pass flags between workgroups in volatile or coherent memory. On x86, every load acquires and every store
// releases. AArch64 needs a fence for that, so that the same shaders work there.
bool needs_fence(const Instruction& access) {
  return kIsArm && access.attributes.is_volatile && access.attributes.space != Space::shared;
}

void store(const Emitter& emitter, const Instruction& instruction) {
  if (needs_fence(instruction)) emitter.gang.ir.CreateFence(llvm::AtomicOrdering::Release);
  emit_store(emitter, access_of(emitter, instruction), instruction.data());
  if (instruction.attributes.is_volatile) compiler_fence(emitter.gang);
}

void load(const Emitter& emitter, const Instruction& instruction) {
  if (instruction.attributes.is_volatile) compiler_fence(emitter.gang);
  prefetch_for_next_workgroup(emitter, instruction);
  std::vector<Lanes> loaded = emit_load(emitter, access_of(emitter, instruction));
  if (needs_fence(instruction)) emitter.gang.ir.CreateFence(llvm::AtomicOrdering::Acquire);
  for (size_t i = 0; i < loaded.size(); ++i) emitter.values.define(instruction.results[i], std::move(loaded[i]));
}

Lanes answer(const Emitter& emitter, const Instruction& query) {
  llvm::IRBuilder<>& ir = emitter.gang.ir;
  const uint32_t axis = query.attributes.index;
  switch (query.op) {
    case Op::local_index: return {{emitter.schedule->first_invocation()}, 1};
    case Op::workgroup_id: return {{emitter.schedule->workgroup_id(axis)}};
    case Op::workgroup_count:
      return {
          {load_argument(emitter, ir.getInt32Ty(), offsetof(Arguments, workgroup_count) + (axis * sizeof(uint32_t)))}};
    case Op::push_constants:
      return {{ir.CreatePtrAdd(emitter.schedule->arguments(), ir.getInt64(offsetof(Arguments, push_constants)))}};
    case Op::buffer:
    case Op::buffer_size: return read_descriptor(emitter, query);
    default: fail("the CPU target needs {} lowered", name_of(query.op));
  }
}

}  // namespace

void emit_instruction(const Emitter& emitter, const Instruction& instruction) {
  switch (instruction.op) {
    case Op::load: load(emitter, instruction); return;
    case Op::store: store(emitter, instruction); return;
    case Op::fence: fence(emitter.gang, instruction.attributes); return;
    case Op::barrier:
      if (instruction.attributes.scope == Scope::workgroup) emitter.schedule->suspend(Schedule::Until::all_arrive);
      return;
    case Op::pause: emitter.schedule->suspend(Schedule::Until::next_turn); return;
    case Op::print: emit_print(emitter, instruction); return;
    case Op::trace: emit_trace(emitter, instruction); return;
    case Op::call_pure: call_pure(emitter, instruction); return;
    default: break;
  }
  if (has(instruction.op, Property::arithmetic)) {
    emit_arithmetic(emitter, instruction);
  } else if (has(instruction.op, Property::atomic)) {
    emit_atomic(emitter, instruction);
  } else if (has(instruction.op, Property::convergent)) {
    emit_cross_lane(emitter, instruction);
  } else {
    emitter.values.define(instruction.result(), answer(emitter, instruction));
  }
}

}  // namespace lanewise::cpu
