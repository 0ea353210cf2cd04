#pragma once

#include "abi/image_state.h"
#include "image/arithmetic.h"
#include "image/reader.h"

namespace lanewise::image {

// Emits the code that moves a texel between memory, four 32-bit words, and a colour of four f32 or four i32. The state
// that it reads must start with a TexelFormat.
class Texels : public StateReader {
 public:
  using StateReader::StateReader;

  // Holds the fields of a Channel as expressions.
  struct ChannelState {
    Expr encoding;
    Expr first_bit;
    Expr bits;
    Expr component;
  };
  ChannelState channel(size_t index) const;
  Expr texel_bytes() const;
  bool is_known_finite() const;

  Exprs zeros() const;
  Exprs load(Expr base, Expr offset, const Attributes& attributes = {}) const;
  void store(Expr base, Expr offset, const Exprs& words, const Attributes& attributes = {}) const;

  Exprs decode(const Exprs& words, Type type) const;
  Exprs encode(std::span<const Expr> colour) const;

  // These two split decode() into steps, so that a filter can blend texels first and scale only once. The first leaves
  // channels that are known to be UNORM as whole numbers, and the second scales them to the range from 0 to 1. The
  // result may differ from decode()'s in its last bit.
  Exprs decode_unscaled(const Exprs& words) const;
  Exprs scale(Exprs colour) const;
};

// Emits the code that loads, stores and converts texels of a format that is known while compiling. It owns the format's
// words, which its Texels reads as constants.
class KnownTexels {
 public:
  KnownTexels(Builder& out, const TexelFormat& format);
  KnownTexels(const KnownTexels&) = delete;
  KnownTexels& operator=(const KnownTexels&) = delete;

  const Texels* operator->() const { return &texels_; }

 private:
  using Words = std::array<uint32_t, sizeof(TexelFormat) / sizeof(uint32_t)>;

  Words words_;
  Texels texels_;
};

inline Type colour_type(const TexelFormat& format) { return format.is_integer() ? Type::i32 : Type::f32; }

// Encodes a texel on the host, by the same rules as generated code. The colour holds integers if the format is an
// integer one, and otherwise the bits of floats.
std::array<uint32_t, 4> encode_texel(const TexelFormat& format, const std::array<uint32_t, 4>& colour);

}  // namespace lanewise::image
