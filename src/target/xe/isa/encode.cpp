#include <algorithm>

#include "support/error.h"
#include "target/xe/isa/compaction.h"
#include "target/xe/isa/encoding.h"

namespace lanewise::xe {
namespace {

using namespace fields;

// Returns the distance from each element to the next, if that is always the same.
std::optional<uint8_t> even_stride(Strides strides, uint32_t size) {
  if (strides.width == 1) return strides.vertical;
  if (strides.width >= size || strides.vertical == strides.width * strides.horizontal) return strides.horizontal;
  return std::nullopt;
}

class Encoder {
 public:
  Encoder(const Instruction& instruction, Chip chip)
      : instruction_(instruction), control_(instruction.control), chip_(chip) {}

  Bits run() {
    const OpcodeInfo& opcode = info(instruction_.opcode);
    require(opcode.is_on(chip_), "opcode");
    put(kOpcode, opcode.number, "opcode");
    put_annotation();
    put_control();
    if (opcode.form != Form::basic && opcode.form != Form::ternary) {
      require(control_.condition == Condition::none && !control_.saturates && !control_.writes_accumulator, "modifier");
      require(opcode.form == Form::send || instruction_.result.file == File::null, "result");
    }
    for (uint32_t i = source_count(instruction_); i < instruction_.sources.size(); ++i) {
      require(instruction_.sources[i].file == File::null, "extra source");
    }
    switch (opcode.form) {
      case Form::bare: break;
      case Form::sync: put_sync(); break;
      case Form::branch: put_branch(); break;
      case Form::send: put_send(); break;
      case Form::basic: put_basic(); break;
      case Form::ternary: put_ternary(); break;
    }
    return bits_;
  }

 private:
  [[noreturn]] void refuse(std::string_view what) const {
    internal_error("{} cannot encode the {} of `{}`", name_of(chip_), what, format({instruction_, 16}, 0, chip_));
  }
  void require(bool fits, std::string_view what) const {
    if (!fits) refuse(what);
  }

  void put(Field field, uint64_t value, std::string_view what) {
    require(value <= low_bits(field.width), what);
    bits_ |= field.of(value);
  }
  void put_flag(Field field, bool value, std::string_view what = "option") { put(field, value ? 1 : 0, what); }

  uint32_t logarithm(uint32_t value, uint32_t most, std::string_view what) const {
    require(std::has_single_bit(value) && value <= most, what);
    return trailing_zeros(value);
  }
  uint32_t stride_number(uint32_t stride) const { return stride == 0 ? 0 : logarithm(stride, 32, "region") + 1; }

  void put_annotation() {
    const auto [distance, pipe, use, token] = instruction_.annotation;
    require(distance < 8 && token < 16, "annotation");
    require(pipe == Annotation::Pipe::implied || is_xe_hpg(chip_), "annotation");
    if (use == Annotation::Token::none) {
      if (distance != 0) bits_ |= kAnnotation.of(kPipeTags[static_cast<size_t>(pipe)] | distance);
    } else if (distance == 0) {
      bits_ |= kAnnotation.of(kTokenTags[static_cast<size_t>(use)] | token);
    } else {
      require(use == token_beside_distance(instruction_.opcode), "annotation");
      require(pipe == Annotation::Pipe::implied || pipe == pipe_beside_token(instruction_.opcode, chip_), "annotation");
      bits_ |= kAnnotation.of(kDistanceAndToken | distance << 4 | token);
    }
  }

  void put_control() {
    put(kSize, logarithm(control_.size, 32, "size"), "size");
    require(control_.first_channel % 4 == 0, "first channel");
    put(kFirstChannel, control_.first_channel / 4, "first channel");
    put(kFlag, control_.flag, "flag");
    put(kPredicate, static_cast<uint8_t>(control_.predicate), "predicate");
    put_flag(kInverted, control_.is_inverted);
    put_flag(kUnmasked, control_.is_unmasked);
    put_flag(kAtomic, control_.is_atomic);
    put_flag(kWritesAccumulator, control_.writes_accumulator);
    put_flag(kSaturates, control_.saturates);
  }

  void put_type(const OperandFields& fields, const Operand& operand) {
    require(can_have_type(operand.file == File::immediate, operand.type), "type");
    bits_ |= fields.type.of(kTypeNumbers[static_cast<size_t>(operand.type)]);
  }

