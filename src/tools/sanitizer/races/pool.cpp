#include "tools/sanitizer/races/pool.h"

#include <mutex>

namespace lanewise::sanitizer {
namespace {

constexpr size_t kMostSpareBlocks = (size_t{256} << 20) / PoolBlock::kBytes;

struct SpareBlocks {
  // This is never destroyed, since a queue may still be running as the program exits.
  static SpareBlocks& instance() {
    static auto* const kSpare = new SpareBlocks;
    return *kSpare;
  }

  std::mutex mutex;
  std::array<std::unique_ptr<PoolBlock::Bytes>, kMostSpareBlocks> blocks;
  size_t count = 0;
};

}  // namespace

PoolBlock::PoolBlock() {
  auto& [mutex, blocks, count] = SpareBlocks::instance();
  const std::scoped_lock lock(mutex);
  bytes_ = count != 0 ? std::move(blocks[--count]) : std::make_unique_for_overwrite<Bytes>();
}

PoolBlock::~PoolBlock() {
  if (bytes_ == nullptr) return;
  auto& [mutex, blocks, count] = SpareBlocks::instance();
  const std::scoped_lock lock(mutex);
  if (count < blocks.size()) blocks[count++] = std::move(bytes_);
}

}  // namespace lanewise::sanitizer
