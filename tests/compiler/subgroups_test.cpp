// Tests subgroup operations against the specification. The shader works out what each should give, by loops over the
// lanes that use no subgroup operation.

#include "compiler/harness.h"
#include "support/bits.h"

namespace lanewise::test {
namespace {

constexpr uint32_t kInvocations = 150;  // the last subgroup is partial at every size

constexpr std::string_view kFrame = R"(
  layout(local_size_x = 150) in;
  layout(binding = 0) buffer Out { uint failed_line[]; };
  #define id gl_LocalInvocationIndex
  #define size gl_SubgroupSize
  uint lane, first;
  bool takes_part(uint other) { return other < size && first + other < 150u && (first + other) % 7u != 1u; }
  T value(uint other) { return VALUE(first + other); }
  #define CHECK(boolean) if (!(boolean)) failed_line[id] = __LINE__;
  #define READS(result, source) { T got = result; CHECK(!takes_part(source) || got == value(source)) }
  #define FOLD(result, begin, end, combined) { \
    T got = result, a; bool any = false; \
    for (uint k = begin; k < end; ++k) if (takes_part(k)) { T b = value(k); a = any ? combined : b; any = true; } \
    CHECK(!any || got == a) }
  #define COMBINES(Op, combined) \
    FOLD(subgroup##Op(x), 0u, size, combined) FOLD(subgroupInclusive##Op(x), 0u, lane + 1u, combined) \
    FOLD(subgroupExclusive##Op(x), 0u, lane, combined) FOLD(subgroupClustered##Op(x, 4), lane & ~3u, (lane | 3u) + 1u, combined)
  void main() {
    lane = id % size; first = id - lane;
    if (!takes_part(lane)) return;
    T x = value(lane);
    uint lowest = takes_part(0u) ? 0u : 1u;
)";

constexpr std::string_view kMoves = R"(
    READS(subgroupBroadcastFirst(x), lowest) READS(subgroupBroadcast(x, 3), 3u)
    READS(subgroupShuffle(x, lane * 5u % size), lane * 5u % size) READS(subgroupShuffleXor(x, size - 2u), lane ^ (size - 2u))
    READS(subgroupShuffleXor(x, lane & 2u), lane & ~2u)
    READS(subgroupShuffleUp(x, 2u), lane - 2u) READS(subgroupShuffleDown(x, 3u), lane + 3u)
    READS(subgroupQuadBroadcast(x, 2), lane & ~3u | 2u) READS(subgroupQuadSwapHorizontal(x), lane ^ 1u)
    READS(subgroupQuadSwapVertical(x), lane ^ 2u) READS(subgroupQuadSwapDiagonal(x), lane ^ 3u)
    CHECK(subgroupAllEqual(value(0u)))
)";
constexpr std::string_view kSums = "COMBINES(Add, a + b) COMBINES(Min, min(a, b)) COMBINES(Max, max(a, b))\n";
constexpr std::string_view kBits =
    "COMBINES(Mul, a * b) COMBINES(And, a & b) COMBINES(Or, a | b) COMBINES(Xor, a ^ b)\n";
constexpr std::string_view kLogic = "COMBINES(And, (a && b)) COMBINES(Or, (a || b)) COMBINES(Xor, (a != b))\n";

constexpr std::string_view kBallots = R"(
    uvec4 expected = uvec4(0); uint below = 0u, count = 0u, highest = 0u; bool every = true;
    for (uint k = 0u; k < size; ++k) if (takes_part(k)) {
      every = every && value(k); highest = k;
      if (value(k)) { expected[k / 32u] |= 1u << k % 32u; ++count; below += uint(k < lane); }
    }
    uvec4 ballot = subgroupBallot(x), present = subgroupBallot(true);
    CHECK(ballot == expected && subgroupInverseBallot(ballot) == x && subgroupBallotBitExtract(ballot, lane) == x)
    CHECK(subgroupBallotBitCount(ballot) == count && subgroupBallotExclusiveBitCount(ballot) == below)
    CHECK(subgroupBallotInclusiveBitCount(ballot) == below + uint(x) && subgroupBallotBitCount(uvec4(~0u)) == size)
    CHECK(subgroupBallotFindLSB(present) == lowest && subgroupBallotFindMSB(present) == highest)
    CHECK(subgroupAny(x) == (count != 0u))
    CHECK(subgroupAll(x) == every)
    CHECK(subgroupAllEqual(x) == (every || count == 0u))
    CHECK(subgroupElect() == (lane == lowest))
    CHECK(gl_SubgroupInvocationID == lane && gl_SubgroupID == id / size && gl_NumSubgroups == (149u + size) / size)
    for (uint k = 0u; k < 128u; ++k) {
      #define BIT(mask) ((mask[k / 32u] >> k % 32u & 1u) != 0u)
      CHECK(BIT(gl_SubgroupEqMask) == (k == lane) && BIT(gl_SubgroupLtMask) == (k < lane) && BIT(gl_SubgroupLeMask) == (k <= lane))
      CHECK(BIT(gl_SubgroupGtMask) == (k > lane && k < size) && BIT(gl_SubgroupGeMask) == (k >= lane && k < size))
    }
)";

struct Subject {
  const char* type;
  // This is the value of invocation n. Floats are chosen so that their sums are exact in any order.
  const char* value;
  std::array<std::string_view, 2> checks;
};

constexpr auto kSubjects = std::to_array<Subject>({
    {"bool", "((n) % 5u != 0u)", {kLogic, kBallots}},
    {"int8_t", "int8_t((n) * 37u | 1u)", {kSums, kBits}},
    {"uint16_t", "uint16_t((n) * 1237u | 1u)", {kSums, kBits}},
    {"int", "int((n) * 2654435761u | 1u)", {kSums, kBits}},
    {"uint64_t", "(uint64_t(n) * 0x9e3779b9ffffffffUL | 1UL)", {kSums, kBits}},
    {"float16_t", "float16_t(int((n) % 9u) - 4)", {kSums}},
    {"float", "((n) % 3u == 0u ? -2.0 : (n) % 3u == 1u ? 0.5 : 1.0)", {kSums, "COMBINES(Mul, a * b)"}},
    {"dvec2", "dvec2(n, 1e10lf - double(n))", {kSums}},
    {"uvec3", "uvec3(n, ~(n), 7u * (n))", {kSums}},
});

class Subgroups : public testing::TestWithParam<Subject> {};

TEST_P(Subgroups, FollowTheSpecification) {
  const auto& [type, value, checks] = GetParam();
  const Module module = from_glsl(
      fmt::format("#define T {}\n#define VALUE(n) {}\n{}{}{}{}}}", type, value, kFrame, kMoves, checks[0], checks[1]));
  for (const uint32_t size : kSubgroupSizes)
    expect_result(module, {.subgroup_size = size}, std::vector<uint32_t>(kInvocations));
}

INSTANTIATE_TEST_SUITE_P(Types, Subgroups, testing::ValuesIn(kSubjects),
                         [](const auto& about) { return about.param.type; });

TEST(SubgroupOperations, CombineWithinPartitions) {
  constexpr std::string_view kChecks = R"(
    uvec4 part = subgroupPartitionNV(vec2(x % 3u, x / 64u)), expected = uvec4(0);
    uint sum = 0u, least = ~0u, before = 0u;
    for (uint k = 0u; k < size; ++k) if (takes_part(k) && value(k) % 3u == x % 3u && value(k) / 64u == x / 64u) {
      expected[k / 32u] |= 1u << k % 32u;
      sum += value(k);
      if (k <= lane) least = min(least, value(k));
      if (k < lane) before ^= value(k);
    }
    CHECK(part == expected)
    CHECK(subgroupPartitionedAddNV(uvec2(x, 1), part) == uvec2(sum, subgroupBallotBitCount(part)))
    CHECK(subgroupPartitionedInclusiveMinNV(x, part) == least)
    // The bits of inactive lanes count for nothing, even if the lanes of a part disagree on them.
    CHECK(subgroupPartitionedExclusiveXorNV(x, part | (~subgroupBallot(true) & lane * 0x01010101u)) == before)
    // A NaN equals nothing, so each lane that has one is alone.
    CHECK(subgroupPartitionNV(uintBitsToFloat(0x7fc00000u + x / 128u)) == gl_SubgroupEqMask)
  )";
  const Module module =
      from_glsl(fmt::format("#define T uint\n#define VALUE(n) ((n) * 37u % 101u)\n{}{}}}", kFrame, kChecks));
  for (const uint32_t size : kSubgroupSizes)
    expect_result(module, {.subgroup_size = size}, std::vector<uint32_t>(kInvocations));
}

