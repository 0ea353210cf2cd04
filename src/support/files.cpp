// Holds the functions of files.h that read. Those that write are in write_files.cpp.

#include "support/files.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <locale>
#include <system_error>

#include "support/error.h"
#include "support/file_descriptor.h"
#include "support/text.h"

namespace lanewise {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_to_read(const fs::path& path) {
  fail("{}: cannot read: {}", path.string(), std::generic_category().message(errno));
}

std::string read_all(const FileDescriptor& file, const fs::path& path) {
  const auto check_size = [&](uintmax_t bytes) {
    if (bytes > kMaxFileBytes) fail("{}: larger than the limit of {} bytes", path.string(), kMaxFileBytes);
  };
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0) fail_to_read(path);
  check_size(status.st_size);
  std::string contents;
  contents.reserve(status.st_size);
  std::array<char, 1 << 16> block{};
  while (const ssize_t count = TEMP_FAILURE_RETRY(read(file.get(), block.data(), block.size()))) {
    if (count < 0) fail_to_read(path);
    contents.append(block.data(), count);
    check_size(contents.size());
  }
  return contents;
}

size_t length_of_valid_utf8(std::string_view text) {
  const auto& utf8 = std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
  const auto* begin = reinterpret_cast<const char8_t*>(text.data());
  std::mbstate_t state{};
  return utf8.length(state, begin, begin + text.size(), text.size());
}

}  // namespace

std::string read_file(const fs::path& path) {
  return read_all(FileDescriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC)), path);
}

std::string_view as_text(std::string_view contents, const std::string& name) {
  // Zero bytes are refused too, because UTF-16 without a byte-order mark would otherwise pass for UTF-8.
  const size_t valid = std::min(length_of_valid_utf8(contents), contents.find('\0'));
  if (valid != contents.size()) {
    fail("{}:{}: this is not UTF-8 text, from byte {} on; save the file as UTF-8", name,
         std::ranges::count(contents.substr(0, valid), '\n') + 1, valid);
  }
  return without_byte_order_mark(contents);
}

std::string read_text(const fs::path& path) {
  std::string text(as_text(read_file(path), path.string()));
  // A file whose lines end in a carriage return alone would be read as one line, and its first comment would hide the
  // rest.
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  return text;
}

std::optional<std::string> read_private_file(const fs::path& path) {
  // The checks are made on the open file, because the path could be made to lead elsewhere between a check and the
  // read.
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0) return std::nullopt;
  if (!S_ISREG(status.st_mode) || status.st_uid != geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
    return std::nullopt;
  }
  return read_all(file, path);
}

std::string extension_of(const fs::path& path) { return lower_case(path.extension().string()); }

}  // namespace lanewise
