#include "support/files.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <deque>
#include <fstream>
#include <system_error>

#include "support/error.h"
#include "support/text.h"

namespace lanewise {
namespace {

namespace fs = std::filesystem;

std::string last_error() { return std::generic_category().message(errno); }

void write_directly(const fs::path& path, const OutputFile& file) {
  std::ofstream stream(path, std::ios::binary);
  stream.write(file.contents.data(), std::ssize(file.contents));
  stream.close();
  if (!stream) fail("{}: cannot write: {}", file.path.string(), last_error());
}

// A file beside its destination that disappears unless it is committed.
class StagedFile {
 public:
  explicit StagedFile(fs::path destination)
      : destination_(std::move(destination)),
        path_(destination_.parent_path() / fmt::format(".lanewise-{}-{}.tmp", getpid(), serial++)) {}
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile() {
    std::error_code ignored;
    fs::remove(path_, ignored);
  }

  const fs::path& path() const { return path_; }

  void commit() const {
    std::error_code error;
    fs::rename(path_, destination_, error);
    if (error) fail("{}: cannot write: {}", destination_.string(), error.message());
  }

 private:
  static inline std::atomic<uint64_t> serial = 0;
  fs::path destination_;
  fs::path path_;
};

}  // namespace

std::string read_file(const fs::path& path) {
  std::ifstream stream(path, std::ios::binary);
  std::error_code not_regular;
  const uintmax_t size = fs::file_size(path, not_regular);
  const auto check_size = [&](uintmax_t bytes) {
    if (bytes > kMaxFileBytes) fail("{}: larger than the limit of {} bytes", path.string(), kMaxFileBytes);
  };
  std::string contents;
  if (!not_regular) {
    check_size(size);
    contents.reserve(size);
  }
  std::array<char, 1 << 16> block{};
  while (stream.read(block.data(), block.size()) || stream.gcount() > 0) {
    contents.append(block.data(), static_cast<size_t>(stream.gcount()));
    check_size(contents.size());
  }
  if (!stream.eof()) fail("{}: cannot read: {}", path.string(), last_error());
  return contents;
}

void write_files(std::span<const OutputFile> files) {
  std::deque<StagedFile> staged;
  for (const OutputFile& file : files) {
    std::error_code missing;
    const fs::file_status status = fs::status(file.path, missing);
    if (fs::exists(status) && !fs::is_regular_file(status)) {
      write_directly(file.path, file);  // renaming would replace the pipe or device itself
    } else {
      staged.emplace_back(fs::exists(status) ? fs::canonical(file.path) : file.path);
      write_directly(staged.back().path(), file);
    }
  }
  for (const StagedFile& file : staged) file.commit();
}

std::string extension_of(const fs::path& path) { return lower_case(path.extension().string()); }

}  // namespace lanewise
