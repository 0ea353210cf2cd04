// What shaders mean: layouts, constants, memory, atomics and the corners of SPIR-V that GLSL does not reach.

#include <bit>

#include "compiler/harness.h"

namespace lanewise::test {
namespace {

constexpr const char* kOut = "layout(binding = 0) buffer Out { uint r[]; };\n#define id gl_LocalInvocationIndex\n";

Module shader(const std::string& text, spirv::ReadOptions options = {}) {
  return from_glsl(kOut + text, std::move(options));
}

Bytes counting_floats() { return bytes_of(tabulate<float>(128, std::identity())); }

TEST(Layouts, FollowTheirDecorations) {
  const Module module = shader(R"(
    struct S { float a; vec3 b; float c[2]; };
    layout(binding = 1, std140) uniform A { S s[2]; mat2 m; layout(row_major) mat2x3 t; } a;
    layout(binding = 1, std430) buffer B { S s[2]; mat3 m; layout(row_major) mat3x2 t[2]; } b;
    layout(binding = 1, scalar) buffer C { S s[2]; layout(offset = 64) mat3 m; vec3 rest[]; } c;
    void main() {
      uint one = id + 1u;
      S copy = a.s[one];
      mat3x2 whole = b.t[1];
      r[0] = uint(copy.b.y); r[1] = uint(copy.c[1]); r[2] = uint(a.m[1][one]); r[3] = uint(a.t[one].z);
      r[4] = uint(b.s[1].c[one]); r[5] = uint(b.m[2].x); r[6] = uint(b.t[one][2][one]); r[7] = uint(whole[1].x);
      r[8] = uint(c.s[one].b.x); r[9] = uint(c.m[2][1]); r[10] = uint(c.rest[2].y); r[11] = c.rest.length();
    })");
  expect_result(module, {{{}, counting_floats()}}, {21, 28, 37, 49, 20, 32, 50, 45, 7, 23, 32, 34});
}

TEST(Layouts, StoresLeavePaddingAlone) {
  const Module module = from_glsl(R"(
    layout(local_size_x = 21) in;
    layout(binding = 0) buffer Out { uvec3 r[]; };
    void main() { uint i = gl_LocalInvocationIndex; if (i != 5u) r[i] = uvec3(i, 100u + i, 200u + i); })");
  const auto expected = [](uint32_t k) { return k % 4 == 3 || k / 4 == 5 ? 7 : (k % 4 * 100) + (k / 4); };
  expect_result(module, {{bytes_of(std::vector<uint32_t>(83, 7))}}, tabulate(83, expected));
}

TEST(Matrices, Multiply) {
  const Module module = shader(R"(
    layout(binding = 1, scalar) buffer In { mat2x3 a; mat3x2 b; vec2 u; vec3 v; };
    void main() {
      r[0] = uint((a * b)[2][1]); r[1] = uint((a * u).z); r[2] = uint((v * a).y);
      r[3] = uint(outerProduct(u, v)[2][0]); r[4] = uint(transpose(a)[2][0]); r[5] = uint((a * 3.0)[1][1]);
    })");
  expect_result(module, {{{}, counting_floats()}}, {54, 89, 182, 192, 2, 12});
}

TEST(Constants, AreSpecialized) {
  const std::string text = R"(
    layout(local_size_x_id = 0) in;
    layout(constant_id = 1) const int kCount = 2;
    layout(constant_id = 2) const bool kFlag = false;
    layout(constant_id = 3) const uint64_t kWide = 5UL;
    const int kTwice = kFlag ? kCount * 2 : -kCount;
    shared uint sized[kCount + 1];
    void main() { r[id] = uint(kTwice) + 100u * sized.length() + uint(kWide >> 32) + 1000u * gl_WorkGroupSize.x; })";
  expect_result(shader(text), {}, {1298});
  const auto specialize = [](const SpecializationConstant& constant) {
    return std::array<Bits, 4>{2, 4, 1, Bits{1} << 32}[constant.id];
  };
  expect_result(shader(text, {.specialize = specialize}), {}, {2509, 2509});
}

TEST(Invocations, KnowWhereTheyAre) {
  const Module module = shader(R"(
    layout(local_size_x = 3, local_size_y = 4, local_size_z = 2) in;
    void main() {
      uvec3 size = gl_NumWorkGroups * gl_WorkGroupSize, at = gl_GlobalInvocationID;
      r[(at.z * size.y + at.y) * size.x + at.x] = id + 100u * gl_WorkGroupID[id % 3u];
    })");
  const auto expected = [](uint32_t k) {
    const std::array at = {k % 6, k / 6 % 12, k / 72};
    const uint32_t index = (at[0] % 3) + (at[1] % 4 * 3) + (at[2] % 2 * 12);
    return index + (100 * std::array{at[0] / 3, at[1] / 4, at[2] / 2}[index % 3]);
  };
  expect_result(module, {.workgroups = {2, 3, 2}}, tabulate(6 * 12 * 4, expected));
}

TEST(Memory, InactiveLanesTouchNothing) {
  const Module module = shader(R"(
    layout(local_size_x = 16, local_size_y = 8) in;
    layout(binding = 1) buffer In { uint x[]; };
    void main() {
      if (id >= 19u) { if (id == 999u) r[0x10000000] = x[0x10000000] / r[0]; return; }
      uint row = gl_LocalInvocationID.y;
      r[id] = x[id] + x[18u - id] + x[row * 18u] + x[id * id % 19u] + 100u / (19u - id);
    })");
  const auto expected = [](uint32_t i) { return 18 + (i / 16 * 18) + (i * i % 19) + (100 / (19 - i)); };
  for (const uint32_t size : kSubgroupSizes) {
    expect_result(module, {{{}, bytes_of(tabulate(19, std::identity()))}, size}, tabulate(19, expected));
  }
}

TEST(Memory, ArraysOfBuffersTakeAnyIndex) {
  const Module module = shader(R"(
    layout(local_size_x = 40) in;
    layout(binding = 1) buffer In { uint x[]; } inputs[3];
    void main() { r[id] = inputs[nonuniformEXT(id % 3u)].x[0] + inputs[nonuniformEXT(id / 16u)].x.length(); })");
  const Launch launch{
      {{}, bytes_of(std::vector{100}), bytes_of(std::vector{200, 0}), bytes_of(std::vector{300, 0, 0})}};
  expect_result(module, launch, tabulate(40, [](uint32_t i) { return (((i % 3) + 1) * 100) + (i / 16) + 1; }));
}

TEST(Memory, PrivateArraysSurviveBarriersAndCalls) {
  const Module module = shader(R"(
    layout(local_size_x = 100) in;
    struct Pair { bool flag; double number; };
    void fill(out Pair pairs[20]) { for (uint k = 0u; k < 20u; ++k) pairs[(k + id) % 20u] = Pair(k == 3u, double(k + id)); }
    void main() { Pair pairs[20]; fill(pairs); barrier(); r[id] = uint(pairs[7].number) + (pairs[id % 17u].flag ? 1000u : 0u); })");
  const auto expected = [](uint32_t i) { return ((107 - i) % 20) + i + (i % 17 == (i + 3) % 20 ? 1000 : 0); };
  expect_result(module, {}, tabulate(100, expected));
}

TEST(Memory, SharedVariablesCanStartAsZero) {
  const Module module = shader(R"(
    layout(local_size_x = 7) in;
    shared uint sums[30] = {};
    void main() { atomicAdd(sums[29], id); barrier(); r[gl_WorkGroupID.x] = sums[29]; })");
  expect_result(module, {.workgroups = {9, 1, 1}}, std::vector<uint32_t>(9, 21));
}

TEST(Memory, RobustAccessesReadZeroAndWriteNothing) {
  const Module module = shader(R"(
    layout(local_size_x = 64) in;
    layout(binding = 1) buffer In { uint x[]; };
    void main() { r[id] = x[id - 2u] + 1u; x[id + 5000u] = 1u; atomicAdd(x[id + 3u], 1u); })");
  expect_result(module, {.buffers = {{}, bytes_of(std::vector{10, 20, 30})}, .checks = BoundsChecks::silent},
                {1, 1, 11, 21, 31, 1});
}

TEST(Memory, AnIndexThatWrapsIntoBoundsIsReported) {
  const Module module = shader("void main() {\n r[r[0] + 0x40000000u] = 1u; }", {.is_for_checking = true});
  for (const Machine& machine : machines()) {
    const Outcome outcome = run(module, machine, {.buffers = {Bytes(8)}, .checks = BoundsChecks::reported});
    EXPECT_EQ(outcome.findings,
              std::vector<std::string>{"test.comp:4: a write of 4 bytes at byte 2147483647 is outside "
                                       "buffer 'r' (set 0, binding 0), which has 8 bytes"});
  }
}

// It is long enough for the CPU back end to leave out LLVM's slow passes.
TEST(Memory, ValuesInRegistersOutlastManyReports) {
  constexpr uint32_t kValues = 24;
  constexpr uint32_t kSteps = 720;
  std::string text = fmt::format(
      "layout(local_size_x = 64) in; layout(binding = 1) buffer In {{ uint x[]; }};"
      "void main() {{ uint v[{0}]; for (uint i = 0; i < {0}; ++i) v[i] = id * i;\n",
      kValues);
  for (uint32_t step = 0; step < kSteps; ++step)
    text += fmt::format("v[{0}] = v[{0}] * 3u + v[{1}] + x[v[{1}] & 255u];\n", step % kValues,
                        (step + kValues - 1) % kValues);
  const std::vector<uint32_t> table = tabulate(250, [](uint32_t i) { return (i * i) + 1; });
  const std::vector<uint32_t> expected = tabulate(64, [&](uint32_t id) {
    std::vector<uint32_t> v = tabulate(kValues, [&](uint32_t i) { return id * i; });
    for (uint32_t step = 0; step < kSteps; ++step) {
      const uint32_t last = v[(step + kValues - 1) % kValues];
      v[step % kValues] = (v[step % kValues] * 3) + last + (last % 256 < table.size() ? table[last % 256] : 0);
    }
    return v.back();
  });
  const Module module = shader(text + fmt::format("r[id] = v[{}]; }}", kValues - 1), {.is_for_checking = true});
  for (const Machine& machine : compilers()) {
    const Outcome outcome =
        run(module, machine, {.buffers = {Bytes(256), bytes_of(table)}, .checks = BoundsChecks::reported});
    EXPECT_EQ(outcome.values(), expected) << machine.name;
    EXPECT_GT(outcome.findings.size(), kSteps / 2) << machine.name;
  }
}

TEST(Atomics, CountAcrossWorkgroups) {
  const Module module = from_glsl(R"(
    layout(local_size_x = 50) in;
    layout(binding = 0) buffer Out { uint64_t wide; uint count, largest, bits, swapped; int least; float sum; uint seen[]; };
    void main() {
      uint i = gl_GlobalInvocationID.x;
      atomicAdd(seen[atomicAdd(count, 1u)], 1u); atomicAdd(wide, 0xffffffffUL); atomicMax(largest, i);
      atomicOr(bits, 1u << i % 9u); atomicMin(least, 5 - int(i)); atomicAdd(sum, 0.5);
      for (uint old = 0u, now; (now = atomicCompSwap(swapped, old, old + 2u)) != old;) old = now;
    })");
  std::vector<uint32_t> expected = {-1000U, 999, 1000, 999, 511, 2000, -994U, std::bit_cast<uint32_t>(500.0F)};
  expected.resize(1008, 1);
  expect_result(module, {.workgroups = {20, 1, 1}}, expected);
}

TEST(Progress, ASubgroupMaySpinOnALaterOne) {
  const Module module = shader(R"(
    layout(local_size_x = 512) in;
    shared uint turn;
    void main() {
      if (id == 0u) turn = gl_NumSubgroups - 1u;
      barrier();
      while (atomicAdd(turn, 0u) != gl_SubgroupID) {}
      if (subgroupElect()) { r[1] = r[1] * 3u + gl_SubgroupID; atomicAdd(turn, -1); }
      barrier();
      if (id == 0u) r[0] = turn;
    })");
  for (const uint32_t size : kSubgroupSizes) {
    uint32_t digits = 0;
    for (uint32_t subgroup = 512 / size; subgroup-- > 0;) digits = (digits * 3) + subgroup;
    expect_result(module, {.subgroup_size = size}, {~0U, digits});
  }
}

// Only the variable is decorated, and the pointer that is loaded from has been through a choice.
TEST(Progress, ACoherentBufferStaysSoBehindAVariablePointer) {
  const Module module = from_assembly(R"(
    OpDecorate %flags Binding 0
    OpDecorate %flags Coherent
    %flags = OpVariable %to_block StorageBuffer)",
                                      R"(
    %seventh = OpAccessChain %to_word %flags %c0 %c7
    %sixth = OpAccessChain %to_word %flags %c0 %c6
    %is_odd = OpIEqual %bool %i %c1
    %flag = OpSelect %to_word %is_odd %seventh %sixth
    %waits = OpULessThan %bool %i %c4
    OpSelectionMerge %end None
    OpBranchConditional %waits %loop %signal
    %loop = OpLabel
    %seen = OpLoad %uint %flag
    %is_set = OpINotEqual %bool %seen %c0
    OpLoopMerge %done %loop None
    OpBranchConditional %is_set %done %loop
    %done = OpLabel
    OpStore %mine %seen
    OpBranch %end
    %signal = OpLabel
    OpStore %mine %i
    OpBranch %end
    %end = OpLabel
    OpReturn)");
  expect_result(module, {.subgroup_size = 4}, {6, 7, 6, 6, 4, 5, 6, 7});
}

