// Reads and writes NumPy's .npz archives, which are ZIP files of .npy files.

#include <fmt/ranges.h>
#include <zip.h>

#include <algorithm>
#include <memory>

#include "cli/data/array_files.h"
#include "support/files.h"

namespace lanewise::cli {
namespace {

constexpr std::string_view kExtension = ".npy";

using Source = std::unique_ptr<zip_source_t, decltype(&zip_source_free)>;
using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;

Source source_of(std::string_view bytes) {
  Source source(zip_source_buffer_create(std::to_address(bytes.begin()), bytes.size(), 0, nullptr), zip_source_free);
  if (!source) throw std::bad_alloc();
  return source;
}

Archive open_archive(const Source& source, int flags) {
  Archive archive(zip_open_from_source(source.get(), flags, nullptr), zip_discard);
  if (!archive) fail("this .npz file is truncated or damaged");
  // The archive will free the source too, so the source needs a second reference.
  zip_source_keep(source.get());
  return archive;
}

std::string read_member(const Archive& archive, const std::string& name) {
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(zip_fopen(archive.get(), name.c_str(), 0), zip_fclose);
  zip_stat_t status{};
  if (!file || zip_stat(archive.get(), name.c_str(), 0, &status) != 0)
    fail("{}: {}", name, zip_strerror(archive.get()));
  if (status.size > kMaxFileBytes) fail("{}: larger than the limit of {} bytes", name, kMaxFileBytes);
  std::string contents(status.size, '\0');
  // libzip compares the checksum only when a read reaches the end, so this tries to read one byte more.
  char past_the_end = 0;
  if (zip_fread(file.get(), contents.data(), contents.size()) != std::ssize(contents) ||
      zip_fread(file.get(), &past_the_end, 1) != 0) {
    fail("{} is damaged", name);
  }
  return contents;
}

}  // namespace

// Tests whether the contents are a ZIP file whose first member is named *.npy. A ZIP file starts with that member's
// header, and the name comes right after the header.
bool is_npz(std::string_view contents) {
  constexpr size_t kNameLengthOffset = 26;
  constexpr size_t kNameOffset = 30;
  if (!contents.starts_with("PK\3\4") || contents.size() < kNameOffset) return false;
  return contents.substr(kNameOffset, static_cast<uint8_t>(contents[kNameLengthOffset])).ends_with(kExtension);
}

std::string npy_in_npz(std::string_view contents, std::span<const std::string> names, bool needs_name) {
  const Source source = source_of(contents);
  const Archive archive = open_archive(source, ZIP_RDONLY);
  std::vector<std::string> arrays;
  for (zip_int64_t i = 0; i < zip_get_num_entries(archive.get(), 0); ++i) {
    const char* member = zip_get_name(archive.get(), i, 0);
    const std::string_view name = member != nullptr ? member : "";
    if (name.ends_with(kExtension)) arrays.emplace_back(name.substr(0, name.size() - kExtension.size()));
  }
  const auto named = std::ranges::find_first_of(names, arrays);
  if (named == names.end() && (needs_name || arrays.size() != 1)) {
    fail("it has the arrays {}; choose one with FILE.npz:ARRAY", fmt::join(arrays, ", "));
  }
  return read_member(archive, (named != names.end() ? *named : arrays[0]) + std::string(kExtension));
}

std::string npz_of(const std::string& name, std::string_view npy) {
  const Source file = source_of("");
  Archive archive = open_archive(file, ZIP_TRUNCATE);
  const Source member = source_of(npy);
  const zip_int64_t index = zip_file_add(archive.get(), (name + std::string(kExtension)).c_str(), member.get(), 0);
  if (index >= 0) zip_source_keep(member.get());
  if (index < 0 || zip_set_file_compression(archive.get(), index, ZIP_CM_STORE, 0) != 0 ||
      zip_close(archive.get()) != 0) {
    fail("a .npz file cannot be made: {}", zip_strerror(archive.get()));
  }
  // zip_close() has already freed the archive.
  std::ignore = archive.release();
  zip_stat_t status{};
  if (zip_source_stat(file.get(), &status) != 0 || zip_source_open(file.get()) != 0) throw std::bad_alloc();
  std::string contents(status.size, '\0');
  if (zip_source_read(file.get(), contents.data(), contents.size()) != std::ssize(contents)) throw std::bad_alloc();
  return contents;
}

}  // namespace lanewise::cli
