// Decodes the descriptors of the two HDC data ports, which Tiger Lake has and DG2 keeps. A message's data may be split
// between its two payloads at any register.

#include "target/xe/simulator/registers.h"
#include "target/xe/simulator/request.h"

namespace lanewise::xe::sim {
namespace {

using Kind = Request::Kind;
using namespace atomics;

constexpr uint32_t kFirstSpecialSurface = 240;
constexpr uint32_t kStatelessIncoherent = 253;
constexpr uint32_t kSharedSurface = 254;
constexpr uint32_t kStateless = 255;
constexpr uint32_t kOwordBytes = 16;

constexpr std::array<AtomicOperation, 16> kIntegerAtomics = {
    AtomicOperation(), kAnd,          kOr,        kXor,       kSwap,        kIncrement,   kDecrement, kAdd,
    kSubtract,         kSubtractFrom, kSignedMax, kSignedMin, kUnsignedMax, kUnsignedMin, kSwapIf};
constexpr std::array<AtomicOperation, 16> kFloatAtomics = {AtomicOperation(), kFloatMax, kFloatMin, kFloatSwapIf,
                                                           kFloatAdd};

// Turns the descriptor of a message to the HDC data port into a Request.
class Decoder {
 public:
  Decoder(const Message& message, uint32_t channels, Chip chip) : message_(message), channels_(channels), chip_(chip) {
    request_.has_header = bits(19, 1) != 0;
  }

  Request run() {
    message_.unit == Unit::dc0 ? decode_port_0() : decode_port_1();
    const uint32_t sent = message_.first_length() + message_.second_length;
    require(sent == payload_rows_, "the message takes {} registers, not {}", payload_rows_, sent);
    require(message_.result_length() == result_rows_, "the message returns {} registers, not {}", result_rows_,
            message_.result_length());
    request_.returns = result_rows_ != 0;
    return request_;
  }

 private:
  uint32_t bits(uint32_t first, uint32_t count) const { return field(message_.descriptor, first, count); }
  void require_known(bool is_known) const { require_known_message(is_known, chip_); }

  void decode_port_0() {
    if (bits(18, 1) != 0) return scratch_rows();
    if (bits(14, 4) == 7) return fence();
    address_with_32_bits();
    switch (bits(14, 4)) {
      case 0: return owords(Kind::load, kOwordBytes, kOwordBytes);
      case 1: return owords(Kind::load, 1, 4);
      case 3: return scattered_dwords(Kind::load);
      case 4: return scattered_bytes(Kind::load, bits(8, 1));
      case 8: return owords(Kind::store, kOwordBytes, kOwordBytes);
      case 11: return scattered_dwords(Kind::store);
      case 12: return scattered_bytes(Kind::store, bits(8, 1));
      default: require_known(false);
    }
  }

  void decode_port_1() {
    const uint32_t type = bits(14, 5);
    type >= 0x10 && type != 0x1b ? address_with_64_bits() : address_with_32_bits();
    switch (type) {
      case 0x01:
      case 0x11: return untyped(Kind::load);
      case 0x09:
      case 0x19: return untyped(Kind::store);
      case 0x02: return atomic(kIntegerAtomics, bits(12, 1) != 0 ? 8 : 16, 4);
      case 0x12: return atomic(kIntegerAtomics, 8, 4 << bits(12, 1));
      case 0x1b: return atomic(kFloatAtomics, bits(12, 1) != 0 ? 8 : 16, 4);
      case 0x1d: require_known(bits(12, 1) == 0); return atomic(kFloatAtomics, 8, 4);
      case 0x10: return scattered_64(Kind::load);
      case 0x1a: return scattered_64(Kind::store);
      case 0x14: require_known(bits(11, 2) < 2); return owords(Kind::load, 1, bits(11, 1) != 0 ? 4 : kOwordBytes);
      case 0x15: require_known(bits(11, 2) == 0); return owords(Kind::store, 1, kOwordBytes);
      default: require_known(false);
    }
  }

  void address_with_32_bits() {
    const uint32_t surface = request_.surface = bits(0, 8);
    require(surface < kFirstSpecialSurface || surface >= kStatelessIncoherent, "surface {} is reserved", surface);
    request_.space = surface < kFirstSpecialSurface ? Space::surface
                     : surface == kSharedSurface    ? Space::shared
                                                    : Space::stateless;
  }

  void address_with_64_bits() {
    require(bits(0, 8) == kStateless || bits(0, 8) == kStatelessIncoherent,
            "64-bit addresses need a stateless surface");
    request_.address_bytes = 8;
  }

