// Translates atomics and barriers.

#include "spirv/common/combiners.h"
#include "spirv/read/instructions/memory.h"

namespace lanewise::spirv {
namespace {

using enum spv::Op;

// Returns whether a scope or an ordering is known only at run time, as a kernel allows. The callers then use the
// strongest one, which is right whatever the value turns out to be.
bool is_chosen_later(Context& context, Id id) { return context.is_kernel && context.find<Constant>(id) == nullptr; }

Scope scope_of(Context& context, Id id) {
  if (is_chosen_later(context, id)) return Scope::device;
  switch (static_cast<spv::Scope>(context.number(id))) {
    case spv::Scope::Invocation: return Scope::invocation;
    case spv::Scope::Subgroup: return Scope::subgroup;
    case spv::Scope::Workgroup: return Scope::workgroup;
    default: return Scope::device;
  }
}

Ordering ordering_of(Context& context, Id id) {
  using Mask = spv::MemorySemanticsMask;
  constexpr std::array<std::pair<Mask, Ordering>, 4> kStrongestFirst = {
      {{Mask::SequentiallyConsistent, Ordering::seq_cst},
       {Mask::AcquireRelease, Ordering::acq_rel},
       {Mask::Release, Ordering::release},
       {Mask::Acquire, Ordering::acquire}}};
  if (is_chosen_later(context, id)) return Ordering::seq_cst;
  for (const auto& [mask, ordering] : kStrongestFirst) {
    if ((context.number(id) & static_cast<uint32_t>(mask)) != 0) return ordering;
  }
  return Ordering::relaxed;
}

constexpr uint8_t bit_of(StorageClass storage) { return 1 << static_cast<unsigned>(storage); }

Semantics semantics_of(Context& context, Id id) {
  using Mask = spv::MemorySemanticsMask;
  constexpr std::array<std::pair<Mask, StorageClass>, 4> kStorage = {
      {{Mask::UniformMemory, StorageClass::buffer},
       {Mask::CrossWorkgroupMemory, StorageClass::buffer},
       {Mask::WorkgroupMemory, StorageClass::shared},
       {Mask::ImageMemory, StorageClass::image}}};
  if (is_chosen_later(context, id)) return {};
  const auto has_bit = [&](Mask mask) { return (context.number(id) & static_cast<uint32_t>(mask)) != 0; };
  const bool is_vulkan = context.has_vulkan_memory_model;
  Semantics semantics{.storage = 0,
                      .makes_available = !is_vulkan || has_bit(Mask::MakeAvailable),
                      .makes_visible = !is_vulkan || has_bit(Mask::MakeVisible)};
  for (const auto& [mask, storage] : kStorage) semantics.storage |= has_bit(mask) ? bit_of(storage) : 0;
  return semantics;
}

// Other compilers of OpenCL C give an atomic an ordering and no storage class, and mean all of them.
Semantics semantics_of_atomic(Context& context, Id id) {
  const Semantics semantics = semantics_of(context, id);
  return context.is_kernel && semantics.storage == 0 ? Semantics() : semantics;
}

// The pointer, scope and semantics are the first operands of every atomic.
void emit_atomic(Translator& translator, const Words& words, Op op, const Leaves& data, Op combiner = Op::iadd) {
  // The IR has no atomics on private memory, so a kernel's atomic there is emitted in the generic space.
  const auto space_for = [](Space space) { return space == Space::private_ ? Space::generic : space; };
  const size_t first = op == Op::atomic_store ? 0 : 2;
  const Pointer pointer = translator.pointer(words[first]);
  const Attributes attributes{
      .space = translator.context.is_kernel ? space_for(space_of(pointer.storage)) : space_of(pointer.storage),
      .combiner = combiner,
      .scope = scope_of(translator.context, words[first + 1]),
      .ordering = ordering_of(translator.context, words[first + 2]),
      .semantics = semantics_of_atomic(translator.context, words[first + 2])};
  std::vector<Value> operands = {base_of(translator, pointer), pointer.offset};
  operands.insert(operands.end(), data.begin(), data.end());
  std::vector<Type> types;
  if (op != Op::atomic_store) types.push_back(pointer.layout.type->scalar.type);
  Builder& out = translator.out;
  if (pointer.is_valid) out.begin_if(*pointer.is_valid, types);
  ValueRange results = out.append(op, operands, types, attributes);
  if (pointer.is_valid) {
    out.emit_yield(std::vector(results.begin(), results.end()));
    out.begin_else();
    out.emit_yield(types.empty() ? std::vector<Value>() : std::vector{out.constant(types[0], 0)});
    results = out.end();
  }
  if (results.empty()) return;
  const Expr old = translator.expr(results[0]);
  translator.define(words, words.op == OpAtomicFlagTestAndSet ? differs(old, 0) : old);
}

void compare_exchange(Translator& translator, const Words& words) {
  emit_atomic(translator, words, Op::atomic_swap_if, {translator.scalar(words[7]), translator.scalar(words[6])});
}

Handler update(spv::Op op, Op combiner) {
  return {op, [combiner](Translator& t, const Words& words) {
            emit_atomic(t, words, Op::atomic_update, {t.scalar(words[5])}, combiner);
          }};
}

Handler count_by(spv::Op op, int step) {
  return {op, [step](Translator& t, const Words& words) {
            const Value amount = t.out.constant(t.result_type(words).scalar.type, static_cast<Bits>(step));
            emit_atomic(t, words, Op::atomic_update, {t.expr(amount)});
          }};
}

void fence(Translator& translator, Id scope, Id ordering, const Semantics& semantics) {
  const Attributes attributes{.scope = scope_of(translator.context, scope),
                              .ordering = ordering_of(translator.context, ordering),
                              .semantics = semantics};
  if (attributes.ordering != Ordering::relaxed) translator.out.append(Op::fence, {}, {}, attributes);
}

// The sanitizer must know which memory a barrier orders, and a kernel may choose that at run time. So this emits a
// barrier for each choice, under tests of the bits that are listed. The tests nearly always fold away.
void emit_barrier_for_each_choice(Expr chosen, std::span<const std::pair<spv::MemorySemanticsMask, uint8_t>> bits,
                                  Attributes attributes) {
  Builder& out = chosen.builder();
  if (bits.empty()) {
    out.append(Op::barrier, {}, {}, attributes);
    return;
  }
  out.begin_if(equal(chosen & static_cast<uint32_t>(bits[0].first), 0));
  emit_barrier_for_each_choice(chosen, bits.subspan(1), attributes);
  out.emit_yield();
  out.begin_else();
  attributes.semantics.storage |= bits[0].second;
  emit_barrier_for_each_choice(chosen, bits.subspan(1), attributes);
  out.emit_yield();
  out.end();
}

void control_barrier(Translator& translator, const Words& words) {
  using Mask = spv::MemorySemanticsMask;
  Context& context = translator.context;
  Attributes attributes{.scope = scope_of(context, words[0]),
                        .ordering = ordering_of(context, words[2]),
                        .semantics = semantics_of(context, words[2])};
  if (attributes.scope == Scope::device) fail("a barrier cannot wait for more than the workgroup");
  attributes.semantics.memory_scope = scope_of(context, words[1]);
  // This fence is for the back ends. It names no memory, because the race detector goes by the barrier's semantics.
  if (attributes.semantics.memory_scope > attributes.scope) fence(translator, words[1], words[2], {.storage = 0});
  if (!context.options.is_for_sanitizer || !is_chosen_later(context, words[2])) {
    translator.out.append(Op::barrier, {}, {}, attributes);
    return;
  }
  constexpr std::array<std::pair<Mask, uint8_t>, 2> kChoices = {
      {{Mask::WorkgroupMemory, bit_of(StorageClass::shared)},
       {Mask::CrossWorkgroupMemory | Mask::ImageMemory, bit_of(StorageClass::buffer) | bit_of(StorageClass::image)}}};
  attributes.semantics.storage = 0;
  emit_barrier_for_each_choice(translator.scalar(words[2]), kChoices, attributes);
}

}  // namespace

Semantics semantics_of_access(Context& context, bool is_non_private, Id scope) {
  if (!context.has_vulkan_memory_model) return {};
  return {.is_private = !is_non_private, .coherence = scope != 0 ? scope_of(context, scope) : Scope::invocation};
}

std::vector<Handler> atomic_handlers() {
  using W = const Words&;
  std::vector<Handler> handlers = {
      {OpControlBarrier, control_barrier},
      {OpMemoryBarrier, [](Translator& t, W w) { fence(t, w[0], w[1], semantics_of(t.context, w[1])); }},
      {OpAtomicLoad, [](Translator& t, W w) { emit_atomic(t, w, Op::atomic_load, {}); }},
      {OpAtomicStore, [](Translator& t, W w) { emit_atomic(t, w, Op::atomic_store, {t.scalar(w[3])}); }},
      {OpAtomicExchange, [](Translator& t, W w) { emit_atomic(t, w, Op::atomic_swap, {t.scalar(w[5])}); }},
      {OpAtomicCompareExchange, compare_exchange},
      {OpAtomicCompareExchangeWeak, compare_exchange},
      {OpAtomicFlagTestAndSet, [](Translator& t, W w) { emit_atomic(t, w, Op::atomic_swap, {t.i32(1)}); }},
      {OpAtomicFlagClear, [](Translator& t, W w) { emit_atomic(t, w, Op::atomic_store, {t.i32(0)}); }},
      {OpAtomicISub, [](Translator& t, W w) { emit_atomic(t, w, Op::atomic_update, {-t.scalar(w[5])}); }},
      count_by(OpAtomicIIncrement, 1),
      count_by(OpAtomicIDecrement, -1),
  };
  for (const Combiner& row : kCombiners) {
    if (row.atomic != OpNop) handlers.push_back(update(row.atomic, row.op));
  }
  return handlers;
}

}  // namespace lanewise::spirv
