// Prints instructions as text that llvm-mc assembles to the same bytes as our encoder gives.

#include <fmt/ranges.h>

#include "target/rdna/isa/constants.h"
#include "target/rdna/isa/encoding.h"
#include "target/rdna/isa/fields.h"
#include "target/rdna/isa/legality.h"
#include "target/rdna/isa/waits.h"

namespace lanewise::rdna {

namespace {

std::string register_text(Register reg, uint32_t size) {
  switch (reg) {
    case Register::vcc: return size == 1 ? "vcc_lo" : "vcc";
    case Register::vcc_hi: return "vcc_hi";
    case Register::m0: return "m0";
    case Register::null: return "null";
    case Register::exec: return size == 1 ? "exec_lo" : "exec";
    case Register::exec_hi: return "exec_hi";
    case Register::shared_base: return "src_shared_base";
    case Register::shared_limit: return "src_shared_limit";
    case Register::private_base: return "src_private_base";
    case Register::private_limit: return "src_private_limit";
    case Register::vccz: return "src_vccz";
    case Register::execz: return "src_execz";
    case Register::scc: return "src_scc";
  }
  const char file = is_vgpr(reg) ? 'v' : 's';
  const uint32_t index = number_of(reg) - (is_vgpr(reg) ? kFirstVgpr : 0);
  return size <= 1 ? fmt::format("{}{}", file, index) : fmt::format("{}[{}:{}]", file, index, index + size - 1);
}

std::string inline_text(uint32_t code, DataType type) {
  constexpr std::array<std::string_view, 8> kFloats = {"0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0"};
  if (code < kFirstInlineFloat)
    return std::to_string(static_cast<int64_t>(inline_value(code, DataType::b64).value_or(0)));
  if (code - kFirstInlineFloat < kFloats.size()) return std::string(kFloats[code - kFirstInlineFloat]);
  return type == DataType::b64 || type == DataType::f64 ? "0.15915494309189532" : "0.15915494";
}

// Lists `count` fields of `width` bits each, lowest first.
std::string list_text(uint32_t bits, uint32_t count, uint32_t width = 1) {
  std::string text;
  for (uint32_t i = 0; i < count; ++i)
    text += fmt::format("{}{}", i == 0 ? '[' : ',', bits >> i * width & low_bits(width));
  return text + ']';
}

std::string dpp_control_text(uint32_t control) {
  if (control < 0x100) return "quad_perm:" + list_text(control, 4, 2);
  if (control >> 4 == 0x14) return control % 2 == 0 ? "row_mirror" : "row_half_mirror";
  constexpr std::array<std::string_view, 8> kKinds = {"row_shl", "row_shr",   "row_ror",   "?",
                                                      "?",       "row_share", "row_xmask", "?"};
  return fmt::format("{}:{}", kKinds[control >> 4 & 7], control & 15);
}

std::string dpp_text(const Dpp& dpp) {
  const std::string_view fetch = dpp.fetch_inactive ? " fi:1" : "";
  if (dpp.lanes_of_8) return fmt::format(" dpp8:{}{}", list_text(*dpp.lanes_of_8, 8, 3), fetch);
  return fmt::format(" {} row_mask:{:#x} bank_mask:{:#x}{}{}", dpp_control_text(dpp.control), dpp.row_mask,
                     dpp.bank_mask, dpp.bound_control ? " bound_ctrl:1" : "", fetch);
}

std::string sdwa_text(const Sdwa& sdwa, const OpcodeInfo& row) {
  constexpr std::array<std::string_view, 7> kParts = {"BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3",
                                                      "WORD_0", "WORD_1", "DWORD"};
  constexpr std::array<std::string_view, 3> kUnused = {"PAD", "SEXT", "PRESERVE"};
  std::string text;
  if (row.format != Format::vopc)
    text = fmt::format(" dst_sel:{} dst_unused:UNUSED_{}", kParts[static_cast<size_t>(sdwa.result)],
                       kUnused[static_cast<size_t>(sdwa.unused)]);
  for (uint32_t i = 0; i < 2 && row.sources[i] != DataType::none; ++i)
    text += fmt::format(" src{}_sel:{}", i, kParts[static_cast<size_t>(sdwa.sources[i])]);
  return text;
}

// Spells a wait with the names of its fields, or returns "" if that text would not assemble to the same bits.
std::string counts_text(const Instruction& wait, const Gpu& gpu) {
  const WaitCounts counts = counts_of(wait, gpu).value_or(WaitCounts{});
  if (wait_for(counts, gpu).modifiers.immediate != wait.modifiers.immediate) return "";
  std::string text;
  if (counts.vm != WaitCounts::kAny) text += fmt::format(" vmcnt({})", counts.vm);
  if (counts.lgkm != WaitCounts::kAny) text += fmt::format(" lgkmcnt({})", counts.lgkm);
  return text;
}

std::string dependencies_text(const Instruction& wait, const Gpu& gpu) {
  using enum Dependency;
  constexpr std::array<std::pair<Dependency, std::string_view>, 6> kNames = {{{sa_sdst, "sa_sdst"},
                                                                              {va_vdst, "va_vdst"},
                                                                              {va_sdst, "va_sdst"},
                                                                              {va_ssrc, "va_ssrc"},
                                                                              {va_vcc, "va_vcc"},
                                                                              {vm_vsrc, "vm_vsrc"}}};
  Instruction rebuilt = dependency_wait(gpu);
  std::string text;
  for (const auto& [dependency, name] : kNames) {
    if (!waits_for(wait, dependency)) continue;
    add_dependency(rebuilt, dependency);
    text += fmt::format(" depctr_{}(0)", name);
  }
  return rebuilt.modifiers.immediate == wait.modifiers.immediate ? text : "";
}

class Printer {
 public:
  Printer(const Instruction& instruction, const Gpu& gpu)
      : instruction_(instruction),
        modifiers_(instruction.modifiers),
        opcode_(instruction.opcode),
        row_(info(opcode_)),
        gpu_(gpu) {}

