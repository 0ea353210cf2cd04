// Tests zebin files and listings: ocloc must read ours, we must read ocloc's, and damaged ones must be refused.

#include "target/xe/isa/zebin.h"

#include <gtest/gtest.h>

#include <random>

#include "support/error.h"
#include "target/machine/object/elf.h"
#include "target/xe/isa/disassemble.h"
#include "target/xe/isa/encoding.h"
#include "target/xe/isa/passes.h"
#include "target/xe/isa/ze_info.h"
#include "xe/intel_tools.h"

namespace lanewise::xe {
namespace {

using testing::IsSubstring;

constexpr const char* kKernels = R"(
  #pragma OPENCL EXTENSION cl_khr_fp16 : enable
  constant int table[64] = {2, 3, 5, 7, 11, 13};
  kernel void branchy(global int* out, global const uchar* in, int n) {
    local int shared[64];
    int own[200];
    uint i = get_local_id(0);
    for (int j = 0; j < n; ++j) {
      if (in[j] == i) break;
      own[j % 200] = in[i + j] > 7 ? table[j & 63] : popcount(j) / n;
    }
    shared[i] = own[n + i];
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_max(out + shared[63 - i], sub_group_scan_inclusive_add(intel_sub_group_shuffle(shared[i ^ 1], i * n)));
  }
  kernel void arithmetic(global float4* f, global half* h, global long* q, global short* s) {
    size_t i = get_global_id(0);
    f[i] = fma(f[i], native_sin(f[i + 1]), -fabs(floor(f[i + 2]))) / clamp(f[i + 3], 0.0f, 1.0f);
    h[i] = h[i] * h[i + 1] + (half)s[i];
    q[i] = mul_hi(q[i], q[i + 1]) + clz(q[i]) + rotate((int)q[i], 3);
    s[i] = add_sat(s[i], bitselect(s[i + 1], s[i + 2], s[i + 3]));
  })";

Instruction branch(Opcode opcode, int32_t jip, int32_t uip = 0) {
  return {.opcode = opcode, .control = {.size = 16}, .jip = jip, .uip = uip};
}

// Returns the code of a loop that has a break, and one other instruction that gets compacted.
std::vector<std::byte> loop(Chip chip) {
  const Operand scalar{.byte = 64, .file = File::general, .type = DataType::f};
  const Instruction add{
      .opcode = Opcode::add,
      .control = {.size = 16},
      .result = {.byte = 128, .file = File::general, .type = DataType::f, .strides = {.horizontal = 1}},
      .sources = {scalar, scalar}};
  return assemble({{{add}, {}, {add, add}, {branch(Opcode::break_, 5, 5)}, {add}, {branch(Opcode::while_, 1)}, {add}}},
                  chip);
}

Binary kernel_with_everything(const Gpu& gpu) {
  using Kind = PayloadWord::Kind;
  const HostBuffer first{.resource = 0};
  const HostBuffer second{.resource = 1};
  const HostBuffer constants{HostBuffer::Kind::constants};
  return {.name = "blur: 'x'\n",
          .gpu = gpu,
          .code = loop(gpu.chip),
          .constants = std::vector(24, std::byte{7}),
          .resource_names = {"in put", "", "unused"},
          .surfaces = {second, constants, {HostBuffer::Kind::push_constants}},
          .payload = {{Kind::address_low, 0, first},
                      {Kind::address_high, 0, first},
                      {Kind::workgroup_count, 0},
                      {Kind::workgroup_count, 1},
                      {Kind::workgroup_count, 2},
                      {Kind::size, 0, second},
                      {Kind::address_low, 0, second},
                      {Kind::address_high, 0, second},
                      {Kind::push_constant, 12}},
          .invocations = 96,
          .has_barrier = true,
          .shared_bytes = 4000,
          .scratch_bytes = 2048};
}

template <class Action>
std::string error_of(const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

TEST(XeZebin, IsValidAndReadsBack) {
  for (const Gpu& gpu : kAllGpus) {
    SCOPED_TRACE(label_of(gpu));
    const Binary binary = kernel_with_everything(gpu);
    const std::string bytes = write_zebin(binary);
    const std::string report = ocloc_validate(bytes);
    EXPECT_PRED_FORMAT2(IsSubstring, "named blur___x__:", report);
    EXPECT_PRED_FORMAT2(IsSubstring, "global constants section of size :  24.", report);
    EXPECT_PRED_FORMAT2(IsSubstring, "binding table entries 3:", report);
    EXPECT_PRED_FORMAT2(IsSubstring, "Cross-thread data size 64:", report);
    EXPECT_PRED_FORMAT2(IsSubstring, fmt::format("Per-thread data size {}:", gpu.width == 32 ? 64 : 32), report);

    const Zebin zebin = read_zebin(bytes);
    EXPECT_EQ(zebin.chip, gpu.chip);
    ASSERT_EQ(zebin.kernels.size(), 1);
    EXPECT_GE(zebin.kernels[0].code.size(), binary.code.size() + 128);
    EXPECT_EQ(iga_assemble(disassemble(zebin), gpu.chip), binary.code);
    EXPECT_EQ(iga_assemble(disassemble(binary), gpu.chip), binary.code);
  }
}

TEST(XeZebin, OfAKernelThatUsesNothingIsValid) {
  EXPECT_PRED_FORMAT2(IsSubstring, "Cross-thread data size 0:", ocloc_validate(write_zebin({.code = loop(Chip::tgl)})));
}

TEST(XeZebin, SaysWhereEachArgumentGoes) {
  const std::vector<std::string> lines = instructions_in(ze_info(kernel_with_everything({})));
  std::string text;
  for (const std::string& line : lines) text += line + ' ';
  for (const char* expected :
       {"barrier_count: 1", "required_work_group_size: [ 96, 1, 1 ] simd_size: 16 slm_size: 4000",
        "arg_bypointer offset: 0 size: 8 arg_index: 0 addrmode: stateless", "group_count offset: 8 size: 12",
        "arg_byvalue offset: 20 size: 4 arg_index: 5", "arg_bypointer offset: 24 size: 8 arg_index: 1",
        "arg_byvalue offset: 32 size: 4 arg_index: 6 source_offset: 12",
        "bti_value: 0 arg_index: 1 - bti_value: 1 arg_index: 3 - bti_value: 2 arg_index: 4",
        "type: scratch usage: single_space size: 2048", "index: 0 name: in_put", "index: 3 name: constants"}) {
    EXPECT_PRED_FORMAT2(IsSubstring, expected, text);
  }
}

TEST(XeListing, HasLabelsWhereBlocksStarted) {
  EXPECT_EQ(disassemble(loop(Chip::tgl), Chip::tgl),
            R"(          add (16|M0)            r4.0<1>:f        r2.0<0;1,0>:f    r2.0<0;1,0>:f    {Compacted}
L8:
          add (16|M0)            r4.0<1>:f        r2.0<0;1,0>:f    r2.0<0;1,0>:f    {Compacted}
          add (16|M0)            r4.0<1>:f        r2.0<0;1,0>:f    r2.0<0;1,0>:f    {Compacted}
          break (16|M0)          L48              L48
          add (16|M0)            r4.0<1>:f        r2.0<0;1,0>:f    r2.0<0;1,0>:f    {Compacted}
L48:
          while (16|M0)          L8
          add (16|M0)            r4.0<1>:f        r2.0<0;1,0>:f    r2.0<0;1,0>:f    {Compacted}
)");
}

TEST(XeListing, OfOclocsCodeIsIgasAndReencodes) {
  for (const Chip chip : kAllChips) {
    const Zebin zebin = read_zebin(ocloc_compile(kKernels, chip));
    EXPECT_EQ(zebin.chip, chip);
    ASSERT_EQ(zebin.kernels.size(), 2);
    std::vector<std::byte> all;
    for (const Zebin::Kernel& kernel : zebin.kernels) {
      SCOPED_TRACE(fmt::format("{} on {}", kernel.name, name_of(chip)));
      const std::vector<std::string> ours = instructions_in(disassemble(kernel.code, chip));
      EXPECT_GT(ours.size(), 100);
      std::vector<std::byte> again;
      for (size_t i = 0; i < ours.size(); ++i) {
        const Decoded decoded = decode(std::span(kernel.code).subspan(again.size()), chip);
        encode(decoded.instruction, chip, decoded.size == 8, again);
      }
      EXPECT_EQ(instructions_in(iga_disassemble(std::span(kernel.code).first(again.size()), chip)), ours);
      EXPECT_EQ(instructions_in(iga_disassemble(again, chip)), ours);
      all.insert(all.end(), kernel.code.begin(), kernel.code.begin() + std::ssize(again));
    }
    EXPECT_EQ(iga_assemble(disassemble(zebin), chip, {"-Wnone"}), all);
  }
}

TEST(XeListing, NamesTheByteThatIsWrong) {
  const auto error_in = [](const std::vector<std::byte>& code) {
    return error_of([&] { disassemble(code, Chip::dg2); });
  };
  const std::vector<std::byte> good = loop(Chip::dg2);
  EXPECT_EQ(error_in({good.begin(), good.end() - 1}), "byte 64: the code ends in the middle of an instruction");
  EXPECT_EQ(error_in({good.begin(), good.begin() + 40}),
            "byte 24: this branch goes 24 bytes, to where no instruction starts");

  Binary binary{.gpu = {Chip::dg2}, .code = good};
  binary.code[16] = std::byte{0x7f};
  EXPECT_EQ(error_in(binary.code), "byte 16: 0x7f is not an opcode that Lanewise knows on dg2");
  const Zebin zebin = read_zebin(write_zebin(binary));
  EXPECT_PRED_FORMAT2(IsSubstring, fmt::format("byte {}: 0x7f", zebin.kernels[0].file_offset + 16),
                      error_of([&] { disassemble(zebin); }));
}

TEST(XeZebin, OfAnotherChipOrMachineIsRefused) {
  elf::File file = elf::read(write_zebin(kernel_with_everything({})));
  file.sections[2].contents = elf::note("IntelGT", 1, std::string("\x12\0\0\0", 4));
  EXPECT_PRED_FORMAT2(IsSubstring, "product family 18 is none of", error_of([&] { read_zebin(elf::write(file)); }));
  file.machine = 0;
  EXPECT_PRED_FORMAT2(IsSubstring, "--format zebin", error_of([&] { read_zebin(elf::write(file)); }));
}

TEST(XeZebin, ThatIsCutOrGarbledGivesAnErrorWithItsPlace) {
  const std::string good = write_zebin(kernel_with_everything({Chip::dg2}));
  const auto error_in = [](const std::string& bytes) { return error_of([&] { disassemble(read_zebin(bytes)); }); };
  for (size_t size = 0; size < good.size(); size += 7)
    EXPECT_TRUE(error_in(good.substr(0, size)).starts_with("byte ")) << size;

  std::mt19937 random(1);
  uint32_t refused = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string bytes = good;
    for (int i = 0; i < 4; ++i) bytes[random() % bytes.size()] = static_cast<char>(random());
    const std::string error = error_in(bytes);
    EXPECT_TRUE(error.empty() || error.starts_with("byte ")) << error;
    refused += error.empty() ? 0 : 1;
  }
  EXPECT_GT(refused, 300);
}

}  // namespace
}  // namespace lanewise::xe
