// Tests the parts of the simulator that clang's code does not exercise. The expected values come from AMD's ISA
// documents.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <thread>

#include "rdna/llvm_tools.h"
#include "rdna/simulated.h"
#include "support/error.h"
#include "target/rdna/simulator/semantics.h"

namespace lanewise::rdna {
namespace {

constexpr uint32_t kJunk = 0xdeadbeef;

// Checks what each lane has in v2 at the end.
template <class Expected>
void expect_lanes(Snippet snippet, Expected expected) {
  snippet.source +=
      snippet.gpu.is_wave64() ? "; s_waitcnt 0; s_mov_b64 exec, -1" : "; s_waitcnt 0; s_mov_b32 exec_lo, -1";
  snippet.source += "; global_store_dword v1, v2, s[0:1]";
  snippet.run();
  for (uint32_t item = 0; item < snippet.items; ++item)
    ASSERT_EQ(snippet.memory[item], expected(item)) << "item " << item << " of " << snippet.source;
}

struct Case {
  std::string source;
  uint32_t v2;
};

// All cases run in one program, to start the assembler only once.
void expect_values(const Gpu& gpu, const std::vector<Case>& cases, const std::string& prologue = "") {
  Snippet snippet(prologue + "; v_mov_b32 v1, 0", gpu);
  for (size_t i = 0; i < cases.size(); ++i)
    snippet.source += fmt::format("; v_mov_b32 v2, {}; {}; s_waitcnt 0; global_store_dword v1, v2, s[0:1] offset:{}",
                                  kJunk, cases[i].source, 4 * i);
  snippet.run();
  for (size_t i = 0; i < cases.size(); ++i)
    EXPECT_EQ(fmt::format("{:#x}", snippet.memory[i]), fmt::format("{:#x}", cases[i].v2)) << cases[i].source;
}

TEST(Simulator, ModelsEveryOpcodeButOne) {
  for (size_t i = 0; i < kOpcodeCount; ++i) {
    const auto opcode = static_cast<Opcode>(i);
    EXPECT_EQ(sim::semantics_of(opcode).execute == nullptr, opcode == Opcode::v_trig_preop_f64)
        << name_of(opcode, Chip::gfx1030);
  }
}

TEST(Simulator, SharesVgprsBetweenHalves) {
  const Gpu gpu{Chip::gfx1030, 64};
  expect_lanes({"v_mov_b32 v16, v0; v_mov_b32 v2, v16", gpu}, [](uint32_t lane) { return lane | 32; });
  expect_lanes({"v_mov_b32 v16, 0; v_add_nc_u32 v16, v16, v0; v_mov_b32 v2, v16", gpu},
               [](uint32_t lane) { return 2 * (lane % 32) + 32; });
  expect_lanes({"s_mov_b32 exec_hi, 0; v_mov_b32 v23, v0; s_not_b64 exec, exec; v_mov_b32 v2, v23", gpu},
               [](uint32_t lane) { return lane < 32 ? kJunk : lane - 32; });
}

TEST(Simulator, TreatsInactiveSourceLanesAsEachInstructionSays) {
  const std::string evens = "v_add_nc_u32 v3, 100, v0; s_mov_b32 exec_lo, 0x55555555;";
  const auto expect_evens = [&](const std::string& source, auto expected) {
    expect_lanes({evens + source, kGfx1030}, [&](uint32_t lane) { return lane % 2 == 0 ? expected(lane) : kJunk; });
  };
  const auto zero = [](uint32_t) { return 0U; };
  const auto unchanged = [](uint32_t) { return kJunk; };
  const auto next = [](uint32_t lane) { return 101 + lane; };
  expect_evens("ds_bpermute_b32 v2, v1, v3 offset:4", zero);
  expect_evens("ds_swizzle_b32 v2, v3 offset:swizzle(SWAP, 1)", zero);
  expect_evens("v_mov_b32 v2, v3 row_xmask:1", unchanged);
  expect_evens("v_mov_b32 v2, v3 row_xmask:1 bound_ctrl:1", zero);
  expect_evens("v_mov_b32 v2, v3 row_xmask:1 fi:1", next);
  expect_evens("v_mov_b32 v2, v3 dpp8:[1,0,3,2,5,4,7,6]", zero);
  expect_evens("v_permlane16_b32 v2, v3, -1, -1", unchanged);
  expect_evens("v_permlane16_b32 v2, v3, -1, -1 op_sel:[1,0]", [](uint32_t lane) { return 100 + (lane | 15); });
}

TEST(Simulator, SwapsHalvesOnGfx11) {
  expect_lanes({"v_mov_b32 v2, v0; v_permlane64_b32 v2, v2", {Chip::gfx1100, 64}},
               [](uint32_t lane) { return lane ^ 32; });
}

TEST(Simulator, NumbersWaves) {
  for (const Gpu& gpu : kAllGpus) {
    Snippet snippet(gpu.chip == Chip::gfx1010 ? "v_bfe_u32 v2, s5, 6, 6" : "v_bfe_u32 v2, s5, 20, 5", gpu);
    snippet.items = 192;
    expect_lanes(snippet, [&](uint32_t item) { return item / gpu.wave_size; });
  }
}

TEST(Simulator, AppliesModifiers) {
  const std::string prologue = "v_mov_b32 v3, 0xc0003c00; v_mov_b32 v4, 0x1280f0ff";  // v3 is (1, -2) in halves
  const std::vector<Case> common = {
      {"v_add_f16 v2, v3, v3", 0xdead4000},
      {"v_fma_f16 v2, -v3, |v3|, v3 op_sel:[1,1,0,1]", 0x4500beef},
      {"v_pk_mul_f16 v2, v3, v3 op_sel:[1,0] op_sel_hi:[0,0] neg_hi:[1,0]", 0xbc00c000},
      {"v_pk_add_u16 v2, v4, v4 clamp", 0x2500ffff},
      {"v_fma_mixhi_f16 v2, |v3|, 4.0, v3 op_sel:[1,0,0] op_sel_hi:[1,0,1]", 0x4880beef},
      {"v_dot2_f32_f16 v2, v3, v3, 1.0", 0x40c00000},
      {"v_add_f32 v2, 1.0, 0.5 clamp", 0x3f800000},
      {"v_add_f32 v2, 0x7fc00000, 0.5 clamp", 0},
      {"v_sub_nc_u32 v2, 3, 4 clamp", 0},
      {"v_mul_f32 v2, 1.0, 1.0 mul:4", 0x3f800000},
      {"s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 6), 0x10; v_mul_f32 v2, 1.0, 1.0 mul:4", 0x40800000},
  };
  expect_values(kGfx1030, common, prologue);
  expect_values(kGfx1030,
                {{"v_mov_b32_sdwa v2, sext(v4) dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_2", 0xff80beef},
                 {"v_mov_b32_sdwa v2, v4 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT src0_sel:BYTE_1", 0xfffff000},
                 {"v_add_f16_sdwa v2, -v3, v3 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:WORD_1", 0x4200}},
                prologue);
  expect_values(kGfx1100,
                {{"v_dual_mov_b32 v3, v4 :: v_dual_mov_b32 v2, v3", 0xc0003c00},
                 {"v_dot4_i32_iu8 v2, v4, v4, 0 neg_lo:[1,0,0]", static_cast<uint32_t>(-255 - 3840 - 16384 + 324)}},
                prologue);
}

TEST(Simulator, HasTheHardwaresFloatQuirks) {
  expect_values(kGfx1030, {
                              {"v_rcp_f32 v2, 0x00400000", 0x7f800000},
                              {"v_rcp_f32 v2, 0x7f000000", 0},
                              {"v_sqrt_f32 v2, 0x80400000", 0x80000000},
                              {"v_log_f32 v2, 0x00400000", 0xff800000},
                              {"v_exp_f32 v2, -130.0", 0},
                              {"v_sin_f32 v2, 1000.25", 0x3f800000},
                              {"v_cos_f32 v2, 0.5", 0xbf800000},
                              {"v_rcp_f64 v[2:3], 3.0", 0x40000000},
                              {"v_fract_f32 v2, 0x80000001", 0x3f7fffff},
                              {"v_min_f32 v2, 0, 0x80000000", 0x80000000},
                              {"v_max_f32 v2, 1.0, 0x7fc00000", 0x3f800000},
                              {"v_max_f32 v2, 1.0, 0x7f800001", 0x7fc00001},
                              {"v_cvt_i32_f32 v2, 3.0e9", 0x7fffffff},
                              {"v_cvt_u32_f32 v2, -1.0", 0},
                              {"v_cvt_pkrtz_f16_f32 v2, 1.0e9, 1.0", 0x3c007bff},
                              {"s_round_mode 1; v_add_f32 v2, 1.0, 1; s_round_mode 0", 0x3f800001},
                              {"s_round_mode 8; v_cvt_f16_f32 v2, -1.0001; s_round_mode 0", 0xdeadbc01},
                              {"v_add_f32 v2, 1, 1", 2},
                              {"s_denorm_mode 12; v_add_f32 v2, 1, 1", 0},
                          });
}

TEST(Simulator, RunsRareScalarOperations) {
  std::vector<Case> cases = {
      {"s_wqm_b32 s8, 0x00200401", 0x00f00f0f},
      {"s_brev_b64 s[8:9], s[10:11]", 0x4000000f},
      {"s_bcnt0_i32_b64 s8, s[10:11]", 57},
      {"s_flbit_i32_i64 s8, s[10:11]", 4},
      {"s_mov_b64 s[8:9], 0; s_bitset1_b64 s[8:9], 33; s_mov_b32 s8, s9", 2},
      {"s_bitreplicate_b64_b32 s[8:9], 5", 0x33},
      {"s_nand_b32 s8, s10, 0xff", 0xfffffffe},
      {"s_bfm_b32 s8, 3, 36", 0x70},
      {"s_bfe_u64 s[8:9], s[10:11], 0x8001f", 5},
      {"s_absdiff_i32 s8, -3, 4", 7},
      {"s_lshl4_add_u32 s8, s11, 1; s_addc_u32 s8, s8, 0", 0x22},
      {"s_pack_lh_b32_b16 s8, s10, s11", 0xf0000001},
      {"s_mov_b32 s8, 1; s_cmp_eq_u32 0, 0; s_cmovk_i32 s8, 0x8000", 0xffff8000},
      {"s_mov_b32 s8, 1; s_bitcmp0_b64 s[10:11], 33; s_cmov_b32 s8, 2", 1},
      {"s_mov_b32 m0, 1; s_movrels_b32 s8, s10", 0xf0000002},
      {"s_andn1_saveexec_b32 s9, 6; s_mov_b32 s8, exec_lo; s_mov_b32 exec_lo, s9", 0xfffffff9},
      {"s_mov_b32 exec_lo, 3; s_andn2_wrexec_b32 s8, 6", 4},
      {"s_getreg_b32 s8, hwreg(HW_REG_MODE, 4, 4)", 15},
      {"s_mov_b32 s8, 1; s_getpc_b64 s[12:13]; s_add_u32 s12, s12, 16; s_addc_u32 s13, s13, 0; s_setpc_b64 s[12:13];"
       "s_mov_b32 s8, 2",
       1},
  };
  for (Case& each : cases) each.source += "; v_mov_b32 v2, s8";
  expect_values(kGfx1030, cases, "s_mov_b32 s10, 0x80000001; s_mov_b32 s11, 0xf0000002");
}

TEST(Simulator, RunsRareVectorOperations) {
  const std::string prologue = "v_mov_b32 v3, 0xc1003e00; v_mov_b32 v4, 0x0003fffe";  // (1.5, -2.5) and (-2, 3)
  expect_values(kGfx1030,
                {
                    {"v_cvt_rpi_i32_f32 v2, -2.5", 0xfffffffe},
                    {"v_cvt_flr_i32_f32 v2, -2.5", 0xfffffffd},
                    {"v_cvt_pknorm_i16_f32 v2, -2.0, 0.5", 0x40008001},
                    {"v_cvt_pknorm_u16_f32 v2, 2.0, -0.5", 0x0000ffff},
                    {"v_cvt_pk_i16_i32 v2, v4, v3", 0x80007fff},
                    {"v_cvt_pk_u8_f32 v2, 300.0, 2, v3", 0xc1ff3e00},
                    {"v_pack_b32_f16 v2, v3, -v3 op_sel:[1,0,0]", 0xbe00c100},
                    {"v_rsq_f32 v2, 4.0", 0x3f000000},
                    {"v_frexp_mant_f32 v2, -12.0", 0xbf400000},
                    {"v_frexp_exp_i32_f32 v2, 1", static_cast<uint32_t>(-148)},
                    {"v_subrev_f32 v2, 1.0, 4.0", 0x40400000},
                    {"v_rcp_f16 v2, v3", 0xdead3955},
                    {"v_rndne_f16 v2, v3", 0xdead4000},
                    {"v_ldexp_f16 v2, v3, v4", 0xdead3600},
                    {"v_mov_b32 v2, v3; v_fmac_f16 v2, v3, v3", 0xc1004380},
                    {"v_fmamk_f16 v2, 2.0, 0x4400, v3", 0xdead48c0},
                    {"v_med3_f16 v2, v3, 4.0, 1.0", 0xdead3e00},
                    {"v_pk_fma_f16 v2, v3, v3, v3", 0x43804380},
                    {"v_pk_mad_i16 v2, v4, v4, v4", 0x000c0002},
                    {"v_pk_min_i16 v2, v3, v4", 0xc100fffe},
                    {"v_pk_max_u16 v2, v3, v4", 0xc100fffe},
                    {"v_med3_i16 v2, v4, 5, -7", 0xdeadfffe},
                    {"v_mad_i32_i16 v2, v4, v4, 1 op_sel:[0,1,0,0]", static_cast<uint32_t>(-5)},
                    {"v_dot2_i32_i16 v2, v4, v4, 1", 14},
                    {"v_mov_b32 v2, 1.0; v_dot2c_f32_f16 v2, v3, v3", 0x41180000},
                    {"v_alignbyte_b32 v2, v4, v3, 5", 0xfec1003e},
                    {"v_sad_u8 v2, v3, v4, 1", 0xc1 + 3 + 0xc1 + 0xfe + 1},
                    {"v_bfrev_b32 v2, v3", 0x007c0083},
                    {"v_bfm_b32 v2, 4, 8", 0xf00},
                    {"v_mov_b32 v5, 9; v_swap_b32 v2, v5; v_xor_b32 v2, v2, v5", kJunk ^ 9},
                },
                prologue);
  expect_values(kGfx1100,
                {{"v_maxmin_f32 v2, 1.0, 4.0, 2.0", 0x40000000},
                 {"v_minmax_i32 v2, 5, -1, 3", 3},
                 {"v_cvt_i32_i16 v2, v4", 0xfffffffe}},
                prologue);
}

TEST(Simulator, UpdatesLdsAtomically) {
  std::vector<Case> cases = {
      {"ds_inc_u32 v1, v3", 0},
      {"ds_dec_u32 v1, v4", 4},
      {"ds_max_i32 v1, v4", 5},
      {"ds_max_u32 v1, v4", 0xc0000000},
      {"ds_min_f32 v1, v4", 0xc0000000},
      {"ds_add_f32 v1, v4", 0xc0000000},
      {"ds_and_b32 v1, v4", 0},
      {"ds_wrxchg_rtn_b32 v2, v1, v4", 0xc0000000},
      {"ds_cmpst_b32 v1, v3, v4", 0xc0000000},
      {"ds_cmpst_b32 v1, v4, v0", 5},
      {"ds_write2_b32 v1, v3, v4 offset0:1", 0xc0000000},
  };
  for (Case& each : cases) each.source = "ds_write_b32 v1, v3;" + each.source + "; ds_read_b32 v2, v1";
  expect_values(kGfx1030, cases, "s_mov_b32 exec_lo, 1; v_mov_b32 v3, 5; v_mov_b32 v4, -2.0");
}

TEST(Simulator, ChecksRawBuffersForEachWord) {
  for (const Gpu& gpu : {kGfx1030, kGfx1100}) {
    // This describes a buffer of ten bytes at byte 2048, and sets its first eight.
    const std::string prologue =
        "s_add_u32 s8, s0, 2048; s_addc_u32 s9, s1, 0; s_mov_b32 s10, 10; s_mov_b32 s11, 0x31016000;"
        "v_mov_b32 v4, 0x11; v_mov_b32 v5, 0x22; v_mov_b32 v6, 0x33; buffer_store_dwordx3 v[4:6], off, s[8:11], 0;"
        "v_mov_b32 v7, 4; s_waitcnt_vscnt null, 0";
    expect_values(gpu,
                  {{"buffer_load_dwordx2 v[2:3], v7, s[8:11], 0 offen", 0x22},
                   {"buffer_load_dword v2, v7, s[8:11], 0 offen offset:4", 0},
                   {"buffer_load_ushort v2, off, s[8:11], 8", 0},
                   {"buffer_store_short v4, off, s[8:11], 8; buffer_load_ushort v2, off, s[8:11], 8", 0x11},
                   {"buffer_load_dword v2, v7, s[8:11], 4 offen", 0},
                   {"buffer_atomic_add v2, off, s[8:11], 8 glc", 0},
                   {"buffer_load_ubyte_d16_hi v2, off, s[8:11], 0", 0x11beef},
                   {"s_buffer_load_dwordx2 s[12:13], s[8:11], 4; s_waitcnt 0; v_add_nc_u32 v2, s12, s13", 0x22}},
                  prologue);
  }
}

TEST(Simulator, FillsFreshStateWithJunk) {
  expect_values(kGfx1100, {{"v_mov_b32 v2, s50", kJunk},
                           {"v_mov_b32 v2, 0; ds_read_b32 v2, v1", kJunk},
                           {"v_mov_b32 v2, 0; scratch_load_dword v2, off, off", kJunk}});
}

TEST(Simulator, LeavesEndedWavesOutOfBarriers) {
  Snippet snippet("s_bitcmp1_b32 s5, 31; s_cbranch_scc0 stay; s_endpgm; stay: s_barrier; v_mov_b32 v2, 7", kGfx1030);
  snippet.items = 96;
  expect_lanes(snippet, [](uint32_t item) { return item < 32 ? 0U : 7U; });
}

TEST(Simulator, LetsWorkgroupsPollEachOther) {
  // Two workgroups take turns to increment a counter. One waits for even values and the other for odd ones.
  Snippet snippet(
      "s_mov_b32 exec_lo, 1; v_mov_b32 v3, 1; poll: s_sleep 1; global_load_dword v2, v1, s[0:1] glc dlc; s_waitcnt 0;"
      "v_cmp_ne_u32 vcc_lo, s4, v2; s_cbranch_vccnz poll; global_atomic_add v1, v3, s[0:1];"
      "s_add_u32 s4, s4, 2; s_cmp_lt_u32 s4, 40; s_cbranch_scc1 poll",
      kGfx1030);
  const Simulator simulator = snippet.assemble();
  std::thread other([&] { snippet.run(simulator, 1); });
  snippet.run(simulator, 0);
  other.join();
  EXPECT_EQ(snippet.memory[0], 40U);
}

TEST(Simulator, CountsInstructionsForEachWave) {
  Snippet snippet("ds_write_b32 v1, v0; global_store_dword v1, v0, s[0:1]; v_nop", kGfx1030);
  snippet.items = 65;
  // Each of the three waves also runs the snippet's four instructions of set-up and ending.
  EXPECT_EQ(snippet.run(), 3 * (3 + 4));
}

TEST(Simulator, RefusesWhatCannotLaunch) {
  Snippet snippet("s_nop 0", kGfx1030);
  const Simulator simulator = snippet.assemble();
  const std::array<std::byte, 8> arguments{};
  EXPECT_THROW(simulator.run_workgroup({}), InputError);
  EXPECT_THROW(simulator.run_workgroup({.arguments = arguments, .size = {33, 32, 1}}), InputError);
  snippet.descriptor.group_segment_fixed_size = 65537;
  EXPECT_THROW(snippet.run(), InputError);
  snippet.descriptor.set(KernelDescriptor::kWave32, 0);
  EXPECT_THROW(snippet.assemble(), InputError);
}

}  // namespace
}  // namespace lanewise::rdna
