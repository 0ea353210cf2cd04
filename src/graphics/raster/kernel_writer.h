// Adds to StageLowering what the kernels of all the rasteriser's stages need: the buffers of a draw, and a way to find
// an output by its meaning.
#pragma once

#include "graphics/raster/records.h"
#include "image/reader.h"
#include "passes/stage_lowering.h"

namespace lanewise::raster {

using image::when;

// The rasteriser's own accesses are always in bounds, so neither the bounds checks nor the sanitizer look at them.
inline constexpr Attributes kTrusted = {.is_trusted = true};
inline constexpr Attributes kTrustedInput = {.read_only = true, .is_trusted = true};

// Writes the kernel of a stage, which is the user's shader with the fixed functions around it.
class KernelWriter : public StageLowering {
 public:
  // `stream_count` is the length of the array DrawBuffer::streams.
  KernelWriter(const Module& shader, uint32_t stream_count);

  Expr buffer(DrawBuffer which, uint32_t element = 0) {
    return StageLowering::buffer(static_cast<uint32_t>(which), element);
  }
  Expr read(DrawBuffer which, Expr offset, size_t displacement, Type type = Type::i32);
  // Reads the word at `offset` in the DrawConstants, or element `index` of the array that starts there.
  Expr constant(size_t offset, Type type = Type::i32, size_t index = 0);
  // Returns a built-in's value if it is the same for the whole draw, and otherwise nothing.
  std::optional<Expr> built_in_constant(BuiltIn built_in);

  // Returns one component of an output, in the type of `otherwise`, which is the result if there is no such output.
  Expr output_or(PortPlace place, uint32_t component, Expr otherwise);
};

}  // namespace lanewise::raster
