#pragma once

#include <cstdint>

namespace lanewise::rdna {

// A register, numbered as in GFX10's source operand fields. An operand of several registers is named by its first.
// NOLINTNEXTLINE(performance-enum-size): the VGPRs have numbers too
enum class Register : uint16_t {
  vcc = 106,
  vcc_hi = 107,
  m0 = 124,
  null = 125,
  exec = 126,
  exec_hi = 127,
  shared_base = 235,
  shared_limit = 236,
  private_base = 237,
  private_limit = 238,
  vccz = 251,
  execz = 252,
  scc = 253,
};

inline constexpr uint32_t kSgprCount = 106;
inline constexpr uint32_t kVgprCount = 256;
inline constexpr uint32_t kFirstVgpr = 256;

constexpr uint32_t number_of(Register reg) { return static_cast<uint32_t>(reg); }
constexpr Register sgpr(uint32_t index) { return static_cast<Register>(index); }
constexpr Register vgpr(uint32_t index) { return static_cast<Register>(kFirstVgpr + index); }
constexpr bool is_vgpr(Register reg) { return number_of(reg) >= kFirstVgpr; }
constexpr Register operator+(Register reg, uint32_t offset) { return static_cast<Register>(number_of(reg) + offset); }

// A register, a constant, or `off`, which means that the operand is absent. The opcode determines its width.
class Operand {
 public:
  constexpr Operand() = default;
  // NOLINTNEXTLINE(google-explicit-constructor): a register is an operand
  constexpr Operand(Register reg) : kind_(Kind::reg), bits_(number_of(reg)) {}
  // `bits` is the value that the operation sees, zero-extended. The encoder makes it an inline constant or a literal.
  static constexpr Operand constant(uint64_t bits) { return {Kind::constant, bits}; }

  constexpr bool is_off() const { return kind_ == Kind::off; }
  constexpr bool is_register() const { return kind_ == Kind::reg; }
  constexpr bool is_constant() const { return kind_ == Kind::constant; }
  constexpr bool is_vgpr() const { return is_register() && rdna::is_vgpr(reg()); }
  constexpr Register reg() const { return static_cast<Register>(bits_); }
  constexpr uint64_t bits() const { return bits_; }

  bool operator==(const Operand&) const = default;

 private:
  enum class Kind : uint8_t { off, reg, constant };
  constexpr Operand(Kind kind, uint64_t bits) : kind_(kind), bits_(bits) {}

  Kind kind_ = Kind::off;
  uint64_t bits_ = 0;
};

}  // namespace lanewise::rdna
