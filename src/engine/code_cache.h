// Caches of compiled code: one in memory, which is a VkPipelineCache, and one on disk.
#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>

namespace lanewise {

using CacheKey = std::array<uint64_t, 2>;
// Identifies this build of Lanewise, so that no other build's code is ever used.
CacheKey key_of_this_build();
// Hashes this build's key with a text that must hold everything else that decides the code.
CacheKey cache_key(std::string_view description);

// Holds programs as bytes that only their engine understands. An entry that is damaged counts as missing. Any thread
// may use a cache.
class CodeCache {
 public:
  virtual ~CodeCache() = default;

  std::optional<std::string> find(const CacheKey& key);
  void store(const CacheKey& key, std::string_view program);

 protected:
  virtual std::string read(const CacheKey& key) = 0;
  virtual void write(const CacheKey& key, std::string entry) = 0;
};

// Keeps compiled code in memory, and can save and restore it as the data of a pipeline cache.
class MemoryCache final : public CodeCache {
 public:
  // Returns as many whole entries as fit in `limit` bytes.
  std::string serialize(size_t limit = SIZE_MAX);
  void merge(std::string_view serialized);

 protected:
  std::string read(const CacheKey& key) override;
  void write(const CacheKey& key, std::string entry) override;

 private:
  std::mutex mutex_;
  std::map<CacheKey, std::string> entries_;
};

// Keeps a file for each entry. The file appears whole or not at all, so processes can share the folder. If the folder
// cannot be written, nothing is cached. An entry is machine code that will run, so one that another user owns or could
// have written counts as missing.
class DiskCache final : public CodeCache {
 public:
  static constexpr uintmax_t kDefaultCapacity = 512 << 20;

  explicit DiskCache(std::filesystem::path folder, uintmax_t capacity = kDefaultCapacity)
      : folder_(std::move(folder)), capacity_(capacity) {}

 protected:
  std::string read(const CacheKey& key) override;
  void write(const CacheKey& key, std::string entry) override;

 private:
  std::filesystem::path path_of(const CacheKey& key) const;
  void evict(const std::filesystem::path& shard) const;

  std::filesystem::path folder_;
  uintmax_t capacity_;
};

}  // namespace lanewise
