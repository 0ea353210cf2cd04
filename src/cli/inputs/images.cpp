#include "cli/inputs/images.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <map>
#include <ranges>

#include "cli/data/array_files.h"
#include "support/error.h"
#include "support/error_place.h"
#include "support/files.h"
#include "support/text.h"

namespace lanewise::cli {
namespace {

using Shape = SampleMode::Shape;

constexpr uint32_t kFaces = 6;

// Returns the axes that the image has, where 0 is the width, 1 the height and 2 the slices.
std::vector<size_t> axes_of(const ImageInfo& image) {
  std::vector<size_t> axes = {0};
  if (image.shape != Shape::line) axes.push_back(1);
  if (image.shape >= Shape::volume || image.is_array) axes.push_back(2);
  return axes;
}

std::array<uint64_t, 3> extents_of(const ImageInfo& image, std::span<const uint64_t> fastest_first) {
  std::array<uint64_t, 3> extents = {1, 1, 1};
  const std::vector<size_t> axes = axes_of(image);
  if (fastest_first.size() != axes.size()) {
    fail("the shader's image has {} dimensions, not {}", axes.size(), fastest_first.size());
  }
  for (size_t i = 0; i < axes.size(); ++i) extents[axes[i]] = fastest_first[i];
  return extents;
}

TexelFormat format_named(std::string name) {
  std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::toupper(letter); });
  const std::optional<TexelFormat> format = TexelFormat::named(name);
  if (!format) fail("'{}' is not a supported format, such as R8G8B8A8_UNORM or R32_SFLOAT", name);
  return *format;
}

// Returns the format that has this many channels of one type. Integer channels are normalised, unless the shader reads
// them as integers.
TexelFormat plain_format(ScalarType element, size_t channels, bool is_integer) {
  const unsigned bits = bit_width(element.type);
  if (bits == 64 && (channels != 1 || is_float(element.type))) {
    fail("it holds {}; the only 64-bit texel is a single integer", name_of(element));
  }
  if (is_float(element.type) ? is_integer : !is_integer && bits >= 32) {
    fail("it holds {}, but the shader takes {}", name_of(element), is_integer ? "integers" : "floats");
  }
  std::string name;
  for (const char letter : std::string_view("RGBA", channels)) name += fmt::format("{}{}", letter, bits);
  if (is_float(element.type)) return format_named(name + "_SFLOAT");
  return format_named(fmt::format("{}_{}{}", name, element.is_signed ? 'S' : 'U', is_integer ? "INT" : "NORM"));
}

bool is_64_bit(const ImageInfo& image) { return image.component.type == Type::i64; }

// Converts NumPy's default types to one that the shader's image can hold. No texel holds a bool or a double, and few
// hold a 64-bit integer.
Array with_texel_type(Array array, const ImageInfo& declared) {
  if (array.record) fail("it holds records; an image needs its channels on the last axis");
  const Type type = element_of(array).type;
  const bool takes_floats = is_float(declared.component.type);
  if (type != Type::i1 && type != Type::f64 && (type != Type::i64 || takes_floats)) return array;
  return converted(std::move(array), takes_floats ? ScalarType{Type::f32} : declared.component);
}

Array read_png(const std::string& path, const ImageInfo& declared) {
  const std::string contents = read_file(path);
  return with_place(path, [&] {
    Array array = from_png(contents);
    const size_t dimensions = axes_of(declared).size();
    if (dimensions == 3) array.shape.insert(array.shape.begin(), 1);
    if (dimensions == 1 && array.shape[0] == 1) array.shape.erase(array.shape.begin());
    return array;
  });
}

// Lays out an image of one level, with no memory yet. The extents are the width, the height and the slices.
ImageState state_of(const TexelFormat& format, const ImageInfo& declared, const std::array<uint64_t, 3>& extents) {
  const auto [width, height, slices] = extents;
  uint64_t size = format.bytes;
  for (const uint64_t extent : extents) {
    if (extent == 0) fail("it is empty");
    if (extent > kMaxBufferBytes / size)
      fail("{} texels exceed the limit of {} bytes", fmt::join(extents, "x"), kMaxBufferBytes);
    size *= extent;
  }
  if (declared.shape == Shape::cube && (width != height || slices % kFaces != 0)) {
    fail("it is {}, but a cube has {} square faces", fmt::join(extents, "x"), kFaces);
  }
  ImageState state{format, 1, 1};
  ImageState::Level& level = state.levels[0];
  level = {static_cast<uint32_t>(width), static_cast<uint32_t>(height), static_cast<uint32_t>(slices)};
  level.row_pitch = level.width * format.bytes;
  level.slice_pitch = level.row_pitch * level.height;
  return state;
}

