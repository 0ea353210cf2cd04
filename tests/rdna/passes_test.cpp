// Each case is assembly in which the pass should add the lines that start with `+`, and remove those with `-`.

#include "target/rdna/isa/passes.h"

#include <gtest/gtest.h>

#include <map>
#include <sstream>

#include "rdna/llvm_tools.h"
#include "target/rdna/isa/disassemble.h"
#include "target/rdna/isa/encoding.h"

namespace lanewise::rdna {
namespace {

std::vector<uint32_t> words_without(char dropped, const std::string& text, const Gpu& gpu) {
  std::istringstream lines(text);
  std::string assembly;
  for (std::string line; std::getline(lines >> std::ws, line);)
    if (line[0] != dropped) assembly += line.substr(line[0] == '+' || line[0] == '-' ? 1 : 0) + '\n';
  return llvm_section(llvm_object(assembly, gpu), ".text");
}

Code code_of(std::span<const uint32_t> words, const Gpu& gpu) {
  std::map<int32_t, Instruction> instructions;
  std::map<int32_t, int32_t> block_at = {{0, 0}};
  for (int32_t position = 0; position < std::ssize(words);) {
    Decoded decoded = decode(words.subspan(position), gpu).value_or(Decoded{.size = 1});
    const int32_t next = position + static_cast<int32_t>(decoded.size);
    if (has(decoded.instruction.opcode, Trait::branches))
      block_at[next] = block_at[decoded.instruction.modifiers.immediate += next] = 0;
    instructions[std::exchange(position, next)] = decoded.instruction;
  }
  Code code;
  for (auto& [position, block] : block_at) {
    block = static_cast<int32_t>(code.blocks.size());
    code.blocks.emplace_back();
  }
  for (auto [position, instruction] : instructions) {
    if (has(instruction.opcode, Trait::branches))
      instruction.modifiers.immediate = block_at[instruction.modifiers.immediate];
    code.blocks[std::prev(block_at.upper_bound(position))->second].push_back(instruction);
  }
  return code;
}

void check(void (*pass)(Code&, const Gpu&), const Gpu& gpu, const std::string& text) {
  Code code = code_of(words_without('+', text, gpu), gpu);
  pass(code, gpu);
  Binary binary{.gpu = gpu};
  assemble(code, binary);
  EXPECT_EQ(disassemble(std::span(binary.words).first(binary.instruction_words), gpu),
            disassemble(words_without('-', text, gpu), gpu));
}

TEST(InsertWaits, CountsLoadsThatFinishInOrder) {
  for (const Gpu& gpu : {kGfx1030, kGfx1100})
    check(insert_waits, gpu, R"(
      global_load_dwordx2 v[0:1], v9, s[0:1]
      buffer_load_dword v2, off, s[0:3], 0
      global_store_dword v9, v9, s[0:1]
      ds_read_b32 v3, v9
      ds_write_b32 v9, v9
      + s_waitcnt vmcnt(1)
      v_not_b32 v8, v1
      v_not_b32 v8, v0
      + s_waitcnt vmcnt(0) lgkmcnt(1)
      v_fmac_f32 v2, v3, v8)");
}

TEST(InsertWaits, ScalarLoadsAndFlatFinishInAnyOrder) {
  check(insert_waits, kGfx1030, R"(
    ds_read_b32 v0, v9
    s_load_dword s4, s[0:1], 0
    ds_read_b32 v1, v9
    + s_waitcnt lgkmcnt(1)
    v_not_b32 v8, v0
    + s_waitcnt lgkmcnt(0)
    v_not_b32 v8, s4
    flat_load_dword v0, v[8:9]
    global_load_dword v1, v9, s[0:1]
    + s_waitcnt vmcnt(0) lgkmcnt(0)
    v_not_b32 v8, v0)");
}

TEST(InsertWaits, GuardsOverwrites) {
  check(insert_waits, kGfx1030, R"(
    global_load_dword v0, v9, s[0:1]
    global_load_dword v0, v9, s[0:1]
    + s_waitcnt vmcnt(0)
    ds_read_b32 v0, v9
    ds_read_b32 v0, v9
    + s_waitcnt lgkmcnt(0)
    v_mov_b32 v0, 0
    s_load_dword vcc_lo, s[0:1], 0
    + s_waitcnt lgkmcnt(0)
    s_load_dword vcc_lo, s[0:1], 4
    + s_waitcnt lgkmcnt(0)
    v_div_fmas_f32 v0, v1, v2, v3)");
}

TEST(InsertWaits, FollowsBranchesAndLoops) {
  check(insert_waits, kGfx1030, R"(
    global_load_dword v0, v9, s[0:1]
    global_load_dword v1, v9, s[0:1]
    s_cbranch_execz join
    global_load_dword v2, v9, s[0:1]
    join:
    + s_waitcnt vmcnt(1)
    v_not_b32 v8, v0
    loop:
    + s_waitcnt lgkmcnt(1)
    v_not_b32 v8, v3
    ds_read_b32 v3, v9
    ds_read_b32 v4, v9
    s_cbranch_scc1 loop
    s_endpgm)");
}

TEST(InsertWaits, StaysWithinTheCountersRange) {
  check(insert_waits, kGfx1030, R"(
    ds_read_b32 v0, v9
    .rept 70
    ds_write_b32 v9, v9
    .endr
    + s_waitcnt lgkmcnt(62)
    v_not_b32 v8, v0)");
}

TEST(InsertWaits, MergesAndTrimsWaitsForOrdering) {
  check(insert_waits, kGfx1030, R"(
    ds_write_b32 v9, v9
    - s_waitcnt vmcnt(0) lgkmcnt(0)
    - s_waitcnt_vscnt null, 0
    + s_waitcnt lgkmcnt(0)
    s_barrier
    global_load_dword v0, v9, s[0:1]
    global_atomic_add v9, v9, s[0:1]
    ds_write_b32 v9, v9
    - s_waitcnt lgkmcnt(0)
    + s_waitcnt vmcnt(0) lgkmcnt(0)
    s_waitcnt_vscnt null, 0
    v_not_b32 v8, v0)");
}

TEST(FixHazards, AWaitForTheAccessEndsItsHazards) {
  check(fix_hazards, kGfx1010, R"(
    global_load_dword v0, v9, s[0:1]
    s_waitcnt vmcnt(0)
    s_mov_b32 s0, 0
    global_store_dword v9, v9, s[0:1]
    s_waitcnt vmcnt(0)
    + s_waitcnt_depctr depctr_vm_vsrc(0)
    s_and_saveexec_b32 s4, s5
    s_load_dword s4, s[0:1], 0
    s_waitcnt lgkmcnt(0)
    v_readfirstlane_b32 s0, v0)");
}

TEST(FixHazards, GuardsRewrittenLaneMasks) {
  check(fix_hazards, kGfx1100Wave64, R"(
    v_cndmask_b32 v0, v1, v2, s[2:3]
    s_mov_b64 s[2:3], 0
    + s_waitcnt_depctr depctr_sa_sdst(0)
    s_not_b32 s4, s3
    v_add_co_ci_u32 v1, vcc, v1, v3, vcc
    v_add_co_u32 v0, vcc, v0, v2
    + s_waitcnt_depctr depctr_va_vcc(0)
    v_add_co_ci_u32 v1, vcc, v1, v3, vcc
    v_mov_b32 v0, s9
    s_mov_b64 vcc, 0
    loop:
    + s_waitcnt_depctr depctr_va_sdst(0)
    v_cndmask_b32 v0, v1, v2, s[2:3]
    v_cmp_eq_u32 s[2:3], v0, v1
    s_cbranch_vccz loop)");
  check(fix_hazards, kGfx1100, R"(
    v_cndmask_b32 v0, v1, v2, s2
    s_mov_b32 s2, 0
    s_not_b32 s4, s2)");
}

TEST(InsertDelays, NamesTheOperationThatIsNeeded) {
  check(insert_delays, kGfx1100, R"(
    v_mul_f32 v0, v1, v2
    v_mul_f32 v5, v1, v2
    + s_delay_alu instid0(VALU_DEP_2) | instskip(SKIP_1) | instid1(VALU_DEP_1)
    v_add_f32 v0, v0, v3
    s_mov_b32 s0, 0
    v_rcp_f32 v0, v0
    + s_delay_alu instid0(TRANS32_DEP_1)
    v_max_f32 v0, v0, v5
    ds_write_b32 v9, v9
    v_not_b32 v0, v0)");
  check(insert_delays, kGfx1030, "v_not_b32 v0, v0\nv_not_b32 v0, v0");
}

TEST(EstimateCycles, OverlapsIndependentWork) {
  const auto cycles = [](const std::string& text) {
    return estimate_cycles(code_of(words_without('+', text, kGfx1030), kGfx1030), kGfx1030);
  };
  EXPECT_EQ(cycles("v_not_b32 v0, v0\nv_not_b32 v1, v1"), 2);
  EXPECT_EQ(cycles("v_not_b32 v0, v0\nv_not_b32 v1, v0"), 6);
  EXPECT_EQ(cycles("global_load_dword v0, v9, s[0:1]\nglobal_load_dword v1, v9, s[0:1]\nv_or_b32 v0, v0, v1"), 322);
}

}  // namespace
}  // namespace lanewise::rdna