TEST(Progress, AWorkgroupMaySpinOnAnEarlierOne) {
  const Module module = from_glsl(R"(
    layout(binding = 0) coherent buffer Out { uint r[]; };
    void main() { uint g = gl_WorkGroupID.x, before = 0u; while (g != 0u && (before = r[g - 1u]) == 0u) {} r[g] = before + 1u; })");
  expect_result(module, {.workgroups = {300, 1, 1}}, tabulate(300, [](uint32_t g) { return g + 1; }));
}

TEST(Progress, LongLoopsAreNotCutShort) {
  const Module module = shader(
      "layout(local_size_x = 2) in;\n"
      "void main() { for (uint k = 0u; k < 200000u + id; ++k) r[id] += 1u; }");
  expect_result(module, {}, {200000, 200001});
}

TEST(Printing, FormatsAsPrintfDoes) {
  const Module module = shader(R"(
    layout(local_size_x = 3) in;
    void main() { if (id != 1u) debugPrintfEXT("%u: %5.2f %v2d %lx 100%% %s %d", id, 0.5 * id, ivec2(-1, id), 1UL << 40); })");
  const std::vector<std::string> expected = {"0:  0.00 -1, 0 10000000000 100% %s %d\n",
                                             "2:  1.00 -1, 2 10000000000 100% %s %d\n"};
  for (const Machine& machine : machines()) EXPECT_EQ(run(module, machine, {{Bytes(4)}}).printed, expected);
}

