// Tests the instructions that order memory accesses on AArch64. They are read from the assembly, because an emulator
// has its host's memory order, and even a real processor seldom shows that one is missing.

#include <regex>

#include "compiler/harness.h"
#include "target/cpu/backend.h"
#include "target/cpu/engine.h"

namespace lanewise::test {
namespace {

using Instructions = std::vector<std::string>;

constexpr cpu::Isa kArmv80 = {cpu::Feature::neon};
constexpr cpu::Isa kArmv81 = {cpu::Feature::neon, cpu::Feature::lse};

Module shader_with(const std::string& statements, uint32_t invocations = 1) {
  return from_glsl(fmt::format("layout(local_size_x = {}) in;", invocations) + R"(
    #define DEVICE(semantics) gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_Semantics##semantics
    layout(binding = 0) buffer B { uint word; float real; uint8_t data, copy; coherent uint8_t flag; };
    shared uint total;
    void main() {)" +
                   statements + "}");
}

// Returns the fences, atomics and calls, in order. The accesses of single bytes, which the shaders use for their data,
// show where those stand.
Instructions ordering_in(const std::string& statements, cpu::Isa isa = kArmv81) {
  Module module = shader_with(statements);
  const std::string assembly = cpu::compile(module, {kDefaultSubgroupSize}, isa, cpu::Output::assembly, {}).code;
  const std::regex wanted(R"(\t(dmb\t\w+|(ldrb|strb|ld[ax]\w+|st[lx]\w+|cas\w*|swp\w*|blr?)(?=\t)))");
  Instructions found;
  for (std::sregex_iterator match(assembly.begin(), assembly.end(), wanted), end; match != end; ++match)
    found.push_back(match->str(1));
  return found;
}

class MemoryOrder : public testing::Test {
 protected:
  void SetUp() override {
    if (!cpu::kIsArm) GTEST_SKIP() << "x86 orders these accesses by itself";
  }
};

TEST_F(MemoryOrder, AtomicsAcquireAndRelease) {
  EXPECT_EQ(ordering_in("real = atomicAdd(word, 3u);"), Instructions{"ldaddal"});
  EXPECT_EQ(ordering_in("real = atomicExchange(word, 3u);"), Instructions{"swpal"});
  EXPECT_EQ(ordering_in("real = atomicCompSwap(word, 3u, 4u);"), Instructions{"casal"});
  EXPECT_EQ(ordering_in("atomicAdd(real, 3.0);"), Instructions{"casal"});
  EXPECT_EQ(ordering_in("real = atomicLoad(word, DEVICE(Acquire));"), Instructions{"ldar"});
  EXPECT_EQ(ordering_in("atomicStore(word, 3u, DEVICE(Release));"), Instructions{"stlr"});
}

TEST_F(MemoryOrder, AtomicsCallNoLibraryOnTheOldestProcessors) {
  const char* const statements = "atomicAdd(word, 3u);";
  EXPECT_EQ(ordering_in(statements, kArmv80), (Instructions{"ldaxr", "stlxr"}));
  const Launch launch{.buffers = {Bytes(12)}, .workgroups = {1000, 1, 1}};
  EXPECT_EQ(run(shader_with(statements, 64), {"Armv8.0", {cpu::make_engine(kArmv80)}}, launch).values()[0], 192000);
}

TEST_F(MemoryOrder, OnlyAFenceForTheDeviceIsAnInstruction) {
  const auto around = [](const std::string& fence) {
    return ordering_in("data = uint8_t(1);" + fence + "copy = uint8_t(2);");
  };
  EXPECT_EQ(around("memoryBarrierBuffer();"), (Instructions{"strb", "dmb\tish", "strb"}));
  EXPECT_EQ(around("memoryBarrier(DEVICE(Release));"), (Instructions{"strb", "dmb\tish", "strb"}));
  EXPECT_EQ(around("groupMemoryBarrier();"), (Instructions{"strb", "strb"}));
  EXPECT_EQ(ordering_in("total = word; barrier(); real = atomicAdd(total, 1u);"), Instructions{});
}

TEST_F(MemoryOrder, ACoherentFlagPassesData) {
  EXPECT_EQ(ordering_in("data = uint8_t(1); flag = uint8_t(2);"), (Instructions{"strb", "dmb\tish", "strb"}));
  EXPECT_EQ(ordering_in("if (uint(flag) != 0u) copy = data;"), (Instructions{"ldrb", "dmb\tishld", "ldrb", "strb"}));
}

}  // namespace
}  // namespace lanewise::test
