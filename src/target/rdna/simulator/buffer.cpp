#include "target/rdna/simulator/buffer.h"

#include <algorithm>

namespace lanewise::rdna::sim {
namespace {

// Returns how many bytes of an access are in bounds when `room` bytes of the buffer remain. Each 4-byte word is in or
// out as a whole, and so is an access that is smaller than a word.
uint32_t bytes_within(uint64_t room, uint32_t bytes) { return room >= bytes ? bytes : room / 4 * 4; }

uint64_t room_after(uint64_t offset, uint64_t size) { return size - std::min(offset, size); }

}  // namespace

Buffer::Buffer(const Wave& wave, Register first) : wave_(wave) {
  const bool is_gfx11 = wave.gpu().is_gfx11();
  const uint64_t low = wave.read(first, 2);
  const uint64_t flags = wave.read(first + 3);
  base_ = low & low_bits(48);
  stride_ = field(low, 48, 14);
  records_ = static_cast<uint32_t>(wave.read(first + 2));
  const uint32_t swizzle = is_gfx11 ? field(low, 62, 2) : field(low, 63, 1);
  swizzled_bytes_ = swizzle == 0 ? 0 : 2U << swizzle;
  index_stride_ = 8U << field(flags, 21, 2);
  adds_lane_ = bit(flags, 23);
  has_format_ = field(flags, 12, is_gfx11 ? 6 : 7) != 0;
  check_ = static_cast<RangeCheck>(field(flags, 28, 2));
}

std::array<uint64_t, 2> Buffer::for_scratch(uint64_t base, const Gpu& gpu) {
  constexpr uint64_t kSwizzle = uint64_t{1} << 63;
  constexpr uint64_t kFormat32 = 20 << 12;
  constexpr uint64_t kAddLane = 1 << 23;
  constexpr uint64_t kResourceLevel = 1 << 24;
  constexpr uint64_t kNoRangeCheck = 2 << 28;
  const uint64_t index_stride = gpu.is_wave64() ? 3 << 21 : 2 << 21;
  return {base | kSwizzle, (kFormat32 | index_stride | kAddLane | kResourceLevel | kNoRangeCheck) << 32 | UINT32_MAX};
}

uint64_t Buffer::room(uint64_t index, uint64_t offset, uint32_t scalar_offset) const {
  if (check_ == RangeCheck::emptiness) return records_ == 0 ? 0 : UINT64_MAX;
  if (check_ == RangeCheck::raw && (swizzled_bytes_ == 0 || stride_ == 0))
    return room_after(offset + scalar_offset, records_);
  if (index >= records_) return 0;
  return check_ == RangeCheck::index ? UINT64_MAX : room_after(offset, stride_);
}

Place Buffer::locate(uint32_t lane, uint32_t index, uint64_t offset, uint32_t scalar_offset, uint32_t bytes) const {
  const uint64_t record = uint64_t{index} + (adds_lane_ ? lane : 0);
  const uint32_t valid = bytes_within(room(record, offset, scalar_offset), bytes);
  if (valid == 0) return {};
  if (!has_format_ && !adds_lane_) object("the buffer's descriptor has format 0, which marks it as unbound");
  if (swizzled_bytes_ == 0) return in_host(base_ + scalar_offset + record * stride_ + offset, valid);

  if (swizzled_bytes_ != 4 || stride_ != 0 || !adds_lane_ || index != 0)
    object("the only swizzled buffers that are modelled are those for scratch");
  if (index_stride_ != wave_.gpu().wave_size) object("the scratch descriptor's index stride is not the wave size");
  // Scratch interleaves the lanes' words. The scalar offset counts bytes of that whole interleaved memory, so it is
  // divided by the wave size to give an offset within one lane. The sum with the lane's own offset wraps at 32 bits.
  const uint64_t start = base_ + scalar_offset - reinterpret_cast<uintptr_t>(wave_.scratch.data());
  if (start % (uint64_t{4} * index_stride_) != 0 || start > wave_.scratch.size())
    object("the descriptor and the scalar offset do not point into this wave's scratch");
  return in_scratch(wave_, lane, static_cast<uint32_t>(start / index_stride_ + offset), valid);
}

Place Buffer::locate_scalar(uint64_t offset, uint32_t bytes) const {
  const uint32_t valid = bytes_within(room_after(offset, uint64_t{records_} * std::max(stride_, 1U)), bytes);
  return valid == 0 ? Place() : in_host((base_ + offset) & ~uint64_t{3}, valid);
}

}  // namespace lanewise::rdna::sim