TEST(Assembly, RemaindersTakeTheRightSign) {
  const std::vector<float> pairs = {5.5, 2, -5.5, 2, 5.5, -2, -5.5, -2, -4, 2, 4, -2, -0.0F, 3, 1, 8};
  const auto remainders = [&](const char* op, const std::vector<float>& expected) {
    const Module module = from_assembly("", fmt::format(R"(
      %even = OpIMul %uint %i %c2
      %odd = OpIAdd %uint %even %c1
      %p = OpAccessChain %to_word %out %c0 %even
      %q = OpAccessChain %to_word %out %c0 %odd
      %a = OpLoad %uint %p
      %b = OpLoad %uint %q
      %x = OpBitcast %float %a
      %y = OpBitcast %float %b
      %z = {} %float %x %y
      %bits = OpBitcast %uint %z
      OpStore %p %bits
      OpReturn)",
                                                        op));
    const auto bits = [&](uint32_t k) { return std::bit_cast<uint32_t>(k % 2 == 0 ? expected[k / 2] : pairs[k]); };
    expect_result(module, {{bytes_of(pairs)}}, tabulate(16, bits));
  };
  remainders("OpFRem", {1.5, -1.5, 1.5, -1.5, -0.0F, 0, -0.0F, 1});
  remainders("OpFMod", {1.5, 0.5, -0.5, -1.5, 0, -0.0F, 0, 1});
}

