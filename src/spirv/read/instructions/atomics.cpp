// Translates atomics and barriers.

#include "spirv/common/combiners.h"
#include "spirv/read/instructions/memory.h"
#include "spirv/read/instructions/workgroups.h"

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
      .ordering = ordering_of(translator.context, words[first + 2])};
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

void fence(Translator& translator, Id scope, Id semantics) {
  const Ordering ordering = ordering_of(translator.context, semantics);
  if (ordering == Ordering::relaxed) return;
  translator.out.append(Op::fence, {}, {}, {.scope = scope_of(translator.context, scope), .ordering = ordering});
}

void control_barrier(Translator& translator, const Words& words) {
  const Scope waits_for = scope_of(translator.context, words[0]);
  if (waits_for == Scope::device) fail("a barrier cannot wait for more than the workgroup");
  if (scope_of(translator.context, words[1]) > waits_for) fence(translator, words[1], words[2]);
  translator.out.append(Op::barrier, {}, {},
                        {.scope = waits_for, .ordering = ordering_of(translator.context, words[2])});
}

}  // namespace

std::vector<Handler> atomic_handlers() {
  using W = const Words&;
  std::vector<Handler> handlers = {
      {OpControlBarrier, control_barrier},
      {OpGroupWaitEvents, [](Translator& t, W) { emit_workgroup_barrier(t.out); }},
      {OpMemoryBarrier, [](Translator& t, W w) { fence(t, w[0], w[1]); }},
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
