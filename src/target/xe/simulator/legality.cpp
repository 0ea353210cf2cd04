// Checks that the chip allows an ALU instruction. The rules are those of Intel's manuals, as Mesa's validator
// (gen_validate.cpp) and its regioning pass list them.

#include "target/xe/simulator/legality.h"

#include <algorithm>
#include <ranges>

#include "target/xe/simulator/operations.h"

namespace lanewise::xe::sim {
namespace {

using enum DataType;

// Holds the instruction that is being checked, with the facts about it that several rules use.
struct Subject {
  const Step& step;
  Chip chip;
  bool is_strict;
  Opcode opcode = step.opcode();
  const Control& control = step.control();
  uint32_t channels = step.channels();
  std::span<const Operand> sources = std::span(step.instruction.sources).first(step.source_count);
  const Operand& result = step.instruction.result;
  uint32_t result_size = size_of(result.type);
  uint32_t result_stride = result.strides.horizontal * result_size;  // in bytes
  uint32_t result_offset = step.result.first % kRegisterBytes;

  bool has_source(DataType type) const { return std::ranges::find(sources, type, &Operand::type) != sources.end(); }
  bool has(DataType type) const { return result.type == type || has_source(type); }
  bool has_floats() const { return is_float(sources[0].type); }
  bool mixes_floats() const { return has(hf) && (has(f) || has(vf)); }
  bool has_condition() const { return control.condition != Condition::none; }
  bool has_predicate() const { return control.predicate != Predicate::none; }

