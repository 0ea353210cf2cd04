// Translates copies from memory to memory.

#include "spirv/read/instructions/memory.h"

namespace lanewise::spirv {
namespace {

using enum spv::Op;

// A copy that takes at most this many loads is emitted without a loop. Its offsets are then constants, so the private
// variables that it touches can become SSA values without any unrolling.
constexpr Bits kLongestUnrolled = 64;

Pointer displaced(Translator& translator, Pointer pointer, Expr bytes) {
  pointer.offset = translator.expr(pointer.offset) + bytes;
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

// Translates OpGroupAsyncCopy as an immediate copy, whose elements the invocations divide among them. Waiting for the
// copy's event is translated as a barrier.
void copy_in_workgroup(Translator& translator, const Words& words) {
  const Pointer to = translator.pointer(words[3]);
  const Pointer from = translator.pointer(words[4]);
  const Expr count = translator.scalar(words[5]).resize_unsigned(Type::i32);
  const Expr stride = translator.scalar(words[6]).resize_unsigned(Type::i32);
  const uint32_t invocations = translator.context.shader.module.interface.invocations();
  emit_counted_loop(translator.query(Op::local_index), count, invocations, [&](Expr index) {
    const auto element = [&](Pointer pointer) {
      step_over_elements(translator, pointer, pointer.storage == spv::StorageClass::Workgroup ? index : index * stride);
      return pointer;
    };
    const Leaves copied = load(translator, element(from));
    store(translator, element(to), copied);
  });
  translator.define(words, translator.operand(words[7]));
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
  const auto copy_unit = [&](Expr offset) {
    const auto unit_of = [&](const Pointer& pointer) {
      return as_pointer_to(displaced(translator, pointer, offset), integer_type(8 * unit));
    };
    const Leaves copied = load(translator, unit_of(from));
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
  };
}

}  // namespace lanewise::spirv
