// Translates the instructions on images and samplers. In the IR, an image or a sampler is the address that its
// descriptor holds.

#include <algorithm>

#include "abi/image_state.h"
#include "ir/image.h"
#include "spirv/read/instructions/memory.h"
#include "spirv/read/instructions/ports.h"

namespace lanewise::spirv {
namespace {

using enum spv::Op;
using Shape = SampleMode::Shape;
using Shift = spv::ImageOperandsShift;

// Holds an image or a sampled image, with the type of the image.
struct Image {
  Leaves handles;
  const SpvType& type;

  Image(Leaves leaves, const SpvType& declared)
      : handles(std::move(leaves)), type(declared.kind == SpvType::Kind::sampled_image ? *declared.element : declared) {
    if (type.kind != SpvType::Kind::image) fail("its operand is not an image");
  }
  Image(Translator& translator, Id id) : Image(translator.operand(id), translator.type_of(id)) {}

  Shape shape() const { return type.image.shape; }
  uint32_t axes() const { return std::min(static_cast<uint32_t>(shape()) + 1, 3U); }
  Expr size(ImageSize what, Expr level) const {
    return level.with(
        level.builder().emit(Op::image_size, {handles[0], level}, {.index = static_cast<uint32_t>(what)}));
  }
};

// Parses the optional image operands at the end of an instruction.
class Options {
 public:
  Options(Translator& translator, const Words& words, size_t mask_index) : translator_(translator) {
    constexpr uint32_t kWithOperand = 0x3ff | static_cast<uint32_t>(spv::ImageOperandsMask::Offsets);
    const uint32_t mask = words.size() > mask_index ? words[mask_index] & kWithOperand : 0;
    size_t next = mask_index + 1;
    for (uint32_t bit = 0; (mask >> bit) != 0; ++bit) {
      if ((mask >> bit & 1) == 0) continue;
      const auto option = static_cast<Shift>(bit);
      for (int i = option == Shift::Grad ? 2 : 1; i > 0; --i) {
        std::ranges::copy(translator.operand(words[next++]), std::back_inserter(values_[option]));
      }
    }
  }

  // The result is empty if the option is not given.
  Leaves operator[](Shift option) const {
    const auto found = values_.find(option);
    return found != values_.end() ? found->second : Leaves();
  }

  Expr integer(Shift option, size_t index = 0) const {
    const Leaves leaves = (*this)[option];
    return index < leaves.size() ? leaves[index].resize_signed(Type::i32) : translator_.i32(0);
  }
  Expr offset(size_t axis) const { return integer(Shift::ConstOffset, axis) + integer(Shift::Offset, axis); }