  void put_place(const OperandFields& fields, const Operand& operand) {
    require(operand.file != File::immediate, "immediate");
    put_flag(fields.is_absolute, operand.is_absolute, "modifier");
    put_flag(fields.is_negated, operand.is_negated, "modifier");
    if (operand.file == File::indirect) {
      put_flag(fields.is_indirect, true, "indirect operand");
      require(operand.byte % 2 == 0, "address");
      put(fields.address_word(), operand.byte / 2, "address");
      bits_ |= fields.displacement().of(static_cast<uint16_t>(operand.displacement));
      require(fields.displacement().signed_in(bits_) == operand.displacement, "displacement");
      return;
    }
    const RegisterFile& file = register_file(operand.file);
    require(operand.byte < file.count * file.bytes && operand.displacement == 0, "register");
    require(operand.byte % file.bytes % size_of(operand.type) == 0, "misaligned operand");
    put_flag(fields.is_general, operand.file == File::general);
    put(fields.number, file.first_number + operand.byte / file.bytes, "register");
    put(fields.offset, operand.byte % file.bytes, "offset");
  }

  void put_immediate(const OperandFields& fields, const Operand& operand) {
    const uint32_t size = immediate_size(operand.type);
    require(operand.bits <= low_bits(8 * size) && !operand.is_negated && !operand.is_absolute, "immediate");
    put_flag(fields.is_immediate, true, "immediate");
    if (size == 8 && source_count(instruction_) == 1) {
      require(kCondition.in(bits_) == 0, "64-bit immediate");
      bits_ |= kWideImmediate.of(operand.bits);
      return;
    }
    require(8 * size <= fields.immediate.width, "immediate");
    // The hardware reads a 16-bit immediate from both halves of the field.
    bits_ |= fields.immediate.of(size == 2 ? operand.bits * 0x10001 : operand.bits);
  }

  uint32_t result_stride() const {
    const Operand& result = instruction_.result;
    require(result.strides.horizontal != 0 || result.file == File::null, "result's stride");
    return std::max<uint32_t>(result.strides.horizontal, 1);
  }

  void put_basic() {
    if (instruction_.opcode == Opcode::math) {
      put(kFunction, instruction_.function, "function");
      require(!kMathNames[instruction_.function].empty() && control_.condition == Condition::none, "function");
    } else {
      put(kCondition, static_cast<uint8_t>(control_.condition), "condition");
    }
    require(instruction_.opcode != Opcode::math || !has_indirect_operand(instruction_), "indirect operand");
    put_type(kResult, instruction_.result);
    put_place(kResult, instruction_.result);
    put(kResult.horizontal, stride_number(result_stride()), "result's stride");
    const uint32_t count = source_count(instruction_);
    for (uint32_t i = 0; i < count; ++i) {
      const Operand& source = instruction_.sources[i];
      put_type(kSources[i], source);
      if (source.file == File::immediate && i + 1 == count) {
        put_immediate(kSources[i], source);
      } else {
        put_place(kSources[i], source);
        put_region(kSources[i], source);
      }
    }
  }

  void put_region(const OperandFields& fields, const Operand& source) {
    require(!source.has_address_for_each_row || source.file == File::indirect, "region");
    bits_ |= fields.vertical.of(source.has_address_for_each_row ? kAddressForEachRow
                                                                : stride_number(source.strides.vertical));
    put(fields.width, logarithm(source.strides.width, 16, "region"), "region");
    put(fields.horizontal, stride_number(source.strides.horizontal), "region");
  }

  void put_ternary() {
    const Operand& result = instruction_.result;
    require(instruction_.opcode != Opcode::csel || control_.predicate == Predicate::none, "predicate");
    const bool has_truth_table = instruction_.opcode == Opcode::bfn;
    if (has_truth_table) {
      bits_ |= kTruthTable.of(instruction_.function);
      const auto index = std::ranges::find(kBooleanConditions, control_.condition) - kBooleanConditions.begin();
      put(kBooleanCondition, static_cast<uint64_t>(index), "condition");
    } else {
      put(kCondition, static_cast<uint8_t>(control_.condition), "condition");
    }
    put_flag(kTernaryIsFloat, is_float(result.type));
    put_type(kTernaryResult, result);
    put_place(kTernaryResult, result);
    require(kTernaryResult.offset.in(bits_) % ternary_result_alignment(chip_) == 0, "result's offset");
    put(kTernaryResult.horizontal, result_stride() - 1, "result's stride");
    for (size_t i = 0; i < kTernarySources.size(); ++i) {
      const Operand& source = instruction_.sources[i];
      require(is_float(source.type) == is_float(result.type) && !is_vector_immediate(source.type), "mixture of types");
      require(!has_truth_table || !(source.is_negated || source.is_absolute), "modifier");
      put_type(kTernarySources[i], source);
      if (source.file == File::immediate) {
        put_immediate(kTernarySources[i], source);
      } else {
        put_place(kTernarySources[i], source);
        put_ternary_region(kTernarySources[i], source.strides);
      }
    }
  }

