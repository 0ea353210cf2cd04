// Translates copies from memory to memory.

#include "spirv/read/hints/hints.h"
#include "spirv/read/instructions/memory.h"
#include "spirv/read/instructions/workgroups.h"

namespace lanewise::spirv {
namespace {

using enum spv::Op;

// A copy that takes at most this many loads is emitted without a loop. Its offsets are then constants, so the private
// variables that it touches can become SSA values without any unrolling.
constexpr Bits kLongestUnrolled = 64;

Pointer displaced(Translator& translator, Pointer pointer, Expr bytes) {
  pointer.offset = translator.expr(pointer.offset) + bytes;
  if (known(bytes) != 0) pointer.checked_alignment = 0;
  return pointer;
}

// Returns the index of the memory operands that apply to a copy's source. The target's memory operands start at
// `of_target`, and apply to the source too unless a second set follows them.
size_t operands_of_source(const Words& words, size_t of_target) {
  using Mask = spv::MemoryAccessMask;
  constexpr auto kWithOperand = static_cast<uint32_t>(Mask::Aligned) |
                                static_cast<uint32_t>(Mask::MakePointerAvailable) |
                                static_cast<uint32_t>(Mask::MakePointerVisible);
  if (words.size() <= of_target) return of_target;
  const size_t second = of_target + 1 + static_cast<size_t>(std::popcount(words[of_target] & kWithOperand));
  return words.size() > second ? second : of_target;
}

void copy_value(Translator& translator, const Words& words) {
  const Leaves copied = load(translator, accessed(translator, words, 1, operands_of_source(words, 2)));
  store(translator, accessed(translator, words, 0, 2), copied);
}

void copy_sized(Translator& translator, const Words& words) {
  const Pointer to = accessed(translator, words, 0, 3);
  const Pointer from = accessed(translator, words, 1, operands_of_source(words, 3));
  copy_bytes(translator, to, from, translator.scalar(words[2]), std::min(to.alignment, from.alignment));
}

// Tells the sanitizer of an asynchronous copy, and returns the event that it gives the copy.
Leaves hint_async_copy(Translator& translator, const Words& words) {
  const auto wide = [&](Id id) { return translator.scalar(id).resize_unsigned(Type::i64); };
  const Expr count = wide(words[5]);
  const Expr bytes = count.bits(translator.pointer(words[3]).stride());
  const auto stride_of = [&](Id pointer) {
    return translator.pointer(pointer).storage == spv::StorageClass::Workgroup ? bytes : bytes * wide(words[6]);
  };
  const Leaves operands = {translator.scalar(words[3]), translator.scalar(words[4]), bytes,         count,
                           stride_of(words[3]),         stride_of(words[4]),         wide(words[7])};
  if (operands[0].type() != Type::ptr || operands[1].type() != Type::ptr) fail("only a kernel can copy in this way");
  return add_hint(translator, Hint::async_copy, operands, std::array{Type::i64});
}

// Translates OpGroupAsyncCopy as an immediate copy, whose elements the invocations divide among them. Waiting for the
// copy's event is translated as a barrier.
void copy_in_workgroup(Translator& translator, const Words& words) {
  const Pointer to = translator.pointer(words[3]);
  const Pointer from = translator.pointer(words[4]);
  const Expr count = translator.scalar(words[5]).resize_unsigned(Type::i32);
  const Expr stride = translator.scalar(words[6]).resize_unsigned(Type::i32);
  const uint32_t invocations = translator.context.shader.module.interface.invocations();
  const bool wants_hints = translator.context.wants_hints();
  // Any invocation may copy any element. An invocation never races with itself, so for the sanitizer each one copies
  // its neighbour's elements, and not those that it is likely to use.
  const Expr own = translator.query(Op::local_index);
  emit_counted_loop(wants_hints ? (own + 1).apply(Op::urem, invocations) : own, count, invocations, [&](Expr index) {
    const auto element = [&](Pointer pointer) {
      step_over_elements(translator, pointer, pointer.storage == spv::StorageClass::Workgroup ? index : index * stride);
      return pointer;
    };
    const Leaves copied = load(translator, element(from));
    store(translator, element(to), copied);
  });
  translator.define(words, wants_hints ? hint_async_copy(translator, words) : translator.operand(words[7]));
}

void wait_for_copies(Translator& translator, const Words& words) {
  if (translator.context.wants_hints()) {
    emit_counted_loop(translator.i32(0), translator.scalar(words[1]).resize_unsigned(Type::i32), 1, [&](Expr index) {
      Pointer event = as_pointer_to(translator.pointer(words[2]), Type::i64);
      step_over_elements(translator, event, index);
      add_hint(translator, Hint::wait, load(translator, event));
    });
  }
  emit_workgroup_barrier(translator.out);
}

}  // namespace

void emit_counted_loop(Expr first, Expr end, uint32_t step, const std::function<void(Expr)>& body) {
  Builder& out = first.builder();
  const Instruction& loop = out.begin_loop(std::array<Value, 1>{first});
  const Expr counter = first.with(loop.parameters[0]);
  out.begin_if(end <= counter);
  out.emit_break(loop);
  out.end();
  body(counter);
  out.emit_continue(std::array<Value, 1>{counter + step});
  out.end();
}

void copy_bytes(Translator& translator, const Pointer& to, const Pointer& from, Expr size, uint32_t alignment) {
  const std::optional<Bits> known = translator.out.function().constant(size);
  const uint32_t unit = known ? 1U << std::countr_zero(*known | std::max(alignment, 1U) | sizeof(Bits)) : 1;
  const Space space = space_of(to.storage);
  const bool may_publish_padding =
      translator.context.wants_hints() && (space == Space::buffer || space == Space::generic);
  const auto copy_unit = [&](Expr offset) {
    const auto unit_of = [&](const Pointer& pointer) {
      return as_pointer_to(displaced(translator, pointer, offset), integer_type(8 * unit));
    };
    Leaves copied = load(translator, unit_of(from));
    if (may_publish_padding) copied[0] = marked(copied[0], Mark::copied_bytes, equal(offset, 0));
    store(translator, unit_of(to), copied);
  };
  if (known && *known / unit <= kLongestUnrolled) {
    for (uint32_t offset = 0; offset < *known; offset += unit) copy_unit(translator.i32(offset));
  } else {
    emit_counted_loop(translator.i32(0), size.resize_unsigned(Type::i32), unit, copy_unit);
  }
}

std::vector<Handler> copy_handlers() {
  return {
      {OpCopyMemory, copy_value},
      {OpCopyMemorySized, copy_sized},
      {OpGroupAsyncCopy, copy_in_workgroup},
      {OpGroupWaitEvents, wait_for_copies},
  };
}

}  // namespace lanewise::spirv
