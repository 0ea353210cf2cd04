#include <algorithm>
#include <cstring>

#include "support/error.h"
#include "target/xe/isa/compaction.h"
#include "target/xe/isa/encoding.h"

namespace lanewise::xe {
namespace {

using namespace fields;

Opcode opcode_numbered(uint32_t number, Chip chip) {
  const auto* const found = std::ranges::find(kOpcodes, number, &OpcodeInfo::number);
  if (found == kOpcodes.end() || !found->is_on(chip)) {
    fail("{:#04x} is not an opcode that Lanewise knows on {}", number, name_of(chip));
  }
  return static_cast<Opcode>(found - kOpcodes.begin());
}

uint8_t stride_numbered(uint32_t number) { return static_cast<uint8_t>((1U << number) >> 1); }

class Decoder {
 public:
  Decoder(Bits bits, Opcode opcode, Chip chip) : bits_(bits), chip_(chip) { instruction_.opcode = opcode; }

  Instruction run() {
    require(!kBreakpoint.is_set(bits_), "a breakpoint");
    read_annotation();
    read_control();
    switch (info(instruction_.opcode).form) {
      case Form::bare: break;
      case Form::sync: read_sync(); break;
      case Form::branch: read_branch(); break;
      case Form::send: read_send(); break;
      case Form::basic: read_basic(); break;
      case Form::ternary: read_ternary(); break;
    }
    return instruction_;
  }

 private:
  [[noreturn]] void refuse(std::string_view what) const { fail("`{}` has {}", name_of(instruction_.opcode), what); }
  void require(bool is_valid, std::string_view what) const {
    if (!is_valid) refuse(what);
  }

  void read_annotation() {
    const uint8_t byte = kAnnotation.byte_in(bits_);
    if (byte == 0) return;
    Annotation& annotation = instruction_.annotation;
    const auto token = static_cast<uint8_t>(byte & 0xf);
    if ((byte & kDistanceAndToken) != 0) {
      annotation = {static_cast<uint8_t>(byte >> 4 & 7), pipe_beside_token(instruction_.opcode, chip_),
                    token_beside_distance(instruction_.opcode), token};
      require(annotation.distance != 0, "a reserved annotation");
    } else if (const auto* use = std::find(kTokenTags.begin() + 1, kTokenTags.end(), byte & 0xf0);
               use != kTokenTags.end()) {
      annotation = {.use = static_cast<Annotation::Token>(use - kTokenTags.begin()), .token = token};
    } else {
      const auto pipes = std::span(kPipeTags).first(is_xe_hpg(chip_) ? kPipeTags.size() : 1);
      const auto pipe = std::ranges::find(pipes, byte & 0xf8);
      annotation = {static_cast<uint8_t>(byte & 7), static_cast<Annotation::Pipe>(pipe - pipes.begin())};
      require(pipe != pipes.end() && annotation.distance != 0, "a reserved annotation");
    }
  }

  void read_control() {
    Control& control = instruction_.control;
    require(kSize.in(bits_) <= 5, "a reserved size");
    control.size = static_cast<uint8_t>(1U << kSize.in(bits_));
    control.first_channel = static_cast<uint8_t>(4 * kFirstChannel.in(bits_));
    control.flag = kFlag.byte_in(bits_);
    control.predicate = static_cast<Predicate>(kPredicate.in(bits_));
    require(control.predicate <= Predicate::all32h, "a reserved predicate");
    control.is_inverted = kInverted.is_set(bits_);
    control.is_unmasked = kUnmasked.is_set(bits_);
    control.is_atomic = kAtomic.is_set(bits_);
  }

  void read_result_modifiers() {
    instruction_.control.saturates = kSaturates.is_set(bits_);
    instruction_.control.writes_accumulator = kWritesAccumulator.is_set(bits_);
  }

  void read_condition() {
    require(!kCondition.is_set(bits_) || !kConditionNames[kCondition.in(bits_)].empty(), "a reserved condition");
    instruction_.control.condition = static_cast<Condition>(kCondition.in(bits_));
  }

  DataType type_of(uint32_t number, bool is_immediate) const {
    const std::optional<DataType> type = type_numbered(number, is_immediate);
    if (!type) refuse("a reserved type");
    return *type;
  }

