// Writes OpenCL C's atomics, fences and barriers.

#include "frontend/clang/call.h"

namespace lanewise::clang {
namespace {

using enum spv::Op;
using C = const Call&;
using Scope = spv::Scope;
using Semantics = spv::MemorySemanticsMask;

// Returns the scope that argument `i` names. That is `fallback` if the argument is missing, and the widest scope if it
// is not a constant.
Id scope_at(C call, size_t i, Scope fallback) {
  constexpr std::array kByNumber = {Scope::Invocation, Scope::Workgroup, Scope::Device, Scope::CrossDevice,
                                    Scope::Subgroup};
  if (i >= call.size()) return call.writer.i32(fallback);
  const uint64_t number = call.constant(i).value_or(kByNumber.size());
  return call.writer.i32(number < kByNumber.size() ? kByNumber[number] : Scope::CrossDevice);
}

// Returns the semantics of a fence or a barrier, whose first argument says which memory it orders.
Id semantics_with_flags(C call, Semantics ordering) {
  // These are CLK_LOCAL_MEM_FENCE and CLK_GLOBAL_MEM_FENCE, and then CLK_IMAGE_MEM_FENCE. Shifting them left gives
  // SPIR-V's bits for the same memory.
  constexpr std::array<std::pair<uint32_t, uint32_t>, 2> kFlagsAndShifts = {{{3, 8}, {4, 9}}};
  Writer& writer = call.writer;
  auto bits = static_cast<uint32_t>(ordering);
  if (const std::optional<uint64_t> known = call.constant(0)) {
    for (const auto& [flags, shift] : kFlagsAndShifts) bits |= (*known & flags) << shift;
    return writer.i32(bits);
  }
  Id semantics = writer.i32(bits);
  for (const auto& [flags, shift] : kFlagsAndShifts) {
    const Id chosen = writer.emit(OpBitwiseAnd, call.type(0), {call[0], writer.i32(flags)});
    const Id shifted = writer.emit(OpShiftLeftLogical, call.type(0), {chosen, writer.i32(shift)});
    semantics = writer.emit(OpBitwiseOr, call.type(0), {semantics, shifted});
  }
  return semantics;
}

Semantics ordering_at(C call, size_t i) {
  constexpr std::array kByNumber = {Semantics::MaskNone, Semantics::Acquire, Semantics::Acquire, Semantics::Release,
                                    Semantics::AcquireRelease};
  const uint64_t number = i < call.size() ? call.constant(i).value_or(kByNumber.size()) : kByNumber.size();
  return number < kByNumber.size() ? kByNumber[number] : Semantics::SequentiallyConsistent;
}

// Returns the semantics of an atomic, whose memory order is its argument `i`.
Id order_at(C call, size_t i) {
  return call.writer.i32(ordering_at(call, i) | Semantics::WorkgroupMemory | Semantics::CrossWorkgroupMemory);
}

Id place(C call, llvm::Type* type) {
  if (type->getScalarSizeInBits() == 64) call.writer.out.require(spv::Capability::Int64Atomics);
  return call.writer.pointer_to(call.source(0), type);
}

// Returns the pointer, the scope and the semantics, for a function whose memory order is its argument `i`.
Operands explicitly(C call, llvm::Type* type, size_t i) {
  return {place(call, type), scope_at(call, i + 1, Scope::Device), order_at(call, i)};
}

// Returns the pointer, the scope and the semantics for the atomics of OpenCL 1, which are relaxed.
Operands relaxed(C call) {
  return {place(call, call.result()), call.writer.i32(Scope::Device), call.writer.i32(Semantics::MaskNone)};
}

spv::Op operation_of(C call) {
  static const std::map<std::string, spv::Op> kByName = {
      {"add", OpAtomicIAdd}, {"sub", OpAtomicISub},      {"and", OpAtomicAnd},        {"or", OpAtomicOr},
      {"xor", OpAtomicXor},  {"xchg", OpAtomicExchange}, {"inc", OpAtomicIIncrement}, {"dec", OpAtomicIDecrement}};
  if (call.parts[1] == "min") return call.choose(0, OpAtomicSMin, OpAtomicUMin, OpAtomicFMinEXT);
  if (call.parts[1] == "max") return call.choose(0, OpAtomicSMax, OpAtomicUMax, OpAtomicFMaxEXT);
  return kByName.at(call.parts[1]);
}

// Writes atomic_compare_exchange. SPIR-V's instruction takes only integers, so floats are compared by their bits.
Id compare_exchange(C call) {
  Writer& writer = call.writer;
  llvm::Type* bits = llvm::Type::getIntNTy(writer.context, call.type(2)->getScalarSizeInBits());
  const Id expected_at = writer.pointer_to(call.source(1), bits);
  const Id expected = writer.emit(OpLoad, bits, {expected_at});
  const Id desired = call.type(2) == bits ? call[2] : writer.emit(OpBitcast, bits, {call[2]});
  const Id old = writer.emit(OpAtomicCompareExchange, bits,
                             {place(call, bits), scope_at(call, 5, Scope::Device), order_at(call, 3),
                              writer.i32(Semantics::MaskNone), desired, expected});
  writer.perform(OpStore, {expected_at, old});
  return call.emit(OpIEqual, {old, expected});
}

BuiltIn barrier(std::string_view name, Scope waits_for) {
  return {name, [waits_for](C c) {
            return c.perform(OpControlBarrier, {c.writer.i32(waits_for), scope_at(c, 1, waits_for),
                                                semantics_with_flags(c, Semantics::AcquireRelease)});
          }};
}

BuiltIn fence(std::string_view name, Semantics ordering) {
  return {name, [ordering](C c) {
            return c.perform(OpMemoryBarrier, {c.writer.i32(Scope::Workgroup), semantics_with_flags(c, ordering)});
          }};
}

llvm::Type* flag(C call) { return llvm::Type::getInt32Ty(call.writer.context); }

}  // namespace

std::vector<BuiltIn> atomic_built_ins() {
  return {
      barrier("barrier|work_group_barrier", Scope::Workgroup),
      barrier("sub_group_barrier", Scope::Subgroup),
      fence("mem_fence", Semantics::AcquireRelease),
      fence("read_mem_fence", Semantics::Acquire),
      fence("write_mem_fence", Semantics::Release),
      {"atomic_work_item_fence",
       [](C c) {
         return c.perform(OpMemoryBarrier, {scope_at(c, 2, Scope::Device), semantics_with_flags(c, ordering_at(c, 1))});
       }},

      {"atom(?:ic)?_(add|sub|xchg|inc|dec|min|max|and|or|xor)",
       [](C c) { return c.emit(operation_of(c), {relaxed(c), c.arguments_from(1)}); }},
      {"atom(?:ic)?_cmpxchg",
       [](C c) {
         return c.emit(OpAtomicCompareExchange, {relaxed(c), c.writer.i32(Semantics::MaskNone), c[2], c[1]});
       }},

      {"atomic_init", [](C c) { return c.perform(OpStore, {place(c, c.type(1)), c[1]}); }},
      {"atomic_load(?:_explicit)?", [](C c) { return c.emit(OpAtomicLoad, explicitly(c, c.result(), 1)); }},
      {"atomic_store(?:_explicit)?", [](C c) { return c.perform(OpAtomicStore, {explicitly(c, c.type(1), 2), c[1]}); }},
      {"atomic_exchange(?:_explicit)?",
       [](C c) { return c.emit(OpAtomicExchange, {explicitly(c, c.result(), 2), c[1]}); }},
      {"atomic_fetch_(add|sub|min|max|and|or|xor)(?:_explicit)?",
       [](C c) { return c.emit(operation_of(c), {explicitly(c, c.result(), 2), c[1]}); }},
      {"atomic_compare_exchange_(?:strong|weak)(?:_explicit)?", compare_exchange},
      {"atomic_flag_test_and_set(?:_explicit)?",
       [](C c) { return c.emit(OpAtomicFlagTestAndSet, explicitly(c, flag(c), 1)); }},
      {"atomic_flag_clear(?:_explicit)?", [](C c) { return c.perform(OpAtomicFlagClear, explicitly(c, flag(c), 1)); }},
  };
}

}  // namespace lanewise::clang