  std::string whole() const {
    const std::string name(name_of(opcode_, gpu_.chip));
    if (is_valu(row_.format)) return name + vector_suffix() + operands({0, 1, 2}) + vector_modifiers();
    switch (row_.format) {
      case Format::sopk: return name + with_immediate();
      case Format::sopp: return name + program_control();
      case Format::smem: return name + scalar_memory();
      case Format::ds: return name + data_share();
      case Format::mubuf: return name + buffer();
      case Format::flat:
      case Format::global:
      case Format::scratch: return name + operands({0, 2, 1}) + offset() + cache();
      default: return name + operands({0, 1});
    }
  }

  std::string half_of_pair() const {
    const std::string sources = opcode_ == Opcode::v_cndmask_b32 ? operands({0, 1}) : operands({0, 1, 2});
    return fmt::format("v_dual_{}{}", name_of(opcode_, gpu_.chip).substr(2), sources);
  }

 private:
  static bool is_set(uint32_t bits, uint32_t index) { return (bits >> index & 1) != 0; }

  std::string register_operand(Register reg, DataType type, uint32_t op_sel_bit) const {
    std::string text = register_text(reg, size_of(type, gpu_));
    if (!gpu_.is_gfx11() || !is_16_bit(type) || !is_vgpr(reg) || row_.format == Format::vop3p) return text;
    return text + (is_set(modifiers_.op_sel, op_sel_bit) ? ".h" : ".l");
  }

  std::string plain_source(uint32_t index) const {
    const Operand source = instruction_.sources[index];
    const DataType type = source_type(instruction_, index, gpu_);
    if (source.is_off()) return row_.format == Format::mubuf && index == 2 ? "0" : "off";
    if (source.is_register()) return register_operand(source.reg(), type, index);
    const std::optional<uint32_t> code = inline_code(source.bits(), type);
    if (code && !is_literal(instruction_, index, gpu_)) return inline_text(*code, type);
    const std::optional<uint32_t> word = literal_word(source.bits(), type);
    const std::string text = fmt::format("{:#x}", word ? *word : source.bits());
    const bool looks_inline = code || (word && inline_code(*word, type));
    return looks_inline && fixed_literal_source(opcode_) != index ? "lit(" + text + ")" : text;
  }

