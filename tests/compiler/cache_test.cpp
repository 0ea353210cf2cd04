// Tests the cache of compiled kernels on disk.

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "compiler/harness.h"
#include "engine/code_cache.h"
#include "support/files.h"

namespace lanewise::test {
namespace {

namespace fs = std::filesystem;

class Cache : public testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = fs::temp_directory_path() / "lanewise cache XXXXXX";
    ASSERT_NE(mkdtemp(pattern.data()), nullptr);
    folder_ = pattern;
  }
  void TearDown() override { fs::remove_all(folder_); }

  const fs::path& folder() const { return folder_; }

  std::vector<fs::path> entries() const {
    std::vector<fs::path> files;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder_)) {
      if (entry.is_regular_file()) files.push_back(entry);
    }
    return files;
  }

 private:
  fs::path folder_;
};

uint32_t size_plus(uint32_t addend, const fs::path& folder, uint32_t subgroup_size = 32) {
  Machine machine = compilers().front();
  machine.settings.cache_folder = folder;
  const Module module = from_glsl(
      fmt::format("layout(binding = 0) buffer B {{ uint r; }}; void main() {{ r = gl_SubgroupSize + {}u; }}", addend));
  return run(module, machine, {{Bytes(4)}, subgroup_size}).values()[0];
}

void overwrite(const fs::path& path, std::string contents) {
  write_files(std::array{OutputFile{path, std::move(contents)}});
}

TEST_F(Cache, HasAnEntryForEachShaderAndSize) {
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(size_plus(1, folder()), 33);
    EXPECT_EQ(size_plus(2, folder()), 34);
    EXPECT_EQ(size_plus(1, folder(), 8), 9);
    EXPECT_EQ(entries().size(), 3);
  }
}

TEST_F(Cache, ReplacesADamagedEntry) {
  size_plus(1, folder());
  const fs::path entry = entries().at(0);
  const std::string intact = read_file(entry);
  std::string garbled = intact;
  garbled[garbled.size() / 2] ^= 1;
  for (const std::string& damaged : {garbled, intact.substr(0, intact.size() - 1), std::string()}) {
    overwrite(entry, damaged);
    EXPECT_EQ(size_plus(1, folder()), 33);
    EXPECT_EQ(read_file(entry), intact);
  }
}

TEST_F(Cache, ThatCannotBeWrittenDoesNoHarm) {
  overwrite(folder() / "file", "");
  EXPECT_EQ(size_plus(1, folder() / "file"), 33);
}

// A limit on a file's size stands in for a full disk, and its signal for a kill in the middle of a write.
TEST_F(Cache, SurvivesAFullDiskAndAKill) {
  const auto compile_without_room = [&](sighandler_t on_excess) {
    const rlimit little{50, 50};
    setrlimit(RLIMIT_CORE, &little);
    setrlimit(RLIMIT_FSIZE, &little);
    std::signal(SIGXFSZ, on_excess);
    std::_Exit(static_cast<int>(size_plus(1, folder())));
  };
  EXPECT_EXIT(compile_without_room(SIG_IGN), testing::ExitedWithCode(33), "");
  EXPECT_TRUE(entries().empty());
  EXPECT_EXIT(compile_without_room(SIG_DFL), testing::KilledBySignal(SIGXFSZ), "");
  EXPECT_TRUE(entries().empty());
  EXPECT_EQ(size_plus(1, folder()), 33);
}

TEST_F(Cache, RemovesWhatAKilledProcessLeft) {
  DiskCache(folder()).store({0, 0}, {});
  const fs::path torn = entries().at(0).replace_extension(".tmp");
  overwrite(torn, "half");
  DiskCache(folder(), 0).store({0, 1}, {});
  EXPECT_FALSE(fs::exists(torn));
}

TEST_F(Cache, IsPrivateWhateverTheUmask) {
  const mode_t before = umask(0);
  DiskCache(folder() / "new/cache").store({0, 0}, {});
  umask(before);
  for (const fs::directory_entry& made : fs::recursive_directory_iterator(folder())) {
    EXPECT_EQ(made.status().permissions(), static_cast<fs::perms>(made.is_directory() ? 0700 : 0600)) << made;
  }
  EXPECT_EQ(entries().size(), 1);
}

TEST_F(Cache, ReplacesAnEntryThatAnotherUserCouldHaveWritten) {
  DiskCache cache(folder());
  cache.store({0, 0}, {});
  const fs::path entry = entries().at(0);
  std::vector<std::function<void()>> exposures = {
      [&] { fs::permissions(entry, fs::perms::group_write, fs::perm_options::add); },
      [&] { fs::permissions(entry, fs::perms::others_write, fs::perm_options::add); },
      [&] { fs::permissions(entry.parent_path(), fs::perms::all); },
      [&] {
        fs::rename(entry, folder() / "elsewhere");
        fs::create_symlink(folder() / "elsewhere", entry);
      }};
  // Only root can give a file away.
  if (geteuid() == 0) exposures.emplace_back([&] { ASSERT_EQ(chown(entry.c_str(), 1, 1), 0); });
  for (const auto& expose : exposures) {
    expose();
    EXPECT_FALSE(cache.find({0, 0}).has_value());
    cache.store({0, 0}, {});
    EXPECT_TRUE(cache.find({0, 0}).has_value());
  }
}

TEST_F(Cache, KeepsWithinItsCapacityAndKeepsWhatIsInUse) {
  constexpr uintmax_t kCapacity = 1 << 20;
  DiskCache cache(folder(), kCapacity);
  const std::string program(2000, 'x');
  cache.store({0, 0}, program);
  for (uint64_t i = 1; i < 1000; ++i) {
    cache.store({i, i}, program);
    ASSERT_TRUE(cache.find({0, 0}).has_value());
  }
  uintmax_t total = 0;
  for (const fs::path& entry : entries()) total += fs::file_size(entry);
  EXPECT_LE(total, kCapacity);
  EXPECT_GT(total, kCapacity / 2);
}

}  // namespace
}  // namespace lanewise::test