 private:
  Translator& translator_;
  std::map<Shift, Leaves> values_;
};

Expr to_width(Expr value, Type type, bool is_signed) {
  if (is_float(type)) return value.convert(Op::fconvert, type);
  return is_signed ? value.resize_signed(type) : value.resize_unsigned(type);
}

Type colour_type(Type component) { return is_float(component) ? Type::f32 : Type::i32; }

std::vector<Type> colour_types(Translator& translator, const Words& words) {
  return std::vector(4, colour_type(translator.result_type(words).scalar.type));
}

void define_resized(Translator& translator, const Words& words, Leaves leaves) {
  const SpvType& type = translator.result_type(words);
  while (leaves.size() > type.leaves) leaves.pop_back();
  for (Expr& leaf : leaves) leaf = to_width(leaf, type.scalar.type, type.scalar.is_signed);
  translator.define(words, leaves);
}

// Returns the operands that name a texel: the image, x, y, the slice, the level and the sample.
Leaves texel_at(Translator& translator, const Image& image, Id coordinate, const Options& options) {
  const Components given{translator.operand(coordinate)};
  Leaves operands = {image.handles[0],  translator.i32(0),           translator.i32(0),
                     translator.i32(0), options.integer(Shift::Lod), options.integer(Shift::Sample)};
  for (uint32_t axis = 0; axis < image.axes(); ++axis)
    operands[axis + 1] = given[axis].resize_signed(Type::i32) + options.offset(axis);
  if (image.type.image.is_array && image.axes() < 3) operands[3] = given[image.axes()].resize_signed(Type::i32);
  if (image.type.image.is_attachment) {
    const Leaves fragment = texel_of_fragment(translator);
    for (uint32_t axis = 0; axis < 3; ++axis) operands[axis + 1] = operands[axis + 1] + fragment[axis];
  }
  return operands;
}

// Returns the attributes of a read or a write whose optional operands have their mask at `mask_index`.
Attributes attributes_of_texel(Translator& translator, const Image& image, const Words& words, size_t mask_index) {
  using Mask = spv::ImageOperandsMask;
  const auto volatile_bits =
      static_cast<uint32_t>(Mask::VolatileTexel | Mask::MakeTexelAvailable | Mask::MakeTexelVisible);
  const uint32_t mask = words.size() > mask_index ? words[mask_index] : 0;
  // The operands follow in the order of their bits. Each that an access may have before the scope takes one word.
  const auto scope_bits = static_cast<uint32_t>(Mask::MakeTexelAvailable | Mask::MakeTexelVisible);
  const auto earlier = std::popcount(mask & (static_cast<uint32_t>(Mask::MakeTexelAvailable) - 1));
  const Id scope = (mask & scope_bits) != 0 ? words[mask_index + 1 + earlier] : 0;
  const bool is_non_private = (mask & static_cast<uint32_t>(Mask::NonPrivateTexel)) != 0;
  return {.is_volatile = (mask & volatile_bits) != 0 || translator.context.volatiles.may_hide_behind(image.type),
          .semantics = semantics_of_access(translator.context, is_non_private, scope)};
}

void read_texel(Translator& translator, const Words& words) {
  const Image image(translator, words[2]);
  const Leaves operands = texel_at(translator, image, words[3], {translator, words, 4});
  Leaves colour = translator.append(Op::image_load, operands, colour_types(translator, words),
                                    attributes_of_texel(translator, image, words, 4));
  if (translator.result_type(words).scalar.type == Type::i64) {
    const auto wide = [&](size_t i) { return colour[i].resize_unsigned(Type::i64); };
    colour = {wide(0) | (wide(1) << 32U), wide(2), wide(2), wide(3)};
  }
  define_resized(translator, words, colour);
}

void write_texel(Translator& translator, const Words& words) {
  const Image image(translator, words[0]);
  Leaves operands = texel_at(translator, image, words[1], {translator, words, 3});
  Leaves colour = translator.operand(words[2]);
  const ScalarType type = translator.type_of(words[2]).scalar;
  if (type.type == Type::i64) colour = {colour.at(0), colour[0] >> 32U};
  for (size_t i = 0; i < 4; ++i) {
    const Type wide = colour_type(type.type);
    operands.push_back(i < colour.size() ? to_width(colour[i], wide, type.is_signed) : translator.i32(0).as(wide));
  }
  translator.append(Op::image_store, operands, {}, attributes_of_texel(translator, image, words, 3));
}

void texel_pointer(Translator& translator, const Words& words) {
  const Pointer variable = translator.pointer(words[2]);
  Leaves operands = texel_at(translator, {load(translator, variable), *variable.layout.type}, words[3],
                             {translator, words, words.size()});
  operands.back() = translator.scalar(words[4]).resize_unsigned(Type::i32);
  const Leaves place = translator.append(Op::image_texel, operands, std::array{Type::ptr, Type::i32, Type::i1});
  Pointer pointer = pointer_from(translator, translator.result_type(words), place);
  pointer.is_valid = place[2];
  translator.define_pointer(words, pointer);
}

void query_size(Translator& translator, const Words& words) {
  const Image image(translator, words[2]);
  const Expr level =
      words.op == OpImageQuerySizeLod ? translator.scalar(words[3]).resize_unsigned(Type::i32) : translator.i32(0);
  const bool is_cube = image.shape() == Shape::cube;
  Leaves sizes;
  for (uint32_t axis = 0; axis < (is_cube ? 2 : image.axes()); ++axis)
    sizes.push_back(image.size(static_cast<ImageSize>(axis), level));
  if (image.type.image.is_array) sizes.push_back(image.size(ImageSize::slices, level) / (is_cube ? 6 : 1));
  define_resized(translator, words, sizes);
}

Handler query(spv::Op op, ImageSize what) {
  return {op, [what](Translator& t, const Words& words) {
            define_resized(t, words, {Image(t, words[2]).size(what, t.i32(0))});
          }};
}

void constant_sampler(Translator& translator, const Words& words) {
  Context& context = translator.context;
  const auto* declaration = context.find<AddressConstant>(words.result());
  if (declaration == nullptr || words[2] >= kWrapsOfOpenCl.size())
    fail("it is misplaced, or has an unknown addressing mode");
  const uint32_t index = context.index_of(declaration, [&] {
    const SamplerState state = SamplerState::simple(kWrapsOfOpenCl[words[2]], words[4] != 0, words[3] != 0);
    const auto bytes = std::bit_cast<std::array<uint8_t, sizeof(state)>>(state);
    return context.shader.module.add_variable(
        {"sampler", Space::constant, sizeof(state), false, {bytes.begin(), bytes.end()}});
  });
  translator.define(words, translator.expr(translator.out.address(index)));
}

void query_level(Translator& translator, const Words& words) {
  const Image image(translator, words[2]);
  const Components point{translator.operand(words[3])};
  Leaves operands = image.handles;
  for (uint32_t axis = 0; axis < 3; ++axis) operands.push_back(axis < image.axes() ? point[axis] : point[0].number(0));
  define_resized(translator, words,
                 translator.append(Op::image_level, operands, std::array{Type::f32, Type::f32},
                                   {.index = SampleMode{image.shape()}.index()}));
}

// Translates one of the SPIR-V instructions that sample or gather from an image.
struct Sampling {
  Op op = Op::image_sample;
  bool compares = false;
  bool projects = false;

