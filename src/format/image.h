#pragma once

#include "format/reader.h"
#include "format/state.h"

namespace lanewise::format {

// Emits the reading and writing of an image's texels. A colour is four f32, or four i32.
class Image : public StateReader {
 public:
  using StateReader::StateReader;

  struct Level {
    std::array<Expr, 3> extent;  // width, height and slices; 0 if the image has no such level
    Expr offset;
    Expr row_pitch;
    Expr slice_pitch;
  };

  struct Place {
    Expr is_inside;
    Expr offset;  // in memory()
  };

  Level level(Expr index) const;
  Expr level_count() const;
  Expr samples() const;
  Expr memory() const;
  Place place(const Level& level, std::span<const Expr> position, Expr sample) const;

  // Outside the image, the channels that the format has are 0.
  Exprs read(const Place& place, Type type) const;
  void write(const Place& place, std::span<const Expr> colour) const;

  // A texel's four words.
  Exprs encode(std::span<const Expr> colour) const;

  // The parts of a Channel.
  struct ChannelState {
    Expr encoding;
    Expr first_bit;
    Expr bits;
    Expr component;
  };
  ChannelState channel(size_t index) const;

 private:
  Expr texel_bytes() const;
};

// What an image_sample or image_gather is given.
struct SampleRequest {
  uint32_t mode;
  Type type;
  std::span<const Expr> coordinates;  // three
  Expr layer;
  Expr lod;
  Expr reference;
  std::span<const Expr> offsets;   // three
  bool wraps_coordinates = false;  // as OpenCL does; Vulkan wraps only the texel's index, which rounds differently
};

Exprs sample(const Image& image, const StateReader& sampler, const SampleRequest& request);
Exprs gather(const Image& image, const StateReader& sampler, const SampleRequest& request);

// On the host, by the same rules. The colour is the bits of floats, or integers if the format is.
std::array<uint32_t, 4> encode_texel(const TexelFormat& format, const std::array<uint32_t, 4>& colour);

// The last, if the index is past it.
Expr choose(std::span<const Expr> values, Expr index);

}  // namespace lanewise::format
