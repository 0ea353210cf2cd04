#include "target/machine/parallel_copy.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "machine/programs.h"

namespace lanewise::machine {
namespace {

constexpr uint32_t kRegisters = 12;
using File = std::array<uint32_t, kRegisters>;

File numbered() {
  File file{};
  std::iota(file.begin(), file.end(), 0);
  return file;
}

File after(const std::vector<CopyStep>& steps) {
  File file = numbered();
  for (const CopyStep& step : steps) {
    if (step.kind == CopyStep::Kind::swap) {
      std::swap(file.at(step.to), file.at(step.from));
    } else {
      file.at(step.to) = step.kind == CopyStep::Kind::constant ? step.bits : file.at(step.from);
    }
  }
  return file;
}

Operand at(uint32_t reg, uint8_t size = 1) { return Operand{.kind = Operand::Kind::temp, .size = size}.at(reg); }

std::vector<CopyStep> steps_for(const Operands& results, const Operands& sources) {
  Program program;
  return sequence(program.make(Kind::move, results, sources));
}

TEST(ParallelCopies, DoWhatTheMoveWouldAtOnce) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 5000; ++trial) {
    File permutation = numbered();
    std::ranges::shuffle(permutation, random);
    File expected = numbered();
    Operands results;
    Operands sources;
    // Most of each permutation is kept, so that there are cycles with chains hanging from them.
    for (uint32_t to = 0; to < kRegisters; ++to) {
      const uint64_t choice = random() % 20;
      if (choice == 0) continue;
      const uint32_t from = choice < 4 ? random() % kRegisters : permutation[to];
      const uint8_t size = std::max(to, from) + 1 < kRegisters && random() % 8 == 0 ? 2 : 1;
      results.push_back(at(to, size));
      sources.push_back(choice == 1 ? Operand::constant(random()) : at(from, size));
      for (uint32_t part = 0; part < size; ++part)
        expected[to + part] = choice == 1 ? static_cast<uint32_t>(sources.back().bits >> (32 * part)) : from + part;
      to += size - 1;
    }
    const std::vector<CopyStep> steps = steps_for(results, sources);
    ASSERT_EQ(after(steps), expected) << trial;
    const File before = numbered();
    const size_t changed =
        std::inner_product(before.begin(), before.end(), expected.begin(), size_t{0}, std::plus(), std::not_equal_to());
    ASSERT_LE(steps.size(), changed) << trial;
  }
}

TEST(ParallelCopies, OnlyCyclesNeedSwaps) {
  const auto swaps_in = [](const std::vector<CopyStep>& steps) {
    return std::ranges::count(steps, CopyStep::Kind::swap, &CopyStep::kind);
  };
  EXPECT_EQ(swaps_in(steps_for({at(1), at(2), at(3)}, {at(0), at(1), at(2)})), 0);
  EXPECT_EQ(swaps_in(steps_for({at(1), at(2), at(0)}, {at(0), at(1), at(2)})), 2);
}

}  // namespace
}  // namespace lanewise::machine
