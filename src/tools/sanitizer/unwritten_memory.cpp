// This is the part of Probes that tests the bits of runtime/unwritten.h in the shader. Only the host changes them. It
// learns of a store from the store's record, and of the program's own writes when it looks for them. So a load that
// finds a bit clear has the host catch up, and then looks again.

#include "maths/integers.h"
#include "runtime/unwritten.h"
#include "tools/sanitizer/check.h"
#include "tools/sanitizer/pointers.h"

namespace lanewise::sanitizer {
namespace {

// Wherever in a byte an access's bits start, one word holds them if there are at most this many.
constexpr uint32_t kMostBitsInWord = 25;

bool catch_up(const Event& event, const Site& site, const EventContext& context) {
  context.memory.find_host_writes(bytes_between(event.wide_operand(), event.wide_operand() + site.bytes));
  return false;
}

bool unwrite(const Event& event, const Site& /*site*/, const EventContext& /*context*/) {
  for_each_run_of_bits(event.operands[2], [&](unsigned first, unsigned count) {
    mark_unwritten(bytes_between(event.wide_operand() + first, event.wide_operand() + first + count));
  });
  return false;
}

constexpr SiteKind kCatchUp{.answer = catch_up};
constexpr SiteKind kUnwrite{.answer = unwrite};

bool is_sample(const Instruction& it) {
  return has(it.op, Property::image) && has(it.op, Property::reads) && it.op != Op::image_load;
}

}  // namespace

bool Probes::may_read_unwritten(const Instruction& it) const {
  if (!reads_memory(it)) return false;
  const Instruction* descriptor = descriptor_used_by(source, it);
  return descriptor != nullptr ? plan.bitmaps.contains(descriptor->attributes.index)
                               : request.may_be_unwritten.back() && may_point_into_buffer(module, it);
}

std::optional<Expr> Probes::unwritten_bytes() const {
  return has_unwritten_bytes_ && unwritten_local_ ? std::optional(get(*unwritten_local_)) : std::nullopt;
}

std::optional<Expr> Probes::is_never_written(Value descriptor) const {
  const Instruction* it = source.producer(descriptor, Op::buffer);
  if (it == nullptr || !plan.bitmaps.contains(it->attributes.index)) return std::nullopt;
  const Value size =
      out.emit(Op::buffer_size, {map(it->operands[0])}, {.index = plan.bitmaps.at(it->attributes.index)});
  return differs({out, size}, 0);
}

void Probes::keep_unwritten(const Instruction& store, Expr mask) {
  when(differs(mask, 0), [&] {
    const Expr address = address_of(store);
    emit_event(add_site({.kind = &kUnwrite}), {maths::low_word(address), maths::high_word(address), mask});
  });
}

void Probes::expect_unwritten_bytes(const Instruction& it) {
  has_unwritten_bytes_ = may_read_unwritten(it) && !is_sample(it);
  if (!has_unwritten_bytes_) return;
  if (!unwritten_local_) unwritten_local_ = add_local();
  set(*unwritten_local_, number(0));
}

void Probes::find_unwritten_bytes(const Instruction& it) {
  expect_unwritten_bytes(it);
  const Instruction* descriptor = has_unwritten_bytes_ ? descriptor_used_by(source, it) : nullptr;
  if (descriptor == nullptr) return;
  const Expr twin(out, out.emit(Op::buffer, {map(descriptor->operands[0])},
                                {.index = plan.bitmaps.at(descriptor->attributes.index)}));
  if (it.op != Op::image_load) {
    find_unwritten_bytes(it, twin.as(Type::i64));
    return;
  }
  const ValueRange texel = find_texel(it.operands.first(kTexelOperands));
  when({out, texel[2]}, [&] { test_bits({out, texel[0]}, {out, texel[1]}, 1, twin.as(Type::i64)); });
}

void Probes::find_unwritten_bytes(const Instruction& access, Expr distance) {
  if (has_unwritten_bytes_) test_bits(map(access.base()), offset_of(access), source.access_bytes(access), distance);
}

void Probes::test_bits(Expr base, Expr offset, uint32_t bytes, Expr distance) {
  if (!unwritten_local_) return;
  when(differs(distance, 0), [&] {
    const Expr start = base.as(Type::i64);
    const Expr bitmap = ((start >> 3U) + distance).as(Type::ptr);
    const Expr bit = (maths::low_word(start) & 7) + offset;
    const auto look = [&] {
      const Expr written = load(bitmap, bit >> 3U, 0, bytes <= kMostBitsInWord ? Type::i32 : Type::i64);
      const Expr unwritten = ~(written >> (bit & 7)).resize_unsigned(Type::i32);
      return unwritten & unwritten.bits(low_bits(bytes));
    };
    when(differs(look(), 0), [&] {
      const Expr address = start + offset.resize_signed(Type::i64);
      emit_event(add_site({.kind = &kCatchUp, .bytes = bytes}), {maths::low_word(address), maths::high_word(address)});
      flush();
      set(*unwritten_local_, look());
    });
  });
}

}  // namespace lanewise::sanitizer