TEST(Assembly, ARemainderStaysBelowItsDivisorWhenTheQuotientIsHuge) {
  const Module module = from_assembly("%huge = OpConstant %float 3e38\n%small = OpConstant %float 1e-3", R"(
    %next = OpIAdd %uint %i %c1
    %count = OpConvertUToF %float %next
    %y = OpFMul %float %count %small
    %z = OpFRem %float %huge %y
    %magnitude = OpExtInst %float %glsl FAbs %z
    %is_below = OpFOrdLessThan %bool %magnitude %y
    %result = OpSelect %uint %is_below %c1 %c0
    OpStore %mine %result
    OpReturn)");
  expect_result(module, {}, std::vector<uint32_t>(8, 1));
}

TEST(Assembly, AnUndefinedUnsizedArrayIsIgnored) {
  const Module module = from_assembly("%global = OpUndef %words", R"(
    %local = OpUndef %words
    OpStore %mine %c7
    OpReturn)");
  expect_result(module, {}, std::vector<uint32_t>(8, 7));
}

TEST(Assembly, ACopyHasMemoryOperandsForEachSide) {
  const auto volatile_accesses = [](const std::string& operands) {
    const Module module = from_assembly(
        "", "%first = OpAccessChain %to_word %out %c0 %c0 OpCopyMemory %mine %first " + operands + " OpReturn");
    std::vector<Op> found;
    for (const Instruction& it : module.entry()) {
      if (it.attributes.is_volatile) found.push_back(it.op);
    }
    return found;
  };
  EXPECT_EQ(volatile_accesses("Volatile"), (std::vector{Op::load, Op::store}));
  EXPECT_EQ(volatile_accesses("Volatile None"), std::vector{Op::store});
  EXPECT_EQ(volatile_accesses("Aligned 4 Volatile"), std::vector{Op::load});
}

