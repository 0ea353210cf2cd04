// The steps of regioning that move an operand to where the instruction can reach it.

#include <algorithm>

#include "support/error.h"
#include "target/xe/compiler/regioning.h"

namespace lanewise::xe {
namespace {

using enum DataType;

constexpr uint32_t kMostOperandBytes = 2 * kRegisterBytes;
constexpr uint32_t kMostResultStride = 4;
constexpr uint32_t kMostSourceStride = 32;
constexpr uint32_t kFewestMaskedChannels = 4;

bool multiplies_integers(const Draft& draft) {
  return (draft.opcode == Opcode::mul || draft.opcode == Opcode::mad) && !is_float(draft.execution_type());
}

// Returns the immediate in a form that this source can hold, if there is one. A ternary instruction has room for 16
// bits.
std::optional<View> as_immediate(const Draft& draft, size_t index) {
  View source = draft.sources[index];
  if (source.size() == 1) source = View::immediate(static_cast<uint64_t>(source.number()), w);
  if (!draft.is_ternary())
    return index + 1 == draft.source_count() && draft.opcode != Opcode::math ? std::optional(source) : std::nullopt;
  if (index == 1 || (draft.opcode != Opcode::mad && draft.opcode != Opcode::add3) || source.type == f)
    return std::nullopt;
  source = source.narrowest();
  return source.size() == 2 ? std::optional(source) : std::nullopt;
}

bool takes_modifiers(const Draft& draft, const View& source) {
  constexpr std::array kWithout = {Opcode::bfe, Opcode::bfi1, Opcode::bfi2, Opcode::bfn, Opcode::bfrev, Opcode::cbit,
                                   Opcode::fbh, Opcode::fbl,  Opcode::dp4a, Opcode::rol, Opcode::ror};
  if (is_bitwise(draft.opcode)) return !source.is_absolute;
  return !multiplies_integers(draft) && std::ranges::find(kWithout, draft.opcode) == kWithout.end();
}

// Returns the stride in bytes that the result's elements must have, or 0 if any will do.
uint32_t required_result_stride(const Draft& draft) {
  const DataType type = draft.execution_type();
  const bool copies_bytes = draft.is(Opcode::mov) && draft.sources[0].size() == 1 && draft.result.size() == 1 &&
                            !draft.sources[0].has_modifiers() && !draft.control.saturates;
  const bool converts_half = (draft.result.type == hf) != (type == hf) && is_float(draft.result.type) != is_float(type);
  if (converts_half) return 4;
  return size_of(type) > draft.result.size() && !copies_bytes ? size_of(type) : 0;
}

// A half-open range of bytes.
struct Span {
  uint32_t begin;
  uint32_t end;
};
Span span_of(const View& view, uint32_t channels) {
  return {view.offset, view.offset + ((channels - 1) * view.byte_stride()) + view.size()};
}

bool fits_two_registers(const View& view, uint32_t channels) {
  if (view.file == File::immediate || view.file == File::indirect) return true;
  const Span span = span_of(view, channels);
  return span.end - (span.begin / kRegisterBytes * kRegisterBytes) <= kMostOperandBytes;
}

// Returns whether the first half of the channels would overwrite a source that the second half has yet to read. A
// result of two registers is written in halves, whether or not the instruction is split.
bool overwrites_a_source(const Draft& draft) {
  const uint32_t half = draft.control.size / 2U;
  const Span all = span_of(draft.result, draft.control.size);
  if (draft.result.temp == kNoTemp || all.begin / kRegisterBytes == (all.end - 1) / kRegisterBytes) return false;
  const Span written = span_of(draft.result, half);
  return std::ranges::any_of(draft.sources, [&](const View& source) {
    const Span read = span_of(source.from(half), half);
    return source.temp == draft.result.temp &&
           (source.file == File::indirect || (read.begin < written.end && written.begin < read.end));
  });
}

}  // namespace

bool Regioning::place_immediates(Draft& draft) {
  const size_t count = draft.source_count();
  if (count >= 2 && draft.sources[count - 2].is_immediate() && !draft.sources[count - 1].is_immediate()) {
    const bool keeps_word_last = !multiplies_integers(draft) || draft.sources[count - 2].size() <= 2;
    if (keeps_word_last) commute(draft);
  }
  for (size_t i = 0; i < count; ++i) {
    if (!draft.sources[i].is_constant()) continue;
    const std::optional<View> immediate = as_immediate(draft, i);
    draft.sources[i] = immediate ? *immediate : constants_.in_register(draft.sources[i], block_);
  }
  return false;
}

// Moves conversions into separate `mov`s, because no other instruction may convert between integers and floats, or
// between sizes of float. A `sel` may not even change the size of an integer.
bool Regioning::separate_conversions(Draft& draft) {
  if (draft.opcode == Opcode::mov) return false;
  const DataType type = draft.execution_type();
  for (size_t i = 0; i < draft.source_count() && is_float(type); ++i) {
    if (draft.sources[i].type != type) draft.sources[i] = copy_source(draft, draft.sources[i], type, 4);
  }
  const bool converts = is_float(type) || is_float(draft.result.type)
                            ? draft.result.type != type && draft.opcode != Opcode::cmp
                            : draft.opcode == Opcode::sel && draft.result.size() != size_of(type);
  if (!converts) return false;
  if (!is_float(type) && !is_float(draft.result.type) && draft.result.size() > size_of(type)) {
    draft.sources[0] = copy_source(draft, draft.sources[0], integer_type(draft.result.size(), true), 4);
    return false;
  }
  compute_elsewhere(draft, type, 4);
  return true;
}

bool Regioning::place_result(Draft& draft) {
  const View& result = draft.result;
  if (result.temp == kNoTemp) return false;
  const uint32_t required = required_result_stride(draft);
  const bool is_many = draft.control.size > 1;
  const bool is_spaced =
      required == 0 || ((!is_many || result.byte_stride() == required) && result.offset % required == 0);
  const bool suits_ternary = result.stride <= 2 && result.offset % kTernaryAlignment == 0 &&
                             selected_.bytes_of(result.temp) >= kTernaryAlignment;
  const bool is_too_sparse = result.stride > kMostResultStride && !draft.is(Opcode::mov);
  if (is_spaced && (!draft.is_ternary() || suits_ternary) && !is_too_sparse && !(is_many && overwrites_a_source(draft)))
    return false;
  compute_elsewhere(draft, result.type, required != 0 ? required : std::max(result.size(), 2U));
  return true;
}

bool Regioning::place_sources(Draft& draft) {
  const size_t count = draft.source_count();
  const bool has_byte_second = count == 2 && draft.sources[1].size() == 1 && draft.sources[0].size() > 1;
  if (has_byte_second && (!multiplies_integers(draft) || draft.sources[0].size() == 2)) commute(draft);
  const bool must_match = rules_.floats_stay_in_place && is_float(draft.result.type) && draft.control.size > 1;
  const uint32_t stride = must_match ? draft.result.byte_stride() : 4;
  const uint32_t offset = must_match ? draft.result.offset % kRegisterBytes : 0;
  for (size_t i = 0; i < count; ++i) {
    View& source = draft.sources[i];
    if (source.file != File::general) continue;
    const bool is_stray_byte = source.size() == 1 && (i != 0 || draft.is_ternary());
    const bool is_too_sparse = source.stride > (draft.is_ternary() ? kMostResultStride : kMostSourceStride);
    const bool is_elsewhere = must_match && !source.is_uniform() &&
                              (source.byte_stride() != stride || source.offset % kRegisterBytes != offset);
    if (source.has_modifiers() && !takes_modifiers(draft, source))
      source = copy_source(draft, source, source.type, stride, offset);
    if (!is_stray_byte && !is_too_sparse && !is_elsewhere) continue;
    const DataType type = source.size() == 1 ? integer_type(2, is_signed_integer(source.type)) : source.type;
    source = copy_source(draft, source.bare(), type, stride, offset).with_modifiers_of(source);
  }
  return false;
}

bool Regioning::split_width(Draft& draft) {
  constexpr uint32_t kMostForMathAndAddresses = 16;
  const uint32_t size = draft.control.size;
  const bool is_limited = draft.opcode == Opcode::math || draft.sources[0].file == File::indirect;
  const bool fits =
      size * size_of(draft.execution_type()) <= kMostOperandBytes &&
      (!is_limited || size <= kMostForMathAndAddresses) && draft.result.stride <= kMostResultStride &&
      fits_two_registers(draft.result, size) &&
      std::ranges::all_of(draft.sources, [&](const View& source) { return fits_two_registers(source, size); });
  if (fits || size == 1) return false;
  if (size <= kFewestMaskedChannels && !draft.control.is_unmasked)
    internal_error("'{}' is too sparse to mask", print(draft));
  legalize(channels_of(draft, 0, size / 2));
  legalize(channels_of(draft, size / 2, size / 2));
  return true;
}

}  // namespace lanewise::xe