ImageState state_of(const Array& array, const ImageInfo& declared) {
  const bool is_integer = !is_float(declared.component.type);
  std::vector<uint64_t> shape = array.shape;
  uint64_t channels = 1;
  if (shape.size() > axes_of(declared).size()) {
    channels = shape.back();
    shape.pop_back();
  }
  if (channels == 0 || channels > 4) fail("its last axis has {} channels; 1 to 4 are allowed", channels);
  if (is_64_bit(declared) != (element_of(array).type == Type::i64)) {
    fail("it holds {}, but the shader takes {}", name_of(element_of(array)), name_of(declared.component));
  }
  std::ranges::reverse(shape);
  return state_of(plain_format(element_of(array), channels, is_integer), declared, extents_of(declared, shape));
}

}  // namespace

ImageState image_in_place(const Array& layout, const ImageInfo& declared, std::byte* texels) {
  ImageState state = state_of(layout, declared);
  if (!declared.format.empty() && state.format != format_named(std::string(declared.format))) {
    fail("it holds {} in the shape ({}), but the shader declares the format {}", name_of(element_of(layout)),
         fmt::join(layout.shape, ", "), declared.format);
  }
  state.memory = texels;
  return state;
}

Image::Image(const ImageState& state, const ImageInfo& declared, std::string bytes)
    : declared_(declared), state_(state), bytes_(std::move(bytes)) {
  bytes_.resize(size_t{state.levels[0].slice_pitch} * state.levels[0].slices);
}

// Makes an image from a source of the form zeros:WxH[xD][:FORMAT].
Image Image::zeros(std::span<const std::string_view> fields, const ImageInfo& declared) {
  if (fields.size() > 3) fail("'zeros' has too many fields");
  std::vector<uint64_t> extents;
  const std::string size = lower_case(fields[1]);
  for (const std::string_view extent : split(size, 'x')) extents.push_back(parse_value({Type::i32}, extent));
  const bool is_integer = !is_float(declared.component.type);
  const std::string name(fields.size() > 2 ? fields[2] : declared.format);
  const TexelFormat format =
      name.empty() ? plain_format(declared.component, is_64_bit(declared) ? 1 : 4, is_integer) : format_named(name);
  if (format.is_integer() != is_integer)
    fail("the shader takes {}, which {} does not hold", is_integer ? "integers" : "floats", name);
  return {state_of(format, declared, extents_of(declared, extents)), declared};
}

Image Image::from_array(Array array, const ImageInfo& declared) {
  const ImageState state = state_of(array, declared);
  return {state, declared, std::move(array.bytes)};
}

Image Image::make(const std::string& source, const ImageInfo& declared, std::span<const std::string> names,
                  Blitter& blitter) {
  std::optional<Array> array = extension_of(source) == ".png" ? read_png(source, declared) : read_numpy(source, names);
  if (!array && !source.starts_with("zeros:")) fail("'{}' is not a .png, .npy or .npz file, or zeros:WxH", source);
  Image image =
      array ? from_array(with_texel_type(std::move(*array), declared), declared) : zeros(split(source, ':'), declared);
  return declared.format.empty() ? image : image.converted(format_named(std::string(declared.format)), blitter);
}

void Image::add_level(uint64_t number, Image level, Blitter& blitter) {
  if (number != state_.level_count || number == kMaxImageLevels) fail("the next level is {}", state_.level_count);
  if (!declared_.is_sampled) fail("a storage image has one level");
  const ImageState::Level& last = state_.levels[number - 1];
  const auto halved = [](uint32_t extent) { return std::max(extent / 2, 1U); };
  const std::array wanted = {halved(last.width), halved(last.height),
                             declared_.shape == Shape::volume ? halved(last.slices) : last.slices};
  level = level.converted(state_.format, blitter);
  ImageState::Level& added = state_.levels[state_.level_count++] = level.state_.levels[0];
  const std::array given = {added.width, added.height, added.slices};
  if (given != wanted) fail("it is {}, but must be {}", fmt::join(given, "x"), fmt::join(wanted, "x"));
  if (bytes_.size() + level.bytes_.size() > kMaxBufferBytes)
    fail("the levels exceed the limit of {} bytes", kMaxBufferBytes);
  added.offset = static_cast<uint32_t>(bytes_.size());
  bytes_ += level.bytes_;
}

ImageState& Image::located_state() {
  state_.memory = reinterpret_cast<std::byte*>(bytes_.data());
  return state_;
}

