// Lays out a thread's registers as rows of one array of bytes. A Region says which of those bytes an operand touches.
#pragma once

#include <bitset>
#include <string>
#include <vector>

#include "target/machine/simulation/bit_operations.h"
#include "target/machine/simulation/fault.h"
#include "target/xe/isa/instruction.h"

namespace lanewise::xe::sim {

inline constexpr uint32_t kMaxChannels = 32;

// These are the offsets at which each register file starts. The general registers come first.
inline constexpr uint32_t kGeneralBytes = kRegisterCount * kRegisterBytes;
inline constexpr uint32_t kAddress = kGeneralBytes;
inline constexpr uint32_t kAccumulators = kAddress + kRegisterBytes;
inline constexpr uint32_t kAccumulatorBytes = 4 * kRegisterBytes;
inline constexpr uint32_t kFlags = kAccumulators + kAccumulatorBytes;
inline constexpr uint32_t kChannelEnable = kFlags + kRegisterBytes;
inline constexpr uint32_t kState = kChannelEnable + kRegisterBytes;
inline constexpr uint32_t kControl = kState + kRegisterBytes;
inline constexpr uint32_t kAllBytes = kControl + kRegisterBytes;

template <class... Args>
void require(bool holds, fmt::format_string<Args...> format, Args&&... args) {
  if (!holds) object(format, std::forward<Args>(args)...);
}

// The elements of an operand, one for each channel.
struct Region {
  // Says whether a region is one element, consecutive elements, or any other pattern.
  enum class Shape : uint8_t { scalar, packed, other };

  uint16_t first = 0;
  DataType type = DataType::ud;
  Shape shape = Shape::other;
  uint8_t channels = 0;
  std::array<uint8_t, kMaxChannels> offsets{};  // from `first` to each channel's element, in bytes

  uint32_t byte_of(uint32_t channel) const { return first + offsets[channel]; }
  // Returns the number of bytes from `first` to the end of the last element.
  uint32_t extent() const;
};

// For an indirect operand, `first` is 0. If it has an address for each row, the offsets are within the row.
Region source_region(const Operand& operand, uint32_t channels);
Region result_region(const Operand& operand, uint32_t channels);
// Returns a register file's size in bytes, or 0 for a null, immediate or indirect operand.
uint32_t size_of(File file);

// A set of bytes of the registers.
class Footprint {
 public:
  using Rows = std::bitset<kAllBytes / kRegisterBytes>;

  void add(uint32_t first, uint32_t bytes);
  void add(const Region& region);

  const Rows& rows() const { return rows_; }
  // Returns the rows in which the two footprints share a byte.
  Rows overlap(const Footprint& other) const;

 private:
  // Says which bytes of one register-sized row are covered.
  struct Part {
    uint32_t row;
    uint32_t bytes;  // a bit for each byte of the row
  };

  Rows rows_;
  std::vector<Part> parts_;
};

Footprint::Rows rows_between(uint32_t first_byte, uint32_t end_byte);
// Names the lowest register of the set, for error messages.
std::string name_of_first(const Footprint::Rows& rows);

}  // namespace lanewise::xe::sim
