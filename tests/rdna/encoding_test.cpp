#include "target/rdna/isa/encoding.h"

#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "rdna/llvm_tools.h"
#include "support/error.h"
#include "target/rdna/isa/fields.h"
#include "target/rdna/isa/legality.h"

namespace lanewise::rdna {
namespace {

using enum Opcode;

std::vector<uint32_t> encoded(const Instruction& instruction, const Gpu& gpu) {
  std::vector<uint32_t> words;
  encode(instruction, gpu, words);
  return words;
}

// Gives words that have an opcode's number, and operands that are often of the rarer kinds.
class RandomWords {
 public:
  std::array<uint32_t, 3> with_opcode(Opcode opcode, const Gpu& gpu) {
    const OpcodeInfo& row = info(opcode);
    const bool is_short = row.format >= Format::vop1 && row.format <= Format::vopc;
    const Format format = is_short && one_in(2) ? Format::vop3 : row.format;
    const uint32_t number =
        row.numbers[static_cast<size_t>(gpu.chip)] + (format == Format::vop3 ? fields::vop3_offset(row.format) : 0);
    uint64_t bits = sparse();
    const auto put = [&](fields::Field field, uint64_t value) {
      bits = (bits & ~field.of(UINT64_MAX)) | field.of(value);
    };
    if (format == Format::vop3 || format == Format::vop3p) {
      for (const fields::Field field : fields::kLong.sources) put(field, source_code());
    } else if (is_short) {
      put(fields::kShort.first, source_code());
    } else if (is_salu(format)) {
      for (const fields::Field field : fields::kScalar.sources) put(field, source_code());
      put(fields::kScalar.result, source_code());
    } else if (one_in(2)) {
      put(fields::smem(gpu).scalar_offset, fields::renumber(number_of(Register::null), gpu));
    }
    if (format >= Format::flat) {
      put(fields::flat(gpu).segment, std::ranges::find(fields::kSegments, format) - fields::kSegments.begin());
      if (one_in(2)) put(fields::flat(gpu).scalar_address, 124 + random_() % 4);
      if (one_in(4)) put(fields::flat(gpu).offset, 0);
    }
    const fields::Header& header = fields::header_of(format);
    put(header.prefix_field(), header.prefix);
    put(header.opcode, number);
    const auto extra = static_cast<uint32_t>(one_in(8) ? random_() % 4 : sparse());
    return {static_cast<uint32_t>(bits), header.words == 2 ? static_cast<uint32_t>(bits >> 32) : extra, extra};
  }

 private:
  bool one_in(uint32_t count) { return random_() % count == 0; }

  // Most modifiers are illegal on most opcodes, so most bits should be clear.
  uint64_t sparse() {
    uint64_t bits = random_();
    while (!one_in(3)) bits &= random_();
    return bits;
  }

  uint32_t source_code() {
    constexpr std::array<uint32_t, 16> kRare = {106, 107, 124, 125, 126, 127, 233, 234,
                                                235, 249, 249, 250, 250, 253, 255, 255};
    switch (random_() % 8) {
      case 0: return random_() % kSgprCount;
      case 1: return one_in(2) ? 128 + random_() % 81 : 240 + random_() % 9;
      case 2:
      case 3: return kRare[random_() % kRare.size()];
      default: return kFirstVgpr + random_() % kVgprCount;
    }
  }