TEST(SubgroupOperations, VoteInQuadsWithSlangsExecutionMode) {
  const Module module = from_assembly("OpExecutionMode %main QuadDerivativesKHR", R"(
    %is_five = OpIEqual %bool %i %c5
    %any = OpGroupNonUniformQuadAnyKHR %bool %is_five
    %number = OpSelect %uint %any %c1 %c0
    OpStore %mine %number
    OpReturn)");
  expect_result(module, {}, {0, 0, 0, 0, 1, 1, 1, 1});
}

TEST(SubgroupOperations, ExclusiveScansStartWithTheIdentity) {
  const Module module = from_glsl(R"(
    layout(binding = 0) buffer Out { uint r[]; };
    void main() {
      r[0] = subgroupExclusiveMin(r[0]); r[1] = subgroupExclusiveMax(int(r[1])); r[2] = subgroupExclusiveMul(r[2]);
      r[3] = floatBitsToUint(subgroupExclusiveMin(float(r[3]))); r[4] = floatBitsToUint(subgroupExclusiveAdd(float(r[4])));
    })");
  expect_result(module, {}, {0xffffffff, 0x80000000, 1, 0x7f800000, 0});
}

TEST(SubgroupOperations, Rotate) {
  const Module module = from_assembly("", R"(
    %whole = OpGroupNonUniformRotateKHR %uint %c3 %i %c3
    %paired = OpGroupNonUniformRotateKHR %uint %c3 %i %c1 %c2
    %tens = OpIMul %uint %whole %c10
    %both = OpIAdd %uint %tens %paired
    OpStore %mine %both
    OpReturn)");
  expect_result(module, {.subgroup_size = 4}, {31, 0, 13, 22, 75, 44, 57, 66});
  expect_result(module, {.subgroup_size = 8}, {31, 40, 53, 62, 75, 4, 17, 26});
}

