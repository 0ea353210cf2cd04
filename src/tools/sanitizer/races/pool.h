#pragma once

#include <array>
#include <memory>
#include <vector>

namespace lanewise::sanitizer {

// Owns some raw memory. Blocks are kept from one dispatch to the next, because having the system clear fresh pages for
// each would take longer than finding its races.
class PoolBlock {
 public:
  static constexpr size_t kBytes = 64 << 10;
  struct alignas(64) Bytes : std::array<std::byte, kBytes> {};

  PoolBlock();
  PoolBlock(PoolBlock&&) = default;
  PoolBlock& operator=(PoolBlock&&) = default;
  ~PoolBlock();

  std::byte* data() const { return bytes_->data(); }

 private:
  std::unique_ptr<Bytes> bytes_;
};

// Hands out objects, which last until it is reset. An object may be given back to a pool other than its own.
template <class Item>
class Pool {
 public:
  Item* make(const Item& value) { return std::construct_at(take(), value); }
  void give_back(Item* item) { spare_.push_back(item); }
  void reset() {
    used_ = 0;
    spare_.clear();
  }

 private:
  static_assert(std::is_trivially_destructible_v<Item>);
  static constexpr size_t kInBlock = PoolBlock::kBytes / sizeof(Item);

  Item* take() {
    if (!spare_.empty()) {
      Item* item = spare_.back();
      spare_.pop_back();
      return item;
    }
    if (used_ == blocks_.size() * kInBlock) blocks_.emplace_back();
    const size_t index = used_++;
    return reinterpret_cast<Item*>(blocks_[index / kInBlock].data()) + (index % kInBlock);
  }

  std::vector<PoolBlock> blocks_;
  size_t used_ = 0;
  std::vector<Item*> spare_;
};

}  // namespace lanewise::sanitizer
