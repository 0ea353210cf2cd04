// The code that runs copies and fills for both drivers.

#include "runtime/commands.h"

#include <gtest/gtest.h>

namespace lanewise {
namespace {

std::byte* start_of(std::string& text) { return reinterpret_cast<std::byte*>(text.data()); }

TEST(Commands, CopyBetweenBoxesWithDifferentPitches) {
  std::string from = "abcdefgh";
  std::string to(16, '.');
  run_command(CopyCommand{{start_of(from), {2, 2, 2}, 2, 4}, {start_of(to) + 1, {2, 2, 2}, 3, 8}});
  EXPECT_EQ(to, ".ab.cd...ef.gh..");
}

TEST(Commands, FillRowsOfAnyLengthWithAnyPattern) {
  for (const size_t pattern_size : {1, 3, 12, 20000}) {
    std::vector<std::byte> pattern(pattern_size);
    for (size_t i = 0; i < pattern_size; ++i) pattern[i] = static_cast<std::byte>(1 + (i % 251));
    for (const size_t repeats : {0, 1, 2, 5, 100001}) {
      const size_t row = pattern_size * std::min(repeats, 200000 / pattern_size);
      std::vector<std::byte> actual(2 * (row + 1));
      std::vector<std::byte> expected = actual;
      for (size_t i = 0; i < row; ++i) expected[i] = expected[row + 1 + i] = pattern[i % pattern_size];
      run_command(FillCommand{{actual.data(), {row, 2, 1}, row + 1}, pattern});
      EXPECT_TRUE(actual == expected) << pattern_size << " x " << repeats;
    }
  }
}

}  // namespace
}  // namespace lanewise