  std::string source(uint32_t index) const {
    std::string text = plain_source(index);
    if (row_.format == Format::vop3p && !is_mixed_precision(opcode_)) return text;
    if (modifiers_.sdwa && is_set(modifiers_.sdwa->sign_extend, index)) text = "sext(" + text + ")";
    if (is_set(modifiers_.abs, index)) text = "|" + text + "|";
    if (!is_set(modifiers_.neg, index)) return text;
    return instruction_.sources[index].is_constant() ? "neg(" + text + ")" : "-" + text;
  }

  // Lists the results, and then those of the given sources that the opcode has.
  std::string operands(std::initializer_list<uint32_t> sources, bool with_results = true) const {
    std::string text;
    const auto add = [&](const std::string& operand) { text += (text.empty() ? " " : ", ") + operand; };
    for (uint32_t i = 0; with_results && i < instruction_.results.size(); ++i) {
      const Operand result = instruction_.results[i];
      if (!result.is_off()) add(register_operand(result.reg(), row_.results[i], fields::kResultOpSel));
    }
    for (const uint32_t index : sources)
      if (row_.sources[index] != DataType::none) add(source(index));
    return text;
  }

  std::string vector_suffix() const {
    const Format encoding = encoding_of(instruction_, gpu_);
    if (modifiers_.sdwa) return "_sdwa";
    if (modifiers_.dpp) return encoding >= Format::vop3 ? "_e64_dpp" : "_dpp";
    if (row_.format >= Format::vop3 || has_only_short_encoding(opcode_)) return "";
    return encoding == Format::vop3 ? "_e64" : "_e32";
  }

  uint32_t source_count() const {
    uint32_t count = 0;
    while (row_.sources[count] != DataType::none) ++count;
    return count;
  }

  std::string packed_modifiers() const {
    const uint32_t count = source_count();
    const auto unless = [&](uint32_t usual, std::string_view name, uint32_t bits) {
      return (bits & low_bits(count)) == usual ? "" : fmt::format(" {}:{}", name, list_text(bits, count));
    };
    const std::string text = unless(0, "op_sel", modifiers_.op_sel);
    if (is_mixed_precision(opcode_)) return text + unless(0, "op_sel_hi", modifiers_.op_sel_hi);
    return text + unless(low_bits(count), "op_sel_hi", modifiers_.op_sel_hi | fields::fixed_op_sel_hi(opcode_)) +
           unless(0, "neg_lo", modifiers_.neg) + unless(0, "neg_hi", modifiers_.abs);
  }

  std::string op_sel() const {
    const uint32_t bits = modifiers_.op_sel;
    if (bits == 0 || encoding_of(instruction_, gpu_) != Format::vop3) return "";
    if (is_permlane16(opcode_)) return " op_sel:" + list_text(bits, 2);
    const uint32_t count = source_count();
    if (opcode_ == Opcode::v_fmac_f16) return " op_sel:" + list_text(bits | (bits >> 1 & 0b100), 4);
    if (row_.format == Format::vopc) return " op_sel:" + list_text(bits, count);
    return " op_sel:" + list_text((bits & low_bits(count)) | bits >> fields::kResultOpSel << count, count + 1);
  }

  std::string vector_modifiers() const {
    constexpr std::array<std::string_view, 4> kOutputModifiers = {"", " mul:2", " mul:4", " div:2"};
    std::string text = row_.format == Format::vop3p ? packed_modifiers() : op_sel();
    if (modifiers_.clamp) text += " clamp";
    text += kOutputModifiers[modifiers_.omod & 3];
    if (modifiers_.dpp) text += dpp_text(*modifiers_.dpp);
    if (modifiers_.sdwa) text += sdwa_text(*modifiers_.sdwa, row_);
    return text;
  }

  std::string with_immediate() const {
    const auto bits = static_cast<uint16_t>(modifiers_.immediate);
    const std::string hardware_register = fmt::format("hwreg({}, {}, {})", bits & 63, bits >> 6 & 31, (bits >> 11) + 1);
    if (opcode_ == Opcode::s_getreg_b32) return operands({}) + ", " + hardware_register;
    if (opcode_ == Opcode::s_setreg_b32 || opcode_ == Opcode::s_setreg_imm32_b32)
      return " " + hardware_register + "," + operands({0});
    return fmt::format("{}, {:#x}", operands({0}), bits);
  }