  std::mt19937_64 random_{1};
};

struct Sample {
  std::string text;
  std::vector<uint32_t> words;
};

void expect_llvm_agrees(const std::vector<Sample>& samples, const Gpu& gpu) {
  // Each sample is padded to four words, so that one of the wrong size does not shift the rest.
  std::string assembly;
  for (const Sample& sample : samples) assembly += sample.text + "\n.p2align 4, 0xff\n";
  const std::string object = llvm_object(assembly, gpu);
  ASSERT_FALSE(object.empty());
  const std::vector<uint32_t> words = llvm_section(object, ".text");
  ASSERT_EQ(words.size(), samples.size() * 4);
  for (size_t i = 0; i < samples.size(); ++i) {
    std::vector<uint32_t> ours = samples[i].words;
    ours.resize(4, UINT32_MAX);
    const std::span<const uint32_t> theirs(&words[i * 4], 4);
    if (!std::ranges::equal(ours, theirs))
      ADD_FAILURE() << fmt::format("{} is {::08x}, not {::08x}", samples[i].text, theirs, ours);
  }
}

class Encoding : public testing::TestWithParam<Gpu> {};
INSTANTIATE_TEST_SUITE_P(Rdna, Encoding, testing::ValuesIn(kAllGpus),
                         [](const auto& test) { return label_of(test.param); });

TEST_P(Encoding, EveryOpcodeAgreesWithLlvm) {
  constexpr int kSamplesOfEach = 40;
  const Gpu gpu = GetParam();
  RandomWords random;
  std::vector<Sample> samples;
  for (size_t row = 0; row < kOpcodeCount; ++row) {
    const auto opcode = static_cast<Opcode>(row);
    if (!exists_on(opcode, gpu.chip)) continue;
    for (int found = 0, tries = 0; found < kSamplesOfEach; ++tries) {
      ASSERT_LT(tries, 1000000) << name_of(opcode, gpu.chip);
      const std::optional<Decoded> decoded = decode(random.with_opcode(opcode, gpu), gpu);
      if (!decoded) continue;
      ++found;
      const Sample& sample = samples.emplace_back(format(*decoded, gpu), encoded(decoded->instruction, gpu));
      ASSERT_EQ(decoded->instruction.opcode, opcode) << sample.text;
      ASSERT_EQ(decoded->size, sample.words.size()) << sample.text;
      ASSERT_EQ(decode(sample.words, gpu).value_or(Decoded{}).instruction, decoded->instruction) << sample.text;
    }
  }
  expect_llvm_agrees(samples, gpu);
}

TEST_P(Encoding, RandomWordsDecodeOrAreRefused) {
  const Gpu gpu = GetParam();
  std::mt19937 random(2);
  int decoded_count = 0;
  for (int i = 0; i < 100000; ++i) {
    std::vector<uint32_t> words(random() % 4);
    std::ranges::generate(words, std::ref(random));
    const std::optional<Decoded> decoded = decode(words, gpu);
    if (!decoded) continue;
    ++decoded_count;
    ASSERT_LE(decoded->size, words.size());
    ASSERT_FALSE(format(*decoded, gpu).empty());
  }
  EXPECT_GT(decoded_count, 10000);
}

TEST(Decoding, DualIssuePairsAgreeWithLlvm) {
  const Gpu gpu{Chip::gfx1100, 32};
  for (const std::string text : {
           "v_dual_mov_b32 v0, s3 :: v_dual_mov_b32 v1, 0x1234",
           "v_dual_fmac_f32 v5, v2, v7 :: v_dual_cndmask_b32 v254, v9, v4",
           "v_dual_fmaak_f32 v2, v0, v1, 0x3f800000 :: v_dual_add_nc_u32 v3, -1, v6",
           "v_dual_mul_f32 v2, 2.0, v1 :: v_dual_fmamk_f32 v7, v3, 0x40490fdb, v8",
           "v_dual_add_f32 v0, v1, v2 :: v_dual_lshlrev_b32 v1, 2, v3",
           "v_dual_sub_f32 v0, v1, v2 :: v_dual_and_b32 v1, 0xff, v3",
           "v_dual_subrev_f32 v0, v1, v2 :: v_dual_max_f32 v1, v2, v3",
           "v_dual_min_f32 v0, v1, v2 :: v_dual_dot2acc_f32_f16 v1, v2, v3",
       }) {
    const std::vector<uint32_t> words = llvm_section(llvm_object(text, gpu), ".text");
    const Decoded decoded = decode(words, gpu).value_or(Decoded{});
    EXPECT_EQ(format(decoded, gpu), text);
    EXPECT_EQ(decoded.size, words.size());
  }
}

TEST(Decoding, KeepsBothHalvesOfAMixedPrecisionLiteral) {
  // Mesa emits these words for `v_fma_mix_f32 v1, literal, v1, literal op_sel:[0,0,1] op_sel_hi:[1,0,1]`.
  const std::vector<uint32_t> words = {0xcc206001, 0x0bfe02ff, 0x49005640};
  const Instruction instruction = decode(words, {}).value_or(Decoded{}).instruction;
  EXPECT_EQ(instruction.sources[2], Operand::constant(0x49005640));
  EXPECT_EQ(encoded(instruction, {}), words);
}

TEST(Encoder, ChoosesTheShortestEncoding) {
  const Gpu gpu{Chip::gfx1100, 64};
  const auto size = [&](const Instruction& instruction) { return encoded(instruction, gpu).size(); };
  EXPECT_EQ(size({v_add_f32, {vgpr(0)}, {Operand::constant(0x3f800000), vgpr(1)}}), 1);
  EXPECT_EQ(size({v_add_f32, {vgpr(0)}, {Operand::constant(0x3f800001), vgpr(1)}}), 2);
  EXPECT_EQ(size({v_add_f32, {vgpr(0)}, {vgpr(1), sgpr(0)}}), 2);
  EXPECT_EQ(size({v_cmp_lt_u32, {Register::vcc}, {vgpr(1), vgpr(2)}}), 1);
  EXPECT_EQ(size({v_cmp_lt_u32, {sgpr(2)}, {vgpr(1), vgpr(2)}}), 2);
  EXPECT_EQ(size({v_add_f16, {vgpr(127)}, {vgpr(1), vgpr(2)}}), 1);
  EXPECT_EQ(size({v_add_f16, {vgpr(128)}, {vgpr(1), vgpr(2)}}), 2);
}

TEST(Encoder, CompareAndStoreTakesTheExpectedValueFirstOnEveryChip) {
  const Instruction instruction{ds_cmpst_b32, {}, {vgpr(0), vgpr(1), vgpr(2)}};
  EXPECT_EQ(format({instruction}, {Chip::gfx1030}), "ds_cmpst_b32 v0, v1, v2");
  EXPECT_EQ(format({instruction}, {Chip::gfx1100}), "ds_cmpstore_b32 v0, v2, v1");
}

TEST(Encoder, RefusesWhatTheHardwareLacks) {
  const Gpu gpu{Chip::gfx1030, 64};
  const Operand literal = Operand::constant(1000);
  for (const Instruction& instruction : std::initializer_list<Instruction>{
           {v_permlane64_b32, {vgpr(0)}, {vgpr(1)}},
           {v_fma_f32, {vgpr(0)}, {sgpr(0), sgpr(1), literal}},
           {v_lshlrev_b64, {vgpr(0)}, {sgpr(0), sgpr(2)}},
           {s_add_u32, {sgpr(0)}, {literal, Operand::constant(1001)}},
           {s_mov_b64, {sgpr(1)}, {sgpr(2)}},
           {s_mov_b64, {sgpr(0)}, {Operand::constant(uint64_t{1} << 32)}},
           {s_mov_b32, {sgpr(0)}, {vgpr(0)}},
           {v_mov_b32, {vgpr(0)}},
           {v_fmaak_f32, {vgpr(0)}, {vgpr(1), sgpr(0), literal}},
           {v_mov_b32, {vgpr(0)}, {sgpr(0)}, {.dpp = Dpp{}}},
           {global_load_dword, {vgpr(0)}, {vgpr(0)}, {.immediate = 2048}},
           {buffer_atomic_add, {vgpr(0)}, {vgpr(1), sgpr(4), Operand(), vgpr(2)}},
       })
    EXPECT_THROW(encoded(instruction, gpu), InternalError) << format({instruction}, gpu);
}

}  // namespace
}  // namespace lanewise::rdna
