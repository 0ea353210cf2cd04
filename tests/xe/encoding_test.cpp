// Random instructions of every form go through our encoder and decoder, and through iga64's.

#include "target/xe/isa/encoding.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

#include "support/error.h"
#include "target/xe/isa/disassemble.h"
#include "target/xe/isa/fields.h"
#include "xe/intel_tools.h"

namespace lanewise::xe {
namespace {

using enum DataType;

// Generates instructions that fit the encoding's fields, although few of them would run.
class RandomInstructions {
 public:
  explicit RandomInstructions(Chip chip) : chip_(chip), random_(static_cast<uint32_t>(chip)) {}

  Instruction next(Opcode opcode) {
    Instruction instruction{.opcode = opcode, .annotation = annotation(opcode)};
    switch (info(opcode).form) {
      case Form::bare: instruction.annotation = {}; break;
      case Form::sync: make_sync(instruction); break;
      case Form::branch: make_branch(instruction); break;
      case Form::send: make_send(instruction); break;
      case Form::basic: make_basic(instruction); break;
      case Form::ternary: make_ternary(instruction); break;
    }
    return instruction;
  }

 private:
  uint8_t below(uint32_t limit) { return static_cast<uint8_t>(random_() % limit); }
  bool one_in(uint32_t count) { return below(count) == 0; }
  template <class T>
  T any(std::initializer_list<T> choices) {
    return choices.begin()[below(static_cast<uint32_t>(choices.size()))];
  }

  Annotation annotation(Opcode opcode) {
    using Token = Annotation::Token;
    const auto distance = static_cast<uint8_t>(1 + below(7));
    const Token own_use = fields::token_beside_distance(opcode);
    switch (below(4)) {
      case 0: return {};
      case 1: return {distance, static_cast<Annotation::Pipe>(chip_ == Chip::dg2 ? below(5) : 0)};
      case 2: return {.use = any({own_use, Token::wait_for_sources, Token::wait_for_result}), .token = below(16)};
      default: return {distance, fields::pipe_beside_token(opcode, chip_), own_use, below(16)};
    }
  }

  Control control() {
    Control control{.size = static_cast<uint8_t>(1 << below(6)), .is_unmasked = one_in(2)};
    control.first_channel = static_cast<uint8_t>(below(32) & -std::max<int>(control.size, 4));
    if (one_in(2)) {
      control.predicate = static_cast<Predicate>(1 + below(13));
      control.is_inverted = one_in(2);
      control.flag = below(4);
    }
    return control;
  }

  Operand direct(DataType type, File file) {
    const fields::RegisterFile& registers = fields::register_file(file);
    const uint32_t byte = file == File::null ? 0 : random_() % (uint64_t{registers.count} * registers.bytes);
    return {.byte = static_cast<uint16_t>(byte / size_of(type) * size_of(type)), .file = file, .type = type};
  }

  Operand basic_operand(Opcode opcode) {
    const DataType type = any({ub, b, uw, w, ud, d, uq, q, hf, f, df});
    if (one_in(8)) return direct(any({ud, d}), any({File::state, File::control, File::channel_enable}));
    if (one_in(8)) return direct(any({uw, ud}), any({File::address, File::flag}));
    if (one_in(4)) return direct(type, any({File::null, File::accumulator}));
    if (opcode == Opcode::math || !one_in(4)) return direct(type, File::general);
    return {.byte = static_cast<uint16_t>(2 * below(16)),
            .displacement = static_cast<int16_t>(sign_extend(random_(), 10)),
            .file = File::indirect,
            .type = type};
  }

  Operand immediate(DataType type) {
    return {.bits = random_() & low_bits(8 * fields::immediate_size(type)), .file = File::immediate, .type = type};
  }

  // iga64 shows a modifier only where the opcode takes it.
  void add_modifiers(Operand& source, Opcode opcode) {
    source.is_negated = (is_arithmetic(opcode) || opcode == Opcode::and_ || opcode == Opcode::not_) && one_in(3);
    source.is_absolute = is_arithmetic(opcode) && one_in(3);
  }
  static bool is_arithmetic(Opcode opcode) {
    return std::set{Opcode::mov, Opcode::add, Opcode::mul, Opcode::rndd, Opcode::sel, Opcode::mad, Opcode::csel}
        .contains(opcode);
  }

