// Tests the conversion to conventional SSA, and the spilling that relies on it.

#include <gtest/gtest.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "machine/programs.h"

namespace lanewise::machine {
namespace {

constexpr BlockIndex kHeader = 1;
constexpr uint32_t kLimit = 4;
constexpr uint32_t kPaths = 12;

// Makes so many values live at once that no register is left for anything else.
void fill_registers(Builder& out, RegisterClass word) {
  Operands values(kLimit);
  for (Operand& value : values) value = out.define(word);
  out.emit({}, values);
}

// Builds a loop that swaps a and b in each iteration.
Program swap(RegisterClass word) {
  Builder out;
  const Operands initial = {out.define(word), out.define(word)};
  out.add_block({0});
  const Operand a = out.phi(word, initial[0]);
  const Operand b = out.phi(word, initial[1]);
  out.carry(kHeader, a, b);
  out.carry(kHeader, b, a);
  fill_registers(out, word);
  out.close_loop(kHeader);
  out.emit({}, {a, b});
  return std::move(out.program);
}

// Builds a loop that computes next = f(x). It shows the lost-copy problem if x is used after the loop, since x and next
// are then live together.
Program counter(RegisterClass word, bool is_lost_copy) {
  Builder out;
  const Operand initial = out.define(word);
  out.add_block({0});
  const Operand x = out.phi(word, initial);
  fill_registers(out, word);
  const Operand next = out.define(word, {x});
  out.carry(kHeader, x, next);
  out.close_loop(kHeader);
  out.emit({}, {is_lost_copy ? x : next});
  return std::move(out.program);
}

bool has_two_of_a_set_alive(Program& program, Bank bank, Partition& sets) {
  bool has = false;
  TempSet live(program);
  const auto define = [&](const Instruction& instruction) {
    for (const Operand& result : instruction.results) live.insert(result.temp());
    std::set<Temp> seen;
    for (const Temp temp : live.members())
      has |= program.class_of(temp).bank == bank && !seen.insert(sets[temp]).second;
  };
  const Liveness liveness(program);
  for (BlockIndex index = 0; index < program.blocks.size(); ++index) {
    const Block& block = program.blocks[index];
    liveness.find_live_out(index, live);
    for (const Instruction& instruction : std::views::reverse(block.instructions)) {
      define(instruction);
      for (const Operand& result : instruction.results) live.erase(result.temp());
      for (const Operand& source : instruction.sources) {
        if (source.is_temp()) live.insert(source.temp());
      }
    }
    std::ranges::for_each(block.phis, define);
  }
  return has;
}

// Groups the temporaries that the program's phis connect, without relying on the pass under test.
Partition tied_by_phis(Program& program) {
  Partition sets(program.temp_count());
  for (const Instruction* phi : all_of_kind(program, Kind::phi)) {
    for (const Operand& source : phi->sources) {
      if (source.is_temp()) sets.unite(phi->result().temp(), source.temp());
    }
  }
  return sets;
}

// Returns the slots that the value is stored to or reloaded from.
std::set<uint32_t> slots_of(Program& program, const Operand& value) {
  std::set<uint32_t> slots;
  for (const Instruction* store : all_of_kind(program, Kind::spill)) {
    if (store->sources[0].has_value_of(value)) slots.insert(store->detail);
  }
  for (const Instruction* reload : all_of_kind(program, Kind::reload)) {
    if (reload->result().has_value_of(value)) slots.insert(reload->detail);
  }
  return slots;
}

class EachBank : public testing::TestWithParam<Bank> {
 protected:
  static RegisterClass word() { return {GetParam(), 1}; }

  static bool is_conventional(Program& program) {
    Partition sets = tied_by_phis(program);
    return !has_two_of_a_set_alive(program, GetParam(), sets);
  }

  static void expect_same_values(const Program& program, const Program& original) {
    for (uint32_t path = 0; path < kPaths; ++path) {
      ASSERT_EQ(evaluate(program, GetParam(), Storage::temporaries, path),
                evaluate(original, GetParam(), Storage::temporaries, path))
          << text_of(program);
    }
  }

