// Tests that accesses go where the source says, under any mask, with any partial sum, and at any distance.

#include <sys/mman.h>

#include "compiler/addressing_generator.h"
#include "compiler/harness.h"

namespace lanewise::test {
namespace {

using testing::IsSubstring;

constexpr uint64_t kGiB = uint64_t{1} << 30;

void append(Bytes& bytes, const auto& values) { std::ranges::copy(bytes_of(values), std::back_inserter(bytes)); }

// In a kernel's push constants, the arguments come after the NdRange.
Bytes kernel_arguments(const Bytes& values) {
  Bytes bytes(sizeof(NdRange));
  append(bytes, values);
  return bytes;
}

class RandomAddressing : public testing::TestWithParam<uint32_t> {
 protected:
  static void check(uint32_t seed, bool is_kernel) {
    const AddressingProgram program = random_addressing_program(seed);
    const Module module =
        is_kernel ? from_opencl_c(program.opencl_c, {program.workgroup_size}) : from_glsl(program.glsl);
    // The buffer is as long as a whole number of uvec4, so that it is aligned for them.
    std::vector<uint32_t> expected = program.results;
    expected.resize((expected.size() + 3) / 4 * 4);
    Bytes pushed = bytes_of(program.table);
    append(pushed, std::vector{program.input.data()});
    Launch launch{{Bytes(4 * expected.size()), bytes_of(program.input), bytes_of(program.input)},
                  GetParam(),
                  program.workgroups,
                  is_kernel ? kernel_arguments(pushed) : pushed};
    for (const BoundsChecks checks : {BoundsChecks::none, BoundsChecks::reported}) {
      launch.checks = checks;
      for (const Machine& machine : machines(GetParam())) {
        SCOPED_TRACE(fmt::format("{}, seed {}, checks {}\n{}", machine.name, seed, checks != BoundsChecks::none,
                                 is_kernel ? program.opencl_c : program.glsl));
        const Outcome outcome = run(module, machine, launch);
        ASSERT_EQ(outcome.findings, std::vector<std::string>());
        ASSERT_EQ(outcome.values(), expected);
      }
    }
  }
};

TEST_P(RandomAddressing, InGlsl) {
  for (uint32_t i = 0; i < seed_count() && !HasFailure(); ++i) check((i * 256) + GetParam(), false);
}

TEST_P(RandomAddressing, InOpenClC) {
  for (uint32_t i = 0; i < seed_count() / 2 && !HasFailure(); ++i) check((i * 256) + GetParam() + 1, true);
}

INSTANTIATE_TEST_SUITE_P(Sizes, RandomAddressing, testing::Values(8, 32, 64), testing::PrintToStringParamName());

TEST(InactiveLanes, DoNotChooseARowsEntry) {
  const Module module = from_glsl(R"(
      layout(local_size_x = 4, local_size_y = 16) in;
      layout(binding = 0) buffer B { uint r[]; };
      layout(push_constant) uniform P { uint starts[16]; };
      void main() { if (gl_LocalInvocationID.x > 1) r[starts[gl_LocalInvocationID.y] + gl_LocalInvocationID.x] = 1 + gl_LocalInvocationID.y; })");
  expect_result(module, {.push_constants = bytes_of(tabulate(16, [](uint32_t y) { return 60 - (4 * y); }))},
                tabulate(64, [](uint32_t i) { return i % 4 > 1 ? 16 - (i / 4) : 0; }));
}

TEST(InactiveLanes, DoNotChooseTheLaneThatARowShufflesFrom) {
  const Module module = from_glsl(R"(
      layout(local_size_x = 4, local_size_y = 8) in;
      layout(binding = 0) buffer B { uint r[]; };
      void main() {
        uint x = gl_LocalInvocationID.x, y = gl_LocalInvocationID.y;
        if (x != 0) r[subgroupShuffle(y, (y ^ 1) * 4 + 2) * 4 + x] = 1 + y;
      })");
  for (const uint32_t size : {32, 64}) {
    expect_result(module, {.subgroup_size = size},
                  tabulate(32, [](uint32_t i) { return i % 4 != 0 ? 1 + ((i / 4) ^ 1) : 0; }));
  }
}

TEST(Offsets, MayBeNegativeBeforeTheirConstantIsAdded) {
  const Module module = from_glsl(R"(
      layout(local_size_x = 32) in;
      layout(binding = 0) buffer B { uint r[]; };
      layout(binding = 1) readonly buffer S { uint source[]; };
      layout(push_constant) uniform P { uint radius; };
      void main() {
        uint i = gl_LocalInvocationIndex - radius;
        uint sum = source[i + 9] + 100 * source[i + 8];
        if (gl_LocalInvocationIndex >= 3) sum += 10000 * source[i + 5];
        r[i + 8] = sum + 1000000 * source[10 - radius];
      })");
  expect_result(module, {{{}, bytes_of(tabulate(33, std::identity()))}, 32, {1, 1, 1}, bytes_of(std::vector{8U})},
                tabulate(32, [](uint32_t i) { return i + 1 + (100 * i) + (i >= 3 ? 10000 * (i - 3) : 0) + 2000000; }));
}

// This fixture reserves 12 GiB of addresses. Only the pages that a test touches take memory.
class FarAddresses : public testing::Test {
 protected:
  static constexpr size_t kBytes = 12 * kGiB;

