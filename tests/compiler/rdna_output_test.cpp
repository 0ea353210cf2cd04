// Checks the listings and code objects of compiled shaders against LLVM's tools.

#include <regex>

#include "compiler/generator.h"
#include "compiler/harness.h"
#include "rdna/llvm_tools.h"
#include "target/rdna/compiler/backend.h"
#include "target/rdna/isa/disassemble.h"

namespace lanewise::test {
namespace {

using rdna::Binary;
using rdna::Gpu;

constexpr const char* kTableAndScratch = R"(
  constant short table[] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31};
  kernel void sieve(global double* out, global const half* in, long scale) {
    size_t id = get_global_id(0);
    int seen[200];
    for (int i = 0; i < 200; ++i) seen[i] = table[(id + i) % 11];
    out[id] = sqrt(0.1 * seen[(int)in[id]]) + (in[id] * 1.7h + 3.3h) + id * scale / 1000000007;
  })";

void expect_assembles_to_our_bytes(const Binary& binary) {
  const std::string listing = disassemble(binary);
  EXPECT_EQ(rdna::llvm_section(llvm_object(listing, binary.gpu), ".text"), binary.words);
  // Only the padding and the constants, which come after the code, are given as numbers.
  ASSERT_NE(listing.rfind("s_endpgm"), std::string::npos);
  EXPECT_GT(listing.find(".long"), listing.rfind("s_endpgm")) << listing.substr(listing.find(".long"), 100);
}

void expect_readelf_shows_our_figures(const Binary& binary) {
  const std::string report =
      rdna::run_llvm("llvm-readelf", {"--file-header", "--dyn-syms", "--notes", "-"}, write_code_object(binary));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, fmt::format(", {}", name_of(binary.gpu.chip)), report);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, binary.name + ".kd", report);
  constexpr uint32_t kVccSize = 2;
  for (const auto& [key, value] : {std::pair("vgpr_count", binary.vgprs),
                                   {"sgpr_count", binary.sgprs + kVccSize},
                                   {"vgpr_spill_count", binary.spilled_vgprs},
                                   {"sgpr_spill_count", binary.spilled_sgprs},
                                   {"group_segment_fixed_size", binary.lds_bytes},
                                   {"private_segment_fixed_size", binary.scratch_bytes},
                                   {"kernarg_segment_size", binary.argument_bytes},
                                   {"max_flat_workgroup_size", binary.workgroup_size[0]},
                                   {"wavefront_size", binary.gpu.wave_size}}) {
    EXPECT_TRUE(std::regex_search(report, std::regex(fmt::format(R"(\.{}: +{}\n)", key, value)))) << key << report;
  }
}

class RdnaOutput : public testing::TestWithParam<Gpu> {
 protected:
  static Binary judged(Module module, bool is_stressed) {
    SCOPED_TRACE(fmt::format("{}, stressed: {}", module.name, is_stressed));
    Binary binary =
        rdna::compile(module, {GetParam().wave_size}, GetParam().chip, {.stress_registers = is_stressed}).binary;
    expect_assembles_to_our_bytes(binary);
    expect_readelf_shows_our_figures(binary);
    return binary;
  }
};
INSTANTIATE_TEST_SUITE_P(Gpus, RdnaOutput, testing::ValuesIn(rdna::kAllGpus),
                         [](const auto& test) { return label_of(test.param); });

TEST_P(RdnaOutput, OfTheBenchmarks) {
  uint32_t count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(LANEWISE_TESTS "/../bench/kernels")) {
    const Module module = load_shader(entry.path()).module;
    for (const bool is_stressed : {false, true}) judged(module.clone(), is_stressed);
    ++count;
  }
  EXPECT_GE(count, 10);
}

TEST_P(RdnaOutput, OfRandomShaders) {
  uint32_t spills = 0;
  for (uint32_t i = 0; i < 4; ++i) {
    const uint32_t seed = (100 * static_cast<uint32_t>(GetParam().chip)) + GetParam().wave_size + i;
    SCOPED_TRACE(seed);
    spills += judged(from_glsl(random_shader(seed, SubgroupUse::often).text), i % 2 == 1).spilled_vgprs;
  }
  EXPECT_GT(spills, 0);
}

TEST_P(RdnaOutput, OfAKernelWithATableAndScratch) {
  const Module module = from_opencl_c(kTableAndScratch);
  for (const bool is_stressed : {false, true}) {
    const Binary binary = judged(module.clone(), is_stressed);
    EXPECT_GE(binary.scratch_bytes, 800);
    EXPECT_NE(raw_code(binary).find(std::string("\2\0\3\0\5\0\7\0", 8)), std::string::npos);
  }
}

}  // namespace
}  // namespace lanewise::test
