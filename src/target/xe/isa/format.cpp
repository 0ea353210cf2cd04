#include <fmt/format.h>
#include <fmt/ranges.h>

#include "target/xe/isa/encoding.h"
#include "target/xe/isa/fields.h"

namespace lanewise::xe {
namespace {

using namespace fields;

// The encoder's error messages quote invalid instructions, so a number may be out of range.
template <class Number>
std::string_view name_in(const std::array<std::string_view, 16>& names, Number number) {
  return static_cast<size_t>(number) < names.size() ? names[static_cast<size_t>(number)] : "?";
}

std::string flag_of(const Control& control) { return fmt::format("f{}.{}", control.flag / 2, control.flag % 2); }

std::string predicate_of(const Control& control) {
  if (control.predicate == Predicate::none) return control.is_unmasked ? "(W)" : "";
  return fmt::format("({}{}{}{}{})", control.is_unmasked ? "W&" : "", control.is_inverted ? "~" : "", flag_of(control),
                     control.predicate == Predicate::normal ? "" : ".", name_in(kPredicateNames, control.predicate));
}

std::string mnemonic_of(const Instruction& instruction) {
  const std::string_view name = name_of(instruction.opcode);
  switch (instruction.opcode) {
    case Opcode::math: return fmt::format("math.{}", name_in(kMathNames, instruction.function));
    case Opcode::sync: return fmt::format("sync.{}", name_in(kSyncNames, instruction.function));
    case Opcode::bfn: return fmt::format("bfn.0x{:02X}", instruction.function);
    case Opcode::send:
    case Opcode::sendc: return fmt::format("{}.{}", name, name_in(kUnitNames, instruction.message.unit));
    default: return fmt::format("{}{}", name, instruction.has_branch_control ? ".b" : "");
  }
}

std::string place_of(const Operand& operand) {
  if (operand.file == File::immediate) {
    const bool is_decimal = is_signed_integer(operand.type) && !is_vector_immediate(operand.type);
    return is_decimal ? fmt::to_string(sign_extend(operand.bits, 8 * size_of(operand.type)))
                      : fmt::format("0x{:X}", operand.bits);
  }
  if (operand.file == File::indirect) {
    if (operand.displacement == 0) return fmt::format("r[a0.{}]", operand.byte / 2);
    return fmt::format("r[a0.{},{}]", operand.byte / 2, operand.displacement);
  }
  const RegisterFile& file = register_file(operand.file);
  const uint32_t element = operand.byte % file.bytes / size_of(operand.type);
  if (operand.file == File::null || operand.file == File::channel_enable) {
    return element == 0 ? std::string(file.name) : fmt::format("{}.{}", file.name, element);
  }
  return fmt::format("{}{}.{}", file.name, operand.byte / file.bytes, element);
}

std::string result_of(const Instruction& instruction) {
  const Operand& result = instruction.result;
  return fmt::format("{}{}<{}>:{}", instruction.control.saturates ? "(sat)" : "", place_of(result),
                     result.strides.horizontal, name_of(result.type));
}

std::string region_of(const Instruction& instruction, uint32_t index) {
  const Operand& source = instruction.sources[index];
  const auto [vertical, width, horizontal] = source.strides;
  if (source.file == File::immediate) return "";
  if (source.has_address_for_each_row) return fmt::format("<{},{}>", width, horizontal);
  if (info(instruction.opcode).form != Form::ternary) return fmt::format("<{};{},{}>", vertical, width, horizontal);
  if (index == 2) return fmt::format("<{}>", width == 1 ? vertical : horizontal);
  return fmt::format("<{};{}>", vertical, horizontal);
}

std::string source_of(const Instruction& instruction, uint32_t index) {
  const Operand& source = instruction.sources[index];
  const std::string_view minus = is_bitwise(instruction.opcode) ? "~" : "-";
  return fmt::format("{}{}{}{}:{}", source.is_negated ? minus : "", source.is_absolute ? "(abs)" : "", place_of(source),
                     region_of(instruction, index), name_of(source.type));
}

std::string payload_of(const Operand& operand) {
  return operand.file == File::null ? "null" : fmt::format("r{}", operand.byte / kRegisterBytes);
}

// Tiger Lake's syntax has the second payload's length in the extended descriptor, and DG2's after the register.
std::vector<std::string> send_operands(const Instruction& send, Chip chip) {
  const Message& message = send.message;
  std::string second = payload_of(send.sources[1]);
  uint32_t extended = message.extended;
  if (is_xe_lp(chip)) {
    extended |= uint32_t{message.second_length} << kSecondLengthShift;
  } else if (!message.extended_in_a0 || message.a0_is_surface_offset) {
    second += fmt::format(":{}", message.second_length);
  }
  return {payload_of(send.result), payload_of(send.sources[0]), second,
          message.extended_in_a0 ? fmt::format("a0.{}", *message.extended_in_a0) : fmt::format("0x{:X}", extended),
          message.has_descriptor_in_a0 ? "a0.0" : fmt::format("0x{:08X}", message.descriptor)};
}

std::string tokens_of(const Operand& source) {
  if (source.file != File::immediate) return payload_of(source);
  std::vector<std::string> tokens;
  for (uint64_t rest = source.bits; rest != 0; rest &= rest - 1)
    tokens.push_back(fmt::format("${}", trailing_zeros(rest)));
  return fmt::format("({})", fmt::join(tokens, ","));
}

std::vector<std::string> operands_of(const Instruction& instruction, uint32_t address, Chip chip) {
  const auto label = [&](int32_t offset) { return fmt::format("L{}", int64_t{address} + offset); };
  switch (info(instruction.opcode).form) {
    case Form::bare: return {};
    case Form::sync: return {tokens_of(instruction.sources[0])};
    case Form::send: return send_operands(instruction, chip);
    case Form::branch:
      if (has_uip(instruction.opcode)) return {label(instruction.jip), label(instruction.uip)};
      return {label(instruction.jip)};
    case Form::basic:
    case Form::ternary: break;
  }
  std::vector<std::string> operands = {result_of(instruction)};
  for (uint32_t i = 0; i < source_count(instruction); ++i) operands.push_back(source_of(instruction, i));
  return operands;
}

std::vector<std::string> options_of(const Decoded& decoded) {
  constexpr std::array<std::string_view, 5> kPipes = {"", "A", "F", "I", "L"};
  constexpr std::array<std::string_view, 4> kUses = {"", "", ".src", ".dst"};
  const Instruction& instruction = decoded.instruction;
  const auto [distance, pipe, use, token] = instruction.annotation;
  std::vector<std::string> options;
  if (instruction.control.writes_accumulator) options.emplace_back("AccWrEn");
  if (instruction.control.is_atomic) options.emplace_back("Atomic");
  if (decoded.size == 8 && info(instruction.opcode).form != Form::bare) options.emplace_back("Compacted");
  if (instruction.message.ends_thread) options.emplace_back("EOT");
  if (instruction.message.is_serialized) options.emplace_back("Serialize");
  if (instruction.message.a0_is_surface_offset) options.emplace_back("ExBSO");
  if (distance != 0) options.push_back(fmt::format("{}@{}", kPipes[static_cast<size_t>(pipe)], distance));
  if (use != Annotation::Token::none) options.push_back(fmt::format("${}{}", token, kUses[static_cast<size_t>(use)]));
  return options;
}

}  // namespace

std::string format(const Decoded& decoded, uint32_t address, Chip chip) {
  const Instruction& instruction = decoded.instruction;
  const Control& control = instruction.control;
  const Form form = info(instruction.opcode).form;
  std::string head = mnemonic_of(instruction);
  if (form != Form::bare && form != Form::sync && instruction.opcode != Opcode::jmpi) {
    head += fmt::format(" ({}|M{})", control.size, control.first_channel);
  }
  if (control.condition != Condition::none) {
    head += fmt::format(" ({}){}", name_in(kConditionNames, control.condition), flag_of(control));
  }
  std::string text = fmt::format("{:<9} {:<22}", form == Form::bare ? "" : predicate_of(control), head);
  const int column = form == Form::send ? 6 : 16;
  for (const std::string& operand : operands_of(instruction, address, chip))
    text += fmt::format(" {:<{}}", operand, column);
  if (const std::vector<std::string> options = options_of(decoded); !options.empty()) {
    text += fmt::format(" {{{}}}", fmt::join(options, ","));
  }
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

}  // namespace lanewise::xe