  void fence() {
    request_.kind = Kind::fence;
    request_.space = bits(0, 8) == kSharedSurface ? Space::shared : Space::global;
    payload_rows_ = 1;
    result_rows_ = bits(13, 1);
  }

  // Adds `rows` registers of data to the message: to its result for a load, and otherwise to the end of its payload.
  void lay_out_data(Kind kind, uint32_t rows) {
    request_.kind = kind;
    request_.data_offset = payload_rows_ * kRegisterBytes;
    (kind == Kind::load ? result_rows_ : payload_rows_) += rows;
  }

  void block(Kind kind, uint32_t bytes) {
    require(request_.has_header, "a block message needs a header");
    request_.is_block = true;
    request_.masks_elements = kind == Kind::store;
    request_.elements = low_bits(bytes / 4);
    request_.element_pitch = 4;
    payload_rows_ = 1;
    lay_out_data(kind, divide_up(bytes, kRegisterBytes));
  }

  void owords(Kind kind, uint32_t scale, uint32_t alignment) {
    const uint32_t size = bits(8, 3);
    require_known(size != 1 && size <= 4);
    request_.address_offset = request_.address_bytes == 8 ? 0 : 8;
    request_.address_scale = scale;
    request_.alignment = alignment;
    block(kind, size == 0 ? kOwordBytes : kOwordBytes << (size - 1));
  }

  void scratch_rows() {
    request_.space = Space::scratch_rows;
    request_.address_bytes = 0;
    request_.displacement = bits(0, 12) * kRegisterBytes;
    block(bits(17, 1) != 0 ? Kind::store : Kind::load, kRegisterBytes << bits(12, 2));
  }

  // The descriptor says how many lanes the payload has room for, and the instruction which of them are used.
  void scattered(Kind kind, uint32_t lanes, uint32_t values) {
    require(channels_ <= lanes, "the message has {} lanes, and the instruction {}", lanes, channels_);
    require(!request_.has_header || request_.address_bytes == 4, "the message takes no header");
    payload_rows_ = request_.has_header ? 1 : 0;
    request_.address_offset = payload_rows_ * kRegisterBytes;
    payload_rows_ += lanes * request_.address_bytes / kRegisterBytes;
    request_.element_pitch = lanes * request_.slot_bytes;
    lay_out_data(kind, values * request_.element_pitch / kRegisterBytes);
  }

  void scattered_bytes(Kind kind, uint32_t is_simd16) {
    require_known(bits(10, 2) < 3);
    request_.element_bytes = 1 << bits(10, 2);
    request_.leaves_junk = true;
    scattered(kind, 8 << is_simd16, 1);
  }

  void scattered_dwords(Kind kind) {
    require_known(bits(9, 1) != 0);
    request_.address_scale = 4;
    scattered(kind, 8 << bits(8, 1), 1);
  }

  void scattered_64(Kind kind) {
    if (bits(8, 2) == 0) return scattered_bytes(kind, bits(12, 1));
    require_known(bits(8, 2) != 3);
    request_.element_bytes = request_.slot_bytes = request_.alignment = 2 << bits(8, 2);
    request_.elements = low_bits(1 << bits(10, 2));
    scattered(kind, 8 << bits(12, 1), 1 << bits(10, 2));
  }

  void untyped(Kind kind) {
    require_known(bits(12, 2) == 1 || bits(12, 2) == 2);
    request_.elements = bits(8, 4) ^ 0xf;
    require(request_.elements != 0, "the message has no components");
    require(kind == Kind::load || is_low_mask(request_.elements), "a store cannot skip a component");
    request_.alignment = 4;
    scattered(kind, bits(12, 2) == 1 ? 16 : 8, std::popcount(request_.elements));
  }

  void atomic(const std::array<AtomicOperation, 16>& table, uint32_t lanes, uint32_t bytes) {
    request_.atomic = table[bits(8, 4)];
    require_known(request_.atomic.update != nullptr);
    const bool can_add_floats = is_xe_hpg(chip_) && request_.space != Space::shared;
    require(can_add_floats || request_.atomic.update != kFloatAdd.update, "this memory cannot add floats atomically");
    request_.element_bytes = request_.slot_bytes = request_.alignment = bytes;
    scattered(Kind::atomic, lanes, request_.atomic.operands);
    result_rows_ = bits(13, 1) * request_.element_pitch / kRegisterBytes;
  }

  const Message& message_;
  uint32_t channels_;
  Chip chip_;
  Request request_;
  uint32_t payload_rows_ = 0;
  uint32_t result_rows_ = 0;
};

}  // namespace

Request decode_hdc(const Message& message, uint32_t channels, Chip chip) {
  return Decoder(message, channels, chip).run();
}

}  // namespace lanewise::xe::sim
