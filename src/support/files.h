#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>

namespace lanewise {

// No shader or buffer is larger, so a larger file is refused unread.
inline constexpr size_t kMaxFileBytes = size_t{1} << 31;

std::string read_file(const std::filesystem::path& path);

// The text without any byte-order mark. These fail, naming the file and the line, unless it is UTF-8.
std::string_view as_text(std::string_view contents, const std::string& name);
std::string read_text(const std::filesystem::path& path);

struct OutputFile {
  std::filesystem::path path;
  std::string contents;
};

// Changes no regular file until there is room for all, and holds back interrupts until it has finished, so none is left
// half done. Otherwise it acts as the shell's `>` does: it follows links, respects a read-only file, and keeps an
// existing file's mode, owner and other names.
void write_files(std::span<const OutputFile> files);

// These three are for data that only this user may read or supply.
// Creates those that are missing with mode 0700. It fails if it cannot.
void create_private_folders(const std::filesystem::path& folder);
// Replaces in one step whatever has that name, with mode 0600.
void write_private_file(const OutputFile& file);
// Nothing if the file is missing or a link, or if another user owns it or may write it.
std::optional<std::string> read_private_file(const std::filesystem::path& path);

// With its dot, in lower case.
std::string extension_of(const std::filesystem::path& path);

}  // namespace lanewise
