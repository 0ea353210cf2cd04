// Reads and writes whole files. Every failure is an InputError that names the file.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>

namespace lanewise {

// No shader or buffer may be larger than this, so a larger file is refused without being read.
inline constexpr size_t kMaxFileBytes = size_t{1} << 31;

std::string read_file(const std::filesystem::path& path);

// These two return text without its byte-order mark. If it is not UTF-8, they fail and name the file and the line.
std::string_view as_text(std::string_view contents, const std::string& name);
std::string read_text(const std::filesystem::path& path);

struct OutputFile {
  std::filesystem::path path;
  std::string contents;
};

// Writes several files so that none is left half written. No regular file changes until there is room on the disk for
// all of them, and interrupts are delayed until the end. Otherwise this acts as the shell's `>` does: it follows links,
// respects a read-only file, and keeps an existing file's mode, owner and hard links.
void write_files(std::span<const OutputFile> files);

inline constexpr auto kWritableByOthers = std::filesystem::perms::group_write | std::filesystem::perms::others_write;

// The next four functions are for data that only the current user may read or supply, such as cached code. This one
// creates a folder and any missing parents with mode 0700.
void create_private_folders(const std::filesystem::path& folder);
// Returns whether this is a real folder that the user owns. Another user could have put their own folder in its place,
// or a link to some other folder of ours.
bool is_own_folder(const std::filesystem::path& folder);
// Atomically replaces whatever is at the path with a file of mode 0600.
void write_private_file(const OutputFile& file);
// Returns nothing if the file is missing or is a link, or if another user owns it or may write to it.
std::optional<std::string> read_private_file(const std::filesystem::path& path);

// Returns a path's extension in lower case, with its dot.
std::string extension_of(const std::filesystem::path& path);

}  // namespace lanewise