  void operator()(Translator& translator, const Words& words) const {
    const Image image(translator, words[2]);
    const bool gathers = op == Op::image_gather;
    const Options options(translator, words, compares || gathers ? 5 : 4);
    Leaves operands = operands_of(translator, words, image, options);
    const uint32_t component = gathers && !compares ? translator.context.number(words[4]) : 0;
    const Op chosen = options[Shift::Grad].empty() ? op : Op::image_sample_gradients;
    const auto run = [&] {
      return translator.append(chosen, operands, colour_types(translator, words),
                               {.index = SampleMode{image.shape(), compares, component % 4}.index()});
    };
    const Shift several = options[Shift::Offsets].empty() ? Shift::ConstOffsets : Shift::Offsets;
    if (options[several].empty()) {
      define_resized(translator, words, run());
      return;
    }
    // A gather with four offsets becomes four gathers. Each contributes the texel at its own offset, which is the last
    // of its four results.
    Leaves gathered;
    for (size_t i = 0; i < 4; ++i) {
      for (size_t axis = 0; axis < 2; ++axis)
        operands[operands.size() - 3 + axis] = options.integer(several, (2 * i) + axis);
      gathered.push_back(run()[3]);
    }
    define_resized(translator, words, gathered);
  }

  Leaves operands_of(Translator& translator, const Words& words, const Image& image, const Options& options) const {
    const Expr zero = translator.i32(0).as(Type::f32);
    Components point{translator.operand(words[3])};
    for (uint32_t axis = 0; axis < point.operands.size(); ++axis) {
      // A kernel may sample at integer coordinates. They are converted to floats at the centre of that texel.
      Expr& coordinate = point.operands[axis];
      coordinate = is_float(coordinate.type())
                       ? coordinate.convert(Op::fconvert, Type::f32)
                       : coordinate.convert(Op::s_to_f, Type::f32) + (axis < image.axes() ? 0.5 : 0);
    }
    const Expr divisor = projects ? point[image.axes()] : zero.number(1);
    Leaves operands = image.handles;
    for (uint32_t axis = 0; axis < 3; ++axis) operands.push_back(axis < image.axes() ? point[axis] / divisor : zero);
    operands.push_back(image.type.image.is_array ? point[image.axes()] : zero);
    const Leaves lod = options[op == Op::image_sample_quad ? Shift::Bias : Shift::Lod];
    operands.push_back(lod.empty() ? zero : lod[0].convert(Op::fconvert, Type::f32));
    operands.push_back(compares ? translator.scalar(words[4]) / divisor : zero);
    for (size_t axis = 0; axis < 3; ++axis) operands.push_back(options.offset(axis));
    const Components gradients{options[Shift::Grad]};
    for (size_t i = 0; i < 6 && !gradients.operands.empty(); ++i)
      operands.push_back(
          i % 3 < image.axes() ? gradients[(i / 3 * image.axes()) + (i % 3)].convert(Op::fconvert, Type::f32) : zero);
    return operands;
  }
};

void combine_with_sampler(Translator& translator, const Words& words) {
  Leaves handles{translator.scalar(words[2])};
  // A texel buffer is never sampled, so its type has no place for a sampler.
  if (translator.result_type(words).kind == SpvType::Kind::sampled_image)
    handles.push_back(translator.scalar(words[3]));
  translator.define(words, std::move(handles));
}

}  // namespace

std::vector<Handler> image_handlers() {
  return {
      {OpSampledImage, combine_with_sampler},
      {OpImage, [](Translator& t, const Words& w) { t.define(w, Image(t, w[2]).handles[0]); }},
      {OpImageRead, read_texel},
      {OpImageFetch, read_texel},
      {OpImageWrite, write_texel},
      {OpImageTexelPointer, texel_pointer},
      {OpImageQuerySize, query_size},
      {OpImageQuerySizeLod, query_size},
      query(OpImageQueryLevels, ImageSize::levels),
      query(OpImageQuerySamples, ImageSize::samples),
      query(OpImageQueryOrder, ImageSize::channel_order),
      query(OpImageQueryFormat, ImageSize::channel_type),
      {OpConstantSampler, constant_sampler},
      {OpImageSampleExplicitLod, Sampling{}},
      {OpImageSampleDrefExplicitLod, Sampling{.compares = true}},
      {OpImageSampleProjExplicitLod, Sampling{.projects = true}},
      {OpImageSampleProjDrefExplicitLod, Sampling{.compares = true, .projects = true}},
      {OpImageSampleImplicitLod, Sampling{.op = Op::image_sample_quad}},
      {OpImageSampleDrefImplicitLod, Sampling{.op = Op::image_sample_quad, .compares = true}},
      {OpImageSampleProjImplicitLod, Sampling{.op = Op::image_sample_quad, .projects = true}},
      {OpImageSampleProjDrefImplicitLod, Sampling{.op = Op::image_sample_quad, .compares = true, .projects = true}},
      {OpImageQueryLod, query_level},
      {OpImageGather, Sampling{.op = Op::image_gather}},
      {OpImageDrefGather, Sampling{.op = Op::image_gather, .compares = true}},
  };
}

}  // namespace lanewise::spirv