TEST(SubgroupOperations, ABallotOfAllLanesIsANumberLikeAnyOther) {
  const Module module = from_glsl(R"(
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer Results { uvec4 results[]; };
    void main() {
      const uint id = gl_LocalInvocationIndex;
      const uint all = subgroupBallot(true).x;
      results[id] = uvec4(id - all, ~id & (int(all) >> 16), id + abs(int(all)), ~id & (all >> 8));
    })");
  for (const uint32_t size : {8U, 16U, 32U}) {
    const auto all = static_cast<int32_t>(low_bits(size));
    expect_result(module, {.subgroup_size = size}, tabulate(4 * 64, [&](uint32_t i) {
                    const uint32_t id = i / 4;
                    return std::array<uint32_t, 4>{id - all, ~id & (all >> 16), id + std::abs(all),
                                                   ~id & (static_cast<uint32_t>(all) >> 8)}[i % 4];
                  }));
  }
}

TEST(SubgroupOperations, ALoopPeelsOffEqualValues) {
  const Module module = from_glsl(R"(
    layout(local_size_x = 128) in;
    layout(binding = 0) buffer Out { uint r[]; };
    void main() {
      uint key = gl_LocalInvocationIndex % 2u;
      for (;;) if (subgroupBroadcastFirst(key) == key) { r[gl_LocalInvocationIndex] = subgroupAdd(key + 1u); break; }
    })");
  for (const uint32_t size : kSubgroupSizes) {
    expect_result(module, {.subgroup_size = size}, tabulate(128, [&](uint32_t i) { return ((i % 2) + 1) * size / 2; }));
  }
}

// So many values are live that the CPU runs a wide subgroup in pieces.
TEST(SubgroupOperations, CrossThePiecesOfASubgroup) {
  const Module module = from_glsl(R"(
    layout(local_size_x = 256) in;
    layout(binding = 0) buffer Out { uint r[]; };
    shared uint posted[256];
    void main() {
      uint id = gl_LocalInvocationIndex, lane = gl_SubgroupInvocationID, last = gl_SubgroupSize - 1u, state[24], wrong = 0u;
      [[unroll]] for (uint k = 0u; k < 24u; ++k) state[k] = r[id] * k;
      [[dont_unroll]] for (uint turn = 0u; turn < 3u; ++turn) {
        [[dont_unroll]] for (uint n = 0u; n < 9u; ++n) {
          [[unroll]] for (uint k = 0u; k < 24u; ++k) state[k] += state[(k + 1u) % 24u] * n;
        }
        uint x = state[0] + id + turn, first = id - lane + turn;
        wrong |= subgroupShuffle(x, last - lane) ^ (first + last - lane);
        wrong |= subgroupShuffleXor(x, last) ^ (first + (lane ^ last));
        wrong |= subgroupAdd(x) ^ (first * (last + 1u) + last * (last + 1u) / 2u);
        posted[id] = x;
        subgroupBarrier();
        wrong |= posted[id ^ last] ^ (first + (lane ^ last));
        subgroupBarrier();
      }
      r[id] = wrong;
    })");
  for (const uint32_t size : kSubgroupSizes) expect_result(module, {.subgroup_size = size}, std::vector<uint32_t>(256));
}

// At the widest sizes this is one block of thousands of machine instructions, which the CPU compiles in pieces.
TEST(SubgroupOperations, BroadcastsFillALargeArray) {
  const Module module = from_glsl(R"(
    layout(local_size_x = 128) in;
    layout(binding = 0) buffer Out { uint r[]; };
    #define TWO(k) seen[k] = subgroupBroadcast(mine, k); seen[k + 1] = subgroupBroadcast(mine, k + 1);
    #define EIGHT(k) TWO(k) TWO(k + 2) TWO(k + 4) TWO(k + 6)
    void main() {
      uint id = gl_LocalInvocationIndex;
      u64vec4 mine = u64vec4(r[id] + id) * u64vec4(1, 10, 100, 1000), seen[32];
      EIGHT(0) EIGHT(8) EIGHT(16) EIGHT(24)
      u64vec4 picked = seen[id * 7u % 32u];
      r[id] = uint(picked.x + picked.y + picked.z + picked.w);
    })");
  for (const uint32_t size : {64U, 128U}) {
    expect_result(module, {.subgroup_size = size},
                  tabulate(128, [&](uint32_t i) { return 1111 * (i - (i % size) + (i * 7 % 32)); }));
  }
}

}  // namespace
}  // namespace lanewise::test
