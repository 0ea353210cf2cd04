// Emits the depth and stencil tests and the blending, which read and write the attachments.
#pragma once

#include "graphics/raster/kernel_writer.h"
#include "image/texels.h"

namespace lanewise::raster {

inline constexpr uint32_t kAlpha = 3;

// Describes one sample of each lane's pixel.
struct Sample {
  Expr x;
  Expr y;
  Expr index;
  Expr is_live;
  Expr depth;
};

// Emits the loads and stores of one attachment's texels.
class Attachment {
 public:
  Attachment(KernelWriter& writer, uint32_t index, const TexelFormat& format, uint32_t samples)
      : texels(writer.out, format),
        base_(writer.buffer(DrawBuffer::streams, index)),
        row_pitch_(writer.constant(offsetof(DrawConstants, row_pitches), Type::i32, index)),
        samples_(samples) {}

  Exprs load(const Sample& sample) const { return texels->load(base_, offset_of(sample), kTrusted); }
  void store(const Sample& sample, const Exprs& words) const {
    texels->store(base_, offset_of(sample), words, kTrusted);
  }

  const image::KnownTexels texels;

 private:
  Expr offset_of(const Sample& sample) const {
    return (sample.y * row_pitch_) + (((sample.x * samples_) + sample.index) * texels->texel_bytes());
  }

  Expr base_;
  Expr row_pitch_;
  uint32_t samples_;
};

// Emits the depth bounds, stencil and depth tests. The constructor loads the values that all of a draw's fragments
// share, so that those loads stay outside the loops over pixels.
class DepthStencil {
 public:
  DepthStencil(KernelWriter& writer, const FragmentState& state, Expr is_back);

  bool is_in_use() const { return depth_ || stencil_; }
  enum class Updates : bool { no, yes };
  // Returns whether the sample survives the tests. If there is a stencil test and `updates` is `no`, it drops no
  // sample, because a sample that fails must still reach the later call that updates the stencil.
  Expr test(const Sample& sample, Updates updates) const;

 private:
  Expr by_face(const std::function<Expr(const StencilOps&)>& value) const;
  Expr test_stencil(const Attachment& stencil, const Sample& sample, Expr passes_depth) const;
  Expr test_live(const Sample& sample, Updates updates) const;

  const FragmentState& state_;
  Expr is_back_;
  std::optional<Attachment> depth_;
  std::optional<Attachment> stencil_;
  Exprs limits_;  // a fragment's depth is clamped to these two
  Exprs bounds_;  // the range of the depth bounds test
  Expr compare_mask_;
  Expr write_mask_;
  Expr reference_;
};

// Emits the blending or the logic operation for one colour attachment, and the masked write of the result.
class ColourOutput {
 public:
  ColourOutput(KernelWriter& writer, const FragmentState& state, uint32_t index, const TexelFormat& format);

  uint32_t index() const { return index_; }
  // The colours are passed as their bits, in i32.
  void write(const Sample& sample, const Exprs& colour, const Exprs& second_source) const;

 private:
  Exprs limited(const Exprs& colour) const;
  Exprs combined(const Exprs& old_words, const Exprs& colour, const Exprs& second_source) const;

  const FragmentState& state_;
  uint32_t index_;
  TexelFormat format_;
  Attachment attachment_;
  Exprs constant_;
};

}  // namespace lanewise::raster
