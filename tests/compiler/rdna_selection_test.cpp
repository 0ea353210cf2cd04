// Each shader must give the interpreter's results, and use the instruction that it was written for.

#include <random>

#include "compiler/harness.h"
#include "target/rdna/compiler/backend.h"

namespace lanewise::test {
namespace {

using rdna::Opcode;

constexpr uint32_t kInvocations = 128;

Module shader(std::string_view body) {
  return from_glsl(fmt::format(R"(
    layout(local_size_x = {0}) in;
    layout(binding = 0) buffer Out {{ uint r[]; }};
    layout(binding = 1) readonly buffer In {{ uint x[]; }};
    shared uint s[4096];
    shared f16vec2 halves[{0}];
    void main() {{ uint i = gl_LocalInvocationIndex, a = x[i], b = x[i + {0}u]; {1} }})",
                               kInvocations, body));
}

void expect_agreement(const Module& module, std::string_view what) {
  std::mt19937 random(1);
  constexpr std::array kEdges = {0U, 1U, 0x7fffffffU, 0x80000000U, 0xfffffffeU, 0xffffffffU};
  const auto input = [&](uint32_t i) { return i % kInvocations < kEdges.size() ? kEdges[i % kInvocations] : random(); };
  for (const uint32_t size : {32U, 64U}) {
    const Launch launch{{Bytes(size_t{4} * kInvocations), bytes_of(tabulate(2 * kInvocations, input))}, size};
    const std::vector<uint32_t> expected = run(module, interpreter(), launch).values();
    for (const Machine& machine : gpus(size))
      EXPECT_EQ(run(module, machine, launch).values(), expected) << what << " on " << machine.name << " at " << size;
  }
}

bool uses(Module module, Opcode opcode) {
  const rdna::Code code = rdna::compile(module, {}, rdna::Chip::gfx1030).code;
  return std::ranges::any_of(code.blocks, [&](const std::vector<rdna::Instruction>& block) {
    return std::ranges::find(block, opcode, &rdna::Instruction::opcode) != block.end();
  });
}

TEST(RdnaSelection, FindsTheInstructionsThatDoSeveralThings) {
  constexpr auto kCases = std::to_array<std::pair<Opcode, std::string_view>>({
      {Opcode::v_add3_u32, "r[i] = a + b + i;"},
      {Opcode::v_lshl_add_u32, "r[i] = (a << i) + b;"},
      {Opcode::v_add_lshl_u32, "r[i] = (a + b) << i;"},
      {Opcode::v_and_or_b32, "r[i] = a & b | i;"},
      {Opcode::v_xad_u32, "r[i] = (a ^ b) + i;"},
      {Opcode::v_min3_i32, "r[i] = min(min(int(a), int(b)), int(i));"},
      {Opcode::v_alignbit_b32, "r[i] = a << 7 | b >> 25;"},
      {Opcode::v_bfe_u32, "r[i] = a >> b & 0x3ffu;"},
      {Opcode::v_bfe_i32, "r[i] = int(int8_t(a >> 16));"},
      {Opcode::v_mad_u32_u24, "r[i] = (a >> 8) * i + b;"},
      {Opcode::v_mad_i32_i24, "r[i] = int(int16_t(a)) * int(int8_t(b)) + int(i);"},
      {Opcode::v_mad_i64_i32, "r[i] = uint(int64_t(int(a)) * int(b) >> 20);"},
      {Opcode::v_add_co_ci_u32, "r[i] = a + uint(b < a);"},
      {Opcode::v_cvt_f32_ubyte2, "r[i] = floatBitsToUint(float(a >> 16 & 255u));"},
      {Opcode::v_fma_mix_f32, "r[i] = floatBitsToUint(float(i) - unpackHalf2x16(a & 0xbfffbfffu).y);"},
      {Opcode::v_fma_f16, "f16vec2 h = unpackFloat2x16(a & 0xbc00bc00u); r[i] = halfBitsToUint16(fma(h.y, h.x, h.y));"},
      {Opcode::v_dot4_i32_i8,
       "ivec4 p = ivec4(unpack8(int(a))) * ivec4(unpack8(int(b))); r[i] = i + uint(p.x + p.y + p.z + p.w);"},
      {Opcode::v_dot4_u32_u8, "uvec4 p = uvec4(unpack8(a)) * uvec4(unpack8(b)); r[i] = p.x + p.y + p.z + p.w;"},
      {Opcode::s_lshl2_add_u32, "r[i] = (x[0] << 2) + x[9];"},
      {Opcode::s_buffer_load_dwordx8, "r[i] = x[8] ^ x[9] * x[10] + x[12] ^ x[14];"},
      {Opcode::buffer_load_dwordx3, "uint k = a % 64u; r[i] = x[k + 2u] - x[k];"},
      {Opcode::ds_read_b128,
       "s[i] = a; barrier(); uint k = b % 32u * 4u; r[i] = s[k] + s[k + 1u] * s[k + 2u] ^ s[k + 3u];"},
      {Opcode::ds_read2_b32,
       "for (uint k = 0u; k < 6u; ++k) s[3000u + i + k * 128u] = a * k; barrier();"
       "uint k = 3000u + b % 600u; r[i] = s[k] + s[k + 5u] * s[k + 11u] ^ s[k + 17u] + s[k + 30u];"},
      {Opcode::ds_write_b32,
       "halves[i] = unpackFloat2x16(a & 0xbfffbfffu); barrier(); r[i] = packFloat2x16(halves[b % 128u].yx);"},
      {Opcode::ds_swizzle_b32, "r[i] = subgroupShuffleXor(a, 19u) + subgroupShuffleXor(b, 5u);"},
  });
  for (const auto& [opcode, body] : kCases) {
    const Module module = shader(body);
    EXPECT_TRUE(uses(module.clone(), opcode)) << body;
    expect_agreement(module, body);
  }
}

// The offset alone is -4 in the first lane.
TEST(RdnaSelection, AnOffsetMayBeNegativeBeforeItsDisplacement) {
  expect_agreement(shader(R"(
    uint k = i - 1u + x[0], own[40];
    for (uint n = 0u; n < 40u; ++n) own[n] = a * n;
    s[k + 1u] = a;
    own[i % 4u - 1u + x[0] + 1u] ^= 1u;
    barrier();
    atomicAdd(r[k + 1u], s[k + 1u] + x[k + 2u] + x[x[0] - 1u + 3u] + own[b % 5u]);)"),
                   "sums");
}

TEST(RdnaSelection, DividesByConstantsWithoutAReciprocal) {
  for (const std::string_view divisor : {"3", "7", "10", "16", "641", "1000000007", "0x7fffffff", "-1", "-7", "-64"}) {
    const Module module = shader(fmt::format(R"(
      uint64_t wide = packUint2x32(uvec2(a, b));
      uint64_t mixed = wide / uint64_t({0}) ^ wide % uint64_t({0}) ^ uint64_t(int64_t(wide) / int64_t({0}));
      r[i] = a / uint({0}) + 3u * (b % uint({0})) + 5u * uint(int(a) / {0}) + 7u * ((a >> 9) / uint({0})) +
             uint(mixed) + 11u * uint(mixed >> 32);)",
                                             divisor));
    EXPECT_FALSE(uses(module.clone(), Opcode::v_rcp_f32)) << divisor;
    expect_agreement(module, divisor);
  }
}

}  // namespace
}  // namespace lanewise::test
