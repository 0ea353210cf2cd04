#include <gtest/gtest.h>

#include <random>
#include <set>

#include "fuzz/readers.h"
#include "support/files.h"

namespace lanewise::fuzz {
namespace {

namespace fs = std::filesystem;

constexpr int kMutationsOfEach = 300;

std::string mutated(std::string input, std::mt19937& random) {
  const size_t at = random() % input.size();
  const size_t length = 1 + (random() % 8);
  switch (random() % 5) {
    case 0: return input.substr(0, at);
    case 1: return input.erase(at, length);
    case 2: return input.replace(at, length, std::string(length, '\xff'));
    case 3: return input.replace(at, length, input.substr(random() % input.size(), length));
    default: input[at] = static_cast<char>(input[at] ^ (1 << (random() % 8))); return input;
  }
}

std::set<fs::path> files_in(const fs::path& folder) { return {fs::directory_iterator(folder), {}}; }

class Mutations : public testing::TestWithParam<const char*> {};

TEST_P(Mutations, AreReadOrRefused) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat
  int refused = 0;
  for (const fs::path& seed : files_in(fs::path(LANEWISE_SEEDS) / GetParam())) {
    const std::string input = read_file(seed);
    ASSERT_TRUE(try_to_read(GetParam(), input)) << seed;
    for (int i = 0; i < kMutationsOfEach; ++i) {
      const std::string changed = mutated(input, random);
      ASSERT_NO_THROW(refused += try_to_read(GetParam(), changed) ? 0 : 1) << seed << ", mutation " << i;
    }
  }
  EXPECT_GT(refused, kMutationsOfEach);
}

INSTANTIATE_TEST_SUITE_P(Readers, Mutations, testing::Values("spirv", "latte", "ir", "npy", "machine"),
                         [](const auto& reader) { return std::string(reader.param); });

}  // namespace
}  // namespace lanewise::fuzz
