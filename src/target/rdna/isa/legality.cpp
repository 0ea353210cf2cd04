#include "target/rdna/isa/legality.h"

#include <algorithm>

#include "target/rdna/isa/constants.h"
#include "target/rdna/isa/fields.h"

namespace lanewise::rdna {

namespace {

using enum Opcode;
using Fault = std::optional<std::string_view>;

// What may stand in an operand's place.
enum Allowed : uint8_t { off = 1, scalar = 2, vector = 4, constant = 8 };

bool is_one_of(Opcode opcode, std::initializer_list<Opcode> opcodes) {
  return std::ranges::find(opcodes, opcode) != opcodes.end();
}

unsigned allowed_vector_source(Opcode opcode, uint32_t index) {
  if (info(opcode).sources[index] == DataType::mask) return scalar;
  if (opcode == v_writelane_b32) return scalar | constant;
  if (opcode == v_readlane_b32 || is_permlane16(opcode)) return index == 0 ? vector : scalar | constant;
  if (is_one_of(opcode, {v_readfirstlane_b32, v_swap_b32, v_permlane64_b32, v_movrels_b32})) return vector;
  return scalar | vector | constant;
}

unsigned allowed_source(Opcode opcode, uint32_t index) {
  const OpcodeInfo& row = info(opcode);
  if (row.sources[index] == DataType::none) return off;
  if (fixed_literal_source(opcode) == index) return constant;
  if (is_valu(row.format)) return allowed_vector_source(opcode, index);
  switch (row.format) {
    case Format::sopk: return scalar;
    case Format::smem: return index == 0 ? scalar : scalar | off;
    case Format::ds:
    case Format::flat: return vector;
    case Format::mubuf: return std::array<unsigned, 4>{vector | off, scalar, scalar | constant | off, vector}[index];
    case Format::global: return index == 1 ? scalar | off : vector;
    case Format::scratch: return std::array<unsigned, 3>{vector | off, scalar | off, vector}[index];
    default: break;
  }
  return has(opcode, Trait::jumps) || opcode == s_movrels_b32 || opcode == s_movrels_b64 ? scalar : scalar | constant;
}

unsigned allowed_result(Opcode opcode, uint32_t index) {
  const OpcodeInfo& row = info(opcode);
  if (row.results[index] == DataType::none) return off;
  if (row.format <= Format::smem || row.results[index] == DataType::mask || opcode == v_readlane_b32 ||
      opcode == v_readfirstlane_b32)
    return scalar;
  return is_vmem(row.format) && is_atomic(opcode) ? vector | off : vector;
}

bool exists(Register reg, uint32_t size, bool must_be_writable, const Gpu& gpu) {
  const uint32_t number = number_of(reg);
  if (is_vgpr(reg)) return number + size <= kFirstVgpr + kVgprCount;
  if (number < kSgprCount) return number + size <= kSgprCount && number % std::min(size, 4U) == 0;
  switch (reg) {
    case Register::vcc:
    case Register::exec:
    case Register::null: return size <= 2;
    case Register::vcc_hi:
    case Register::exec_hi:
    case Register::m0: return size == 1;
    case Register::vccz:
    case Register::execz: return !must_be_writable && size <= 2 && !gpu.is_gfx11();
    case Register::shared_base:
    case Register::shared_limit:
    case Register::private_base:
    case Register::private_limit:
    case Register::scc: return !must_be_writable && size <= 2;
  }
  return false;
}

Fault check_operand(Operand operand, unsigned allowed, uint32_t size, const Gpu& gpu) {
  if (operand.is_off()) return (allowed & off) != 0 ? Fault() : "an operand is missing";
  if (operand.is_constant()) return (allowed & constant) != 0 ? Fault() : "a constant cannot stand there";
  if ((allowed & (operand.is_vgpr() ? vector : scalar)) == 0) return "a register of that kind cannot stand there";
  // A field that cannot hold a constant is also too narrow for the numbers of the read-only registers, such as SCC, so
  // there the register must be a writable one.
  if (!exists(operand.reg(), size, (allowed & constant) == 0, gpu)) return "a register is misaligned or does not exist";
  return std::nullopt;
}

Fault check_operands(const Instruction& instruction, const Gpu& gpu) {
  const Opcode opcode = instruction.opcode;
  for (uint32_t i = 0; i < instruction.results.size(); ++i) {
    const uint32_t size = size_of(info(opcode).results[i], gpu);
    if (const Fault fault = check_operand(instruction.results[i], allowed_result(opcode, i), size, gpu)) return fault;
  }
  for (uint32_t i = 0; i < instruction.sources.size(); ++i) {
    const uint32_t size = size_of(source_type(instruction, i, gpu), gpu);
    if (const Fault fault = check_operand(instruction.sources[i], allowed_source(opcode, i), size, gpu)) return fault;
  }
  return std::nullopt;
}

Fault check_literals(const Instruction& instruction, const Gpu& gpu) {
  const Opcode opcode = instruction.opcode;
  std::optional<uint32_t> literal;
  for (uint32_t i = 0; i < instruction.sources.size(); ++i) {
    if (!is_literal(instruction, i, gpu)) continue;
    const DataType type = source_type(instruction, i, gpu);
    const std::optional<uint32_t> word = literal_word(instruction.sources[i].bits(), type);
    if (!word) return "a constant does not fit in a literal";
    if (type == DataType::b64 && *word > INT32_MAX && name_of(opcode, gpu.chip).find("i64") != std::string_view::npos)
      return "a signed operation would extend the literal's sign";
    if (is_16_bit(type) && (instruction.modifiers.op_sel >> i & 1) != 0) return "a 16-bit literal has no high half";
    if (literal && literal != word) return "there are two different literals";
    if (info(opcode).format == Format::mubuf || instruction.modifiers.dpp || instruction.modifiers.sdwa ||
        (i == 1 && (opcode == v_readlane_b32 || opcode == v_writelane_b32)))
      return "a literal cannot stand there";
    literal = word;
  }
  return std::nullopt;
}

// Counts the SGPRs and literals that a vector instruction reads. Two sources count as a single read if they have the
// same register number and size, or are literals of the same size.
uint32_t constant_bus_reads(const Instruction& instruction, const Gpu& gpu) {
  constexpr uint32_t kImplicitVcc = UINT32_MAX;
  std::array<uint32_t, 5> reads{};
  uint32_t count = 0;
  const auto add = [&](uint32_t read) {
    if (std::find(reads.begin(), reads.begin() + count, read) == reads.begin() + count) reads[count++] = read;
  };
  if (has(instruction.opcode, Trait::reads_vcc)) add(kImplicitVcc);
  if (has(instruction.opcode, Trait::indexed)) add(number_of(Register::m0) << 2 | 1);
  for (uint32_t i = 0; i < instruction.sources.size(); ++i) {
    const Operand source = instruction.sources[i];
    if (source.is_off() || source.is_vgpr() || source == Register::null) continue;
    if (source.is_constant() && !is_literal(instruction, i, gpu)) continue;
    const uint32_t code = source.is_register() ? number_of(source.reg()) : kLiteralCode;
    add(code << 2 | size_of(source_type(instruction, i, gpu), gpu));
  }
  return count;
}

bool is_dpp_control(uint32_t control) {
  constexpr uint32_t kRowShifts = 0x100, kWaveShifts = 0x130, kMirror = 0x140, kRowShare = 0x150, kEnd = 0x170;
  if (control < kWaveShifts) return control < kRowShifts || control % 16 != 0;
  return (control & ~1U) == kMirror || (control >= kRowShare && control < kEnd);
}

bool has_extended_form(Opcode opcode) {
  const OpcodeInfo& row = info(opcode);
  if (row.format == Format::vop3p) return is_mixed_precision(opcode) || opcode == v_dot2_f32_f16;
  const auto is_wide = [](DataType type) { return type == DataType::b64 || type == DataType::f64; };
  return std::ranges::none_of(row.sources, is_wide) && !is_wide(row.results[0]) &&
         allowed_source(opcode, 0) == (scalar | vector | constant) &&
         !is_one_of(opcode,
                    {v_div_fixup_f32, v_div_fmas_f32, v_div_scale_f32, v_mul_lo_u32, v_mul_hi_u32, v_mul_hi_i32});
}

// Checks an instruction that uses DPP or SDWA.
Fault check_extension(const Instruction& instruction, const Gpu& gpu) {
  const Modifiers& modifiers = instruction.modifiers;
  const OpcodeInfo& row = info(instruction.opcode);
  if (!has_extended_form(instruction.opcode)) return "the opcode has no DPP or SDWA form";
  if (modifiers.sdwa) {
    if (gpu.is_gfx11() || modifiers.dpp || row.format > Format::vopc || has(instruction.opcode, Trait::accumulates) ||
        fixed_literal_source(instruction.opcode))
      return "the opcode has no SDWA form";
    const auto is_vcc_or_off = [](Operand mask) { return mask.is_off() || mask == Register::vcc; };
    if (!is_vcc_or_off(instruction.results[1]) || !is_vcc_or_off(instruction.sources[2]))
      return "SDWA's lane mask must be VCC";
    return std::nullopt;
  }
  const bool is_long = encoding_of(instruction, gpu) >= Format::vop3;
  if (!gpu.is_gfx11() && (is_long || row.format == Format::vopc)) return "that form of DPP needs GFX11";
  if (!instruction.sources[0].is_vgpr() || !(instruction.sources[1].is_vgpr() || instruction.sources[1].is_off()))
    return "DPP's first two sources must be VGPRs";
  if (modifiers.dpp && !modifiers.dpp->lanes_of_8 && !is_dpp_control(modifiers.dpp->control))
    return "there is no such DPP control";
  return std::nullopt;
}

// Returns the bits of op_sel that mean something for this instruction.
uint32_t selectable_halves(const Instruction& instruction, const Gpu& gpu) {
  const OpcodeInfo& row = info(instruction.opcode);
  if (row.format == Format::vop3p) return 0b111 & ~fields::fixed_op_sel_hi(instruction.opcode);
  if (is_permlane16(instruction.opcode)) return 0b11;
  if (!gpu.is_gfx11() && row.format != Format::vop3) return 0;
  uint32_t bits = is_16_bit(row.results[0]) ? 1 << fields::kResultOpSel : 0;
  for (uint32_t i = 0; i < 3; ++i) bits |= is_16_bit(row.sources[i]) ? 1 << i : 0;
  return bits;
}

// Returns a bit for each source that neg and abs apply to.
uint32_t signed_sources(Opcode opcode) {
  if (opcode == v_cndmask_b32 || opcode == v_dot4_i32_iu8) return 0b11;
  uint32_t bits = 0;
  for (uint32_t i = 0; i < 3; ++i) bits |= is_float(info(opcode).sources[i]) ? 1 << i : 0;
  return bits;
}

Fault check_modifiers(const Instruction& instruction, const Gpu& gpu) {
  const Modifiers& modifiers = instruction.modifiers;
  const OpcodeInfo& row = info(instruction.opcode);
  if (((modifiers.neg | modifiers.abs) & ~signed_sources(instruction.opcode)) != 0) return "neg and abs are for floats";
  if (modifiers.sdwa && (modifiers.sdwa->sign_extend & signed_sources(instruction.opcode)) != 0)
    return "sign extension is for integers";
  if (row.results[1] != DataType::none && modifiers.abs != 0) return "an opcode with two results has no abs";
  const bool is_class_test = row.format == Format::vopc && row.sources[0] != row.sources[1];
  if (modifiers.clamp && !modifiers.sdwa && !is_float(row.results[0]) && (!is_float(row.sources[0]) || is_class_test) &&
      !has(instruction.opcode, Trait::saturates))
    return "clamp does not apply there";
  if (modifiers.omod != 0 && (!is_float(row.results[0]) || row.format == Format::vop3p))
    return "an output modifier does not apply there";
  if (modifiers.op_sel != 0 && (modifiers.op_sel & ~selectable_halves(instruction, gpu)) != 0)
    return "op_sel does not apply there";
  return std::nullopt;
}

Fault check_vector(const Instruction& instruction, const Gpu& gpu) {
  const Modifiers& modifiers = instruction.modifiers;
  if (constant_bus_reads(instruction, gpu) > constant_bus_limit(instruction.opcode))
    return "it reads too many SGPRs and literals";
  if (has_only_short_encoding(instruction.opcode) && encoding_of(instruction, gpu) == Format::vop3)
    return "the opcode has no VOP3 form";
  if (const Fault fault = check_modifiers(instruction, gpu)) return fault;
  return modifiers.dpp || modifiers.sdwa ? check_extension(instruction, gpu) : std::nullopt;
}

Fault check_scalar_or_memory(const Instruction& instruction, const Gpu& gpu) {
  const Operand result = instruction.results[0];
  const auto& sources = instruction.sources;
  const Format format = info(instruction.opcode).format;
  if (is_vmem(format) && is_atomic(instruction.opcode) && result.is_off() && instruction.modifiers.glc)
    return "an atomic with GLC has a result";
  if (!gpu.is_gfx11() && is_atomic(instruction.opcode) && instruction.modifiers.dlc)
    return "an atomic has DLC only on GFX11";
  if (format == Format::mubuf && is_atomic(instruction.opcode) && !result.is_off() && result != sources[3])
    return "a buffer atomic's result must be its data";
  if (format == Format::smem && (result == Register::m0 || result == Register::exec || result == Register::exec_hi))
    return "a scalar load cannot write M0 or EXEC";
  if (gpu.is_gfx11() && is_one_of(instruction.opcode, {s_waitcnt_vscnt, s_waitcnt_vmcnt, s_waitcnt_lgkmcnt}) &&
      sources[0] != Register::null)
    return "GFX11 cannot take a count from a register";
  if (format >= Format::flat &&
      (sources[1] == Register::null || sources[1] == Register::exec || sources[1] == Register::exec_hi))
    return "that register cannot be a scalar address";
  if (format == Format::scratch && !gpu.is_gfx11()) {
    if (!sources[0].is_off() && !sources[1].is_off()) return "scratch takes two address registers only on GFX11";
    if (sources[0].is_off() && sources[1].is_off() && gpu.is_gfx10_1())
      return "scratch needs an address register on GFX10.1";
  }
  return std::nullopt;
}

// GFX11's short encodings use the top bit of a 16-bit operand's VGPR number to select the half.
bool halves_fit_short_encoding(const Instruction& instruction, const Gpu& gpu) {
  const uint32_t op_sel = instruction.modifiers.op_sel;
  if (!gpu.is_gfx11()) return op_sel == 0;
  const auto fits = [&](Operand operand, DataType type, uint32_t bit) {
    if (is_16_bit(type) && operand.is_vgpr()) return number_of(operand.reg()) < kFirstVgpr + fields::kHighHalf;
    return (op_sel >> bit & 1) == 0;
  };
  const OpcodeInfo& row = info(instruction.opcode);
  for (uint32_t i = 0; i < 3; ++i)
    if (!fits(instruction.sources[i], row.sources[i], i)) return false;
  return fits(instruction.results[0], row.results[0], fields::kResultOpSel);
}

bool fits_short_encoding(const Instruction& instruction, const Gpu& gpu) {
  const Modifiers& modifiers = instruction.modifiers;
  if (modifiers.sdwa) return true;
  if (modifiers.force_vop3 || modifiers.clamp || modifiers.omod != 0) return false;
  if ((modifiers.neg | modifiers.abs) != 0 && (!modifiers.dpp || modifiers.dpp->lanes_of_8)) return false;
  const OpcodeInfo& row = info(instruction.opcode);
  for (uint32_t i = 0; i < row.results.size(); ++i)
    if (row.results[i] == DataType::mask && instruction.results[i] != Register::vcc) return false;
  if (row.sources[2] == DataType::mask && instruction.sources[2] != Register::vcc) return false;
  const Operand second = instruction.sources[fixed_literal_source(instruction.opcode) == 1 ? 2 : 1];
  return (second.is_off() || second.is_vgpr()) && halves_fit_short_encoding(instruction, gpu);
}

}  // namespace

std::optional<std::string_view> why_illegal(const Instruction& instruction, const Gpu& gpu) {
  const Opcode opcode = instruction.opcode;
  if (!exists_on(opcode, gpu.chip)) return "the chip lacks the opcode";
  if (const Fault fault = check_operands(instruction, gpu)) return fault;
  if (const Fault fault = check_literals(instruction, gpu)) return fault;
  if (!immediate_range(opcode, gpu).contains(instruction.modifiers.immediate)) return "the immediate is out of range";
  return is_valu(info(opcode).format) ? check_vector(instruction, gpu) : check_scalar_or_memory(instruction, gpu);
}

Format encoding_of(const Instruction& instruction, const Gpu& gpu) {
  const Format format = info(instruction.opcode).format;
  const bool is_short = format >= Format::vop1 && format <= Format::vopc;
  return is_short && !fits_short_encoding(instruction, gpu) ? Format::vop3 : format;
}

bool has_only_short_encoding(Opcode opcode) {
  return fixed_literal_source(opcode) ||
         is_one_of(opcode, {v_nop, v_readfirstlane_b32, v_swap_b32, v_permlane64_b32, v_dot2c_f32_f16, v_dot4c_i32_i8});
}

std::optional<uint32_t> fixed_literal_source(Opcode opcode) {
  switch (opcode) {
    case s_setreg_imm32_b32: return 0;
    case v_fmamk_f32:
    case v_fmamk_f16:
    case v_madmk_f32: return 1;
    case v_fmaak_f32:
    case v_fmaak_f16:
    case v_madak_f32: return 2;
    default: return std::nullopt;
  }
}

bool is_literal(const Instruction& instruction, uint32_t source, const Gpu& gpu) {
  const Operand operand = instruction.sources[source];
  if (!operand.is_constant()) return false;
  return (instruction.modifiers.force_literal >> source & 1) != 0 ||
         fixed_literal_source(instruction.opcode) == source ||
         !inline_code(operand.bits(), source_type(instruction, source, gpu));
}

OffsetRange immediate_range(Opcode opcode, const Gpu& gpu) {
  const int32_t flat_limit = gpu.is_gfx11() ? 4096 : 2048;
  const OpcodeInfo& row = info(opcode);
  switch (row.format) {
    case Format::sopk:
    case Format::sopp:
      if (is_one_of(opcode, {s_barrier, s_code_end, s_icache_inv})) return {};
      return {INT16_MIN, UINT16_MAX};
    case Format::smem: return {row.sources[0] == DataType::b64 ? -(1 << 20) : 0, (1 << 20) - 1};
    case Format::ds: return {0, UINT16_MAX};
    case Format::mubuf: return {0, 4095};
    // GFX10.1 may ignore a FLAT instruction's offset (FlatSegmentOffsetBug), so only 0 is allowed there.
    case Format::flat: return {0, gpu.is_gfx10_1() ? 0 : flat_limit - 1};
    case Format::global:
    case Format::scratch: return {-flat_limit, flat_limit - 1};
    default: return {};
  }
}

uint32_t constant_bus_limit(Opcode opcode) {
  return opcode == v_lshlrev_b64 || opcode == v_lshrrev_b64 || opcode == v_ashrrev_i64 ? 1 : 2;
}

}  // namespace lanewise::rdna
