// Tests that the scheduler only reorders instructions, and never moves one above a value that it needs.

#include <gtest/gtest.h>

#include <random>

#include "machine/programs.h"

namespace lanewise::machine {
namespace {

constexpr RegisterClass kVector = {Bank::vector, 1};
constexpr uint32_t kInstructions = 300;

// Returns a single block in which instruction i defines temporary i. Its loads are quick enough to arrive while others
// are hoisted.
Program program_with_loads(uint32_t seed) {
  std::mt19937 random(seed);
  Builder builder;
  Operands values = {builder.define(kVector)};
  while (values.size() < kInstructions) {
    const Operand recent = values[values.size() - 1 - (random() % std::min<size_t>(values.size(), 12))];
    values.push_back(builder.define(kVector, {random() % 3 == 0 ? values[0] : recent}));
    if (random() % 3 == 0) builder.program.blocks[0].instructions.back().effects.latency = 2 + (random() % 20);
  }
  return std::move(builder.program);
}

TEST(Scheduling, IssuesEachInstructionOnceAndAfterItsSources) {
  for (uint32_t seed = 0; seed < 50; ++seed) {
    SCOPED_TRACE(seed);
    Program program = program_with_loads(seed);
    schedule(program, {.vector = Liveness(program).peak().vector + 100});
    std::vector<Temp> defined;
    for (const Instruction& instruction : program.blocks[0].instructions) {
      for (const Operand& source : instruction.sources) ASSERT_EQ(std::ranges::count(defined, source.temp()), 1);
      defined.push_back(instruction.result().temp());
    }
    ASSERT_EQ(defined.size(), kInstructions);
    EXPECT_FALSE(std::ranges::is_sorted(defined));
  }
}

}  // namespace
}  // namespace lanewise::machine
