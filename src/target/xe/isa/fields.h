// Where each field lies in an instruction's 128 bits. The encoder, the decoder and compaction all work from this.
#pragma once

#include <optional>

#include "target/machine/bit_field.h"
#include "target/xe/isa/instruction.h"

namespace lanewise::xe::fields {

using Bits = __uint128_t;
using Field = machine::BitField<Bits>;

// A field that is split into pieces, which are listed from the value's lowest bits up.
template <size_t kPieces>
struct Scattered {
  std::array<Field, kPieces> pieces;

  constexpr Bits of(uint64_t value) const {
    Bits bits = 0;
    for (const Field& piece : pieces) {
      bits |= piece.of(value);
      value >>= piece.width;
    }
    return bits;
  }
  constexpr uint64_t in(Bits bits) const {
    uint64_t value = 0;
    uint32_t shift = 0;
    for (const Field& piece : pieces) {
      value |= uint64_t{piece.in(bits)} << shift;
      shift += piece.width;
    }
    return value;
  }
};

inline constexpr Field kOpcode{0, 7};
inline constexpr Field kAnnotation{8, 8};
inline constexpr Field kSize{16, 3};          // the base-2 logarithm of the execution size
inline constexpr Field kFirstChannel{19, 3};  // in units of four channels
inline constexpr Field kFlag{22, 2};
inline constexpr Field kPredicate{24, 4};
inline constexpr Field kInverted{28, 1};
inline constexpr Field kCompacted{29, 1};
inline constexpr Field kBreakpoint{30, 1};
inline constexpr Field kUnmasked{31, 1};
inline constexpr Field kAtomic{32, 1};
inline constexpr Field kWritesAccumulator{33, 1};
inline constexpr Field kSaturates{34, 1};
inline constexpr Field kCondition{92, 4};
inline constexpr Field kFunction = kCondition;  // `math` and `sync` have this in place of a condition

inline constexpr Field kImmediate{96, 32};
inline constexpr Scattered<2> kWideImmediate{{{kImmediate, {64, 32}}}};

struct OperandFields {
  Field is_general;
  Field offset;  // in bytes
  Field number;
  Field type;
  Field horizontal;
  Field width;
  Scattered<2> vertical;
  Field is_absolute;
  Field is_negated;
  Field is_indirect;
  Field is_immediate;
  Field immediate;