  void add_effects(Instruction& instruction) {
    Control& control = instruction.control;
    control.is_atomic = one_in(8);
    if (!is_arithmetic(instruction.opcode)) return;
    control.saturates = one_in(3);
    control.writes_accumulator = one_in(4);
    if (one_in(2)) return;
    using enum Condition;
    control.condition = any({eq, ne, gt, ge, lt, le, ov, un});
    control.flag = below(4);
  }

  void make_basic(Instruction& instruction) {
    instruction.control = control();
    add_effects(instruction);
    if (instruction.opcode == Opcode::math) {
      instruction.function = any<uint8_t>({1, 2, 3, 4, 5, 6, 7});
      if (chip_ == Chip::tgl && one_in(2)) instruction.function = any<uint8_t>({11, 12, 13});
    }
    instruction.result = basic_operand(instruction.opcode);
    instruction.result.strides.horizontal = any<uint8_t>({1, 2, 4});
    const uint32_t count = fields::source_count(instruction);
    for (Operand& source : std::span(instruction.sources).first(count)) {
      source = basic_operand(instruction.opcode);
      add_modifiers(source, instruction.opcode);
      source.strides = {any<uint8_t>({0, 1, 2, 4, 8, 16, 32}), any<uint8_t>({1, 2, 4, 8, 16}),
                        any<uint8_t>({0, 1, 2, 4})};
      source.has_address_for_each_row = source.file == File::indirect && source.strides.vertical == 0 && one_in(2);
    }
    if (one_in(3)) instruction.sources[count - 1] = immediate(any({uw, w, ud, d, hf, f, uv, v, vf}));
    if (instruction.opcode == Opcode::mov && instruction.control.condition == Condition::none && one_in(4)) {
      instruction.sources[0] = immediate(any({uq, q, df}));
    }
  }

  void make_ternary(Instruction& instruction) {
    instruction.control = instruction.opcode == Opcode::csel ? Control{.size = 8} : control();
    add_effects(instruction);
    if (instruction.opcode == Opcode::bfn) {
      instruction.function = below(256);
      instruction.control.condition = fields::kBooleanConditions[below(4)];
    }
    const bool is_on_floats = is_arithmetic(instruction.opcode) && one_in(2);
    const auto operand = [&] {
      return direct(is_on_floats ? any({hf, f, df}) : any({ub, b, uw, w, ud, d}),
                    one_in(4) ? File::accumulator : File::general);
    };
    instruction.result = operand();
    instruction.result.byte -= instruction.result.byte % ternary_result_alignment(chip_);
    instruction.result.strides.horizontal = any<uint8_t>({1, 2});
    for (Operand& source : instruction.sources) {
      source = operand();
      add_modifiers(source, instruction.opcode);
      source.strides =
          any<Strides>({{0, 1, 0}, {1, 1, 0}, {4, 4, 0}, {4, 4, 1}, {8, 8, 1}, {8, 4, 2}, {4, 2, 2}, {8, 2, 4}});
    }
    instruction.sources[2].strides = {any<uint8_t>({0, 1, 2, 4}), 1, 0};
    if (one_in(2)) instruction.sources[any({0, 2})] = immediate(is_on_floats ? hf : any({uw, w}));
  }

  void make_sync(Instruction& instruction) {
    using enum SyncFunction;
    instruction.function = static_cast<uint8_t>(any({nop, allrd, allwr, bar, host}));
    instruction.control.is_unmasked = one_in(2);
    if (fields::can_name_tokens(instruction.function) && one_in(2)) {
      instruction.sources[0] = {.bits = 1 + random_() % 0xffff, .file = File::immediate};
    }
  }