  static void expect_one_slot(Program& program, const Instruction& phi) {
    const std::set<uint32_t> slot = {phi.detail};
    EXPECT_EQ(slots_of(program, phi.result()), slot) << text_of(program);
    for (const Operand& source : phi.sources) EXPECT_EQ(slots_of(program, source), slot) << text_of(program);
  }
};
INSTANTIATE_TEST_SUITE_P(Machine, EachBank, testing::ValuesIn(kBanks),
                         [](const auto& test) { return test.param == Bank::scalar ? "scalar" : "vector"; });

TEST_P(EachBank, ASwapIsMadeConventional) {
  Program program = swap(word());
  ASSERT_FALSE(is_conventional(program));
  Partition sets = make_conventional(program, GetParam());
  EXPECT_TRUE(is_conventional(program)) << text_of(program);
  const std::vector<Instruction>& phis = program.blocks[kHeader].phis;
  EXPECT_NE(sets[phis[0].result().temp()], sets[phis[1].result().temp()]);
  // Only three of the six copies that isolate the phis remain, and no swap can do with fewer.
  EXPECT_EQ(all_of_kind(program, Kind::copy).size(), 3) << text_of(program);
  expect_same_values(program, swap(word()));
}

TEST_P(EachBank, ALostCopyIsMadeConventional) {
  Program program = counter(word(), true);
  ASSERT_FALSE(is_conventional(program));
  make_conventional(program, GetParam());
  EXPECT_TRUE(is_conventional(program)) << text_of(program);
  EXPECT_EQ(all_of_kind(program, Kind::copy).size(), 1) << text_of(program);
  expect_same_values(program, counter(word(), true));
}

TEST_P(EachBank, WhatIsConventionalGetsNoCopy) {
  Program program = counter(word(), false);
  ASSERT_TRUE(is_conventional(program));
  make_conventional(program, GetParam());
  EXPECT_EQ(all_of_kind(program, Kind::copy).size(), 0) << text_of(program);
  expect_same_values(program, counter(word(), false));
}

TEST_P(EachBank, TheOtherBankIsLeftAlone) {
  Program program = swap(word());
  make_conventional(program, GetParam() == Bank::scalar ? Bank::vector : Bank::scalar);
  EXPECT_EQ(text_of(program), text_of(swap(word())));
}

TEST_P(EachBank, RandomProgramsAreMadeConventional) {
  uint32_t were_not = 0;
  for (uint32_t seed = 0; seed < 100 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Program program = random_program(seed);
    were_not += is_conventional(program) ? 0 : 1;
    Partition sets = make_conventional(program, GetParam());
    EXPECT_FALSE(has_two_of_a_set_alive(program, GetParam(), sets));
    for (const Instruction* phi : all_of_kind(program, Kind::phi)) {
      if (phi->result().bank != GetParam()) continue;
      for (const Operand& source : phi->sources) EXPECT_EQ(sets[source.temp()], sets[phi->result().temp()]);
    }
    expect_same_values(program, random_program(seed));
  }
  EXPECT_GT(were_not, 50);
}

TEST_P(EachBank, SwappedPhisAreSpilledToASlotEach) {
  Program program = swap(word());
  spill(program, GetParam(), kLimit);
  EXPECT_EQ(Liveness(program).peak()[GetParam()], kLimit);
  const std::vector<Instruction>& phis = program.blocks[kHeader].spilled_phis;
  ASSERT_EQ(phis.size(), 2) << text_of(program);
  EXPECT_NE(phis[0].detail, phis[1].detail);
  for (const Instruction& phi : phis) expect_one_slot(program, phi);
  expect_same_values(program, swap(word()));
}

TEST_P(EachBank, ACounterIsSpilledToOneSlot) {
  for (const bool is_lost_copy : {false, true}) {
    Program program = counter(word(), is_lost_copy);
    EXPECT_EQ(spill(program, GetParam(), kLimit).slots, 1);
    const std::vector<Instruction>& phis = program.blocks[kHeader].spilled_phis;
    ASSERT_EQ(phis.size(), 1) << text_of(program);
    expect_one_slot(program, phis[0]);
    expect_same_values(program, counter(word(), is_lost_copy));
  }
}

TEST_P(EachBank, ConstantsAreMadeAgainAndNotStored) {
  const auto build = [] {
    Builder out;
    const Operand constant = out.copy(word(), Operand::constant(1234));
    out.emit({}, {constant});
    fill_registers(out, word());
    out.emit({}, {constant});
    return std::move(out.program);
  };
  Program program = build();
  const Spills spills = spill(program, GetParam(), kLimit);
  EXPECT_EQ(spills.slots, 0);
  EXPECT_EQ(spills.stores, 0);
  EXPECT_TRUE(all_of_kind(program, Kind::spill).empty());
  EXPECT_EQ(all_of_kind(program, Kind::copy).size(), 2);
  EXPECT_EQ(Liveness(program).peak()[GetParam()], kLimit);
  expect_same_values(program, build());
}

}  // namespace
}  // namespace lanewise::machine