  void SetUp() override {
    start_ = mmap(nullptr, kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    ASSERT_NE(start_, MAP_FAILED);
  }
  void TearDown() override { munmap(start_, kBytes); }

  // Each invocation must move word `first` + its index from the middle of the memory to its result, and leave a 1.
  void expect_moves(const Module& module, int64_t first) {
    uint32_t* middle = static_cast<uint32_t*>(start_) + (kBytes / 8);
    Bytes pushed = bytes_of(std::vector{middle});
    append(pushed, std::vector{first});
    if (module.interface.stage == Stage::kernel) pushed = kernel_arguments(pushed);
    const std::vector<uint32_t> words = tabulate(64, [](uint32_t i) { return 100 + i; });
    for (const Machine& machine : machines()) {
      std::ranges::copy(words, middle + first);
      EXPECT_EQ(run(module, machine, {{Bytes(256)}, 32, {1, 1, 1}, pushed}).values(), words) << machine.name;
      EXPECT_EQ(std::count(middle + first, middle + first + 64, 1), 64) << machine.name << ", from " << first;
    }
  }

  // These are indices of words. They make one run of lanes cross 2 GiB, and another cross 4 GiB.
  static constexpr std::array<int64_t, 4> kFirsts = {(kGiB / 2) - 5, kGiB - 5, (5 * kGiB / 4) + 3, -int64_t{kGiB} - 70};

 private:
  void* start_ = nullptr;
};

TEST_F(FarAddresses, AreReachedFromADeviceAddress) {
  for (const char* word : {"words.at[i]", "Words(uint64_t(words) + 4 * int64_t(i)).at[0]"}) {
    const Module module = from_glsl(fmt::format(R"(
        #extension GL_EXT_buffer_reference : require
        layout(local_size_x = 64) in;
        layout(binding = 0) buffer B {{ uint r[]; }};
        layout(buffer_reference, buffer_reference_align = 4) buffer Words {{ uint at[]; }};
        layout(push_constant) uniform P {{ Words words; int64_t first; }};
        void main() {{
          int i = int(first) + int(gl_LocalInvocationIndex);
          r[gl_LocalInvocationIndex] = {0};
          {0} = 1;
        }})",
                                                word));
    for (const int64_t first : kFirsts) expect_moves(module, first);
  }
}

TEST_F(FarAddresses, AreReachedFromAKernelsPointer) {
  const Module module = from_opencl_c(R"(
      kernel void test(global uint* r, ulong address, long first) {
        global uint* word = (global uint*)address + first + get_global_id(0);
        r[get_global_id(0)] = vload2(0, word).x;
        barrier(CLK_GLOBAL_MEM_FENCE);
        atomic_xchg(word, 1);
      })");
  for (const int64_t first : kFirsts) expect_moves(module, first);
}

TEST(KernelPointers, KeepAll64BitsOfADistance) {
  const Module module = from_opencl_c(R"(
      kernel void test(global ulong* r, long far) {
        global ulong* end = r + far;
        r[0] = end - r;
        r[1] = (ulong)end - (ulong)r;
        r[2] = r + 1 < end;
        end[3 - far] = 7;
      })",
                                      {{1, 1, 1}});
  for (const uint64_t far : {kGiB / 4, kGiB / 2, 40 * kGiB}) {
    for (const BoundsChecks checks : {BoundsChecks::none, BoundsChecks::reported}) {
      expect_result<uint64_t>(module,
                              {.push_constants = kernel_arguments(bytes_of(std::vector{far})), .checks = checks},
                              {far, 8 * far, 1, 7});
    }
  }
}

TEST(KernelPointers, AreOutOfBoundsEvenIfTheLowWordOfTheDistanceIsNot) {
  for (const char* memory : {"global uint* p = r;", "local uint p[4];", "uint p[4];"}) {
    const Module module = from_opencl_c(
        fmt::format("kernel void test(global uint* r, long far) {{ {} p[1] = 5; p[far] = 6; r[0] = p[far] + p[1]; }}",
                    memory),
        {{1, 1, 1}});
    const Launch launch{.buffers = {Bytes(16)},
                        .push_constants = kernel_arguments(bytes_of(std::vector{kGiB + 1})),
                        .checks = BoundsChecks::reported};
    for (const Machine& machine : machines()) {
      const Outcome outcome = run(module, machine, launch);
      EXPECT_EQ(outcome.values()[0], 5) << machine.name << ": " << memory;
      ASSERT_EQ(outcome.findings.size(), 2) << machine.name << ": " << memory;
      EXPECT_PRED_FORMAT2(IsSubstring, "a write of 4 bytes at byte 4294967300 is outside", outcome.findings[0]);
    }
  }
}

TEST(KernelPointers, AreCheckedHoweverTheyWereChosen) {
  constexpr auto kChoices = std::to_array<std::string_view>({
      "global uint* p = one ? b : r;",
      "global uint* both[] = {r, b}; global uint* p = both[one];",
      "global uint* p = (global uint*)((ulong)b * one);",
      "local uint x[4], y[4]; local uint *p = x, *q = y; for (int i = 0; i < one; ++i) { local uint* t = p; p = q; q = "
      "t; }",
      "uint x[4], y[4]; uint* p = one ? x : y;",
      "local uint x[4]; uint* p = one ? (uint*)x : (uint*)b;",
  });
  for (const std::string_view choice : kChoices) {
    const Module module = from_opencl_c(fmt::format(R"(kernel void test(global uint* r, global uint* b, int one) {{
        {} p[2 + one] = 5; p[3 + one] = 6; r[0] = p[3]; }})",
                                                    choice),
                                        {{1, 1, 1}});
    const Launch launch{.buffers = {Bytes(16), Bytes(16)},
                        .push_constants = kernel_arguments(bytes_of(std::vector{1})),
                        .checks = BoundsChecks::reported};
    for (const Machine& machine : machines()) {
      const Outcome outcome = run(module, machine, launch);
      EXPECT_EQ(outcome.values()[0], 5) << machine.name << ": " << choice;
      ASSERT_EQ(outcome.findings.size(), 1) << machine.name << ": " << choice;
      EXPECT_PRED_FORMAT2(IsSubstring, "test.cl:2: a write of 4 bytes at", outcome.findings[0]);
    }
  }
}

