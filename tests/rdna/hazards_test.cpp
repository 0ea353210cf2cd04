// Gives random programs to both fix_hazards and LLVM's hazard recogniser, and compares their fixes.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>
#include <sstream>

#include "rdna/llvm_tools.h"
#include "target/rdna/isa/passes.h"

namespace lanewise::rdna {
namespace {

using enum Opcode;

// The code uses few registers, so that instructions often depend on each other.
Code random_code(std::mt19937& random, const Gpu& gpu, bool has_loops) {
  constexpr uint32_t kBlocks = 5;
  const auto v = [&] { return vgpr(random() % 4); };
  const auto s = [&] { return sgpr(random() % 4); };
  const auto pair = [&] { return sgpr(random() % 2 * 2); };
  const Operand zero = Operand::constant(0);
  Code code;
  for (uint32_t index = 0; index < kBlocks; ++index) {
    std::vector<Instruction>& block = code.blocks.emplace_back();
    for (uint32_t count = random() % 12; count > 0; --count) {
      const std::vector<Instruction> choices = {
          {v_xor_b32, {v()}, {v(), v()}},
          {v_xor_b32, {v()}, {v(), v()}},
          {v_mov_b32, {v()}, {v()}},
          {v_mov_b32, {vgpr(9)}, {vgpr(9)}},
          {v_mov_b32, {vgpr(9)}, {vgpr(9)}},
          {v_rcp_f32, {v()}, {v()}},
          {v_readfirstlane_b32, {s()}, {v()}},
          {v_cmpx_eq_u32, {}, {v(), v()}},
          {v_permlane16_b32, {v()}, {v(), zero, zero}},
          {s_mov_b32, {s()}, {s()}},
          {s_mov_b32, {Register::exec}, {s()}},
          {s_mov_b32, {s()}, {Register::exec}},
          {s_load_dword, {s()}, {pair()}},
          {ds_read_b32, {v()}, {v()}},
          {global_load_dword, {v()}, {v(), pair()}},
      };
      // Memory accesses end most of GFX11's hazards.
      block.push_back(choices[random() % (choices.size() - (gpu.is_gfx11() && random() % 4 != 0 ? 3 : 0))]);
    }
    if (index + 1 == kBlocks) {
      block.push_back({s_endpgm});
    } else if (random() % 2 == 0) {
      const uint32_t target = has_loops ? random() % kBlocks : index + 1 + random() % (kBlocks - index - 1);
      block.push_back({.opcode = s_cbranch_scc0, .modifiers = {.immediate = static_cast<int32_t>(target)}});
    }
  }
  return code;
}

std::string mir_of(Operand operand) {
  if (!operand.is_register()) return "0";
  if (operand == Register::null) return "$sgpr_null";
  if (operand == Register::exec) return "$exec_lo";
  const uint32_t number = number_of(operand.reg());
  return operand.is_vgpr() ? fmt::format("$vgpr{}", number - kFirstVgpr) : fmt::format("$sgpr{}", number);
}

std::string mir_of(const Instruction& instruction) {
  const std::string result = mir_of(instruction.results[0]);
  const std::string a = mir_of(instruction.sources[0]);
  const std::string b = mir_of(instruction.sources[1]);
  const auto pair = [&](size_t index) {
    return fmt::format("$sgpr{}_sgpr{}", instruction.sources[index].bits(), instruction.sources[index].bits() + 1);
  };
  const int32_t immediate = instruction.modifiers.immediate;
  switch (instruction.opcode) {
    case v_xor_b32: return fmt::format("{} = V_XOR_B32_e32 {}, {}, implicit $exec", result, a, b);
    case v_mov_b32: return fmt::format("{} = V_MOV_B32_e32 {}, implicit $exec", result, a);
    case v_rcp_f32: return fmt::format("{} = V_RCP_F32_e32 {}, implicit $mode, implicit $exec", result, a);
    case v_readfirstlane_b32: return fmt::format("{} = V_READFIRSTLANE_B32 {}, implicit $exec", result, a);
    case v_cmpx_eq_u32: return fmt::format("V_CMPX_EQ_U32_nosdst_e32 {}, {}, implicit-def $exec, implicit $exec", a, b);
    case v_permlane16_b32:
      return fmt::format("{0} = V_PERMLANE16_B32_e64 0, {1}, 0, 0, 0, 0, {0}, 0, implicit $exec", result, a);
    case s_mov_b32: return fmt::format("{} = S_MOV_B32 {}", result, a);
    case s_load_dword: return fmt::format("{} = S_LOAD_DWORD_IMM {}, 0, 0", result, pair(0));
    case ds_read_b32: return fmt::format("{} = DS_READ_B32_gfx9 {}, 0, 0, implicit $exec", result, a);
    case global_load_dword:
      return fmt::format("{} = GLOBAL_LOAD_DWORD_SADDR {}, {}, 0, 0, implicit $exec", result, pair(1), a);
    case s_cbranch_scc0: return fmt::format("S_CBRANCH_SCC0 %bb.{}, implicit $scc", immediate);
    case s_waitcnt_depctr: return fmt::format("S_WAITCNT_DEPCTR {}", immediate);
    case s_waitcnt_vscnt: return "S_WAITCNT_VSCNT undef $sgpr_null, 0";
    default: return "S_ENDPGM 0";
  }
}

std::string mir_of(const Code& code, size_t number) {
  std::string text = fmt::format("---\nname: f{}\nbody: |\n", number);
  for (size_t index = 0; index < code.blocks.size(); ++index) {
    text += fmt::format("  bb.{}:\n", index);
    for (const Instruction& instruction : code.blocks[index]) text += "    " + mir_of(instruction) + '\n';
  }
  return text + "...\n";
}

size_t size_of(const Code& code) {
  size_t size = 0;
  for (const std::vector<Instruction>& block : code.blocks) size += block.size();
  return size;
}

std::vector<size_t> sizes_after_llvm(const std::vector<Code>& programs, const Gpu& gpu) {
  std::string mir;
  for (size_t i = 0; i < programs.size(); ++i) mir += mir_of(programs[i], i);
  std::vector<std::string> options = {"-x=mir", "-run-pass=post-RA-hazard-rec", "-simplify-mir"};
  if (gpu.chip == Chip::gfx1010) options.emplace_back("--mattr=-xnack");
  std::istringstream lines(run_llvm("llc", gpu, options, mir));
  std::vector<size_t> sizes;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("body:")) sizes.push_back(0);
    if (!sizes.empty() && (line.starts_with("    $") || line.starts_with("    S_") || line.starts_with("    V_")))
      ++sizes.back();
  }
  return sizes;
}

