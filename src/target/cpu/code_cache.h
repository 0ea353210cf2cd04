#pragma once

#include <filesystem>
#include <map>
#include <mutex>

#include "target/cpu/backend.h"

namespace lanewise {

// A hash of all that decides a program's code, this build of Lanewise included.
using CacheKey = std::array<uint64_t, 2>;
CacheKey cache_key(const Module& module, const Target& target, cpu::Isa isa, bool stresses_lanes = false);
CacheKey key_of_this_build();

// Compiled programs. An entry that is damaged counts as missing. Any thread may use it.
class CodeCache {
 public:
  virtual ~CodeCache() = default;

  std::optional<cpu::Program> find(const CacheKey& key);
  void store(const CacheKey& key, const cpu::Program& program);

 protected:
  virtual std::string read(const CacheKey& key) = 0;
  virtual void write(const CacheKey& key, std::string entry) = 0;
};

class MemoryCache final : public CodeCache {
 public:
  // As many whole entries as fit.
  std::string serialize(size_t limit = SIZE_MAX);
  void merge(std::string_view serialized);

 protected:
  std::string read(const CacheKey& key) override;
  void write(const CacheKey& key, std::string entry) override;

 private:
  std::mutex mutex_;
  std::map<CacheKey, std::string> entries_;
};

// A file for each entry, which appears whole or not at all, so processes can share the folder.
// If the folder cannot be written, nothing is cached. An entry is machine code that will run, so one that another
// user owns or could have written counts as missing.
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
