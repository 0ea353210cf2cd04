#include "engine/code_cache.h"

#include <fmt/ranges.h>
#include <xxhash.h>

#include <cstring>

#include "support/error.h"
#include "support/files.h"
#include "support/own_files.h"

namespace lanewise {
namespace {

namespace fs = std::filesystem;

// The files are spread over this many folders, each with its share of the capacity, so that a write lists few files.
constexpr uint64_t kShards = 64;
constexpr std::string_view kExtension = ".kernel";

// An entry is this header, followed by the program.
struct Header {
  uint64_t checksum;  // of everything after this field
  CacheKey key;
  uint64_t program_size;
};

CacheKey hash(std::string_view text) {
  const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
  return {hash.high64, hash.low64};
}

uint64_t checksum_of(std::string_view entry) { return hash(entry.substr(sizeof(Header::checksum)))[0]; }

// Returns the header of the entry that these bytes start with, if that entry is intact.
std::optional<Header> header_of(std::string_view bytes) {
  Header header{};
  if (bytes.size() < sizeof(header)) return std::nullopt;
  std::memcpy(&header, bytes.data(), sizeof(header));
  if (header.program_size > bytes.size() - sizeof(header)) return std::nullopt;
  return header.checksum == checksum_of(bytes.substr(0, sizeof(header) + header.program_size)) ? std::optional(header)
                                                                                               : std::nullopt;
}

}  // namespace

CacheKey key_of_this_build() {
  static const CacheKey kKey = hash(build_id());
  return kKey;
}

CacheKey cache_key(std::string_view description) {
  return hash(fmt::format("{} {}", key_of_this_build(), description));
}

std::optional<std::string> CodeCache::find(const CacheKey& key) {
  const std::string entry = read(key);
  const std::optional<Header> header = header_of(entry);
  if (!header || header->key != key) return std::nullopt;
  return entry.substr(sizeof(Header), header->program_size);
}

void CodeCache::store(const CacheKey& key, std::string_view program) {
  Header header{0, key, program.size()};
  std::string entry = std::string(reinterpret_cast<const char*>(&header), sizeof(header)).append(program);
  header.checksum = checksum_of(entry);
  std::memcpy(entry.data(), &header, sizeof(header));
  write(key, std::move(entry));
}

std::string MemoryCache::read(const CacheKey& key) {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(key);
  return found != entries_.end() ? found->second : "";
}

void MemoryCache::write(const CacheKey& key, std::string entry) {
  const std::scoped_lock lock(mutex_);
  entries_[key] = std::move(entry);
}

std::string MemoryCache::serialize(size_t limit) {
  const std::scoped_lock lock(mutex_);
  std::string all;
  for (const auto& [key, entry] : entries_) {
    if (entry.size() <= limit - all.size()) all += entry;
  }
  return all;
}

void MemoryCache::merge(std::string_view serialized) {
  while (const std::optional<Header> header = header_of(serialized)) {
    const size_t size = sizeof(Header) + header->program_size;
    write(header->key, std::string(serialized.substr(0, size)));
    serialized.remove_prefix(size);
  }
}

fs::path DiskCache::path_of(const CacheKey& key) const {
  return folder_ / fmt::format("{:02x}/{:016x}{:016x}{}", key[0] % kShards, key[0], key[1], kExtension);
}

std::string DiskCache::read(const CacheKey& key) {
  const fs::path path = path_of(key);
  const fs::path shard = path.parent_path();
  try {
    if (!is_own_folder(shard) || (fs::status(shard).permissions() & kWritableByOthers) != fs::perms::none) return "";
    std::optional<std::string> entry = read_private_file(path);
    // Eviction goes by the time of the last write, so a read renews that time.
    std::error_code ignored;
    if (entry) fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
    return std::move(entry).value_or("");
  } catch (const std::runtime_error&) {
    return "";
  }
}

void DiskCache::write(const CacheKey& key, std::string entry) {
  const OutputFile file{path_of(key), std::move(entry)};
  const fs::path shard = file.path.parent_path();
  try {
    create_private_folders(shard);
    if (!is_own_folder(shard)) return;
    fs::permissions(shard, fs::perms::owner_all);
    write_private_file(file);
    evict(shard);
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): the program will be compiled again
  }
}

void DiskCache::evict(const fs::path& shard) const {
  std::multimap<fs::file_time_type, fs::directory_entry, std::greater<>> newest_first;
  for (const fs::directory_entry& file : fs::directory_iterator(shard)) {
    // Temporary files count too, because a process that is killed while it writes leaves one behind.
    const fs::path extension = file.path().extension();
    if (extension == kExtension || extension == ".tmp") newest_first.emplace(file.last_write_time(), file);
  }
  uintmax_t size = 0;
  for (const auto& [time, file] : newest_first) {
    size += file.file_size();
    if (size > capacity_ / kShards) fs::remove(file.path());
  }
}

}  // namespace lanewise