class HazardFixes : public testing::TestWithParam<Gpu> {};
INSTANTIATE_TEST_SUITE_P(Rdna, HazardFixes, testing::ValuesIn(kAllGpus),
                         [](const auto& test) { return label_of(test.param); });

TEST_P(HazardFixes, LeaveLlvmNothingToAddAndAreNoMoreThanItsOwn) {
  const Gpu gpu = GetParam();
  std::mt19937 random(1);
  std::vector<Code> programs;
  for (int i = 0; i < 400; ++i) programs.push_back(random_code(random, gpu, i % 2 == 0));
  const std::vector<size_t> llvm_alone = sizes_after_llvm(programs, gpu);
  size_t fixes = 0;
  for (Code& code : programs) {
    const size_t before = size_of(code);
    fix_hazards(code, gpu);
    fixes += size_of(code) - before;
  }
  EXPECT_EQ(fixes > programs.size() / 2, gpu.chip != Chip::gfx1030);
  const std::vector<size_t> llvm_after_us = sizes_after_llvm(programs, gpu);
  ASSERT_EQ(llvm_alone.size(), programs.size());
  ASSERT_EQ(llvm_after_us.size(), programs.size());
  for (size_t i = 0; i < programs.size(); ++i) {
    ASSERT_EQ(size_of(programs[i]), llvm_after_us[i]) << mir_of(programs[i], i);
    if (i % 2 != 0) ASSERT_LE(size_of(programs[i]), llvm_alone[i]) << mir_of(programs[i], i);
  }
}

}  // namespace
}  // namespace lanewise::rdna