Descriptor Image::descriptor() { return descriptor_of(located_state()); }

Image Image::converted(const TexelFormat& format, Blitter& blitter) {
  if (format == state_.format) return *this;
  const ImageState::Level& level = state_.levels[0];
  Image result(state_of(format, declared_, {level.width, level.height, level.slices}), declared_);
  const Blitter::Corners all = {
      {{},
       {static_cast<int32_t>(level.width), static_cast<int32_t>(level.height), static_cast<int32_t>(level.slices)}}};
  blitter.blit({located_state(), result.located_state(), all, all});
  return result;
}

Array Image::to_array(Blitter& blitter) {
  const TexelFormat& format = state_.format;
  const auto [encoding, first_bit, bits, component] = format.channels[0];
  const auto has_same_width = [&](const Channel& channel) { return channel.bits == 0 || channel.bits == bits; };
  const bool is_plain =
      bits % 8 == 0 && std::ranges::all_of(format.channels, has_same_width) && encoding != Encoding::srgb;
  ScalarType element{integer_type(is_plain ? bits : 32), encoding == Encoding::sint || encoding == Encoding::snorm};
  if (encoding == Encoding::sfloat || (!is_plain && !format.is_integer()))
    element = {bits == 16 ? Type::f16 : Type::f32};
  if (is_64_bit(declared_)) element = declared_.component;
  const size_t channels = is_plain ? format.bytes / byte_size(element.type) : 4;
  Array array{converted(plain_format(element, channels, format.is_integer()), blitter).bytes_, element};
  const ImageState::Level& level = state_.levels[0];
  array.bytes.resize(size_t{level.width} * level.height * level.slices * channels * byte_size(element.type));
  for (const size_t axis : axes_of(declared_)) {
    array.shape.insert(array.shape.begin(), std::array{level.width, level.height, level.slices}[axis]);
  }
  if (channels > 1) array.shape.push_back(channels);
  return array;
}

// A PNG file has only two dimensions, so the slices are written one below another.
std::string Image::to_png(Blitter& blitter) {
  const Channel& red = state_.format.channels[0];
  if (red.encoding == Encoding::sint || is_64_bit(declared_)) {
    fail("a PNG file cannot hold signed or 64-bit integers; write .npy");
  }
  const bool is_wide = red.bits > 8 && (red.encoding == Encoding::unorm || red.encoding == Encoding::uint);
  const ScalarType element{is_wide ? Type::i16 : Type::i8};
  const ImageState::Level& level = state_.levels[0];
  return cli::to_png({converted(plain_format(element, 4, state_.format.is_integer()), blitter).bytes_,
                      element,
                      {uint64_t{level.slices} * level.height, level.width, 4}});
}

SamplerState make_sampler(std::string_view description) {
  using Change = std::function<void(SamplerState&)>;
  const auto filter = [](uint32_t is_linear) -> Change {
    return [=](SamplerState& state) { state.magnifies_linearly = state.minifies_linearly = is_linear; };
  };
  const auto wrap = [](Wrap mode) -> Change {
    return [=](SamplerState& state) { state.wraps.fill(static_cast<uint32_t>(mode)); };
  };
  std::map<std::string, Change> words = {
      {"nearest", filter(0)},
      {"linear", filter(1)},
      {"trilinear",
       [](SamplerState& state) { state.magnifies_linearly = state.minifies_linearly = state.blends_levels = 1; }},
      {"clamp", wrap(Wrap::clamp_to_edge)},
      {"border", wrap(Wrap::clamp_to_border)},
      {"repeat", wrap(Wrap::repeat)},
      {"mirror", wrap(Wrap::mirror)},
      {"mirror-once", wrap(Wrap::mirror_once)},
      {"unnormalized", [](SamplerState& state) { state.is_unnormalized = 1; }}};
  uint32_t comparison = 0;
  for (const char* name : {"never", "less", "equal", "less-equal", "greater", "not-equal", "greater-equal", "always"}) {
    words[name] = [bits = comparison++](SamplerState& state) { state.comparison = bits; };
  }
  SamplerState state{.comparison = static_cast<uint32_t>(Comparison::less) | static_cast<uint32_t>(Comparison::equal),
                     .max_lod = kMaxImageLevels};
  words["clamp"](state);
  for (const std::string_view word : split(description, ',')) {
    const auto found = words.find(lower_case(trim(word)));
    if (found == words.end()) fail("'{}' is not one of: {}", word, fmt::join(std::views::keys(words), ", "));
    found->second(state);
  }
  return state;
}

}  // namespace lanewise::cli