  // Returns the size in bytes of the widest source. It is at least 2, because the hardware computes bytes as words.
  uint32_t execution_size() const {
    uint32_t size = 2;
    for (const Operand& source : sources) size = std::max(size, size_of(source.type));
    return size;
  }
  template <class Test>
  bool all_operands(Test test) const {
    return test(result) && std::ranges::all_of(sources, test);
  }
};

bool has_modifier(const Operand& source) { return source.is_negated || source.is_absolute; }
bool is_accumulator(const Operand& operand) { return operand.file == File::accumulator; }
bool is_dword(const Operand& operand) { return operand.type == d || operand.type == ud; }
bool is_register(const Operand& operand) { return size_of(operand.file) != 0; }

void check_types(const Subject& s) {
  require(!s.has(q) && !s.has(uq) && !s.has(df), "{} has no 64-bit types", name_of(s.chip));
  for (const Operand& source : s.sources) {
    require(source.file != File::null, "a source is null");
    require(is_float(source.type) == s.has_floats(), "its sources mix integers and floats");
    require(&source == s.sources.data() || size_of(source.type) > 1, "only the first source may be a byte");
  }
  const Operation& operation = *s.step.operation;
  require(s.has_floats() ? operation.on_floats != nullptr : operation.on_integers != nullptr, "it cannot take {}",
          s.has_floats() ? "floats" : "integers");
  require(!operation.has(Operation::has_only_dwords) || s.all_operands([](const Operand& operand) {
    return is_dword(operand) || (operand.file == File::immediate && !is_float(operand.type));
  }),
          "its operands must be dwords");
  const bool may_convert =
      s.opcode == Opcode::mov || s.opcode == Opcode::cmp || s.opcode == Opcode::add || operation.on_integers == nullptr;
  require(may_convert || is_float(s.result.type) == s.has_floats(), "it cannot convert between integers and floats");
}

void check_modifiers(const Subject& s) {
  const Operation& operation = *s.step.operation;
  require(!operation.has(Operation::has_no_modifiers) || std::ranges::none_of(s.sources, has_modifier),
          "it takes no source modifiers");
  if (!operation.has(Operation::is_logical)) return;
  for (const Operand& source : s.sources)
    require(!source.is_absolute && !(source.is_negated && is_accumulator(source)),
            "a logical operation cannot take that modifier");
  require(s.control.condition < Condition::ov && !s.control.saturates, "a logical operation cannot take that modifier");
}

void check_extent(const Operand& operand, const Region& region) {
  if (operand.file == File::immediate || operand.has_address_for_each_row) return;
  require(region.first % kRegisterBytes + region.extent() <= 2 * kRegisterBytes,
          "an operand spans more than two registers");
  require(!is_register(operand) || operand.byte + region.extent() <= size_of(operand.file),
          "an operand runs past the last register");
}

void check_extents(const Subject& s) {
  check_extent(s.result, s.step.result);
  for (size_t i = 0; i < s.sources.size(); ++i) check_extent(s.sources[i], s.step.sources[i]);
  require(s.channels * s.execution_size() <= 2 * kRegisterBytes, "its execution type fills more than two registers");
}

void check_source_regions(const Subject& s) {
  if (s.step.form() == Form::ternary) return;
  for (size_t i = 0; i < s.sources.size(); ++i) {
    const Operand& source = s.sources[i];
    if (source.file == File::immediate) continue;
    const auto [vertical, width, horizontal] = source.strides;
    require(width <= s.channels, "a source is wider than the execution size");
    require(width != 1 || horizontal == 0, "a width of 1 needs a horizontal stride of 0");
    if (source.has_address_for_each_row) {
      require(i == 0, "only the first source may have an address for each row");
      continue;
    }
    require(width != s.channels || horizontal == 0 || vertical == width * horizontal,
            "a single row's vertical stride must be its width times its horizontal stride");
    require(s.channels != 1 || vertical == 0, "a single channel needs strides of 0");
    require(vertical != 0 || horizontal != 0 || width == 1, "strides of 0 need a width of 1");
    if (source.file != File::general) continue;
    const Region& region = s.step.sources[i];
    for (uint32_t first = 0; first < s.channels; first += width) {
      require(region.byte_of(first) / kRegisterBytes == region.byte_of(first + width - 1) / kRegisterBytes,
              "only the vertical stride may cross into another register");
    }
  }
}

void check_narrowing(const Subject& s) {
  if (s.channels == 1) return;
  const Operand& first = s.sources[0];
  const bool copies_bytes =
      s.opcode == Opcode::mov && size_of(first.type) == 1 && !has_modifier(first) && !s.control.saturates;
  if (s.result_size == 1 && copies_bytes) return;
  require(s.result_stride != 1, "only a plain copy may write packed bytes");
  if (s.has(hf) && is_float(s.result.type) != s.has_floats() && s.opcode != Opcode::cmp) {
    require(s.result_stride == 4 && s.result_offset % 4 == 0,
            "a conversion between integers and halves writes one result to each dword");
  }
  const uint32_t size = s.execution_size();
  if (s.result_size >= size || s.mixes_floats()) return;
  require(s.result_stride == size || (!s.is_strict && s.result_stride > size),
          "a result narrower than the execution type must be spaced as that type is");
  require(s.result_offset % size <= (s.result_size == 1 ? 1 : 0),
          "a result narrower than the execution type must be aligned as that type is");
}

void check_mixed_floats(const Subject& s) {
  if (!s.mixes_floats()) return;
  const bool is_move = s.opcode == Opcode::mov;
  require(is_move || is_xe_lp(s.chip), "only `mov` may mix floats and halves on {}", name_of(s.chip));
  for (const Operand& source : s.sources) {
    require(source.file != File::indirect, "mixed floats cannot be indirect");
    require(s.opcode != Opcode::math || source.type != hf || source.strides.horizontal > 1,
            "mixed maths needs its halves spaced");
    require(!is_accumulator(source) || s.result.type != hf || s.result_stride == 4,
            "halves made from an accumulator must be spaced");
  }
  if (s.channels == 1) return;
  const auto is_half_register = [](const Operand& source) { return source.type == hf && is_register(source); };
  if (s.result.type != hf)
    return require(is_move || s.channels <= 8 || std::ranges::none_of(s.sources, is_half_register),
                   "mixed floats with a float result have at most 8 channels");
  require(s.result_stride == 4 || (s.result_stride == 2 && s.result_offset % 16 == 0 && s.channels <= 8),
          "halves made from floats must be spaced, or fill at most one aligned oword");
}

void check_vector_immediates(const Subject& s) {
  if (!s.is_strict || (!s.has(v) && !s.has(uv) && !s.has(vf))) return;
  require(s.result_offset % 16 == 0, "a vector immediate needs a result that is aligned to 16 bytes");
  require(s.result_stride == (s.has(vf) ? 4 : 2),
          "a vector immediate needs a result that is spaced as its elements are");
}

// DG2's float pipe cannot move a value from one channel's place to another's.
void check_float_pipe(const Subject& s) {
  if (!is_xe_hpg(s.chip)) return;
  for (const Operand& source : s.sources)
    require(!source.has_address_for_each_row || !is_float(source.type),
            "a float source cannot have an address for each row");
  if (!is_float(s.result.type) || (!s.is_strict && s.mixes_floats())) return;
  require(
      s.all_operands([](const Operand& operand) { return operand.file <= File::indirect || is_accumulator(operand); }),
      "a float instruction can name no special register but an accumulator");
  for (size_t i = 0; i < s.sources.size(); ++i) {
    const Region& region = s.step.sources[i];
    if (!is_register(s.sources[i]) || region.shape == Region::Shape::scalar) continue;
    require(region.offsets == s.step.result.offsets && region.first % kRegisterBytes == s.result_offset,
            "a source of a float instruction must be a scalar, or have the result's stride and offset");
  }
}

// An instruction that writes two registers runs as two halves, so its first half must not overwrite a source of its
// second.
void check_overlap(const Subject& s) {
  const Region& result = s.step.result;
  if (s.result.file != File::general || s.channels * s.result_stride <= kRegisterBytes) return;
  Footprint written;
  Footprint read;
  for (uint32_t channel = 0; channel < s.channels / 2; ++channel) {
    written.add(result.byte_of(channel), s.result_size);
    for (size_t i = 0; i < s.sources.size(); ++i) {
      if (s.sources[i].file == File::general)
        read.add(s.step.sources[i].byte_of(s.channels / 2 + channel), size_of(s.sources[i].type));
    }
  }
  require(written.overlap(read).none(), "its first half overwrites a source of its second");
}

void check_multiplication(const Subject& s) {
  if (s.has_floats() || (s.opcode != Opcode::mul && s.opcode != Opcode::mad && s.opcode != Opcode::mac)) return;
  const Operand& first = s.sources[s.sources.size() - 2];
  const Operand& second = s.sources.back();
  require(!is_dword(first) || !is_dword(second), "{} cannot multiply two dwords", name_of(s.chip));
  require(!is_dword(second), "the dword must come before the word that multiplies it");
  require(!is_dword(first) || !has_modifier(second), "the word that multiplies a dword takes no modifier");
  if (s.opcode != Opcode::mul) return;
  require(std::ranges::none_of(s.sources, is_accumulator), "it cannot multiply an accumulator's integers");
  require(!is_dword(first) || (!s.control.saturates && !s.has_condition()),
          "a dword's product cannot saturate or set flags");
}

void check_accumulators(const Subject& s) {
  const Operation& operation = *s.step.operation;
  if (operation.has(Operation::sets_accumulator))
    require(s.channels * s.result_stride + s.result_offset <= kRegisterBytes, "the accumulator has room for 8 dwords");
  require(s.opcode != Opcode::dp4a || !is_accumulator(s.sources[0]) || !is_accumulator(s.sources[1]),
          "only one source may be an accumulator");
  require(s.all_operands([](const Operand& operand) { return !is_accumulator(operand) || size_of(operand.type) > 1; }),
          "an accumulator cannot hold bytes");
}

void check_maths(const Subject& s) {
  if (s.opcode != Opcode::math) return;
  const auto function = static_cast<MathFunction>(s.step.instruction.function);
  require(is_xe_lp(s.chip) || function <= MathFunction::cos, "{} has no such function", name_of(s.chip));
  require(s.result.file == File::general && std::ranges::none_of(s.sources, is_accumulator),
          "maths needs general registers");
  require(is_float(s.result.type) == s.has_floats(), "it cannot convert between integers and floats");
  if (!s.has_floats()) {
    require(s.sources[0].type == s.result.type && s.sources[1].type == s.result.type,
            "its operands must have one type");
    require(s.channels <= 8, "integer division has at most 8 channels");
  }
  require(
      is_xe_lp(s.chip) || s.channels == 1 || s.result.type != hf || s.step.sources[0].shape != Region::Shape::scalar,
      "maths on halves cannot take a scalar source (Wa_22016140776)");
  const Region& result = s.step.result;
  require(s.result_offset + result.extent() <= kRegisterBytes ||
              result.byte_of(s.channels / 2 - 1) / kRegisterBytes != result.byte_of(s.channels / 2) / kRegisterBytes,
          "maths must split its result evenly between two registers");
}

void check_conditions(const Subject& s) {
  if (s.opcode == Opcode::cmp) require(s.has_condition(), "it needs a condition");
  if (s.opcode == Opcode::sel)
    require(s.has_condition() != s.has_predicate(), "it needs a predicate or a condition, but not both");
  if (s.opcode == Opcode::csel)
    require(s.has_condition() && !s.has_predicate(), "it needs a condition and no predicate");
  if (s.opcode == Opcode::bfn || s.opcode == Opcode::bfi2) require(!s.control.saturates, "it cannot saturate");
  if (s.opcode == Opcode::bfi2) require(!s.has_condition(), "it takes no condition");
}

void check_opcode_types(const Subject& s) {
  const auto is_unsigned = [](const Operand& operand) { return operand.type == ud || operand.type == uw; };
  const auto is_like_result = [&](const Operand& operand) { return size_of(operand.type) == s.result_size; };
  switch (s.opcode) {
    case Opcode::csel: return require(s.all_operands(is_like_result), "its operands must have one size");
    case Opcode::bfn:
      return require(!s.is_strict || std::ranges::all_of(s.sources, is_unsigned), "its sources must be ud or uw");
    case Opcode::add3: return require(!s.has(b) && !s.has(ub), "it cannot take bytes");
    case Opcode::rol:
    case Opcode::ror:
      return require(is_unsigned(s.result) && s.sources[0].type == s.result.type, "it rotates ud to ud, or uw to uw");
    case Opcode::bfi2:
      return require(
          s.all_operands([&](const Operand& operand) { return operand.type == s.result.type && is_register(operand); }),
          "its operands must be registers of one type");
    default: return;
  }
}

void check_files(const Subject& s) {
  require(s.result.file != File::channel_enable && s.result.file != File::state,
          "the simulator does not model writing that register");
  require(s.step.form() != Form::ternary || s.result.file <= File::general || is_accumulator(s.result),
          "a ternary instruction cannot write that register");
}

}  // namespace

void check_legality(const Step& step, Chip chip, Rules rules) {
  const Subject subject{step, chip, rules == Rules::strict};
  for (const auto rule :
       {check_types, check_opcode_types, check_files, check_modifiers, check_conditions, check_extents,
        check_source_regions, check_narrowing, check_mixed_floats, check_vector_immediates, check_float_pipe,
        check_overlap, check_multiplication, check_accumulators, check_maths})
    rule(subject);
}

}  // namespace lanewise::xe::sim
