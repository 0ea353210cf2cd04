// Checks the code, listings and zebin files of compiled shaders against Intel's tools.

#include "compiler/generator.h"
#include "compiler/harness.h"
#include "target/xe/compiler/backend.h"
#include "target/xe/isa/disassemble.h"
#include "target/xe/isa/encoding.h"
#include "target/xe/isa/fields.h"
#include "xe/intel_tools.h"

namespace lanewise::test {
namespace {

using xe::Binary;
using xe::Chip;
using xe::Gpu;

constexpr const char* kTableAndScratch = R"(
  constant short table[] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31};
  kernel void sieve(global float* out, global const half* in, long scale) {
    size_t id = get_global_id(0);
    int seen[200];
    for (int i = 0; i < 200; ++i) seen[i] = table[(id + i) % 11];
    out[id] = sqrt(0.1f * seen[(int)in[id]]) + (in[id] * 1.7h + 3.3h) + id * scale / 1000000007;
  })";

constexpr const char* kEveryType = R"(
  #define MIX(type) {                                                                            \
    global type* p = (global type*)data;                                                         \
    const type a = p[id], b = p[id + 64], c = p[get_group_id(0) + 128];                          \
    p[id] = (a < b ? a * b + c : max(a, c) - b / c) + c * c + (type)(f * a) + (type)(wide >> 7); \
    f += sub_group_shuffle(a, id ^ 5) + sub_group_reduce_min(b) + sub_group_broadcast(a, 3);     \
  }
  kernel void mix_types(global uchar* data, float f, long wide) {
    const uint id = get_global_id(0);
    MIX(char) MIX(uchar) MIX(short) MIX(ushort) MIX(int) MIX(uint) MIX(long) MIX(ulong) MIX(half) MIX(float)
    global int* ints = (global int*)data;
    local int count;
    const int x = ints[id];
    const int y = atomic_cmpxchg(&count, x, id);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    atomic_max(ints + y, clz(x) + ctz(y) + popcount(x) + rotate(x, y) + mul_hi(x, y) + add_sat(x, y) + bitselect(x, y, count));
    ints[id] = floor(f) + rint(f * x) + native_sin(f) + native_exp2(f) + fabs(f) + clamp(f, 0.0f, 1.0f);
  })";

uint32_t element_of(xe::Strides strides, uint32_t channel) {
  return channel / strides.width * strides.vertical + channel % strides.width * strides.horizontal;
}

// Where several forms of a field mean the same, this copies the one that the encoder chose, so that the two
// instructions can be compared.
void respell(xe::Instruction& meant, const xe::Instruction& encoded) {
  if (meant.result.file == xe::File::null) meant.result.strides = encoded.result.strides;
  if (info(meant.opcode).form == xe::Form::send && meant.annotation.pipe == xe::Annotation::Pipe::implied) {
    meant.annotation.pipe = encoded.annotation.pipe;
  }
  if (info(meant.opcode).form != xe::Form::ternary) return;
  for (size_t i = 0; i < meant.sources.size(); ++i) {
    const xe::Strides strides = encoded.sources[i].strides;
    for (uint32_t channel = 0; channel < meant.control.size; ++channel) {
      if (element_of(strides, channel) != element_of(meant.sources[i].strides, channel)) return;
    }
    meant.sources[i].strides = strides;
  }
}

// Returns the compiler's instructions as text, at the addresses where they were assembled.
std::vector<std::string> meant_by(const xe::Compiled& compiled) {
  const Chip chip = compiled.binary.gpu.chip;
  std::vector<std::pair<xe::Decoded, int32_t>> placed;
  std::vector<int32_t> starts;
  uint32_t address = 0;
  for (const std::vector<xe::Instruction>& block : compiled.code.blocks) {
    starts.push_back(static_cast<int32_t>(address));
    for (xe::Instruction instruction : block) {
      const xe::Decoded encoded = decode(std::span(compiled.binary.code).subspan(address), chip);
      respell(instruction, encoded.instruction);
      placed.emplace_back(xe::Decoded{instruction, encoded.size}, address);
      address += encoded.size;
    }
  }
  std::string text;
  for (auto& [meant, place] : placed) {
    xe::Instruction& instruction = meant.instruction;
    if (info(instruction.opcode).form == xe::Form::branch) {
      instruction.jip = starts.at(instruction.jip) - place;
      if (xe::fields::has_uip(instruction.opcode)) instruction.uip = starts.at(instruction.uip) - place;
    }
    (text += format(meant, place, chip)) += '\n';
  }
  return xe::instructions_in(text);
}

