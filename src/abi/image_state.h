// Defines the state that the descriptor of an image or a sampler points to. Generated code reads it directly.
//
// The first kDecidingWords 32-bit words of each state are called its deciding words, because they decide what code is
// needed to access it. A kernel may be compiled for particular values of those words.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace lanewise {

inline constexpr uint32_t kMaxAnisotropy = 16;
inline constexpr uint32_t kMaxImageLevels = 15;
inline constexpr uint32_t kMaxImageExtent = 1 << (kMaxImageLevels - 1);

// Says how a channel's bits stand for a number. `zero` and `one` are constants, for a channel that is not stored.
enum class Encoding : uint8_t { zero, one, unorm, snorm, uint, sint, sfloat, ufloat, srgb, shared_exponent };

// Says where in a texel one component of a colour is stored, and how it is encoded.
struct Channel {
  Encoding encoding = Encoding::zero;
  uint8_t first_bit = 0;
  uint8_t bits = 0;
  uint8_t component = 0;  // of the format, before any swizzle

  bool operator==(const Channel&) const = default;
};

// A texel is read and written in one access, as `parts` integers of equal width.
struct TexelSize {
  uint32_t bytes;
  uint32_t parts;

  uint32_t bits_in_part() const { return 8 * bytes / parts; }
};
inline constexpr auto kTexelSizes =
    std::to_array<TexelSize>({{1, 1}, {2, 1}, {3, 3}, {4, 1}, {6, 3}, {8, 2}, {12, 3}, {16, 4}});

struct TexelFormat {
  uint32_t bytes = 1;
  std::array<Channel, 4> channels{};

  // Parses a Vulkan name such as `R8G8_UNORM`, `A2B10G10R10_UINT_PACK32` or `D32_SFLOAT`, and returns nothing if the
  // format is not supported. A 64-bit integer becomes two channels, its low and its high word.
  static std::optional<TexelFormat> named(std::string_view name);
  bool operator==(const TexelFormat&) const = default;
  bool is_integer() const { return channels[0].encoding == Encoding::uint || channels[0].encoding == Encoding::sint; }
};

// Describes an image's format, memory and mipmap levels to the code that reads or writes it.
struct ImageState {
  // A slice is a layer of an array, a face of a cube, or a plane of a volume. A texel's samples lie side by side.
  struct Level {
    uint32_t width = 0;
    uint32_t height = 0;
    uint32_t slices = 0;
    uint32_t offset = 0;
    uint32_t row_pitch = 0;
    uint32_t slice_pitch = 0;
  };

  TexelFormat format;
  uint32_t samples = 0;
  uint32_t level_count = 0;
  std::byte* memory = nullptr;
  std::array<Level, kMaxImageLevels> levels{};
  // An OpenCL kernel can query the channel order and the channel type. Both use SPIR-V's numbers.
  uint32_t channel_order = 0;
  uint32_t channel_type = 0;

  static constexpr uint32_t kDecidingWords = 6;
};

// These enumerations use Vulkan's numbers.
enum class Wrap : uint8_t { repeat, mirror, clamp_to_edge, clamp_to_border, mirror_once };
// Names the outcomes for which a comparison passes.
enum class Comparison : uint8_t { never = 0, less = 1, equal = 2, greater = 4 };  // bits, to be combined

// Gives the Wrap for each of OpenCL's addressing modes, in the order in which both its API and SPIR-V list them.
inline constexpr std::array kWrapsOfOpenCl = {Wrap::clamp_to_edge, Wrap::clamp_to_edge, Wrap::clamp_to_border,
                                              Wrap::repeat, Wrap::mirror};

// Holds a sampler's filtering, wrapping and comparison settings in the form that generated code reads.
struct SamplerState {
  uint32_t magnifies_linearly = 0;
  uint32_t minifies_linearly = 0;  // a value above 1 is the most samples that anisotropic filtering takes
  uint32_t blends_levels = 0;
  uint32_t is_unnormalized = 0;
  std::array<uint32_t, 3> wraps{};
  uint32_t comparison = 0;
  float lod_bias = 0;
  float min_lod = 0;
  float max_lod = 0;
  std::array<uint32_t, 4> border{};

  static constexpr uint32_t kDecidingWords = 8;

  // Makes a sampler from the only three settings that an OpenCL sampler has.
  static SamplerState simple(Wrap wrap, bool is_linear, bool is_normalized) {
    SamplerState state{.magnifies_linearly = is_linear ? 1U : 0U,
                       .minifies_linearly = is_linear ? 1U : 0U,
                       .is_unnormalized = is_normalized ? 0U : 1U};
    state.wraps.fill(static_cast<uint32_t>(wrap));
    return state;
  }
};

}  // namespace lanewise