  // Branches are never compacted, so their size is known and each can target itself or the next instruction.
  void make_branch(Instruction& instruction) {
    const Opcode opcode = instruction.opcode;
    instruction.control = control();
    if (opcode == Opcode::else_ || opcode == Opcode::endif) instruction.control = {.size = 16};
    if (opcode == Opcode::jmpi) instruction.control = {.is_unmasked = true};
    instruction.jip = any({0, 16});
    instruction.uip = fields::has_uip(opcode) ? any({0, 16}) : 0;
    instruction.has_branch_control = fields::can_have_branch_control(opcode) && one_in(2);
  }

  void make_send(Instruction& send) {
    const auto payload = [&](bool may_be_null) {
      return may_be_null && one_in(3) ? Operand{}
                                      : Operand{.byte = static_cast<uint16_t>(32 * below(128)), .file = File::general};
    };
    send.control = control();
    send.result = payload(true);
    send.sources = {payload(false), payload(true)};
    Message& message = send.message;
    using enum Unit;
    message.unit =
        chip_ == Chip::tgl ? any({null, sampler, gtwy, dc2, ts, dcro, dc0, dc1}) : any({gtwy, dc0, tgm, slm, ugm});
    message.ends_thread = one_in(8);
    message.is_serialized = one_in(8);
    message.has_descriptor_in_a0 = one_in(4);
    if (!message.has_descriptor_in_a0) message.descriptor = static_cast<uint32_t>(random_());
    if (one_in(3)) {
      message.extended_in_a0 = below(8);
      message.a0_is_surface_offset = chip_ == Chip::dg2 && one_in(2);
    } else {
      message.extended = static_cast<uint32_t>(random_()) << 12;
    }
    const bool has_length = !message.extended_in_a0 || message.a0_is_surface_offset;
    if (has_length && send.sources[1].file != File::null) message.second_length = below(32);
  }