  // Keeps the region's strides if the encoding can hold them, and otherwise finds others that select the same elements.
  void put_ternary_region(const OperandFields& fields, Strides strides) {
    const bool has_vertical = fields.vertical.of(1) != 0;
    const auto vertical_number = [&] {
      return static_cast<size_t>(std::ranges::find(kTernaryVerticalStrides, strides.vertical) -
                                 kTernaryVerticalStrides.begin());
    };
    if (!has_vertical || vertical_number() == kTernaryVerticalStrides.size() ||
        strides.width != implied_width(strides.vertical, strides.horizontal)) {
      const std::optional<uint8_t> stride = even_stride(strides, control_.size);
      if (!stride) refuse("region");
      strides = {.vertical = static_cast<uint8_t>(*stride == 0 ? 0 : 8), .horizontal = *stride};
      if (has_vertical && *stride == 1 && is_xe_hpg(chip_)) strides = {1, 1, 0};
    }
    bits_ |= fields.vertical.of(vertical_number());
    put(fields.horizontal, stride_number(strides.horizontal), "region");
  }

  void put_sync() {
    put(kFunction, instruction_.function, "function");
    require(!kSyncNames[instruction_.function].empty(), "function");
    put(kResult.horizontal, 1, "result");
    const Operand& tokens = instruction_.sources[0];
    if (tokens.file == File::null) return;
    require(tokens.file == File::immediate && can_name_tokens(instruction_.function), "source");
    put(kSources[0].type, kTypeNumbers[static_cast<size_t>(DataType::ud)], "source");
    put_flag(kSources[0].is_immediate, true);
    put({kImmediate.shift, 16}, tokens.bits, "tokens");
  }

  void put_branch() {
    require(!instruction_.has_branch_control || can_have_branch_control(instruction_.opcode), "branch control");
    put_flag(kBranchControl, instruction_.has_branch_control);
    bits_ |= kHasJip.of(1) | kJip.of(static_cast<uint32_t>(instruction_.jip));
    if (has_uip(instruction_.opcode)) bits_ |= kHasUip.of(1) | kUip.of(static_cast<uint32_t>(instruction_.uip));
  }

  void put_payload(const OperandFields& fields, const Operand& operand) {
    require(operand.file == File::general || operand.file == File::null, "payload");
    put_place({.is_general = fields.is_general, .number = fields.number}, operand);
  }

  void put_send() {
    const Message& message = instruction_.message;
    put_payload(kResult, instruction_.result);
    put_payload(kSources[0], instruction_.sources[0]);
    put_payload(kSources[1], instruction_.sources[1]);
    require(has_unit(message.unit, chip_), "unit");
    put(kUnit, static_cast<uint8_t>(message.unit), "unit");
    put_flag(kEndsThread, message.ends_thread);
    put_flag(kSerializes, message.is_serialized);
    put_flag(kDescriptorInA0, message.has_descriptor_in_a0);
    require(!message.has_descriptor_in_a0 || message.descriptor == 0, "descriptor");
    bits_ |= kDescriptor.of(message.descriptor);
    put(kSecondLength, message.second_length, "second payload's length");
    if (message.extended_in_a0) {
      require(message.extended == 0, "extended descriptor");
      require(message.a0_is_surface_offset ? is_xe_hpg(chip_) : message.second_length == 0, "extended descriptor");
      put_flag(kExtendedInA0, true);
      put(kExtendedDword, *message.extended_in_a0, "extended descriptor");
      put_flag(kExtendedIsOffset, message.a0_is_surface_offset);
    } else {
      require((message.extended & low_bits(kExtendedShift)) == 0 && !message.a0_is_surface_offset,
              "extended descriptor");
      bits_ |= kExtended.of(message.extended >> kExtendedShift);
    }
  }

  const Instruction& instruction_;
  const Control& control_;
  Chip chip_;
  Bits bits_ = 0;
};

// Returns whether the encoder tries to compact this opcode. These are the opcodes that Intel's own tools compact.
bool has_compacted_form(Opcode opcode) {
  const Form form = info(opcode).form;
  return (form == Form::basic && opcode != Opcode::math) || form == Form::ternary || form == Form::sync;
}

template <class Word>
void append(Word word, std::vector<std::byte>& bytes) {
  const auto piece = std::bit_cast<std::array<std::byte, sizeof(Word)>>(word);
  bytes.insert(bytes.end(), piece.begin(), piece.end());
}

}  // namespace

void encode(const Instruction& instruction, Chip chip, bool may_compact, std::vector<std::byte>& bytes) {
  const Bits bits = Encoder(instruction, chip).run();
  if (may_compact && has_compacted_form(instruction.opcode)) {
    if (const std::optional<uint64_t> compacted = compact(bits, info(instruction.opcode).form, chip)) {
      append(*compacted, bytes);
      return;
    }
  }
  append(bits, bytes);
}

}  // namespace lanewise::xe