  std::string program_control() const {
    if (has(opcode_, Trait::branches)) return fmt::format(" {}", modifiers_.immediate);
    const auto bits = static_cast<uint16_t>(modifiers_.immediate);
    std::string named;
    switch (opcode_) {
      case Opcode::s_barrier:
      case Opcode::s_code_end:
      case Opcode::s_icache_inv: return "";
      case Opcode::s_endpgm: return bits == 0 ? "" : fmt::format(" {}", bits);
      case Opcode::s_waitcnt: named = counts_text(instruction_, gpu_); break;
      case Opcode::s_waitcnt_depctr: named = dependencies_text(instruction_, gpu_); break;
      default: break;
    }
    if (!named.empty()) return named;
    return bits < 10 ? fmt::format(" {}", bits) : fmt::format(" {:#x}", bits);
  }

  std::string offset() const {
    return modifiers_.immediate == 0 ? "" : fmt::format(" offset:{}", modifiers_.immediate);
  }

  std::string cache() const {
    const bool glc = modifiers_.glc || (is_atomic(opcode_) && !instruction_.results[0].is_off());
    return fmt::format("{}{}{}", glc ? " glc" : "", modifiers_.slc ? " slc" : "", modifiers_.dlc ? " dlc" : "");
  }

  std::string scalar_memory() const {
    if (row_.sources[0] == DataType::none) return "";
    if (instruction_.sources[1].is_off())
      return fmt::format("{}, {:#x}{}", operands({0}), modifiers_.immediate, cache());
    return operands({0, 1}) + offset() + cache();
  }

  std::string data_share() const {
    const uint32_t first = fields::data_share_source(opcode_, 1, gpu_);
    std::string text = operands({0, first, 3 - first});
    if (!has(opcode_, Trait::paired)) return text + offset();
    for (uint32_t i = 0; i < 2; ++i)
      if (const int offset = modifiers_.immediate >> 8 * i & 0xff; offset != 0)
        text += fmt::format(" offset{}:{}", i, offset);
    return text;
  }

  std::string buffer() const {
    constexpr std::array<std::string_view, 3> kAddresses = {" offen", " idxen", " idxen offen"};
    std::string text = operands({3, 0, 1, 2}, !is_atomic(opcode_));
    if (!instruction_.sources[0].is_off()) text += kAddresses[static_cast<size_t>(modifiers_.buffer_address)];
    return text + offset() + cache();
  }

  const Instruction& instruction_;
  const Modifiers& modifiers_;
  Opcode opcode_;
  const OpcodeInfo& row_;
  const Gpu& gpu_;
};

// LLVM's syntax cannot express some literals that the hardware accepts.
bool has_unspeakable_literal(const Instruction& instruction, const Gpu& gpu) {
  const Modifiers& modifiers = instruction.modifiers;
  for (uint32_t i = 0; i < instruction.sources.size(); ++i) {
    if (!is_literal(instruction, i, gpu)) continue;
    const DataType type = source_type(instruction, i, gpu);
    if (type == DataType::f64 && ((modifiers.neg | modifiers.abs) >> i & 1) != 0) return true;
    const uint64_t bits = instruction.sources[i].bits();
    if (is_mixed_precision(instruction.opcode) && (bits > UINT16_MAX || inline_code(bits, DataType::f16))) return true;
    if (is_valu(info(instruction.opcode).format) && modifiers.force_literal != 0) return true;
    // On GFX11, LLVM treats the shift count of these opcodes as a 16-bit operand, so its syntax cannot give them a
    // 32-bit literal there.
    const bool aligns = instruction.opcode == Opcode::v_alignbit_b32 || instruction.opcode == Opcode::v_alignbyte_b32;
    if (aligns && i == 2 && gpu.is_gfx11()) return true;
  }
  return false;
}

}  // namespace

std::string format(const Decoded& decoded, const Gpu& gpu) {
  const Printer first(decoded.instruction, gpu);
  if (decoded.second) return first.half_of_pair() + " :: " + Printer(*decoded.second, gpu).half_of_pair();
  if (!has_unspeakable_literal(decoded.instruction, gpu) || why_illegal(decoded.instruction, gpu)) return first.whole();
  std::vector<uint32_t> words;
  encode(decoded.instruction, gpu, words);
  return fmt::format(".long {:#010x} ; {}", fmt::join(words, ", "), first.whole());
}

}  // namespace lanewise::rdna