void expect_iga_reads_what_we_meant(const xe::Compiled& compiled) {
  const Binary& binary = compiled.binary;
  const std::vector<std::string> read = xe::instructions_in(iga_disassemble(binary.code, binary.gpu.chip));
  const std::vector<std::string> meant = meant_by(compiled);
  ASSERT_EQ(read.size(), meant.size());
  for (size_t i = 0; i < read.size(); ++i) ASSERT_EQ(read[i], meant[i]) << "instruction " << i;
}

void expect_assembles_to_our_bytes(const Binary& binary) {
  const std::string listing = disassemble(binary);
  EXPECT_TRUE(iga_assemble(listing, binary.gpu.chip, {"-Wall"}) == binary.code);
}

void expect_ocloc_shows_our_figures(const Binary& binary) {
  const std::string report = xe::ocloc_validate(write_zebin(binary));
  const size_t payload_bytes = align_up<size_t>(binary.payload.size() * sizeof(uint32_t), xe::kRegisterBytes);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, fmt::format("table entries {}:", binary.surfaces.size()), report);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, fmt::format("Cross-thread data size {}:", payload_bytes), report);
}

class XeOutput : public testing::TestWithParam<Gpu> {
 protected:
  static Binary judged(Module module, bool is_stressed) {
    SCOPED_TRACE(fmt::format("{}, stressed: {}", module.name, is_stressed));
    const xe::Compiled compiled =
        xe::compile(module, {GetParam().width}, GetParam().chip, {.stress_registers = is_stressed});
    expect_iga_reads_what_we_meant(compiled);
    expect_assembles_to_our_bytes(compiled.binary);
    expect_ocloc_shows_our_figures(compiled.binary);
    return compiled.binary;
  }
};
INSTANTIATE_TEST_SUITE_P(Gpus, XeOutput, testing::ValuesIn(xe::kAllGpus),
                         [](const auto& test) { return label_of(test.param); });

TEST_P(XeOutput, OfTheBenchmarksAndExamples) {
  uint32_t count = 0;
  for (const char* folder : {LANEWISE_TESTS "/../bench/kernels", LANEWISE_TESTS "/../examples"}) {
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      if (entry.path().extension() != ".comp") continue;
      const Module module = load_shader(entry.path()).module;
      for (const bool is_stressed : {false, true}) judged(module.clone(), is_stressed);
      ++count;
    }
  }
  EXPECT_GE(count, 12);
}

TEST_P(XeOutput, OfRandomShaders) {
  uint32_t spills = 0;
  for (uint32_t i = 0; i < 6; ++i) {
    const uint32_t seed = (100 * static_cast<uint32_t>(GetParam().chip)) + GetParam().width + i;
    SCOPED_TRACE(seed);
    spills += judged(from_glsl(random_shader(seed, SubgroupUse::often).without_doubles()), i % 2 == 1).spills;
  }
  EXPECT_GT(spills, 0);
}

TEST_P(XeOutput, OfAKernelWithEveryType) { judged(from_opencl_c(kEveryType), false); }

TEST_P(XeOutput, OfAKernelWithATableAndScratch) {
  const Module module = from_opencl_c(kTableAndScratch);
  for (const bool is_stressed : {false, true}) {
    const Binary binary = judged(module.clone(), is_stressed);
    EXPECT_GE(binary.scratch_bytes, 800 * GetParam().width);
    EXPECT_NE(write_zebin(binary).find(std::string("\2\0\3\0\5\0\7\0", 8)), std::string::npos);
  }
}

}  // namespace
}  // namespace lanewise::test