  Operand place(const OperandFields& fields, DataType type) const {
    Operand operand{
        .type = type, .is_negated = fields.is_negated.is_set(bits_), .is_absolute = fields.is_absolute.is_set(bits_)};
    if (fields.is_indirect.is_set(bits_)) {
      operand.file = File::indirect;
      operand.byte = static_cast<uint16_t>(2 * fields.address_word().in(bits_));
      operand.displacement = static_cast<int16_t>(fields.displacement().signed_in(bits_));
      return operand;
    }
    const uint32_t number = fields.number.in(bits_);
    const uint32_t offset = fields.offset.in(bits_);
    const auto* const file = std::ranges::find_if(kRegisterFiles, [&](const RegisterFile& candidate) {
      return (candidate.file == File::general) == fields.is_general.is_set(bits_) &&
             number - candidate.first_number < candidate.count;
    });
    require(file != kRegisterFiles.end() && offset < file->bytes, "a register that Lanewise does not know");
    require(offset % size_of(type) == 0, "an operand that is not aligned to its type");
    operand.file = file->file;
    operand.byte = static_cast<uint16_t>((number - file->first_number) * file->bytes + offset);
    return operand;
  }

  Operand immediate(const OperandFields& fields, DataType type) const {
    const uint32_t size = immediate_size(type);
    Operand operand{.bits = fields.immediate.in(bits_)&low_bits(8 * size), .file = File::immediate, .type = type};
    if (size == 8 && source_count(instruction_) == 1 && instruction_.opcode != Opcode::math) {
      operand.bits = kWideImmediate.in(bits_);
    } else {
      require(8 * size <= fields.immediate.width, "an immediate that is too wide");
    }
    return operand;
  }

  void read_basic() {
    if (instruction_.opcode == Opcode::math) {
      instruction_.function = kFunction.byte_in(bits_);
      require(!kMathNames[instruction_.function].empty(), "a function that Lanewise does not know");
    }
    read_result_modifiers();
    instruction_.result = place(kResult, type_of(kResult.type.in(bits_), false));
    instruction_.result.strides.horizontal = stride_numbered(kResult.horizontal.in(bits_));
    require(instruction_.result.strides.horizontal != 0, "a result whose stride is 0");
    const uint32_t count = source_count(instruction_);
    for (uint32_t i = 0; i < count; ++i) instruction_.sources[i] = basic_source(kSources[i], i + 1 == count);
    require(instruction_.opcode != Opcode::math || !has_indirect_operand(instruction_), "an indirect operand");
    const Operand& first = instruction_.sources[0];
    const bool has_wide_immediate = first.file == File::immediate && size_of(first.type) == 8;
    if (instruction_.opcode != Opcode::math && !has_wide_immediate) read_condition();
  }

  Operand basic_source(const OperandFields& fields, bool is_last) const {
    const bool is_immediate = fields.is_immediate.is_set(bits_);
    const DataType type = type_of(fields.type.in(bits_), is_immediate);
    require(is_last || !is_immediate, "an immediate before its last source");
    if (is_immediate) return immediate(fields, type);
    Operand source = place(fields, type);
    const auto vertical = static_cast<uint32_t>(fields.vertical.in(bits_));
    source.has_address_for_each_row = source.file == File::indirect && vertical == kAddressForEachRow;
    require(fields.width.in(bits_) <= 4 && (vertical <= 6 || source.has_address_for_each_row), "a reserved region");
    source.strides = {stride_numbered(source.has_address_for_each_row ? 0 : vertical),
                      static_cast<uint8_t>(1U << fields.width.in(bits_)), stride_numbered(fields.horizontal.in(bits_))};
    return source;
  }

  DataType ternary_type(const OperandFields& fields) const {
    return type_of(kTernaryIsFloat.in(bits_) << fields.type.width | fields.type.in(bits_), false);
  }

  void read_ternary() {
    require(instruction_.opcode != Opcode::csel || instruction_.control.predicate == Predicate::none, "a predicate");
    if (instruction_.opcode == Opcode::bfn) {
      instruction_.function = static_cast<uint8_t>(kTruthTable.in(bits_));
      instruction_.control.condition = kBooleanConditions[kBooleanCondition.in(bits_)];
      bits_ &= ~(kTruthTable.of(0xff) | kBooleanCondition.mask());
    } else {
      read_condition();
    }
    read_result_modifiers();
    require(kTernaryResult.offset.in(bits_) % ternary_result_alignment(chip_) == 0, "a misaligned result");
    instruction_.result = place(kTernaryResult, ternary_type(kTernaryResult));
    instruction_.result.strides.horizontal = static_cast<uint8_t>(kTernaryResult.horizontal.in(bits_) + 1);
    for (size_t i = 0; i < kTernarySources.size(); ++i) instruction_.sources[i] = ternary_source(kTernarySources[i]);
  }