TEST(Assembly, PointersAreChosenSteppedAndCompared) {
  const Module module = from_assembly("", R"(
    %first = OpAccessChain %to_word %out %c0 %c0
    %is_low = OpULessThan %bool %i %c3
    %base = OpSelect %to_word %is_low %mine %first
    %stepped = OpPtrAccessChain %to_word %base %c2
    %distance = OpPtrDiff %uint %stepped %first
    %is_mine = OpPtrEqual %bool %base %mine
    %bonus = OpSelect %uint %is_mine %c10 %c0
    %result = OpIAdd %uint %distance %bonus
    %same = OpPtrAccessChain %to_word %first %i
    OpStore %same %result
    OpReturn)");
  expect_result(module, {}, {12U, 13, 14, 2, 2, 2, 2, 2});
}

TEST(Assembly, PhisSwapAndValuesOutliveTheirLoop) {
  const Module module = from_assembly("", R"(
    OpBranch %loop
    %loop = OpLabel
    %a = OpPhi %uint %c1 %entry %b %loop
    %b = OpPhi %uint %c2 %entry %a %loop
    %n = OpPhi %uint %c0 %entry %next %loop
    %next = OpIAdd %uint %n %c1
    %tens = OpIMul %uint %n %c10
    %again = OpULessThan %bool %n %i
    OpLoopMerge %done %loop None
    OpBranchConditional %again %loop %done
    %done = OpLabel
    %sum = OpIAdd %uint %tens %a
    OpStore %mine %sum
    OpReturn)");
  expect_result(module, {}, {1, 12, 21, 32, 41, 52, 61, 72});
}

