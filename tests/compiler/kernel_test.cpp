// OpenCL C, through clang and the Kernel flavour of SPIR-V.

#include <bit>
#include <numeric>
#include <random>
#include <spirv-tools/libspirv.hpp>

#include "compiler/harness.h"
#include "frontend/clang/clang.h"

namespace lanewise::test {
namespace {

constexpr uint32_t kItems = 64;

// The body sets out[id].
std::string kernel_with(const std::string& body, const std::string& declarations = "") {
  return declarations + "\nkernel void test(global uint* out) { const uint id = get_global_id(0);\n" + body + "\n}";
}

std::vector<uint32_t> to_spirv(const std::string& text) {
  const std::string source = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" + text;
  const clang::Compiled compiled = clang::compile({"test.cl", source}, clang::Options::parse("-cl-std=CL3.0"));
  EXPECT_FALSE(compiled.words.empty()) << compiled.log;
  return compiled.words;
}

// SPIRV-Tools judges the module that the text becomes.
void expect_valid(const std::string& text) {
  spvtools::SpirvTools validator(SPV_ENV_UNIVERSAL_1_4);
  validator.SetMessageConsumer([](auto, auto, auto, const char* message) { ADD_FAILURE() << message; });
  EXPECT_TRUE(validator.Validate(to_spirv(text)));
}

void expect_each(const std::string& text, const std::invocable<uint32_t> auto& expected) {
  expect_valid(text);
  expect_result(from_opencl_c(text), {}, tabulate(kItems, expected));
}

// Each is tried with a 1 that cannot be folded.
void expect_true(const std::vector<std::string>& booleans, const std::string& declarations = "") {
  std::string body = "const int one = out[id] + 1;\n";
  for (size_t i = 0; i < booleans.size(); ++i)
    body += fmt::format("if (!({}) && id == {}) out[id] = 1;\n", booleans[i], i);
  ASSERT_LE(booleans.size(), kItems);
  expect_each(kernel_with(body, declarations), [](uint32_t) { return 0; });
}

TEST(Kernels, IrreducibleFlow) {
  expect_each(kernel_with(R"(
    uint n = id, trace = 0;
    if (id % 3 == 0) goto second;
    first: trace = trace * 3 + 1; if (n % 7 == 0) goto done; ++n;
    second: trace = trace * 3 + 2; ++n; if (n % 5 != 0) goto first; else goto second;
    done: out[id] = trace;)"),
              [](uint32_t id) {
                uint32_t trace = 0;
                uint32_t n = id;
                for (bool is_first = id % 3 != 0;; is_first = !is_first && n % 5 != 0) {
                  trace = (trace * 3) + (is_first ? 1 : 2);
                  if (is_first && n % 7 == 0) return trace;
                  ++n;
                }
              });
}

TEST(Kernels, GenericPointersReachEverySpace) {
  expect_each(kernel_with(R"(
    local uint shared[64];
    uint own[2] = {100, 200};
    shared[id] = 300;
    out[id] = 400;
    uint* places[] = {&own[id & 1], &shared[id], &out[id]};
    uint* p = places[id % 3];
    add(p, id);
    out[id] = *p + 1000 * (to_private(p) != 0) + 2000 * (to_local(p) != 0) + 3000 * (to_global(p) != 0);)",
                          "void add(uint* to, uint n) { *to += n; }"),
              [](uint32_t id) { return id + std::array{1100 + (100 * (id & 1)), 2300U, 3400U}[id % 3]; });
}

TEST(Kernels, PrivateListsAndCastsBetweenPointersAndIntegers) {
  expect_each(kernel_with(R"(
    struct Node { struct Node* next; uint value; } nodes[5];
    for (uint i = 0; i < 5; ++i) nodes[i] = (struct Node){i < id % 5 ? &nodes[i + 1] : 0, id + i};
    uint sum = 0;
    for (struct Node* n = nodes; n; n = n->next) sum += n->value;
    *(global uint*)((uintptr_t)out + 4 * id) = sum;)"),
              [](uint32_t id) { return (id * ((id % 5) + 1)) + (id % 5 * ((id % 5) + 1) / 2); });
}

TEST(Kernels, UnionsAreReadAsAnotherType) {
  expect_each(kernel_with(R"(
    union { ulong whole[2]; uchar bytes[16]; ushort halves[8]; } u = {{0x0706050403020100, 0x0f0e0d0c0b0a0908}};
    u.bytes[id % 16] += 16;
    out[id] = u.halves[id % 16 / 2];)"),
              [](uint32_t id) { return (0x101 * (id & 14)) + 0x100 + (16U << (8 * (id & 1))); });
}

TEST(Kernels, ConstantsMayPointToConstants) {
  expect_each(kernel_with("out[id] = entries[id % 2].text[id % 3] + entries[id % 2].bonus.z;", R"(
    constant char word[] = "abcd";
    constant struct { constant char* text; int3 bonus; } entries[] = {{word + 1, {0, 0, 1000}}, {"xyz", {0, 0, 2000}}};)"),
              [](uint32_t id) { return (id % 2 == 0 ? 'b' + 1000 : 'x' + 2000) + (id % 3); });
}

TEST(Kernels, StructsPassByValue) {
  expect_each(kernel_with("S s = {1, {2, 3, 4}, id}; S t = bump(s); out[id] = s.c + t.c + t.v.z + t.n + sizeof(S);",
                          "typedef struct { char c; short3 v; ulong n; } S; S bump(S s) { s.c += 10; return s; }"),
              [](uint32_t id) { return 1 + 11 + 4 + id + 24; });
}

TEST(Kernels, ConversionsSaturateAndRound) {
  expect_true({
      "convert_uchar_sat(-one) == 0 && convert_uchar_sat(300 * one) == 255 && convert_char_sat(200u * one) == 127",
      "convert_int_sat(3e9f * one) == INT_MAX && convert_int_sat(NAN * one) == 0 && convert_ulong_sat(-1.0 * one) == 0",
      "convert_int_rte(2.5f * one) == 2 && convert_int_rtp(2.1f * one) == 3 && convert_int_rtn(-2.1f * one) == -3",
      "convert_float_rtz(16777219 * one) == 16777218.0f && convert_float_rtp(16777217 * one) == 16777218.0f",
      "convert_float_rtn(-16777217 * one) == -16777218.0f && convert_float_rtz(ULONG_MAX * one) == 0x1.fffffep63f",
      "convert_float_rtp(1e-60 * one) == 0x1p-149f && convert_float_rtz(1e60 * one) == FLT_MAX",
      "convert_half_rtz(1e9f * one) == 65504.0h && convert_half_rtp(2049 * one) == 2050.0h",
      "all(convert_short3_sat((long3)(one, -1L << 40, 1L << 40)) == (short3)(1, -32768, 32767))",
  });
}

TEST(Kernels, IntegerAndVectorFunctions) {
  expect_true({
      "clamp(9u * one, 2u, 5u) == 5 && clamp(-one, 2, 5) == 2 && abs(INT_MIN * one) == 0x80000000u",
      "add_sat(INT_MAX, one) == INT_MAX && sub_sat(0u, 1u * one) == 0 && mad_sat(LONG_MIN, 2L * one, 5L) == LONG_MIN",
      "hadd(~0u, 3u * one) == 0x80000001u && rhadd(-one, -2) == -1 && abs_diff(INT_MIN, one) == 0x80000001u",
      "mul_hi(ULONG_MAX, 4UL * one) == 3 && rotate((uchar)0x81, (uchar)(9 * one)) == 3 && clz((ushort)one) == 15",
      "upsample((short)-one, (ushort)2) == -65534 && ctz(0L * one) == 64 && popcount((char)-one) == 8",
      "all(shuffle2((int4)(0, 1, 2, 3), (int4)(4, 5, 6, 7), (uint4)(7, 8, 1, 6) * one) == (int4)(7, 0, 1, 6))",
      "((int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) * one).odd.hi.s2 == 13 && sizeof(long3) == 32",
      "all(select((int2)1, (int2)2, (int2)(one, -one)) == (int2)(1, 2)) && select(1, 2, one) == 2",
      "all(((float2)(one, NAN) < 2) == (int2)(-1, 0)) && as_uint((uchar4)(one, 2, 3, 4)) == 0x04030201",
      "fabs(normalize((float2)(0x1p-55f, 0x1p42f) * one).x / 0x1p-97f - 1) < 1e-6f",
      "fabs(length((float2)(3e30f, 4e30f) * one) / 5e30f - 1) < 1e-6f && all(normalize((float2)(0 * one)) == 0)",
  });
}

TEST(Kernels, AsynchronousCopiesAndWorkgroupFunctions) {
  expect_each(kernel_with(R"(
    local uint evens[32];
    out[id] = id * id;
    barrier(CLK_GLOBAL_MEM_FENCE);
    event_t copied = async_work_group_strided_copy(evens, out, 32, 2, 0);
    wait_group_events(1, &copied);
    out[id] = evens[31 - id / 2] + work_group_scan_exclusive_add(id) + work_group_reduce_max(id) +
              work_group_broadcast(3 * id, 41) + work_group_any(id == 50) + work_group_all(id != 50);)"),
              [](uint32_t id) { return (4 * (31 - (id / 2)) * (31 - (id / 2))) + (id * (id - 1) / 2) + 63 + 123 + 1; });
}

TEST(Kernels, AtomicsOfBothGenerations) {
  expect_each(kernel_with(R"(
    local int least;
    local atomic_uint sum;
    if (id == 0) least = 0, atomic_init(&sum, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_min(&least, 5 - (int)id);
    atomic_fetch_add_explicit(&sum, id, memory_order_relaxed, memory_scope_work_group);
    barrier(CLK_LOCAL_MEM_FENCE);
    uint seen = 0;
    bool swapped = atomic_compare_exchange_strong(&sum, &seen, 9);
    out[id] = seen + least + swapped;)"),
              [](uint32_t) { return 2016 - 58; });
}

TEST(Kernels, PrintfFollowsOpenClC) {
  const std::string text = kernel_with(
      R"(if (id == 2) printf("%s|%5.1f|%#v3hhx|%ld|%c%%%.0u", "text", 0.25f * id, (uchar3)(id, 255, 16), -1L << 40, 'a' + id, 0);)");
  for (const Machine& machine : machines()) {
    // Whether a float becomes a double depends on the device.
    const Module module = from_opencl_c(text, {{kItems, 1, 1}}, machine.settings.capabilities());
    EXPECT_EQ(run(module, machine, {{Bytes(4)}}).printed,
              std::vector<std::string>{"text|  0.5|0x2,0xff,0x10|-1099511627776|c%"});
  }
}

TEST(Kernels, LibraryFunctionsAreNotCopiedForEachCall) {
  const auto size_with = [](int calls) {
    std::string body = "double x = id;";
    for (int i = 0; i < calls; ++i) body += "x = pow(x, 0.5) + sin(x);";
    Module module = from_opencl_c(kernel_with(body + "out[id] = x;"));
    optimize(module, {.has_calls = true});
    return std::accumulate(module.functions.begin(), module.functions.end(), size_t{0},
                           [](size_t sum, const Function& function) { return sum + function.size(); });
  };
  EXPECT_LT(size_with(40), 2 * size_with(1));
}

uint32_t key_of(uint32_t id) { return id * id % 7; }

// Gives, for each lane, how many lanes of its subgroup have the same key.
std::vector<uint32_t> counts_of_keys(uint32_t count, uint32_t subgroup_size) {
  return tabulate(count, [&](uint32_t id) {
    uint32_t matches = 0;
    for (uint32_t other = 0; other < count; ++other) {
      matches += other / subgroup_size == id / subgroup_size && key_of(other) == key_of(id) ? 1 : 0;
    }
    return matches;
  });
}

void expect_counts_of_keys(const Module& module) {
  for (const uint32_t size : kSubgroupSizes)
    expect_result(module, {.subgroup_size = size}, counts_of_keys(module.interface.invocations(), size));
}

TEST(KernelSubgroups, ABreakRunsInsideItsLoop) {
  constexpr std::string_view kMatch =
      "if (sub_group_broadcast_first(key) == key) { out[id] = sub_group_non_uniform_reduce_add(1);";
  for (const char* loop : {"for (;;) {{ {} break; }} }}", "while (true) {{ {} return; }} }}",
                           "for (;;) {{ {} goto end; }} }} end: out[id] *= work_group_all(1);",
                           "do {{ {} if (id & 1) break; else goto end; }} }} while (key < 9); end:;"}) {
    SCOPED_TRACE(loop);
    expect_counts_of_keys(
        from_opencl_c(kernel_with("uint key = id * id % 7;" + fmt::format(fmt::runtime(loop), kMatch)), {{150, 1, 1}}));
  }
}

// INSIDE must run with only the lanes of one key, and AFTER with the whole subgroup. Each loop is also tried within a
// macro, where all of its code has the same line and column. A loop that is entered or repeated by `goto` has no stated
// end, so only a uniform function after it is sure to see the whole subgroup.
TEST(KernelSubgroups, EveryFormOfLoopEndsWhereTheSourceSays) {
  const std::string definitions = R"(
    #define MINE (sub_group_broadcast_first(key) == key)
    #define INSIDE do { out[id] = sub_group_non_uniform_reduce_add(1); } while (0)
    #define AFTER do { out[id] += 100 * (get_sub_group_size() - sub_group_non_uniform_reduce_add(1)); } while (0)
    #define UNIFORM do { out[id] += 100 * (get_sub_group_size() - sub_group_reduce_add(1)); } while (0)
    #define EXPANDED(...) __VA_ARGS__
  )";
  for (const std::string_view loop : {
           "for (int i = 0; i < 9; ++i) if (MINE) { INSIDE; break; } AFTER;",
           "for (;;) { if (!MINE) continue; INSIDE; break; } AFTER;",
           "for (;;) { if (!MINE) continue; INSIDE; return; }",
           "for (; key < 9;) if (!MINE) continue; else { INSIDE; break; } AFTER;",
           "while (!MINE) continue; out[id] = counted; AFTER;",
           "while (1) { if (!MINE) continue; break; } out[id] = counted; AFTER;",
           "while (1) if (!MINE) continue; else { INSIDE; goto end; } end: AFTER;",
           "while (key < 9 && id < 99) { if (!MINE) continue; for (int i = 0; i < 2; ++i) INSIDE; break; } AFTER;",
           "while (1) switch (MINE) { case 0: continue; default: INSIDE; goto end; } end: AFTER;",
           "for (;;) { if (!MINE) continue; for (;;) if (++key >= 9) goto end; } end: out[id] = counted; AFTER;",
           "do { if (!MINE) continue; INSIDE; break; } while (1); AFTER;",
           "do { } while (!MINE); out[id] = counted; AFTER;",
           "for (int n = 0; n < 2; ++n) { while (1) { if (!MINE) continue; INSIDE; break; } AFTER; }",
           "if (id & 1) goto middle; while (1) { out[id] = counted; middle: if (out[id] != 0) break; } UNIFORM;",
           "again: if (MINE) { out[id] = sub_group_non_uniform_reduce_add(1); goto end; } goto again; end: UNIFORM;",
       }) {
    for (const std::string& body : {std::string(loop), fmt::format("EXPANDED({})", loop)}) {
      SCOPED_TRACE(body);
      const std::string text = kernel_with(R"(
        uint key = id * id % 7, counted = 0;
        for (uint other = id & ~31; other <= (id | 31); ++other) counted += other * other % 7 == key;)" +
                                               body,
                                           definitions);
      expect_valid(text);
      EXPECT_EQ(run(from_opencl_c(text), interpreter(), {{Bytes(size_t{4} * kItems)}, 32}).values(),
                counts_of_keys(kItems, 32));
    }
  }
}

TEST(KernelSubgroups, ABreakRunsInsideALoopThatStartsWithASwitch) {
  expect_counts_of_keys(from_opencl_c(kernel_with(R"(
    uint key = 0, extra = 0;
    do {
      switch (key) { case 9: ++extra; break; default: break; }
      if (id * id % 7 == key) { out[id] = sub_group_non_uniform_reduce_add(1) + extra; break; }
    } while (++key < 8);)")));
}

TEST(KernelSubgroups, ABreakRunsInsideItsLoopWithoutMergeInstructions) {
  expect_counts_of_keys(load_shader("foreign.spvasm", R"(
    OpCapability Kernel
    OpCapability Addresses
    OpCapability Int64
    OpCapability GroupNonUniformBallot
    OpCapability GroupNonUniformArithmetic
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %main "main" %ids
    OpExecutionMode %main LocalSize 150 1 1
    OpDecorate %ids BuiltIn GlobalInvocationId
    %void = OpTypeVoid
    %bool = OpTypeBool
    %uint = OpTypeInt 32 0
    %ulong = OpTypeInt 64 0
    %ulong3 = OpTypeVector %ulong 3
    %to_ids = OpTypePointer UniformConstant %ulong3
    %to_uint = OpTypePointer CrossWorkgroup %uint
    %signature = OpTypeFunction %void %to_uint
    %ids = OpVariable %to_ids UniformConstant
    %one = OpConstant %uint 1
    %subgroup = OpConstant %uint 3
    %seven = OpConstant %ulong 7
    %main = OpFunction %void None %signature
    %out = OpFunctionParameter %to_uint
    %entry = OpLabel
    %all = OpLoad %ulong3 %ids
    %id = OpCompositeExtract %ulong %all 0
    %square = OpIMul %ulong %id %id
    %key = OpUMod %ulong %square %seven
    OpBranch %header
    %header = OpLabel
    %first = OpGroupNonUniformBroadcastFirst %ulong %subgroup %key
    %matches = OpIEqual %bool %first %key
    OpBranchConditional %matches %found %latch
    %found = OpLabel
    %count = OpGroupNonUniformIAdd %uint %subgroup Reduce %one
    OpBranch %end
    %latch = OpLabel
    OpBranch %header
    %end = OpLabel
    %mine = OpPtrAccessChain %to_uint %out %id
    OpStore %mine %count
    OpReturn
    OpFunctionEnd)",
                                    {})
                            .module);
}

TEST(KernelSubgroups, SeeOnlyTheLanesThatReachThem) {
  const Module module = from_opencl_c(kernel_with(R"(
    const uint lane = get_sub_group_local_id();
    const uint across = sub_group_shuffle_xor(id, 3) + sub_group_clustered_reduce_add(id, 4);
    if (id % 3 == 0) {
      out[id] = sub_group_ballot_bit_count(sub_group_ballot(1)) + 100 * sub_group_non_uniform_scan_exclusive_add(1);
    } else {
      out[id] = across + 1000 * sub_group_elect() + 10000 * get_sub_group_size();
    })"));
  for (const uint32_t size : kSubgroupSizes) {
    expect_result(module, {.subgroup_size = size}, tabulate(kItems, [&](uint32_t id) {
                    const uint32_t first = id / size * size;
                    const uint32_t end = std::min(first + size, kItems);
                    const auto thirds_below = [&](uint32_t limit) { return ((limit + 2) / 3) - ((first + 2) / 3); };
                    if (id % 3 == 0) return thirds_below(end) + (100 * thirds_below(id));
                    const bool is_elected = id == (first % 3 == 0 ? first + 1 : first);
                    return (id ^ 3) + (4 * (id & ~3U)) + 6 + (is_elected ? 1000 : 0) + (10000 * (end - first));
                  }));
  }
}

TEST(BadKernels, AreRefusedWithTheirLine) {
  const auto refused = [](const std::string& text, const std::vector<std::string>& parts) {
    expect_refusal([&] { run(from_opencl_c(text), interpreter(), {{Bytes(256)}}); }, parts);
  };
  refused(kernel_with("out[id] = nothing;"), {"test.cl:3:", "nothing"});
  refused(kernel_with("out[id] = absent(1);", "uint absent(uint);"), {"test.cl:3", "'absent' is not defined"});
  refused(kernel_with("out[id] = again(id);", "uint again(uint n) { return n ? again(n - 1) : 0; }"),
          {"test.cl:1", "recurs"});
  refused(kernel_with("local uint huge[20000]; huge[id] = 1; out[id] = huge[1];"), {"shared memory", "65536"});
  refused(kernel_with("uint own[4] __attribute__((aligned(8192))); out[id] = own[id];"),
          {"test.cl:", "alignment of 8192"});
  refused("#pragma clang __debug crash", {"clang crashed"});
}

TEST(BadKernels, GarbledModulesDoNoHarm) {
  const std::vector<uint32_t> original =
      to_spirv(kernel_with(R"(
    local float4 shared[64];
    S s = table[id & 1];
    uint* p = id & 2 ? &s.n : (uint*)&shared[id];
    again: for (int i = 0; i < id; ++i) { if (i == *p) break; switch (i) { case 3: goto again; default: s.v *= 2; } }
    vstore_half3_rtz(s.v, 0, (local half*)shared);
    printf("%u %s", work_group_reduce_add(*p), s.name);
    atomic_add(out, convert_uint_sat(fract(s.v.x, &((float*)p)[0])) + sub_group_shuffle(id, 1));)",
                           "typedef struct { uint n; float3 v; constant char* name; } S; constant S table[] = {{1, {1, "
                           "2, 3}, \"a\"}, {2}};"));
  std::mt19937 random(1);
  int refusals = 0;
  for (int attempt = 0; attempt < 4000; ++attempt) {
    std::vector<uint32_t> words = original;
    uint32_t& word = words[random() % words.size()];
    word = std::array<uint32_t, 4>{word + 1, word - 1, original[random() % words.size()],
                                   word ^ (1U << (random() % 32))}[random() % 4];
    try {
      Module module = from_spirv(words);
      optimize(module, {}, {.validate = true});
    } catch (const InputError&) {
      ++refusals;
    }
  }
  EXPECT_GT(refusals, 1000);
}

}  // namespace
}  // namespace lanewise::test
