#include "target/xe/isa/footprint.h"

#include <algorithm>

#include "support/bits.h"
#include "target/xe/isa/message_kinds.h"

namespace lanewise::xe {

namespace {

Span whole_registers(uint32_t first, uint32_t count) {
  return {low_bits(count * kRegisterBytes), static_cast<uint8_t>(first), static_cast<uint8_t>(count)};
}

Span span_of(Extent extent) {
  const uint32_t offset = extent.first % kRegisterBytes;
  Span span = whole_registers(extent.first / kRegisterBytes, divide_up(offset + extent.size, kRegisterBytes));
  if (span.count <= 2) span.bytes = low_bits(extent.size) << offset;
  return span;
}

Span span_of(const Operand& operand, Strides strides, uint32_t channels) {
  const uint32_t size = size_of(operand.type);
  const uint32_t width = std::min<uint32_t>(strides.width, channels);
  const uint32_t rows = channels / width;
  const uint32_t last = (rows - 1) * strides.vertical + (width - 1) * strides.horizontal;
  Span span = span_of({operand.byte, static_cast<uint16_t>((last + 1) * size)});
  const bool has_gaps =
      (width > 1 && strides.horizontal > 1) || (rows > 1 && strides.vertical > (width - 1) * strides.horizontal + 1);
  if (!has_gaps || span.count > 2) return span;

  uint64_t row = 0;
  for (uint32_t i = 0; i < width; ++i) row |= low_bits(size) << (i * strides.horizontal * size);
  span.bytes = 0;
  for (uint32_t i = 0; i < rows; ++i)
    span.bytes |= row << (operand.byte % kRegisterBytes + i * strides.vertical * size);
  return span;
}

// Returns a bit for each 16-bit half of a flag register that holds any of these flag bits.
uint8_t flags_in(uint32_t first_bit, uint32_t count) {
  return (low_bits(divide_up(first_bit + count, 16U)) & ~low_bits(first_bit / 16)) & Registers::kFlags;
}

uint8_t flags_of_predicate(const Control& control) {
  if (control.predicate == Predicate::none) return 0;
  if (control.predicate == Predicate::anyv || control.predicate == Predicate::allv) return Registers::kFlags;
  const uint32_t group = 1U << (std::max(static_cast<uint32_t>(control.predicate) / 2, 1U) - 1);
  return flags_in(control.flag * 16 + control.first_channel / group * group, std::max<uint32_t>(control.size, group));
}

Span add_operand(const Operand& operand, Strides strides, const Instruction& instruction, Registers& registers,
                 Footprint& footprint) {
  Span span;
  switch (operand.file) {
    case File::null:
    case File::immediate: return {};
    case File::general: span = span_of(operand, strides, instruction.control.size); break;
    case File::indirect:
      span = instruction.reach.size != 0 ? span_of(instruction.reach) : whole_registers(0, kRegisterCount);
      footprint.reads.special |= Registers::kAddress;
      break;
    case File::address: registers.special |= Registers::kAddress; break;
    case File::accumulator: registers.special |= Registers::kAccumulators; break;
    case File::flag: {
      const uint32_t count = strides.vertical == 0 && strides.horizontal == 0 ? 1 : instruction.control.size;
      registers.special |= flags_in(operand.byte * 8, std::min(count * size_of(operand.type) * 8, 64U));
      break;
    }
    case File::channel_enable:
    case File::state:
    case File::control: footprint.stands_alone = true; break;
  }
  return span;
}

void add_implicit_operands(const Instruction& instruction, Footprint& footprint) {
  using enum Opcode;
  const Opcode opcode = instruction.opcode;
  const Control& control = instruction.control;
  footprint.reads.special |= flags_of_predicate(control);
  if (control.condition != Condition::none && opcode != sel && opcode != csel)
    footprint.writes.special |= flags_in(control.flag * 16 + control.first_channel, control.size);
  if (opcode == mac || opcode == mach) footprint.reads.special |= Registers::kAccumulators;
  if (control.writes_accumulator || opcode == mach || opcode == addc || opcode == subb)
    footprint.writes.special |= Registers::kAccumulators;
}

// Widens the footprint to whole registers where two sources share a register. Tiger Lake may reuse its copy of a
// register that it has just read, even though other bytes of that register have since changed.
void allow_for_read_suppression(const Instruction& instruction, Footprint& footprint) {
  const auto widened = [](const Span& span) { return whole_registers(span.first, span.count); };
  if (instruction.opcode == Opcode::math) footprint.result = widened(footprint.result);
  // Wa_14018126777
  for (size_t i = 0; i < footprint.sources.size(); ++i) {
    Span& one = footprint.sources[i];
    Span& other = footprint.sources[(i + 1) % footprint.sources.size()];
    if (!widened(one).overlaps(other)) continue;
    one = widened(one);
    other = widened(other);
  }
}

void add_operands(const Instruction& instruction, Chip chip, Footprint& footprint) {
  for (size_t i = 0; i < footprint.sources.size(); ++i) {
    const Operand& source = instruction.sources[i];
    footprint.sources[i] = add_operand(source, source.strides, instruction, footprint.reads, footprint);
  }
  const Strides strides = {.vertical = instruction.result.strides.horizontal};
  footprint.result = add_operand(instruction.result, strides, instruction, footprint.writes, footprint);
  add_implicit_operands(instruction, footprint);
  if (is_xe_lp(chip)) allow_for_read_suppression(instruction, footprint);
}

Span payload(const Operand& operand, uint32_t length) {
  return operand.file == File::general ? whole_registers(operand.byte / kRegisterBytes, length) : Span{};
}

void add_message(const Instruction& instruction, Footprint& footprint) {
  const Message& message = instruction.message;
  footprint.sources[0] = payload(instruction.sources[0], message.first_length());
  footprint.sources[1] = payload(instruction.sources[1], message.second_length);
  footprint.result = payload(instruction.result, message.result_length());
  if (message.has_descriptor_in_a0 || message.extended_in_a0) footprint.reads.special |= Registers::kAddress;
  if (!is_for_shared_memory(message)) return;
  if (is_fence(message))
    footprint.reads.special |= Registers::kSharedLoads;
  else if (footprint.result.count != 0)
    footprint.writes.special |= Registers::kSharedLoads;
}

}  // namespace

bool Span::overlaps(const Span& other) const {
  if (first >= other.first + other.count || other.first >= first + count) return false;
  if (count > 2 || other.count > 2) return count != 0 && other.count != 0;
  if (first == other.first) return (bytes & other.bytes) != 0;
  return (first < other.first ? bytes >> kRegisterBytes & other.bytes : other.bytes >> kRegisterBytes & bytes) != 0;
}

void Registers::add(const Span& span) {
  const uint32_t first = span.first;
  const uint32_t end = first + span.count;
  general[0] |= low_bits(end) & ~low_bits(first);
  general[1] |= low_bits(std::max(end, 64U) - 64) & ~low_bits(std::max(first, 64U) - 64);
}

Footprint::Footprint(const Instruction& instruction, Chip chip) : pipe(pipe_of(instruction, chip)) {
  if (is_send(instruction))
    add_message(instruction, *this);
  else if (instruction.opcode == Opcode::sync && instruction.sources[0].file == File::general)
    sources[0] = payload(instruction.sources[0], 1);
  else
    add_operands(instruction, chip, *this);
  for (const Span& source : sources) reads.add(source);
  writes.add(result);
}

}  // namespace lanewise::xe
