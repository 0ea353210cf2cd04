// Decodes the descriptors of DG2's load-store cache (LSC). The first payload is the addresses, and the second the data.

#include "target/xe/simulator/registers.h"
#include "target/xe/simulator/request.h"

namespace lanewise::xe::sim {
namespace {

using Kind = Request::Kind;
using namespace atomics;

constexpr uint32_t kMaxLanes = 16;
constexpr uint32_t kMaxDataRows = 8;

// These are the operations' numbers. Those between the stores and the fence are atomics.
constexpr uint32_t kLoadVector = 0;
constexpr uint32_t kLoadComponents = 2;
constexpr uint32_t kStoreVector = 4;
constexpr uint32_t kStoreComponents = 6;
constexpr uint32_t kFirstAtomic = 8;
constexpr uint32_t kFirstFloatAtomic = 19;
constexpr uint32_t kLastFloatAtomic = 23;
constexpr uint32_t kFence = 31;

constexpr std::array kAtomics = {kIncrement, kDecrement,   kLoad,        kSwap,   kAdd,      kSubtract,      kSignedMin,
                                 kSignedMax, kUnsignedMin, kUnsignedMax, kSwapIf, kFloatAdd, kFloatSubtract, kFloatMin,
                                 kFloatMax,  kFloatSwapIf, kAnd,         kOr,     kXor};
// The table is indexed by the descriptor's data size field. Bytes and words come only widened to dwords.
constexpr std::array<uint32_t, 8> kElementBytes = {0, 0, 4, 8, 1, 2};
constexpr std::array<uint32_t, 8> kVectorLengths = {1, 2, 3, 4, 8, 16, 32, 64};

// Turns the descriptor of a message to the load/store cache (LSC) into a Request.
class Decoder {
 public:
  Decoder(const Message& message, uint32_t channels, Chip chip) : message_(message), channels_(channels), chip_(chip) {}

  Request run() {
    const uint32_t operation = bits(0, 6);
    request_.space = message_.unit == Unit::slm ? Space::shared : Space::global;
    request_.returns = message_.result_length() != 0;
    if (operation == kFence) {
      request_.kind = Kind::fence;
      require_lengths(1, 0, 1);
      return request_;
    }
    require(channels_ <= kMaxLanes, "the message has at most {} lanes", kMaxLanes);
    decode_addresses();
    request_.element_bytes = kElementBytes[bits(9, 3)];
    require_known(request_.element_bytes != 0);
    request_.slot_bytes = std::max(request_.element_bytes, 4U);
    request_.element_pitch = align_up(channels_ * request_.slot_bytes, kRegisterBytes);
    operation < kFirstAtomic ? decode_transfer(operation) : decode_atomic(operation);
    return request_;
  }

 private:
  uint32_t bits(uint32_t first, uint32_t count) const { return field(message_.descriptor, first, count); }
  void require_known(bool is_known) const { require_known_message(is_known, chip_); }

  void require_lengths(uint32_t first, uint32_t second, uint32_t result) const {
    require(message_.first_length() == first && message_.second_length == second,
            "the message takes {}+{} registers, not {}+{}", first, second, message_.first_length(),
            message_.second_length);
    require(message_.result_length() == result, "the message returns {} registers, not {}", result,
            message_.result_length());
  }

  void decode_addresses() {
    // Names the address models, in the order of their numbers in the descriptor.
    enum Model : uint8_t { flat, bindless, surface_state, binding_table };
    const uint32_t model = bits(29, 2);
    require_known(bits(7, 2) >= 2 && model != bindless);
    request_.address_bytes = 1 << bits(7, 2);
    address_rows_ = divide_up(channels_ * request_.address_bytes, kRegisterBytes);
    request_.data_offset = address_rows_ * kRegisterBytes;

    const bool is_wide = request_.address_bytes == 8;
    if (message_.unit == Unit::slm)
      return require(model == flat && !is_wide, "shared memory has flat 32-bit addresses");
    require(model == flat || !is_wide, "a surface has 32-bit addresses");
    if (model == flat) request_.space = is_wide ? Space::global : Space::stateless;
    if (model == binding_table) request_.space = Space::surface;
    if (model == surface_state) request_.space = Space::scratch_surface;
    require(model != surface_state || message_.extended_in_a0, "a0 must name the surface");
    request_.surface = field(message_.extended, 24, 8);
  }

  void decode_transfer(uint32_t operation) {
    if (operation == kLoadComponents || operation == kStoreComponents) {
      request_.elements = bits(12, 4);
      require_known(request_.elements != 0 && request_.element_bytes == 4);
    } else {
      require_known(operation == kLoadVector || operation == kStoreVector);
      request_.elements = low_bits(kVectorLengths[bits(12, 3)]);
      request_.is_block = bits(15, 1) != 0;
    }
    if (request_.is_block) {
      require(channels_ == 1, "a transposed message has one lane");
      request_.element_pitch = request_.element_bytes;
    }
    const bool is_single = request_.elements == 1 && !request_.is_block;
    require(is_single || request_.element_bytes >= 4, "bytes and words cannot be vectors, or transposed");
    request_.alignment = is_single && request_.element_bytes <= 4 ? 1 : request_.element_bytes;

    const uint32_t rows = divide_up(std::popcount(request_.elements) * request_.element_pitch, kRegisterBytes);
    require(rows <= kMaxDataRows, "a message moves at most {} registers", kMaxDataRows);
    request_.kind = operation < kStoreVector ? Kind::load : Kind::store;
    // A load with no result only fills a cache.
    if (request_.kind == Kind::load) return require_lengths(address_rows_, 0, request_.returns ? rows : 0);
    require_lengths(address_rows_, rows, 0);
  }

  void decode_atomic(uint32_t operation) {
    require_known(operation - kFirstAtomic < kAtomics.size() && request_.element_bytes >= 4 && bits(12, 4) == 0);
    request_.kind = Kind::atomic;
    request_.atomic = kAtomics[operation - kFirstAtomic];
    request_.alignment = request_.element_bytes;
    const bool is_shared = request_.space == Space::shared;
    const bool is_float = operation >= kFirstFloatAtomic && operation <= kLastFloatAtomic;
    require(request_.element_bytes == 4 || !(is_shared || is_float), "there is no such 64-bit atomic");
    const bool adds_floats = is_float && operation < kFirstFloatAtomic + 2;
    require(!is_shared || !adds_floats, "this memory cannot add floats atomically");
    require(is_shared || bits(17, 3) <= 2, "an atomic cannot be cached in L1");
    const uint32_t rows = request_.element_pitch / kRegisterBytes;
    require_lengths(address_rows_, request_.atomic.operands * rows, request_.returns ? rows : 0);
  }

  const Message& message_;
  uint32_t channels_;
  Chip chip_;
  Request request_;
  uint32_t address_rows_ = 0;
};

}  // namespace

Request decode_lsc(const Message& message, uint32_t channels, Chip chip) {
  return Decoder(message, channels, chip).run();
}

}  // namespace lanewise::xe::sim
