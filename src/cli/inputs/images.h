// Reads, generates and writes the images and samplers that are given on the command line.
#pragma once

#include "cli/data/array.h"
#include "graphics/blitter.h"

namespace lanewise::cli {

// Owns an image that the command line binds to a shader.
class Image {
 public:
  // The source is a .png, .npy or .npz file, or `zeros:`. The image is converted to the format that the shader
  // declares, if it declares one.
  static Image make(const std::string& source, const ImageInfo& declared, std::span<const std::string> names,
                    Blitter& blitter);

  // Adds the next mip level. Only a sampled image can have more than one.
  void add_level(uint64_t number, Image level, Blitter& blitter);
  std::array<uint32_t, 2> extent() const { return {state_.levels[0].width, state_.levels[0].height}; }

  Descriptor descriptor();
  // The array's shape is the image's extents, slowest first, and then its channels if it has several. A packed format
  // is unpacked.
  Array to_array(Blitter& blitter);
  std::string to_png(Blitter& blitter);

 private:
  // The texels are `bytes`, or zeros if that is empty.
  Image(const ImageState& state, const ImageInfo& declared, std::string bytes = {});
  static Image zeros(std::span<const std::string_view> fields, const ImageInfo& declared);
  static Image from_array(Array array, const ImageInfo& declared);
  Image converted(const TexelFormat& format, Blitter& blitter);
  // Points `state_` at `bytes_` and returns it. This is done before each use, because copying or moving an Image can
  // change the address of its bytes.
  ImageState& located_state();

  ImageInfo declared_;
  ImageState state_;
  std::string bytes_;
};

// Describes texels that stay in the caller's memory, where they have the element type and shape of `layout`. They
// cannot be converted, so this fails if the shader declares another format.
ImageState image_in_place(const Array& layout, const ImageInfo& declared, std::byte* texels);

// Parses a list of words with commas between them, such as `linear,repeat`.
SamplerState make_sampler(std::string_view description);

}  // namespace lanewise::cli
