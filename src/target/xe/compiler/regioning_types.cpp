// The steps of regioning that replace an operation which the chip lacks.

#include <algorithm>
#include <bit>

#include "support/error.h"
#include "target/xe/compiler/regioning.h"

namespace lanewise::xe {
namespace {

using enum DataType;

constexpr uint32_t kAddressesInA0 = 16;
constexpr uint32_t kAccumulatorDwords = 8;

// Returns the type in which the chip can run the draft: its execution type, or an unsigned integer type no larger.
DataType supported_type(const Draft& draft, const RegionRules& rules) {
  const DataType type = draft.execution_type();
  if (size_of(type) > sizeof(uint32_t)) return DataType::ud;
  const bool is_indirect = draft.kind == Draft::Kind::shuffle || draft.sources[0].file == File::indirect;
  return is_indirect && is_float(type) && !rules.has_indirect_floats ? unsigned_type(size_of(type)) : type;
}

// Returns how many leading sources the draft passes on bit for bit. Any other source only selects among the data.
size_t data_source_count(const Draft& draft) { return draft.is(Opcode::sel) ? 2 : 1; }

bool only_moves_bits(const Draft& draft) {
  const auto is_as_result = [&](const View& source) {
    return source.type == draft.result.type && !source.has_modifiers();
  };
  const bool moves = draft.kind == Draft::Kind::shuffle || draft.is(Opcode::mov) || draft.is(Opcode::sel);
  return moves && draft.control.condition == Condition::none && !draft.control.saturates &&
         std::ranges::all_of(std::span(draft.sources).first(data_source_count(draft)), is_as_result);
}

}  // namespace

// Splits a move, select or shuffle of a type that the chip lacks into pieces of a type that it has. For example, a
// 64-bit move becomes one move of the low dwords and one of the high dwords.
//
// The pieces write a temporary that is then copied to the result, because the first piece could otherwise overwrite
// what the second has yet to read. A piece has no way to saturate or to compare the whole value, so an instruction that
// does is never split.
bool Regioning::split_execution_type(Draft& draft) {
  const DataType whole = draft.execution_type();
  const DataType part = supported_type(draft, rules_);
  if (part == whole) return false;
  const uint32_t count = size_of(whole) / size_of(part);
  if (!only_moves_bits(draft)) {
    if (count != 1 || !draft.is(Opcode::mov)) internal_error("the chip cannot do '{}'", print(draft));
    View& source = draft.sources[0];
    source = copy_source(draft, source.bare(), whole, 4).with_modifiers_of(source);
    return false;
  }

  const View written = count == 1 ? draft.result : temp_for(draft, whole, size_of(whole));
  for (uint32_t index = 0; index < count; ++index) {
    Draft piece = draft;
    piece.result = written.as(part, index);
    for (size_t i = 0; i < data_source_count(draft); ++i) piece.sources[i] = draft.sources[i].as(part, index);
    legalize(piece);
  }
  for (uint32_t index = 0; index < count && count != 1; ++index)
    copy_result(draft, draft.result.as(part, index), written.as(part, index));
  return true;
}

// Turns a shuffle into an indirect move, through addresses in a0. The addresses are computed for inactive channels too,
// because the hardware follows them all.
bool Regioning::expand_shuffle(Draft& draft) {
  if (draft.kind != Draft::Kind::shuffle) return false;
  const auto [value, lane, unused] = draft.sources;
  if (value.temp == draft.result.temp) {
    compute_elsewhere(draft, draft.result.type, std::max(draft.result.size(), 4U));
    return true;
  }
  const Draft all{.control = {.size = lane.is_uniform() ? uint8_t{1} : draft.control.size, .is_unmasked = true}};
  const View offsets = temp_for(all, uw, size_of(uw));
  emit_like(all, Opcode::shl, offsets,
            {lane.size() > 2 ? lane.as(uw) : lane, View::immediate(trailing_zeros(value.byte_stride()), uw)});
  emit_like(all, Opcode::and_, offsets,
            {offsets, View::immediate(uint64_t{selected_.gpu.width - 1} * value.byte_stride(), uw)});

  const View start = {
      .temp = value.temp, .offset = value.offset, .file = File::immediate, .type = uw, .is_vector = value.is_vector};
  const uint32_t step = std::min<uint32_t>(draft.control.size, kAddressesInA0);
  for (uint32_t first = 0; first < draft.control.size; first += step) {
    const Draft addresses = channels_of(all, 0, std::min<uint32_t>(all.control.size, step));
    emit_like(addresses, Opcode::add, View::fixed(File::address, 0, uw, offsets.stride), {offsets.from(first), start});
    Draft move = channels_of(draft, first, step);
    move.kind = Draft::Kind::native;
    move.sources = {View{.temp = value.temp,
                         .file = File::indirect,
                         .type = value.type,
                         .stride = offsets.stride,
                         .is_vector = value.is_vector}};
    legalize(move);
  }
  return true;
}

// Computes the high half of a product with two instructions: `mul` starts the product in the accumulator, and `mach`
// finishes it.
bool Regioning::expand_high_product(Draft& draft) {
  if (draft.kind != Draft::Kind::high_product) return false;
  const View& result = draft.result;
  if (selected_.bytes_of(result.temp) < kRegisterBytes || result.offset % kRegisterBytes != 0 || result.stride > 1) {
    compute_elsewhere(draft, result.type, 4);
    return true;
  }
  if (draft.sources[0].is_immediate()) commute(draft);
  const uint32_t step = std::min<uint32_t>(draft.control.size, kAccumulatorDwords);
  for (uint32_t first = 0; first < draft.control.size; first += step) {
    Draft finish = channels_of(draft, first, step);
    const View accumulator = View::fixed(File::accumulator, 0, draft.result.type, step == 1 ? 0 : 1);
    emit_like(finish, Opcode::mul, accumulator, {finish.sources[0], finish.sources[1].as(uw)});
    finish.kind = Draft::Kind::native;
    finish.opcode = Opcode::mach;
    finish.control.writes_accumulator = true;
    legalize(finish);
  }
  return true;
}

// The multiplier takes only 16 bits of its last factor, so a dword factor is split into two words. Of the product with
// the high word, only the low word matters.
bool Regioning::expand_product(Draft& draft) {
  if ((!draft.is(Opcode::mul) && !draft.is(Opcode::mad)) || is_float(draft.execution_type())) return false;
  View& last = draft.sources[draft.source_count() - 1];
  View& other = draft.sources[draft.source_count() - 2];
  last = last.narrowest();
  if (last.size() == 4 && (other.size() < 4 || other.is_constant())) {
    commute(draft);
    last = last.narrowest();
  }
  if (last.size() < 4) return false;
  if (draft.result.size() != 4 || draft.result.stride > 1 || draft.reads_flag()) {
    compute_elsewhere(draft, d, 4);
    return true;
  }
  if (last.has_modifiers()) last = copy_source(draft, last, d, 4);
  const View upper = temp_for(Draft{.control = draft.control}, d, 4);
  emit_like(draft, Opcode::mul, upper, {other, last.as(uw, 1)});
  last = last.as(uw);
  legalize(draft);
  emit_like(draft, Opcode::add, draft.result.as(uw, 1), {draft.result.as(uw, 1), upper.as(uw)});
  return true;
}

}  // namespace lanewise::xe