  // In an indirect operand, these take the place of `is_general`, `offset` and `number`.
  constexpr Field displacement() const { return {is_general.shift, 10}; }
  constexpr Field address_word() const { return {static_cast<uint8_t>(is_general.shift + 10), 4}; }
};

// clang-format off
inline constexpr OperandFields kResult =
//  general   offset    number    type     horizontal width     vertical              absolute  negated   indirect  immediate
    {{50, 1},  {51, 5},  {56, 8},  {36, 4}, {48, 2},  {},       {},                   {},       {},       {35, 1}};
inline constexpr std::array<OperandFields, 2> kSources = {{
    {{66, 1},  {67, 5},  {72, 8},  {40, 4}, {64, 2},  {81, 3},  {{{{84, 4}}}},        {44, 1},  {45, 1},  {80, 1},  {46, 1}, kImmediate},
    {{98, 1},  {99, 5},  {104, 8}, {88, 4}, {96, 2},  {113, 3}, {{{{116, 4}}}},       {120, 1}, {121, 1}, {112, 1}, {47, 1}, kImmediate},
}};
inline constexpr OperandFields kTernaryResult =
    {{50, 1},  {51, 5},  {56, 8},  {36, 3}, {48, 1}};
inline constexpr std::array<OperandFields, 3> kTernarySources = {{
    {{66, 1},  {67, 5},  {72, 8},  {40, 3}, {64, 2},  {},       {{{{35, 1}, {43, 1}}}}, {44, 1}, {45, 1}, {},       {46, 1}, {64, 16}},
    {{98, 1},  {99, 5},  {104, 8}, {88, 3}, {96, 2},  {},       {{{{83, 1}, {91, 1}}}}, {86, 1}, {87, 1}},
    {{114, 1}, {115, 5}, {120, 8}, {80, 3}, {112, 2}, {},       {},                     {84, 1}, {85, 1}, {},       {47, 1}, {112, 16}},
}};
// clang-format on

inline constexpr Field kTernaryIsFloat{39, 1};  // the top bit of all four types
inline constexpr std::array<uint8_t, 4> kTernaryVerticalStrides = {0, 1, 4, 8};
// This vertical stride marks an indirect operand that has one address for each row.
inline constexpr uint32_t kAddressForEachRow = 15;

constexpr uint8_t implied_width(uint8_t vertical, uint8_t horizontal) {
  if (vertical == 0) return horizontal == 0 ? 1 : 0;
  return horizontal == 0 ? vertical : static_cast<uint8_t>(vertical / horizontal);
}

// `bfn` has these in place of the condition and the source modifiers.
inline constexpr Scattered<2> kTruthTable{{{{84, 4}, {92, 4}}}};
inline constexpr Field kBooleanCondition{44, 2};
inline constexpr std::array kBooleanConditions = {Condition::none, Condition::eq, Condition::gt, Condition::lt};

inline constexpr Field kBranchControl{33, 1};
inline constexpr Field kHasJip{46, 1};
inline constexpr Field kHasUip{47, 1};
inline constexpr Field kUip{64, 32};
inline constexpr Field kJip{96, 32};

inline constexpr Field kSerializes{33, 1};
inline constexpr Field kEndsThread{34, 1};
inline constexpr Field kExtendedIsOffset{39, 1};
inline constexpr Field kExtendedDword{40, 3};
inline constexpr Field kDescriptorInA0{48, 1};
inline constexpr Field kExtendedInA0{49, 1};
inline constexpr Field kUnit{92, 4};
inline constexpr Field kSecondLength{99, 5};
inline constexpr Scattered<5> kDescriptor{{{{81, 11}, {113, 9}, {51, 5}, {67, 5}, {122, 2}}}};
inline constexpr Scattered<4> kExtended{{{{35, 13}, {64, 2}, {96, 2}, {124, 4}}}};
inline constexpr uint32_t kSecondLengthShift = 6;  // in the extended descriptor
inline constexpr uint32_t kExtendedShift = 11;

// The annotation's byte holds both a distance and a token, or one of them with a tag for its pipe or its use.
inline constexpr uint32_t kDistanceAndToken = 0x80;
inline constexpr std::array<uint8_t, 5> kPipeTags = {0x00, 0x08, 0x10, 0x18, 0x50};
inline constexpr std::array<uint8_t, 4> kTokenTags = {0x00, 0x40, 0x30, 0x20};

// The table is indexed by DataType. A vector immediate has the number that a byte type of its kind would have.
inline constexpr std::array<uint8_t, kDataTypeNames.size()> kTypeNumbers = {0, 4, 1, 5, 2, 6, 3, 7, 9, 10, 11, 0, 4, 8};
constexpr bool is_vector_immediate(DataType type) { return type >= DataType::uv; }
constexpr uint32_t immediate_size(DataType type) { return is_vector_immediate(type) ? 4 : size_of(type); }
constexpr bool can_have_type(bool is_immediate, DataType type) {
  return is_immediate ? size_of(type) > 1 : !is_vector_immediate(type);
}

constexpr std::optional<DataType> type_numbered(uint32_t number, bool is_immediate) {
  for (size_t i = 0; i < kTypeNumbers.size(); ++i) {
    const auto type = static_cast<DataType>(i);
    if (kTypeNumbers[i] == number && can_have_type(is_immediate, type)) return type;
  }
  return std::nullopt;
}

struct RegisterFile {
  File file;
  std::string_view name;
  uint8_t first_number;
  uint8_t count;
  uint8_t bytes;  // of each register
};

inline constexpr std::array<RegisterFile, 8> kRegisterFiles = {{
    {File::general, "r", 0, kRegisterCount, kRegisterBytes},
    {File::null, "null", 0x00, 1, 32},
    {File::address, "a", 0x10, 1, 32},
    {File::accumulator, "acc", 0x20, 4, 32},
    {File::flag, "f", 0x30, 2, 4},
    {File::channel_enable, "ce", 0x40, 1, 4},
    {File::state, "sr", 0x70, 1, 16},
    {File::control, "cr", 0x80, 1, 12},
}};

// `file` must not be File::immediate or File::indirect.
constexpr const RegisterFile& register_file(File file) {
  return kRegisterFiles[file == File::general ? 0 : file == File::null ? 1 : static_cast<size_t>(file) - 2];
}

// These tables are indexed by the hardware's numbers. A value that these chips lack has an empty name.
inline constexpr std::array<std::string_view, 16> kPredicateNames = {"",       "",       "anyv",   "allv",  "any2h",
                                                                     "all2h",  "any4h",  "all4h",  "any8h", "all8h",
                                                                     "any16h", "all16h", "any32h", "all32h"};
inline constexpr std::array<std::string_view, 16> kConditionNames = {"",   "eq", "ne", "gt", "ge",
                                                                     "lt", "le", "",   "ov", "un"};
inline constexpr std::array<std::string_view, 16> kMathNames = {"",    "inv", "log", "exp", "sqt",  "rsqt", "sin",
                                                                "cos", "",    "",    "",    "idiv", "iqot", "irem"};
inline constexpr std::array<std::string_view, 16> kSyncNames = {"nop", "", "allrd", "allwr", "", "", "",    "",
                                                                "",    "", "",      "",      "", "", "bar", "host"};
inline constexpr std::array<std::string_view, 16> kUnitNames = {
    "null", "", "smpl", "gtwy", "dc2", "", "", "ts", "", "dcro", "dc0", "", "dc1", "tgm", "slm", "ugm"};

constexpr bool has_unit(Unit unit, Chip chip) {
  const auto number = static_cast<size_t>(unit);
  if (number >= kUnitNames.size() || kUnitNames[number].empty()) return false;
  return is_xe_lp(chip) ? unit < Unit::tgm : unit != Unit::ts;
}

constexpr uint32_t source_count(const Instruction& instruction) {
  const bool is_unary_maths =
      instruction.opcode == Opcode::math && static_cast<MathFunction>(instruction.function) <= MathFunction::cos;
  return is_unary_maths ? 1 : info(instruction.opcode).sources;
}

constexpr bool has_indirect_operand(const Instruction& instruction) {
  return instruction.result.file == File::indirect || instruction.sources[0].file == File::indirect ||
         instruction.sources[1].file == File::indirect;
}

constexpr bool can_name_tokens(uint8_t function) {
  return function == static_cast<uint8_t>(SyncFunction::allrd) || function == static_cast<uint8_t>(SyncFunction::allwr);
}

constexpr bool has_uip(Opcode opcode) {
  return opcode != Opcode::jmpi && opcode != Opcode::endif && opcode != Opcode::while_ && opcode != Opcode::join;
}
constexpr bool can_have_branch_control(Opcode opcode) {
  return opcode == Opcode::if_ || opcode == Opcode::else_ || opcode == Opcode::goto_;
}

// An annotation that has both a distance and a token cannot say how the token is used. An instruction that finishes out
// of order sets the token, and any other waits for its result.
constexpr Annotation::Token token_beside_distance(Opcode opcode) {
  const bool is_unordered = opcode == Opcode::math || info(opcode).form == Form::send;
  return is_unordered ? Annotation::Token::set : Annotation::Token::wait_for_result;
}
// An annotation that has both a distance and a token cannot name the distance's pipe. A send has no pipe of its own to
// imply, so on DG2 its distance counts in all of them.
constexpr Annotation::Pipe pipe_beside_token(Opcode opcode, Chip chip) {
  return is_xe_hpg(chip) && info(opcode).form == Form::send ? Annotation::Pipe::all : Annotation::Pipe::implied;
}

}  // namespace lanewise::xe::fields
