#pragma once

#include <filesystem>
#include <span>
#include <string>

namespace lanewise {

// No shader or buffer is larger, so a larger file is refused unread.
inline constexpr size_t kMaxFileBytes = size_t{1} << 31;

std::string read_file(const std::filesystem::path& path);

struct OutputFile {
  std::filesystem::path path;
  std::string contents;
};

// Replaces no file until all are written, so a failure leaves none half done.
void write_files(std::span<const OutputFile> files);

// With its dot, in lower case.
std::string extension_of(const std::filesystem::path& path);

}  // namespace lanewise
