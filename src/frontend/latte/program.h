// Describes a program as it is encoded: control-flow instructions, and the clauses that they start.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "frontend/latte/container.h"
#include "frontend/latte/opcode.h"

namespace lanewise::latte {

inline constexpr uint32_t kGprCount = 128;
inline constexpr uint32_t kChannels = 4;
inline constexpr uint32_t kWordBytes = 4;
inline constexpr uint32_t kVectorBytes = kChannels * kWordBytes;
inline constexpr uint32_t kTranscendentalSlot = 4;  // after the slots of the four channels
inline constexpr std::string_view kSlotNames = "xyzwt";
inline constexpr uint32_t kMaxInstructions = 1'000'000;

// Says what one position of a swizzle takes: a channel, a constant, or nothing.
enum class Selector : uint8_t { x, y, z, w, zero, one, reserved, masked };
using Swizzle = std::array<Selector, kChannels>;

// Says what a relative operand adds: a channel of the address register, or the loop's index.
enum class Index : uint8_t { x, y, z, w, loop, none };

// Names a general-purpose register, and the index that is added to its number, if any.
struct Gpr {
  uint32_t number = 0;
  Index index = Index::none;
};

// Describes one source operand of an ALU instruction.
struct Source {
  // Says where the operand is read from. A window is a range of a uniform block that the clause has locked.
  enum class File : uint8_t { gpr, window, uniform, constant, literal, previous_vector, previous_scalar };

  File file = File::gpr;
  uint32_t number = 0;  // a register, a vector of a window, or the bits of a constant or a literal
  uint8_t window = 0;
  uint8_t channel = 0;
  Index index = Index::none;
  bool is_negated = false;
  bool is_absolute = false;
};

// Holds one decoded ALU instruction, which fills one slot of a group.
struct Alu {
  // Names the output modifier, which multiplies the result.
  enum class Scale : uint8_t { none, twice, four_times, half };
  enum class Predicate : uint8_t { none, reserved, is_false, is_true };

  uint32_t offset = 0;  // in bytes from the start of the file, like every `offset` in this header
  Opcode opcode{};
  uint8_t slot = 0;
  Gpr result;
  uint8_t channel = 0;
  bool writes = true;
  Scale scale{};
  bool clamps = false;
  Predicate predicate{};
  bool updates_mask = false;
  bool updates_predicate = false;
  uint8_t bank_swizzle = 0;
  std::array<Source, 3> operands{};

  std::span<const Source> sources() const { return std::span(operands).first(info(opcode).sources); }
};

// A group is a set of ALU instructions that all read their sources before any writes its result.
struct Group {
  uint32_t number = 0;
  std::vector<Alu> slots;  // in the order of their slots
};

// Says how a fetch interprets the bytes that it reads.
struct DataFormat {
  // Says whether an integer is read as a fraction, as itself, or as the float of the same value.
  enum class Number : uint8_t { normalized, integer, scaled };
  // Gives the width in bits of the units whose bytes are reversed.
  enum class Swap : uint8_t { none, in_16, in_32, in_64 };

  uint32_t layout = 0;  // the hardware's number
  Number number{};
  bool is_signed = false;
  bool avoids_zero = false;  // a signed fraction is (2n + 1) / (2^bits - 1)
  Swap swap{};
};

// Holds one decoded instruction that reads from a texture, a buffer or memory. Blank lines divide its fields into four
// groups: those for every fetch, for textures, for buffers and for memory. A memory fetch also uses `start`.
struct Fetch {
  uint32_t offset = 0;
  uint32_t number = 0;
  Opcode opcode{};
  Gpr result;
  Swizzle result_swizzle{};
  Gpr source;
  Swizzle source_swizzle{};
  uint32_t resource = 0;
  bool is_for_whole_quad = false;

  uint32_t sampler = 0;
  float bias = 0;
  std::array<int32_t, 3> half_texels{};
  std::array<bool, kChannels> is_normalized{};

  // Says whether a buffer fetch is indexed by vertex, by instance, or with no base added to its index.
  enum class Rate : uint8_t { vertex, instance, unshifted };
  Rate rate{};
  uint32_t semantic = 0;
  uint32_t start = 0;                // in bytes for a buffer, and in elements for memory
  std::optional<DataFormat> format;  // if empty, the buffer's own format applies
  bool has_stride = true;
  bool is_mega = false;
  uint32_t mega_bytes = 0;

  bool is_indexed = false;
  uint32_t burst = 1;
  uint32_t array_size = 0;
};

// A transfer is an export, or a move to or from memory.
struct Transfer {
  // Says what an export writes. A parameter is a value that is interpolated for the pixel shader.
  enum class Target : uint8_t { pixel, position, parameter };
  static constexpr uint32_t kFirstPosition = 60;  // the `base` of the first position export

  Target target{};
  bool reads = false;
  std::optional<uint32_t> index_gpr;
  uint32_t base = 0;
  Gpr gpr;
  Swizzle swizzle{};
  uint32_t burst = 1;
  uint32_t element_words = 1;
  uint32_t array_size = 0;
};

// Describes the range of a uniform block that an ALU clause locks in the constant cache, so that its instructions can
// read it.
struct Window {
  // Says how many lines of the constant cache the window locks, and whether the loop index moves it.
  enum class Mode : uint8_t { unused, one_line, two_lines, by_loop_index };
  static constexpr uint32_t kLine = 16;  // the vectors in a line

  Mode mode{};
  uint32_t block = 0;
  uint32_t first = 0;
};

// Holds one decoded control-flow instruction, with the clause that it runs, if it has one.
struct ControlFlow {
  enum class Condition : uint8_t { active, never, constant_is_true, constant_is_false };

  uint32_t offset = 0;
  uint32_t number = 0;
  Opcode opcode{};
  uint32_t address = 0;  // in units of 8 bytes
  uint32_t count = 0;    // of its clause's slots or fetches
  uint32_t pops = 0;
  uint32_t constant = 0;
  Condition condition{};
  bool ends_program = false;
  bool has_barrier = false;
  bool is_for_whole_quad = false;
  bool is_for_valid_pixels = false;
  std::array<Window, 2> windows{};
  Transfer transfer;
  std::vector<Group> groups;
  std::vector<Fetch> fetches;

  bool is_export() const { return opcode == Opcode::exp || opcode == Opcode::exp_done; }
};

// Holds a decoded Latte program as lists of control-flow instructions.
struct Program {
  // The routines are keyed by their start address. The main one is at 0, and the others are those that are called.
  std::map<uint32_t, std::vector<ControlFlow>> routines;
};

Program decode(const Binary& binary);

}  // namespace lanewise::latte
