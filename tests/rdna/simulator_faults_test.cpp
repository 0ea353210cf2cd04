// Tests each rule of the simulator. A program must fault at the line marked `!`, and must not once the text in braces
// is added.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <regex>

#include "rdna/llvm_tools.h"
#include "rdna/simulated.h"

namespace lanewise::rdna {
namespace {

void expect_fault(Snippet snippet, std::string_view cause) {
  const std::optional<Fault> fault = snippet.fault();
  if (!fault) FAIL() << "no fault on " << label_of(snippet.gpu) << " in " << snippet.source;
  EXPECT_EQ(std::stoul(fault->what(), nullptr, 16), snippet.marked_address)
      << fault->what() << " in " << snippet.source;
  EXPECT_NE(std::string_view(fault->what()).find(cause), std::string_view::npos) << fault->what();
}

void expect_clean(Snippet snippet) {
  if (const std::optional<Fault> fault = snippet.fault())
    ADD_FAILURE() << fault->what() << " on " << label_of(snippet.gpu) << " in " << snippet.source;
}

Snippet unfixed(Snippet snippet) {
  snippet.source = std::regex_replace(snippet.source, std::regex("\\{[^}]*\\}"), "");
  return snippet;
}

void expect_rule(Snippet snippet, std::string_view cause) {
  expect_fault(unfixed(snippet), cause);
  snippet.source = std::regex_replace(snippet.source, std::regex("[{}]"), ";");
  expect_clean(snippet);
}

// `immune` is a chip that does not have the hazard, where the program must run without its fix.
void expect_hazard(const std::string& source, std::string_view name, const Gpu& gpu, const Gpu& immune) {
  expect_rule({source, gpu}, name);
  expect_clean(unfixed({source, immune}));
}

Snippet in_two_waves(const std::string& source, const Gpu& gpu = kGfx1030) {
  Snippet snippet("v_xor_b32 v2, 128, v1;" + source, gpu);
  snippet.items = 64;
  return snippet;
}

const std::string kLoad = "global_load_dword v2, v1, s[0:1];";
const std::string kOtherLoad = "global_load_dword v3, v1, s[0:1];";
const std::string kFlatAddress = "v_mov_b32 v4, s0; v_mov_b32 v5, s1;";

std::string valus(int count) { return fmt::format(".rept {}; v_mov_b32 v9, 0; .endr;", count); }

TEST(SimulatorWaits, VectorLoadsFinishInOrder) {
  const std::string many_loads = kLoad + ".rept 20;" + kOtherLoad + ".endr;";
  for (const Gpu& gpu : {kGfx1010, kGfx1100Wave64}) {
    expect_rule({kLoad + "{s_waitcnt vmcnt(0)} !v_mov_b32 v4, v2", gpu}, "v2 is read before the vmcnt wait");
    expect_rule({kLoad + "{s_waitcnt vmcnt(0)} !v_mov_b32 v2, 0", gpu}, "v2 is overwritten");
    expect_rule({kLoad + kOtherLoad + "s_waitcnt vmcnt(2); {s_waitcnt vmcnt(1)} !v_mov_b32 v4, v2", gpu}, "vmcnt");
    expect_rule({many_loads + "s_waitcnt vmcnt(21); {s_waitcnt vmcnt(20)} !v_not_b32 v2, v2", gpu}, "vmcnt");
    expect_clean({kLoad + kLoad, gpu});
  }
}

TEST(SimulatorWaits, StoresHaveTheirOwnCounter) {
  expect_rule({kLoad + "global_store_dword v1, v0, s[0:1]; s_waitcnt vmcnt(1); s_waitcnt_vscnt null, 0;"
                       "{s_waitcnt_vmcnt null, 0} !global_store_dword v1, v2, s[0:1]",
               kGfx1030},
              "vmcnt");
  expect_rule(
      {"global_atomic_add v2, v1, v0, s[0:1] glc; s_waitcnt_vscnt null, 0; {s_waitcnt vmcnt(0)} !v_not_b32 v3, v2",
       kGfx1030},
      "vmcnt");
}

TEST(SimulatorWaits, ScalarLoadsFinishInAnyOrder) {
  const std::string load = "s_load_dword s8, s[0:1];";
  expect_rule(
      {load + "s_load_dword s9, s[0:1]; s_waitcnt lgkmcnt(1); {s_waitcnt lgkmcnt(0)} !s_mov_b32 s10, s8", kGfx1100},
      "s8 is read before the lgkmcnt wait");
  expect_rule({load + "{s_waitcnt lgkmcnt(0)} !" + load, kGfx1030}, "overwritten");
  expect_rule(
      {"ds_read_b32 v2, v1;" + load + "s_waitcnt lgkmcnt(1); {s_waitcnt lgkmcnt(0)} !v_not_b32 v3, v2", kGfx1030},
      "lgkmcnt");
  expect_rule({"s_load_dword vcc_lo, s[0:1]; {s_waitcnt lgkmcnt(0)} !s_cbranch_vccz 0", kGfx1030}, "vcc is read");
}

TEST(SimulatorWaits, LdsFinishesInOrder) {
  expect_rule({"ds_read_b32 v2, v1; ds_write_b32 v1, v0; {s_waitcnt lgkmcnt(1)} !v_fmac_f32 v2, v0, v0", kGfx1030},
              "v2 is read");
  expect_rule({"ds_bpermute_b32 v2, v1, v0; {s_waitcnt lgkmcnt(0)} !v_not_b32 v3, v2", kGfx1100}, "lgkmcnt");
  expect_rule({"ds_read_b32 v2, v1; {s_waitcnt lgkmcnt(0)} !" + kLoad, kGfx1030}, "overwritten");
  expect_clean({"ds_read_b32 v2, v1; ds_read_b32 v2, v1", kGfx1030});
}

TEST(SimulatorWaits, FlatNeedsBothCounters) {
  const std::string load = kFlatAddress + "flat_load_dword v2, v[4:5];";
  expect_rule({load + "s_waitcnt vmcnt(0); {s_waitcnt lgkmcnt(0)} !v_not_b32 v3, v2", kGfx1030}, "lgkmcnt");
  expect_rule({load + "s_waitcnt lgkmcnt(0); {s_waitcnt vmcnt(0)} !v_not_b32 v3, v2", kGfx1030}, "vmcnt");
  expect_rule({load + "{s_waitcnt 0} !" + kLoad, kGfx1030}, "overwritten");
}

TEST(SimulatorWaits, OtherLanesAreFreeOnlyOnGfx10) {
  const std::string load = "s_mov_b32 exec_lo, 0xff;" + kLoad + "s_not_b32 exec_lo, exec_lo; {s_waitcnt vmcnt(0)}";
  expect_hazard(load + "!v_mov_b32 v2, 0", "overwritten", kGfx1100, kGfx1030);
  expect_rule({load + "!v_readlane_b32 s8, v2, 3", kGfx1030}, "v2 is read");
}

TEST(SimulatorBarriers, DoNotWaitForMemory) {
  expect_rule(in_two_waves("ds_write_b32 v1, v0; {s_waitcnt lgkmcnt(0)} s_barrier; s_waitcnt 0; !ds_read_b32 v3, v2"),
              "wave 1 passed a barrier with no lgkmcnt wait");
  expect_rule(in_two_waves("ds_read_b32 v3, v2; {s_waitcnt lgkmcnt(0)} s_barrier; !ds_write_b32 v1, v0"), "lgkmcnt");
  Snippet global = in_two_waves(
      "global_store_dword v1, v0, s[0:1]; {s_waitcnt_vscnt null, 0} s_barrier; !global_load_dword v3, v2, s[0:1]");
  expect_rule(global, "vscnt");
  global.descriptor.set(KernelDescriptor::kWgpMode, 0);
  expect_clean(unfixed(global));
}

TEST(SimulatorBarriers, LetUnobservedAccessesPass) {
  expect_clean(in_two_waves("ds_write_b32 v1, v0; s_barrier; ds_read_b32 v3, v1; ds_read_b32 v3, v2 offset:512"));
  expect_clean(in_two_waves("ds_add_u32 v1, v0; s_barrier; ds_add_u32 v2, v0"));
  expect_clean(in_two_waves("ds_write_b32 v1, v0; s_barrier; s_waitcnt 0; s_barrier; ds_read_b32 v3, v2"));
}

TEST(SimulatorBarriers, AcceptALaterSignal) {
  Snippet snippet = in_two_waves(
      "ds_write_b32 v1, v0; s_barrier; {s_waitcnt 0} global_store_dword v1, v1, s[0:1];"
      "poll: global_load_dword v3, v2, s[0:1] glc dlc; s_waitcnt vmcnt(0);"
      "v_cmp_ne_u32 vcc_lo, v3, v2; s_cbranch_vccnz poll; !ds_read_b32 v3, v2");
  expect_rule(snippet, "lgkmcnt");
  snippet.descriptor.set(KernelDescriptor::kWgpMode, 0);
  expect_rule(snippet, "lgkmcnt");
}

TEST(SimulatorHazards, VmemToScalarWrite) {
  const std::string_view name = "VMEMtoScalarWriteHazard";
  expect_hazard(kLoad + "{s_waitcnt_depctr 0xffe3} !s_mov_b32 s0, 0", name, kGfx1010, kGfx1030);
  expect_rule({kLoad + "{v_nop} !s_load_dword s1, s[0:1]", kGfx1010}, name);
  expect_rule({"ds_write_b32 v1, v0; s_waitcnt vmcnt(0); {s_waitcnt lgkmcnt(0)} !s_mov_b32 exec_lo, 1", kGfx1010},
              name);
}

TEST(SimulatorHazards, SmemToVectorWrite) {
  expect_hazard("s_load_dword s8, s[0:1]; s_nop 7; {s_mov_b32 null, 0} !v_readfirstlane_b32 s1, v0",
                "SMEMtoVectorWriteHazard", kGfx1010, kGfx1030);
}

TEST(SimulatorHazards, VcmpxPermlane) {
  const std::string compare = "v_cmpx_le_u32 0, v0; v_nop; {v_mov_b32 v0, v0}";
  expect_hazard(compare + "!v_permlanex16_b32 v2, v0, 0, 0", "VcmpxPermlaneHazard", kGfx1010, kGfx1030);
  expect_rule({compare + "!v_permlane64_b32 v2, v0", kGfx1100Wave64}, "VcmpxPermlaneHazard");
}

TEST(SimulatorHazards, VcmpxExecWar) {
  const std::string_view name = "VcmpxExecWARHazard";
  expect_hazard("s_mov_b32 s8, exec_lo; v_nop; {s_waitcnt_depctr 0xfffe} !v_cmpx_le_u32 0, v0", name, kGfx1010,
                kGfx1030);
  expect_rule({kLoad + "{v_cmp_le_u32 vcc_lo, 0, v0} !v_cmpx_le_u32 0, v0", kGfx1010}, name);
}

TEST(SimulatorHazards, LdsBranchVmemWar) {
  const std::string branch = "s_branch 0; s_waitcnt 0; {s_waitcnt_vscnt null, 0}";
  expect_hazard(kLoad + branch + "!ds_write_b32 v1, v0", "LdsBranchVmemWARHazard", kGfx1010, kGfx1030);
  expect_rule({"ds_write_b32 v1, v0;" + branch + "!" + kLoad, kGfx1010}, "LdsBranchVmemWARHazard");
}

TEST(SimulatorHazards, Gfx1010Bugs) {
  expect_clean({"s_branch 64; .rept 64; s_nop 0; .endr", kGfx1010});
  const std::array<std::pair<std::string, std::string_view>, 4> bugs = {{
      {"!s_branch 63; .rept 63; s_nop 0; .endr", "Offset3fBug"},
      {"!s_inst_prefetch 1", "InstFwdPrefetchBug"},
      {kFlatAddress + "!.long 0xdc300004, 0x027d0004", "does not allow"},  // FlatSegmentOffsetBug: offset:4
      {"s_mov_b64 s[8:9], src_shared_base; v_mov_b32 v4, 4; v_mov_b32 v5, s9; !flat_load_dwordx2 v[2:3], v[4:5]",
       "LdsMisalignedBug"},
  }};
  for (const auto& [source, name] : bugs) {
    expect_fault({source, kGfx1010}, name);
    expect_clean({source, kGfx1030});
  }
}

TEST(SimulatorHazards, FpAtomicToDenormMode) {
  expect_hazard("global_atomic_fmin v1, v0, s[0:1]; s_nop 1; {s_nop 0} !s_denorm_mode 15", "FPAtomicToDenormModeHazard",
                kGfx1030, kGfx1100);
}

TEST(SimulatorHazards, ValuTransUse) {
  const std::string_view name = "VALUTransUseHazard";
  const std::string use = "!v_add_f32 v3, v2, v0";
  expect_hazard("v_rcp_f32 v2, v0; {s_waitcnt_depctr 0xfff}" + use, name, kGfx1100, kGfx1030);
  expect_rule({"v_rcp_f32 v2, v0;" + valus(5) + "{v_mov_b32 v9, 0}" + use, kGfx1100}, name);
  expect_rule({"v_rcp_f32 v2, v0; v_sqrt_f32 v4, v0; {v_exp_f32 v5, v0}" + use, kGfx1100Wave64}, name);
}

TEST(SimulatorHazards, ValuPartialForwarding) {
  const std::string_view name = "VALUPartialForwardingHazard";
  const std::string first = "v_mov_b32 v2, 1; s_mov_b32 exec_lo, 7;";
  const std::string use = "!v_add_nc_u32 v4, v2, v3";
  expect_hazard(first + "v_mov_b32 v3, 2; {s_waitcnt_depctr 0xfff}" + use, name, kGfx1100Wave64, kGfx1100);
  expect_rule({first + valus(2) + "{v_mov_b32 v9, 0} v_mov_b32 v3, 2;" + valus(4) + use, kGfx1100Wave64}, name);
  expect_rule({first + "v_mov_b32 v3, 2;" + valus(4) + "{v_mov_b32 v9, 0}" + use, kGfx1100Wave64}, name);
}

TEST(SimulatorHazards, ValuMaskWrite) {
  const std::string_view name = "VALUMaskWriteHazard";
  const std::string select = "v_cndmask_b32 v2, 0, 1, s[8:9];";
  expect_rule({select + "s_mov_b64 s[8:9], 0; {s_waitcnt_depctr 0xfffe} !s_mov_b32 s10, s9", kGfx1100Wave64}, name);
  expect_rule({select + "{v_mov_b32 v3, s0} s_mov_b32 s8, 0; !v_mov_b32 v3, s8", kGfx1100Wave64}, name);
  expect_rule({select + "v_cmp_eq_u32 s[8:9], 0, v0; s_waitcnt_depctr 0xfffc; {s_waitcnt_depctr 0xf1ff} !" + select,
               kGfx1100Wave64},
              name);
  const std::string carry = "v_add_co_ci_u32 v3, vcc, v0, v0, vcc;";
  expect_hazard(carry + "v_add_co_u32 v2, vcc, v0, v0; s_waitcnt_depctr 0xf1fe; {s_waitcnt_depctr 0xfffd} !" + carry,
                name, kGfx1100Wave64, {Chip::gfx1030, 64});
}

TEST(SimulatorHazards, Deallocation) {
  expect_rule({"{s_nop 0} !s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)", kGfx1100}, "s_nop");
}

const std::string kScratchPrologue =
    "s_add_u32 s2, s2, s6; s_addc_u32 s3, s3, 0;"
    "s_setreg_b32 hwreg(HW_REG_FLAT_SCR_LO), s2; s_setreg_b32 hwreg(HW_REG_FLAT_SCR_HI), s3;";

TEST(SimulatorFaults, Scratch) {
  expect_rule(in_two_waves("v_mov_b32 v3, 0; {" + kScratchPrologue + "} !scratch_store_dword v3, v0, off"),
              "FLAT_SCRATCH");
  expect_fault({"!scratch_load_dwordx2 v[2:3], off, off offset:12", kGfx1100}, "outside a lane's 16 bytes of scratch");
  expect_fault({kScratchPrologue + "v_mov_b32 v3, 8; !.long 0xdc204fff, 0x027d0003", kGfx1030},  // a byte at offset:-1
               "NegativeUnalignedScratchOffsetBug");
  expect_fault({"v_mov_b32 v3, 3; s_mov_b32 s8, 1; !scratch_load_ubyte v2, v3, s8", kGfx1100}, "SVSSwizzleBug");
}

TEST(SimulatorFaults, Memory) {
  expect_fault({"!ds_read_b32 v2, v1 offset:900", kGfx1030}, "outside the 1024 bytes of LDS");
  expect_fault({"!ds_read_b64 v[2:3], v1", kGfx1030}, "not aligned to 8 bytes");
  expect_fault({"!global_atomic_add v1, v0, s[0:1] offset:2", kGfx1030}, "not aligned");
  expect_fault({"!global_load_dword v2, v[4:5], off", kGfx1030}, "0xdeadbeefdeadbeef is not an address");
}

TEST(SimulatorFaults, Code) {
  expect_fault({"v_mov_b32 v15, 0; !v_mov_b32 v16, 0", kGfx1030},
               "v_mov_b32_e32 v16, 0: v16 is past the kernel's 16 VGPRs");
  expect_fault({"v_mov_b32 v23, 0; !v_add_f64 v[2:3], v[23:24], 0", {Chip::gfx1030, 64}}, "v24 is past");
  expect_fault({"s_mov_b32 m0, 14; !v_movrels_b32 v3, v2", kGfx1030}, "v16");
  expect_fault({"!.long 0xffffffff", kGfx1030}, "0x10: .long 0xffffffff: this is no instruction");
  expect_fault({"!s_branch 1; s_mov_b32 s8, 0x12345", kGfx1030}, "no instruction starts");
  expect_fault({"!s_trap 2", kGfx1030}, "trapped");
}

}  // namespace
}  // namespace lanewise::rdna