  Operand ternary_source(const OperandFields& fields) const {
    const DataType type = ternary_type(fields);
    if (fields.is_immediate.is_set(bits_)) {
      require(can_have_type(true, type), "a reserved type");
      return immediate(fields, type);
    }
    Operand source = place(fields, type);
    const uint8_t horizontal = stride_numbered(fields.horizontal.in(bits_));
    if (fields.vertical.of(1) == 0) {
      source.strides = {horizontal, 1, 0};
    } else {
      const uint8_t vertical = kTernaryVerticalStrides[fields.vertical.in(bits_)];
      require(vertical >= horizontal, "a reserved region");
      source.strides = {vertical, implied_width(vertical, horizontal), horizontal};
    }
    return source;
  }

  void read_sync() {
    instruction_.function = kFunction.byte_in(bits_);
    require(!kSyncNames[instruction_.function].empty(), "a function that Lanewise does not know");
    if (!kSources[0].is_immediate.is_set(bits_)) return;
    require(can_name_tokens(instruction_.function) && kImmediate.in(bits_) <= 0xffff, "a reserved source");
    instruction_.sources[0] = {.bits = kImmediate.in(bits_), .file = File::immediate};
  }

  void read_branch() {
    require(kHasJip.is_set(bits_), "its target in a register");
    instruction_.jip = kJip.signed_in(bits_);
    if (has_uip(instruction_.opcode)) instruction_.uip = kUip.signed_in(bits_);
    instruction_.has_branch_control = can_have_branch_control(instruction_.opcode) && kBranchControl.is_set(bits_);
  }

  Operand payload(const OperandFields& fields) const {
    const Operand operand = place({.is_general = fields.is_general, .number = fields.number}, DataType::ud);
    require(operand.file == File::general || operand.file == File::null, "a payload outside the general registers");
    return operand;
  }

  void read_send() {
    instruction_.result = payload(kResult);
    instruction_.sources = {payload(kSources[0]), payload(kSources[1])};
    Message& message = instruction_.message;
    message.unit = static_cast<Unit>(kUnit.in(bits_));
    require(has_unit(message.unit, chip_), "a unit that Lanewise does not know");
    message.ends_thread = kEndsThread.is_set(bits_);
    message.is_serialized = kSerializes.is_set(bits_);
    message.has_descriptor_in_a0 = kDescriptorInA0.is_set(bits_);
    if (!message.has_descriptor_in_a0) message.descriptor = static_cast<uint32_t>(kDescriptor.in(bits_));
    if (kExtendedInA0.is_set(bits_)) {
      message.extended_in_a0 = kExtendedDword.byte_in(bits_);
      message.a0_is_surface_offset = is_xe_hpg(chip_) && kExtendedIsOffset.is_set(bits_);
      if (!message.a0_is_surface_offset) return;
    } else {
      message.extended = static_cast<uint32_t>(kExtended.in(bits_) << kExtendedShift);
    }
    message.second_length = kSecondLength.byte_in(bits_);
  }

  Bits bits_;
  Chip chip_;
  Instruction instruction_;
};

}  // namespace

Decoded decode(std::span<const std::byte> bytes, Chip chip) {
  Bits bits = 0;
  if (!bytes.empty()) std::memcpy(&bits, bytes.data(), std::min(bytes.size(), sizeof(bits)));
  const bool is_compacted = kCompacted.is_set(bits);
  const uint32_t size = is_compacted ? 8 : 16;
  if (bytes.size() < size) fail("the code ends in the middle of an instruction");
  const Opcode opcode = opcode_numbered(kOpcode.in(bits), chip);
  if (is_compacted) {
    const Form form = info(opcode).form;
    if (form == Form::branch || form == Form::send) fail("`{}` has no compacted form", name_of(opcode));
    bits = form == Form::bare ? bits & kAnnotation.mask() : expand(static_cast<uint64_t>(bits), form, chip);
  }
  return {Decoder(bits, opcode, chip).run(), size};
}

}  // namespace lanewise::xe
