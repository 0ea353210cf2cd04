// The IR adds an offset and a displacement in 32 bits, so an offset may be negative where the sum is not. Only LDS
// instructions add a register and their immediate in that way. All other memory instructions add them without wrapping
// at 32 bits, so enough of the displacement must first be added to the register to keep it from being negative. That
// amount is called the access's anchor (see anchors.h).

#include "target/rdna/compiler/addresses.h"

#include "support/bits.h"
#include "target/rdna/compiler/convention.h"
#include "target/rdna/isa/legality.h"

namespace lanewise::rdna {
namespace {

constexpr unsigned kWidestAlignmentBits = 4;

// Chooses the kind of memory instruction for one access, and splits its address into that instruction's operands.
class Addressing {
 public:
  Addressing(Selection& s, const Operation& access)
      : s_(s),
        out_(s.out),
        access_(access),
        variable_(s.function.variable(access.base())),
        offset_(s.word(access.offset())),
        displacement_(s.displacement_of(access)),
        anchor_(s.anchors[access.position]) {
    if (offset_.is_constant()) {
      const uint32_t sum = static_cast<uint32_t>(offset_.bits) + displacement_;
      displacement_ = sum < kMaxBufferBytes ? sum : 0;
      offset_ = constant(sum - displacement_);
      anchor_ = 0;
    }
  }

  Address choose() {
    const Space space = s_.space_of(access_);
    if (space == Space::shared) return in_lds();
    if (space == Space::private_) return in_scratch();
    if (space == Space::generic) return through_vector_pointer(Path::flat);
    const std::optional<Words> descriptor = descriptor_of(s_, access_.base());
    if (descriptor && !has(access_.op, Property::atomic))
      return can_be_scalar() ? through_scalars(Path::scalar_buffer, *descriptor) : in_buffer(*descriptor);
    const Words base = variable_ ? s_.constants_address() : s_[access_.base()];
    if (!base.is_scalar()) return through_vector_pointer(Path::global);
    return can_be_scalar() ? through_scalars(Path::scalar, base) : through_scalar_pointer(base);
  }

 private:
  bool starts_an_object() const {
    const Operation* origin = s_.producer(access_.base());
    return variable_ || (origin != nullptr && (origin->op == Op::buffer || origin->op == Op::push_constants));
  }

  // Returns how many of the offset's low bits are 0 in every lane.
  unsigned zero_bits() const {
    if (offset_.is_constant()) return trailing_zeros(offset_.bits);
    return s_.uniformity.pattern(access_.offset()).within(1).alignment;
  }

  // A scalar load ignores the address's low bits and does not see vector stores, so the data must be aligned and
  // invariant. Vulkan aligns each value, but an OpenCL kernel may pack them.
  bool can_be_scalar() const {
    const bool is_aligned = s_.module.interface.stage != Stage::kernel ||
                            (starts_an_object() && zero_bits() >= 2 && displacement_ % 4 == 0);
    return access_.is_invariant_load() && is_aligned && byte_size(s_.function.access_type(access_)) >= 4 &&
           !offset_.is_in(Bank::vector);
  }

  // Splits the displacement in two. It returns the part that goes in the instruction's immediate field, and adds the
  // remainder to `offset_`. The remainder is the anchor (0 for LDS), plus a multiple of a power of two if the field is
  // too small, so that neighbouring accesses can share the addition.
  uint32_t take_immediate(Path path) {
    const auto most = static_cast<uint32_t>(immediate_range(load_opcode(path, 4).value_or(Opcode{}), out_.gpu()).most);
    const uint32_t rest = displacement_ - (path == Path::lds ? 0 : anchor_);
    const uint32_t immediate = rest + s_.function.access_bytes(access_) - 1 <= most ? rest : rest & (most >> 1);
    offset_ = out_.add_constant(offset_, displacement_ - immediate);
    return immediate;
  }

  // Adds the base pointer to the offset, unless the base is a variable. Base + offset may be negative until the
  // displacement is added, so the whole displacement becomes the anchor and none of it stays in the immediate, except
  // in LDS, where the sum wraps.
  void add_low_word_of_base() {
    if (variable_) return;
    offset_ = emit_word(out_, Op::iadd, offset_, s_.word(access_.base()));
    anchor_ = displacement_;
  }

  Address in_lds() {
    const unsigned bits = variable_ ? std::min(zero_bits(), kWidestAlignmentBits) : 0;
    add_low_word_of_base();
    const uint32_t immediate = take_immediate(Path::lds);
    return {Path::lds, {offset_}, 1, immediate, static_cast<uint8_t>(1U << bits)};
  }

  Address in_scratch() {
    add_low_word_of_base();
    const uint32_t immediate = take_immediate(Path::scratch);
    if (offset_.is_in(Bank::vector)) return {Path::scratch, {offset_, kOff}, 2, immediate};
    const bool needs_none = is_constant(offset_, 0) && !out_.gpu().is_gfx10_1();
    return {Path::scratch, {kOff, needs_none ? kOff : offset_}, 2, immediate};
  }

  Address in_buffer(const Words& descriptor) {
    const uint32_t immediate = take_immediate(Path::buffer);
    if (offset_.is_in(Bank::vector)) return {Path::buffer, {offset_, descriptor, constant(0)}, 3, immediate};
    return {Path::buffer, {kOff, descriptor, offset_}, 3, immediate};
  }

  Address through_scalars(Path path, const Words& base) {
    const uint32_t immediate = take_immediate(path);
    return {path, {base, is_constant(offset_, 0) ? kOff : offset_}, 2, immediate};
  }

  Address through_scalar_pointer(const Words& base) {
    const uint32_t immediate = take_immediate(Path::global);
    return {Path::global, {offset_, base}, 2, immediate};
  }

  Address through_vector_pointer(Path path) {
    // The whole displacement goes into the pointer, because FLAT chooses the address space before it adds its
    // immediate, and GFX10.1 may drop the immediate.
    if (path == Path::flat) anchor_ = displacement_;
    const uint32_t immediate = take_immediate(path);
    const Words distance(offset_, constant(0));
    return {
        path, {out_.in_bank(Bank::vector, emit_sum(out_, Op::iadd, s_[access_.base()], distance)), kOff}, 2, immediate};
  }

  Selection& s_;
  Emitter& out_;
  const Operation& access_;
  std::optional<uint32_t> variable_;
  Virtual offset_;
  uint32_t displacement_;
  uint32_t anchor_;  // the least part of the displacement that must be added to the offset
};

}  // namespace

std::optional<Words> descriptor_of(Selection& s, Value pointer) {
  const std::optional<uint32_t> buffer = s.single_buffer_at(pointer);
  if (!buffer) return std::nullopt;
  Words descriptor;
  for (uint32_t byte = 0; byte < kResourceBytes; byte += 4)
    descriptor.push_back(s.argument(resource_offset(*buffer) + byte));
  return descriptor;
}

Address address_of(Selection& s, const Operation& access) { return Addressing(s, access).choose(); }

}  // namespace lanewise::rdna