  Chip chip_;
  std::mt19937_64 random_;
};

std::vector<std::byte> encoded(const Instruction& instruction, Chip chip, bool may_compact = false) {
  std::vector<std::byte> bytes;
  encode(instruction, chip, may_compact, bytes);
  return bytes;
}

std::optional<Decoded> try_to_decode(std::span<const std::byte> bytes, Chip chip) {
  try {
    return decode(bytes, chip);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void expect_same_lines(const std::vector<std::string>& theirs, const std::vector<std::string>& ours) {
  ASSERT_EQ(theirs.size(), ours.size());
  int differences = 0;
  for (size_t i = 0; i < ours.size() && differences < 5; ++i) {
    EXPECT_EQ(theirs[i], ours[i]);
    differences += theirs[i] == ours[i] ? 0 : 1;
  }
}

void expect_iga_agrees(const std::vector<std::byte>& code, Chip chip) {
  const std::string listing = disassemble(code, chip);
  expect_same_lines(instructions_in(iga_disassemble(code, chip)), instructions_in(listing));
  const std::vector<std::byte> again = iga_assemble(listing, chip, {"-Wnone"});
  expect_same_lines(instructions_in(disassemble(again, chip)), instructions_in(listing));
}

Operand general(uint16_t number, DataType type, Strides strides) {
  return {
      .byte = static_cast<uint16_t>(number * kRegisterBytes), .file = File::general, .type = type, .strides = strides};
}

Instruction of_floats(Opcode opcode, Strides strides) {
  Instruction instruction{.opcode = opcode, .control = {.size = 16}, .result = general(2, f, {.horizontal = 1})};
  for (uint32_t i = 0; i < info(opcode).sources; ++i) instruction.sources[i] = general(8, f, strides);
  return instruction;
}

class XeEncoding : public testing::TestWithParam<Chip> {};
INSTANTIATE_TEST_SUITE_P(Chips, XeEncoding, testing::ValuesIn(kAllChips),
                         [](const auto& test) { return std::string(name_of(test.param)); });

TEST_P(XeEncoding, OfEveryOpcodeRoundTripsAndIsIgas) {
  const Chip chip = GetParam();
  RandomInstructions random(chip);
  std::vector<std::byte> code;
  for (size_t index = 0; index < kOpcodes.size(); ++index) {
    for (int round = 0; round < 150 && kOpcodes[index].is_on(chip); ++round) {
      const Instruction instruction = random.next(static_cast<Opcode>(index));
      const size_t start = code.size();
      encode(instruction, chip, true, code);
      const Decoded decoded = decode(std::span(code).subspan(start), chip);
      ASSERT_EQ(start + decoded.size, code.size());
      ASSERT_TRUE(decoded.instruction == instruction) << format({instruction, 16}, 0, chip) << '\n'
                                                      << format(decoded, 0, chip);
    }
  }
  expect_iga_agrees(code, chip);
}

// Random indices reach every entry of every table, and random immediates every way of shortening one.
TEST_P(XeEncoding, OfCompactedInstructionsIsIgas) {
  const Chip chip = GetParam();
  std::mt19937_64 random(2);
  std::vector<std::byte> code;
  for (const Opcode opcode : {Opcode::mov, Opcode::add, Opcode::mad}) {
    for (int count = 0; count < 3000;) {
      constexpr uint64_t kAllButIndicesAndRegisters = 0xffff;
      const uint64_t word = (random() & ~kAllButIndicesAndRegisters) | uint64_t{1} << 29 | info(opcode).number;
      std::array<std::byte, 8> bytes = std::bit_cast<std::array<std::byte, 8>>(word);
      for (const size_t number : {2, 5, 6, 7}) {
        if (random() % 2 == 0) bytes[number] = std::byte{0x20};  // as acc0, it is in both files
      }
      const std::optional<Decoded> decoded = try_to_decode(bytes, chip);
      if (!decoded) continue;
      ASSERT_TRUE(decode(encoded(decoded->instruction, chip, true), chip).instruction == decoded->instruction);
      if (opcode != Opcode::mov) {
        ASSERT_EQ(encoded(decoded->instruction, chip, true).size(), 8) << format(*decoded, 0, chip);
      }
      code.insert(code.end(), bytes.begin(), bytes.end());
      ++count;
    }
  }
  expect_same_lines(instructions_in(iga_disassemble(code, chip)), instructions_in(disassemble(code, chip)));
}

TEST_P(XeEncoding, OfGarbageIsRefusedOrRoundTrips) {
  const Chip chip = GetParam();
  RandomInstructions instructions(chip);
  std::mt19937 random(3);
  uint32_t refused = 0;
  for (uint32_t round = 0; round < 20000; ++round) {
    const auto opcode = static_cast<Opcode>(round % kOpcodes.size());
    if (!info(opcode).is_on(chip)) continue;
    std::vector<std::byte> bytes = encoded(instructions.next(opcode), chip);
    for (int i = 0; i < 3; ++i) bytes[random() % bytes.size()] ^= std::byte{1} << random() % 8;
    const std::optional<Decoded> decoded = try_to_decode(bytes, chip);
    refused += decoded ? 0 : 1;
    if (!decoded) continue;
    ASSERT_TRUE(decode(encoded(decoded->instruction, chip), chip).instruction == decoded->instruction)
        << format(*decoded, 0, chip);
    EXPECT_THROW(decode(std::span(bytes).first(random() % decoded->size), chip), InputError);
  }
  EXPECT_GT(refused, 2000);
}

TEST_P(XeEncoding, RespellsATernaryRegionForTheSameElements) {
  const auto element = [](Strides strides, uint32_t channel) {
    return channel / strides.width * strides.vertical + channel % strides.width * strides.horizontal;
  };
  for (const Strides given :
       {Strides{0, 1, 0}, {1, 1, 0}, {2, 1, 0}, {4, 1, 0}, {2, 2, 1}, {16, 16, 1}, {16, 8, 2}, {32, 8, 4}}) {
    for (const Operand& source :
         decode(encoded(of_floats(Opcode::mad, given), GetParam()), GetParam()).instruction.sources) {
      for (uint32_t channel = 0; channel < 16; ++channel)
        EXPECT_EQ(element(source.strides, channel), element(given, channel));
    }
  }
}

TEST_P(XeEncoding, CompactsTheChipsOwnSpellingOfAdjacentElements) {
  const Strides adjacent = GetParam() == Chip::tgl ? Strides{8, 8, 1} : Strides{1, 1, 0};
  for (const Opcode opcode : {Opcode::mov, Opcode::mul, Opcode::mad}) {
    EXPECT_EQ(encoded(of_floats(opcode, adjacent), GetParam(), true).size(), 8);
    EXPECT_EQ(encoded(of_floats(opcode, adjacent), GetParam(), false).size(), 16);
  }
}

TEST(XeEncoder, RefusesWhatDoesNotFit) {
  using Change = void (*)(Instruction&);
  const std::vector<std::tuple<Opcode, const char*, Change>> cases = {
      {Opcode::add3, "opcode", [](Instruction&) {}},
      {Opcode::add, "size", [](Instruction& i) { i.control.size = 12; }},
      {Opcode::add, "first channel", [](Instruction& i) { i.control.first_channel = 2; }},
      {Opcode::add, "annotation", [](Instruction& i) { i.annotation = {1, Annotation::Pipe::all}; }},
      {Opcode::add, "annotation", [](Instruction& i) { i.annotation = {1, {}, Annotation::Token::wait_for_sources}; }},
      {Opcode::add, "register", [](Instruction& i) { i.result.byte = 4096; }},
      {Opcode::add, "misaligned operand", [](Instruction& i) { i.sources[1].byte = 2; }},
      {Opcode::add, "result's stride", [](Instruction& i) { i.result.strides.horizontal = 8; }},
      {Opcode::add, "region", [](Instruction& i) { i.sources[0].strides.width = 32; }},
      {Opcode::add, "immediate", [](Instruction& i) { i.sources[0] = {.file = File::immediate}; }},
      {Opcode::add, "immediate", [](Instruction& i) { i.sources[1] = {.file = File::immediate, .type = q}; }},
      {Opcode::mov, "immediate",
       [](Instruction& i) { i.sources[0] = {.bits = 1 << 16, .file = File::immediate, .type = w}; }},
      {Opcode::mov, "type", [](Instruction& i) { i.sources[0] = {.file = File::immediate, .type = ub}; }},
      {Opcode::mov, "displacement",
       [](Instruction& i) { i.sources[0] = {.displacement = 512, .file = File::indirect}; }},
      {Opcode::mov, "extra source", [](Instruction& i) { i.sources[1] = i.sources[0]; }},
      {Opcode::mad, "result's offset", [](Instruction& i) { i.result.byte += 4; }},
      {Opcode::mad, "mixture of types", [](Instruction& i) { i.sources[1].type = d; }},
      {Opcode::mad, "immediate", [](Instruction& i) { i.sources[2] = {.file = File::immediate, .type = f}; }},
      {Opcode::mad, "immediate", [](Instruction& i) { i.sources[1] = {.file = File::immediate, .type = hf}; }},
      {Opcode::mad, "region", [](Instruction& i) { i.sources[2].strides = {4, 4, 0}; }},
      {Opcode::csel, "predicate", [](Instruction& i) { i.control.predicate = Predicate::normal; }},
      {Opcode::math, "function", [](Instruction& i) { i.function = 10; }},  // older chips' `pow`
      {Opcode::send, "unit", [](Instruction& i) { i.message.unit = Unit::ugm; }},
      {Opcode::send, "offset", [](Instruction& i) { i.sources[0].byte += 4; }},
  };
  for (const auto& [opcode, what, change] : cases) {
    Instruction instruction = of_floats(opcode, {8, 8, 1});
    change(instruction);
    try {
      encoded(instruction, Chip::tgl);
      ADD_FAILURE() << "it took the " << what << " of " << name_of(opcode);
    } catch (const InternalError& error) {
      EXPECT_PRED_FORMAT2(testing::IsSubstring, fmt::format("cannot encode the {} of", what), error.what());
    }
  }
}

}  // namespace
}  // namespace lanewise::xe
