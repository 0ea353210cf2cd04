// Defines the records that `trace` instructions write for the host. A record describes one instruction in up to 64
// neighbouring invocations. Where their addresses step evenly, it takes the same few words however many they are.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "ir/limits.h"

namespace lanewise {

// This is the start of a record. It is followed by a value for each lane if its form needs one, and then by each of the
// instruction's other operands, again with a value for each lane. The whole is padded to a multiple of 8 bytes.
struct TraceRecord {
  // Says how to find a lane's address.
  enum class Form : uint8_t {
    strided,    // It is `base + lane * stride`.
    offsets,    // It is `base` plus the lane's int32_t.
    addresses,  // It is the lane's uint64_t.
  };
  static constexpr uint32_t kMaxLanes = 64;

  // The fields in this part are known when the code is compiled, so it writes them as one word.
  struct Shape {
    uint32_t label;  // This is the instruction's index attribute.
    uint16_t bytes;  // This is the size of the whole record.
    uint8_t lanes;
    Form form;
  };

  static constexpr uint32_t start_of_values(Form form, uint32_t lanes) {
    const uint32_t for_each_lane = form == Form::offsets ? sizeof(int32_t) : sizeof(uint64_t);
    return sizeof(TraceRecord) + (form == Form::strided ? 0 : lanes * for_each_lane);
  }

  Shape shape;
  uint64_t active;  // This has a bit for each lane. The addresses and values of the other lanes mean nothing.
  uint64_t base;
  uint32_t first_invocation;
  int32_t stride;
};

// Collects the records of one thread. When an instruction leaves more than kLimit bytes in it, the kernel prints the
// message kIsFull, and the host must then empty it.
struct TraceBuffer {
  static constexpr uint32_t kIsFull = UINT32_MAX;
  static constexpr uint64_t kLimit = 8 << 10;
  // At worst, an instruction writes a record for each lane, with four values of 8 bytes.
  static constexpr uint64_t kSlack = kMaxSubgroupSize * (sizeof(TraceRecord) + (kMaxAccessValues * sizeof(uint64_t)));

  uint64_t used = 0;
  alignas(64) std::array<std::byte, kLimit + kSlack> bytes{};
};

}  // namespace lanewise
