// Tests assembly, listings, code objects and occupancy.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "rdna/llvm_tools.h"
#include "support/error.h"
#include "target/rdna/isa/disassemble.h"
#include "target/rdna/isa/encoding.h"
#include "target/rdna/isa/occupancy.h"
#include "target/rdna/isa/passes.h"

namespace lanewise::rdna {
namespace {

using enum Opcode;

Instruction branch(Opcode opcode, size_t block) {
  return {.opcode = opcode, .modifiers = {.immediate = static_cast<int32_t>(block)}};
}

Binary assembled(const Code& code, const Gpu& gpu) {
  Binary binary{.gpu = gpu};
  assemble(code, binary);
  return binary;
}

Instruction instruction_at(const Binary& binary, size_t position) {
  return decode(std::span(binary.words).subspan(position), binary.gpu).value_or(Decoded{}).instruction;
}

constexpr std::string_view kConstants = "constant!";

Binary sample_kernel(const Gpu& gpu) {
  Binary binary{.name = "n",
                .gpu = gpu,
                .arguments = {{"y", 0, 8}, {"\"odd\"\n;name", 8, 4}},
                .argument_bytes = 12,
                .workgroup_size = {16, 4, 2},
                .uses_workgroup_id = {true, false, true},
                .sgprs = 20,
                .vgprs = 37,
                .shared_vgprs = gpu.is_wave64() && !gpu.is_gfx11() ? 2U : 0U,
                .lds_bytes = 1000,
                .scratch_bytes = gpu.is_wave64() ? 0U : 48U};
  const Code code{{{{s_getpc_b64, {sgpr(4)}},
                    {s_add_u32, {sgpr(4)}, {sgpr(4), Operand::constant(4)}, {.addresses_constants = true}},
                    branch(s_cbranch_execz, 2)},
                   {{v_not_b32, {vgpr(0)}, {vgpr(0)}}, branch(s_cbranch_scc1, 1)},
                   {{s_endpgm}}}};
  std::ranges::copy(std::as_bytes(std::span(kConstants)), std::back_inserter(binary.constants));
  assemble(code, binary);
  return binary;
}

class Output : public testing::TestWithParam<Gpu> {};
INSTANTIATE_TEST_SUITE_P(Rdna, Output, testing::ValuesIn(kAllGpus),
                         [](const auto& test) { return label_of(test.param); });

TEST_P(Output, LlvmMakesTheSameObjectFromTheListing) {
  const Binary binary = sample_kernel(GetParam());
  const std::string ours = write_code_object(binary);
  const std::string theirs = llvm_object(disassemble(binary), binary.gpu);
  EXPECT_EQ(llvm_section(theirs, ".text"), binary.words);
  EXPECT_EQ(llvm_section(ours, ".text"), binary.words);

  // In LLVM's object file the linker has yet to fill in the entry's offset, so ours is cleared to match.
  std::vector<uint32_t> descriptor = llvm_section(ours, ".rodata");
  descriptor.at(4) = 0;
  EXPECT_EQ(descriptor, llvm_section(theirs, ".rodata"));

  const std::string notes = run_llvm("llvm-readelf", {"--notes", "-"}, ours);
  EXPECT_EQ(notes, run_llvm("llvm-readelf", {"--notes", "-"}, theirs));
  EXPECT_NE(notes.find(".group_segment_fixed_size: 1000"), std::string::npos) << notes;
}

TEST_P(Output, TheDescriptorLeadsToTheCode) {
  const std::string object = write_code_object(sample_kernel(GetParam()));
  EXPECT_NE(run_llvm("llvm-readelf", {"--all", "--hash-symbols", "-"}, object).find("DYN"), std::string::npos);
  const std::string listing = run_llvm("llvm-objdump", GetParam(), {"-D", "-j", ".text", "-j", ".rodata", "-"}, object);
  EXPECT_NE(listing.find(".amdhsa_kernel n"), std::string::npos) << listing;
  EXPECT_NE(listing.find("s_getpc_b64 s[4:5]"), std::string::npos) << listing;

  const std::string symbols = run_llvm("llvm-nm", {"--dynamic", "-"}, object);
  const uint64_t entry = std::stoull(symbols, nullptr, 16);
  const uint64_t descriptor = std::stoull(symbols.substr(symbols.find('\n')), nullptr, 16);
  EXPECT_EQ(entry % 256, 0);
  EXPECT_EQ(descriptor + llvm_section(object, ".rodata").at(4), entry);
}

TEST_P(Output, TheKernelFindsItsConstantsBeyondThePadding) {
  const Binary binary = sample_kernel(GetParam());
  const size_t constants = raw_code(binary).find(kConstants);
  EXPECT_EQ(constants % 256, 0);
  EXPECT_GE(constants / 4, binary.instruction_words + (binary.gpu.is_gfx11() ? 96 : 48));
  EXPECT_EQ(instruction_at(binary, constants / 4 - 1).opcode, s_code_end);
  const size_t after_getpc = 4;
  EXPECT_EQ(after_getpc + instruction_at(binary, 1).sources[1].bits(), constants + 4);
}

TEST(CodeObjects, DamageIsRefusedOrHarmless) {
  const std::string object = write_code_object(sample_kernel({}));
  std::mt19937 random(1);
  int refused = 0;
  for (int i = 0; i < 3000; ++i) {
    std::string damaged = object.substr(0, i % 10 == 0 ? 1 + random() % object.size() : object.size());
    for (int count = 0; count < 4; ++count) damaged[random() % damaged.size()] = static_cast<char>(random());
    try {
      disassemble(read_code_object(damaged), 32);
    } catch (const InputError& error) {
      ASSERT_TRUE(std::string_view(error.what()).starts_with("byte ")) << error.what();
      ++refused;
    }
  }
  EXPECT_GT(refused, 300);
}

TEST(Assemble, NoBranchOnGfx1010HasTheOffset0x3f) {
  // The inner branch has the offset 0x3f, and padding it gives the outer branch that offset in turn.
  const Code code{{{branch(s_cbranch_scc0, 3)},
                   {branch(s_cbranch_scc1, 4)},
                   std::vector<Instruction>(0x3d, {s_barrier}),
                   {{s_barrier}, {s_barrier}},
                   {{s_endpgm}}}};
  const Binary padded = assembled(code, {Chip::gfx1010});
  EXPECT_EQ(instruction_at(padded, 0), branch(s_cbranch_scc0, 0x40));
  EXPECT_EQ(instruction_at(padded, 2), branch(s_cbranch_scc1, 0x40));
  EXPECT_EQ(instruction_at(assembled(code, {Chip::gfx1030}), 1), branch(s_cbranch_scc1, 0x3f));
}

TEST(Assemble, FarBranchesReachTheirBlocks) {
  // Each block starts with its own number.
  constexpr size_t kBlocks = 40;
  std::mt19937 random(1);
  Code code;
  for (size_t index = 0; index < kBlocks; ++index) {
    std::vector<Instruction>& block =
        code.blocks.emplace_back(index == 7 ? 40000 : random() % 4000, Instruction{s_barrier});
    block.insert(block.begin(), {s_movk_i32, {sgpr(0)}, {}, {.immediate = static_cast<int32_t>(index)}});
    block.push_back(index + 1 == kBlocks ? Instruction{s_endpgm} : branch(s_cbranch_scc0, random() % kBlocks));
  }
  for (const Chip chip : {Chip::gfx1010, Chip::gfx1100}) {
    const Binary binary = assembled(code, {chip});
    const auto target = [&](size_t position) {
      return position + 1 + instruction_at(binary, position).modifiers.immediate;
    };
    const auto next_real = [&](size_t position) {
      for (;;) {
        const Opcode opcode = instruction_at(binary, position).opcode;
        if (opcode != s_branch && opcode != s_nop && opcode != s_waitcnt_vscnt) return position;
        position = opcode == s_branch ? target(position) : position + 1;
      }
    };
    size_t position = 0;
    for (const std::vector<Instruction>& block : code.blocks) {
      for (const Instruction& expected : block) {
        position = next_real(position);
        ASSERT_EQ(instruction_at(binary, position).opcode, expected.opcode);
        if (expected.opcode == s_cbranch_scc0)
          ASSERT_EQ(instruction_at(binary, next_real(target(position))), code.blocks[expected.modifiers.immediate][0]);
        ++position;
      }
    }
  }
}

TEST_P(Output, VgprLimitsAgreeWithLlvm) {
  const Gpu gpu = GetParam();
  std::vector<uint32_t> counts;
  std::string module;
  for (uint32_t waves = 1; waves <= info(gpu.chip).simd.waves; ++waves) {
    const uint32_t most = vgprs_for_waves(waves, gpu);
    EXPECT_GE(waves_for_vgprs(most, gpu), waves);
    if (most < kVgprCount) EXPECT_LT(waves_for_vgprs(most + 1, gpu), waves);
    for (const uint32_t count : {most, std::min(most + 1, kVgprCount)}) {
      module += fmt::format(
          "define amdgpu_kernel void @k{}() \"amdgpu-flat-work-group-size\"=\"1,32\" {{\n"
          "call void asm sideeffect \"\", \"~{{v{}}}\"()\nret void\n}}\n",
          counts.size(), count - 1);
      counts.push_back(count);
    }
  }
  const std::string assembly = run_llvm("llc", gpu, {}, module);
  constexpr std::string_view kLabel = "; Occupancy: ";
  size_t position = 0;
  for (const uint32_t count : counts) {
    position = assembly.find(kLabel, position + 1);
    ASSERT_NE(position, std::string::npos);
    EXPECT_EQ(occupancy({.gpu = gpu, .vgprs = count}), std::stoul(assembly.substr(position + kLabel.size(), 3)))
        << count;
  }
}

TEST(Occupancy, WholeWorkgroupsMustFitInLds) {
  EXPECT_EQ(occupancy({.workgroup_size = {256, 1, 1}, .vgprs = 8, .lds_bytes = 32768}), 8);
  EXPECT_EQ(occupancy({.workgroup_size = {256, 1, 1}, .vgprs = 8, .lds_bytes = 32769}), 4);
}

}  // namespace
}  // namespace lanewise::rdna