TEST(Aliasing, AReadOnlyReferenceSeesAStoreThroughAnother) {
  const Module module = from_glsl(R"(
      #extension GL_EXT_buffer_reference : require
      layout(local_size_x = 1) in;
      layout(binding = 0) buffer B { uint r[]; };
      layout(buffer_reference) readonly buffer Reader { uint word; };
      layout(buffer_reference) buffer Writer { uint word; };
      layout(push_constant) uniform P { Reader reader; Writer writer; };
      void main() { writer.word = 3; r[0] = reader.word; writer.word = 4; r[1] = reader.word; })");
  alignas(16) uint32_t word = 0;
  expect_result(module, {.push_constants = bytes_of(std::vector{&word, &word})}, {3, 4});
}

TEST(Aliasing, AnAliasedBufferWithReadOnlyMembersSeesAStore) {
  const Module module = from_assembly(R"(
      OpDecorate %out Aliased
      OpDecorate %in Aliased
      OpDecorate %in Binding 0
      OpMemberDecorate %read_only 0 Offset 0
      OpMemberDecorate %read_only 0 NonWritable
      %read_only = OpTypeStruct %words
      %to_read_only = OpTypePointer StorageBuffer %read_only
      %in = OpVariable %to_read_only StorageBuffer)",
                                      R"(
      %same = OpAccessChain %to_word %in %c0 %i
      %before = OpLoad %uint %same
      %raised = OpIAdd %uint %before %c3
      OpStore %mine %raised
      %after = OpLoad %uint %same
      %doubled = OpIAdd %uint %after %after
      OpStore %mine %doubled
      OpReturn)");
  expect_result(module, {}, std::vector(8, 6U));
}

}  // namespace
}  // namespace lanewise::test