TEST(Assembly, PathsMayJoinBeforeTheMergeBlock) {
  const Module module = from_assembly("", R"(
    %low = OpULessThan %bool %i %c3
    OpSelectionMerge %done None
    OpBranchConditional %low %first %join
    %first = OpLabel
    %is_zero = OpIEqual %bool %i %c0
    OpBranchConditional %is_zero %done %join
    %join = OpLabel
    %from = OpPhi %uint %c10 %first %c0 %entry
    %lanes = OpGroupNonUniformIAdd %uint %c3 Reduce %c1
    %sum = OpIAdd %uint %from %lanes
    OpBranch %done
    %done = OpLabel
    %result = OpPhi %uint %c9 %first %sum %join
    OpStore %mine %result
    OpReturn)");
  expect_result(module, {}, {9, 17, 17, 7, 7, 7, 7, 7});
}

TEST(Assembly, PackedDotProductsStayWholeAndKnowTheirSigns) {
  constexpr uint32_t kFixed = 0x80ff037e;
  for (const auto& [name, op] : {std::pair{"OpUDot", Op::udot4}, {"OpSDot", Op::sdot4}, {"OpSUDot", Op::sudot4}}) {
    SCOPED_TRACE(name);
    const Module module = from_assembly(
        fmt::format("%fixed = OpConstant %uint {}\n%mix = OpConstant %uint 0x9e3779b9", kFixed), fmt::format(R"(
      %word = OpIMul %uint %mix %i
      %left = {0} %uint %fixed %word PackedVectorFormat4x8Bit
      %right = {0} %uint %word %fixed PackedVectorFormat4x8Bit
      %square = {0} %uint %word %word PackedVectorFormat4x8Bit
      %sum = OpIAdd %uint %left %square
      %result = OpBitwiseXor %uint %sum %right
      OpStore %mine %result
      OpReturn)",
                                                                                                             name));
    EXPECT_EQ(std::ranges::count(module.entry(), op, &Instruction::op), 3);
    const auto dot = [kind = op](uint32_t a, uint32_t b) {
      uint32_t sum = 0;
      for (; a != 0; a >>= 8, b >>= 8) {
        sum += (kind == Op::udot4 ? a & 0xff : static_cast<int8_t>(a)) *
               (kind == Op::sdot4 ? static_cast<int8_t>(b) : b & 0xff);
      }
      return sum;
    };
    expect_result(module, {}, tabulate(8, [&](uint32_t i) {
                    const uint32_t word = 0x9e3779b9 * i;
                    return (dot(kFixed, word) + dot(word, word)) ^ dot(word, kFixed);
                  }));
  }
}

TEST(Assembly, DotProductsSaturate) {
  const Module module = from_assembly("%bytes = OpConstant %uint 0x80ff0302\n%near = OpConstant %uint 0x7fffbfee", R"(
    %start = OpIAdd %uint %near %i
    %sum = OpSDotAccSat %uint %bytes %bytes %start PackedVectorFormat4x8Bit
    %mixed = OpSUDot %uint %bytes %bytes PackedVectorFormat4x8Bit
    %is_low = OpULessThan %bool %i %c7
    %result = OpSelect %uint %is_low %sum %mixed
    OpStore %mine %result
    OpReturn)");
  expect_result(module, {},
                tabulate(8, [](uint32_t i) { return i < 7 ? std::min(0x7ffffffcU + i, 0x7fffffffU) : -16626U; }));
}

}  // namespace
}  // namespace lanewise::test
