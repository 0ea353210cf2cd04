// Tests that random programs keep their meaning in tiny register files, and that the checker notices when one has not.

#include <gtest/gtest.h>

#include <random>

#include "machine/programs.h"

namespace lanewise::machine {
namespace {

constexpr uint32_t kPaths = 6;
// Aligned tuples need some room to spare.
constexpr uint32_t kScalarSlack = 4;

Pressure sizes_for(uint32_t seed) { return {.scalar = 12 + (seed % 4 * 2), .vector = 6 + (seed % 5)}; }

Program allocated(uint32_t seed) {
  Program program = random_program(seed);
  isolate_tuples(program);
  Pressure limits = sizes_for(seed);
  limits.scalar -= kScalarSlack;
  for (const Bank bank : kBanks) {
    if (Liveness(program).peak()[bank] > limits[bank]) spill(program, bank, limits[bank]);
    EXPECT_LE(Liveness(program).peak()[bank], limits[bank]);
  }
  allocate(program, Liveness(program), files_of(sizes_for(seed)));
  return program;
}

bool computes_the_same(const Program& program, const Program& original) {
  for (const Bank bank : kBanks) {
    for (uint32_t path = 0; path < kPaths; ++path) {
      if (evaluate(program, bank, Storage::registers, path) != evaluate(original, bank, Storage::temporaries, path))
        return false;
    }
  }
  return true;
}

TEST(Allocation, RandomProgramsKeepTheirMeaning) {
  size_t spilled_phis = 0;
  size_t moves = 0;
  for (uint32_t seed = 0; seed < 400; ++seed) {
    SCOPED_TRACE(seed);
    Program program = allocated(seed);
    ASSERT_EQ(check_allocation(program, files_of(sizes_for(seed))), std::nullopt) << text_of(program);
    ASSERT_TRUE(computes_the_same(program, random_program(seed))) << text_of(program);
    for (const Block& block : program.blocks) spilled_phis += block.spilled_phis.size();
    moves += all_of_kind(program, Kind::move).size();
  }
  EXPECT_GT(spilled_phis, 1000);
  EXPECT_GT(moves, 1000);
}

// `damage` changes one instruction of the given kind. Some damage is harmless, so the checker must object only if the
// program then computes something else.
void expect_objections(Kind kind, const std::function<void(Instruction&)>& damage, const std::string& complaint) {
  uint32_t harmful = 0;
  uint32_t named = 0;
  for (uint32_t seed = 0; seed < 100; ++seed) {
    Program program = allocated(seed);
    const std::vector<Instruction*> candidates = all_of_kind(program, kind);
    if (candidates.empty()) continue;
    damage(*candidates[std::mt19937(seed)() % candidates.size()]);
    if (computes_the_same(program, random_program(seed))) continue;
    const std::string fault = check_allocation(program, files_of(sizes_for(seed))).value_or("");
    ASSERT_NE(fault, "") << "seed " << seed << '\n' << text_of(program);
    ++harmful;
    named += fault.find(complaint) != std::string::npos ? 1 : 0;
  }
  EXPECT_GT(harmful, 20);
  EXPECT_GT(named, harmful / 2);
}

// Moves each operand to a wrong register that is just as well aligned.
void displace(std::span<Operand> operands) {
  for (Operand& operand : operands) operand.reg ^= operand.bank == Bank::scalar ? 4 : 1;
}

TEST(AllocationChecker, ObjectsToAWrongRegister) {
  expect_objections(Kind::native, [](Instruction& it) { displace(it.sources); }, "is not in register");
  expect_objections(Kind::native, [](Instruction& it) { displace(it.results); }, "is not in register");
}

TEST(AllocationChecker, ObjectsToAWrongSlot) {
  for (const Kind kind : {Kind::spill, Kind::reload})
    expect_objections(kind, [](Instruction& it) { ++it.detail; }, "is not in slot");
}

TEST(AllocationChecker, ObjectsToAWrongOrMissingMove) {
  expect_objections(Kind::move, [](Instruction& it) { displace(it.results); }, "is not in register");
  expect_objections(Kind::move, [](Instruction& it) { it.results = it.sources = {}; }, "is not in register");
}

TEST(AllocationChecker, ObjectsToMisshapenTuples) {
  const auto fault_with = [](Register first, Register second) {
    Builder out;
    Operands pair = {out.program.add_temp({}).at(first), out.program.add_temp({}).at(second)};
    pair[1].is_joined = true;
    out.emit(pair, {});
    return check_allocation(out.program, files_of({.scalar = 6})).value_or("");
  };
  EXPECT_EQ(fault_with(4, 5), "");
  EXPECT_EQ(fault_with(3, 4), "in block 0, %0 is misaligned");
  EXPECT_EQ(fault_with(2, 4), "in block 0, %1 is apart from its tuple");
  EXPECT_EQ(fault_with(6, 7), "in block 0, %0 is outside the register file");
}

}  // namespace
}  // namespace lanewise::machine
