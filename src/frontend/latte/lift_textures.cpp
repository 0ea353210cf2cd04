#include <algorithm>

#include "frontend/latte/lifter.h"
#include "support/error.h"

namespace lanewise::latte {
namespace {

using Shape = SampleMode::Shape;

// Decodes the low bits of a sampling opcode's code.
struct SampleKind {
  // Says where the level of detail comes from. The order is that of the opcode's low two bits.
  enum class Level : uint8_t { computed, given, biased, zero };

  Level level;
  bool has_gradients;
  bool compares;

  explicit SampleKind(Opcode opcode)
      : level(static_cast<Level>(info(opcode).code & 3)),
        has_gradients((info(opcode).code & 4) != 0),
        compares((info(opcode).code & 8) != 0) {}

  bool needs_gradients() const { return level == Level::computed || level == Level::biased; }
};

bool samples(Opcode opcode) { return opcode >= Opcode::sample && opcode <= Opcode::sample_c_g_lz; }

Expr to_float(Expr integer) { return integer.convert(Op::s_to_f, Type::f32); }

class TextureLifter {
 public:
  TextureLifter(Lifter& lifter, const Fetch& fetch)
      : lifter_(lifter),
        fetch_(fetch),
        zero_(lifter.real(0)),
        sources_(
            lifter.gather(fetch.source, fetch.source_swizzle, takes_integers() ? lifter.integer(1) : lifter.real(1))) {}

  // Emits the texture instruction and returns its four results, or none if it only changes the sampler's state.
  Exprs results() {
    if (samples(fetch_.opcode)) return sample(SampleKind(fetch_.opcode));
    switch (fetch_.opcode) {
      case Opcode::ld: return load();
      case Opcode::fetch4: return gather();
      case Opcode::get_texture_info: return sizes();
      case Opcode::get_sample_info: return Exprs(kChannels, size(texture(), ImageSize::samples, lifter_.integer(0)));
      case Opcode::get_comp_tex_lod: return level();
      case Opcode::get_lerp: return weights();
      case Opcode::get_gradients_h: return derivatives(Derivative::x);
      case Opcode::get_gradients_v: return derivatives(Derivative::y);
      case Opcode::set_gradients_h: return keep(Special::gradient_x, sources_);
      case Opcode::set_gradients_v: return keep(Special::gradient_y, sources_);
      case Opcode::set_cubemap_index: return keep(Special::cube_layer, sources_);
      case Opcode::keep_gradients:
        keep(Special::gradient_x, derivatives(Derivative::x));
        return keep(Special::gradient_y, derivatives(Derivative::y));
      default: return sources_;
    }
  }

 private:
  bool takes_integers() const { return fetch_.opcode == Opcode::ld || fetch_.opcode == Opcode::get_texture_info; }
  Expr source(size_t index) const { return sources_[index].as(Type::f32); }
  static uint32_t axes_of(const Texture& texture) {
    return std::min(static_cast<uint32_t>(texture.type.shape) + 1, 3U);
  }

  // Returns the texture that this instruction reads. Without a header, the only sign that it is a cube map is a CUBE
  // instruction before this one.
  Texture texture() const {
    const bool follows_cube = fetch_.source_swizzle[2] <= Selector::w && std::exchange(lifter_.machine.has_cube, false);
    return lifter_.machine.resources.texture(lifter_.out, fetch_.resource, follows_cube);
  }

  Exprs emit(Op op, const Exprs& operands, std::span<const Type> results, uint32_t index = 0) const {
    return exprs_of(lifter_.out, lifter_.out.append(op, values_of(operands), results, {.index = index}));
  }

  Expr size(const Texture& texture, ImageSize what, Expr level) const {
    return emit(Op::image_size, {texture.handle, level}, std::array{Type::i32}, static_cast<uint32_t>(what))[0];
  }
  Expr extent(const Texture& texture, uint32_t axis) const {
    return to_float(size(texture, static_cast<ImageSize>(axis), lifter_.integer(0)));
  }

  Exprs keep(Special special, const Exprs& values) const {
    for (uint32_t i = 0; i < kChannels; ++i) lifter_.write(special, i, values[i]);
    return {};
  }

  Exprs derivatives(Derivative kind) const {
    Exprs values(kChannels, zero_);
    for (uint32_t i = 0; i < kChannels && lifter_.machine.is_pixel(); ++i)
      values[i] = emit(Op::derivative, {source(i)}, std::array{Type::f32}, static_cast<uint32_t>(kind))[0];
    return values;
  }

  // For a cube map, the first two sources are s and t, from 1 to 2, and the third is the face plus eight times the
  // layer. These two functions take the third source apart.
  Expr face() const { return source(2) - (layer_of_cube() * 8); }
  Expr layer_of_cube() const { return (source(2) * 0.125).apply(Op::floor); }

  // Converts (s, t) on the cube's current face to a 3D vector. A `depth` of 1 gives the direction to that point, and a
  // `depth` of 0 gives a step along the face, as a gradient needs.
  Exprs direction(Expr s, Expr t, double depth) const {
    const Expr side = face();
    const Expr is_backwards = 0.25 < (side * 0.5) - (side * 0.5).apply(Op::floor);
    const auto signed_by_face = [&](Expr value) { return select(is_backwards, -value, value); };
    const Expr major = signed_by_face(zero_.number(depth));
    const auto by_axis = [&](Expr if_x, Expr if_y, Expr if_z) {
      return select(side < 2, if_x, select(side < 4, if_y, if_z));
    };
    return {by_axis(major, s, signed_by_face(s)), by_axis(-t, major, -t),
            by_axis(signed_by_face(-s), signed_by_face(t), major)};
  }

  Exprs coordinates(const Texture& texture) const {
    if (texture.type.shape == Shape::cube) return direction((source(0) * 2) - 3, (source(1) * 2) - 3, 1);
    Exprs point(3, zero_);
    for (uint32_t axis = 0; axis < axes_of(texture); ++axis) {
      point[axis] = fetch_.is_normalized[axis] ? source(axis) : source(axis) / extent(texture, axis);
      if (whole_offset(texture, axis) * 2 != fetch_.half_texels[axis])
        point[axis] =
            point[axis] + (((fetch_.half_texels[axis] / 2.0) - whole_offset(texture, axis)) / extent(texture, axis));
    }
    return point;
  }

  int32_t whole_offset(const Texture& texture, uint32_t axis) const {
    return axis < axes_of(texture) && texture.type.shape != Shape::cube ? fetch_.half_texels[axis] >> 1 : 0;
  }

  Expr layer(const Texture& texture) const {
    if (!texture.type.is_array) return zero_;
    if (texture.type.shape != Shape::cube) return source(axes_of(texture));
    return layer_of_cube() + lifter_.read(Special::cube_layer).as(Type::f32);
  }

  Exprs point_in(const Texture& texture) const {
    if (texture.type.is_multisampled) fail("{} cannot read a multisampled texture", name_of(fetch_.opcode));
    Exprs operands = {texture.handle, lifter_.machine.resources.sampler(lifter_.out, fetch_.sampler)};
    std::ranges::copy(coordinates(texture), std::back_inserter(operands));
    return operands;
  }

  Exprs operands_for(const Texture& texture, Expr lod, Expr reference) const {
    Exprs operands = point_in(texture);
    operands.insert(operands.end(), {layer(texture), lod, reference});
    for (uint32_t axis = 0; axis < 3; ++axis)
      operands.push_back(lifter_.integer(static_cast<uint32_t>(whole_offset(texture, axis))));
    return operands;
  }

  Exprs kept_gradient(const Texture& texture, Special special) const {
    Exprs step(3, zero_);
    for (uint32_t axis = 0; axis < axes_of(texture); ++axis) step[axis] = lifter_.read(special, axis).as(Type::f32);
    if (texture.type.shape == Shape::cube) return direction(step[0] * 2, step[1] * 2, 0);
    for (uint32_t axis = 0; axis < axes_of(texture); ++axis) {
      if (!fetch_.is_normalized[axis]) step[axis] = step[axis] / extent(texture, axis);
    }
    return step;
  }

  Exprs sample(SampleKind kind) const {
    const Texture from = texture();
    if (kind.compares && (from.type.shape == Shape::volume || from.type.component.type != Type::f32))
      fail("{} cannot compare with a volume, or with integers", name_of(fetch_.opcode));
    const bool w_is_level = kind.level == SampleKind::Level::given || kind.level == SampleKind::Level::biased;
    const Expr bias = zero_.number(fetch_.bias);
    const Expr lod = !w_is_level ? bias : (fetch_.bias != 0 ? source(3) + bias : source(3));
    Exprs operands = operands_for(from, lod, kind.compares ? source(w_is_level ? 2 : 3) : zero_);
    Op op = kind.needs_gradients() && lifter_.machine.is_pixel() ? Op::image_sample_quad : Op::image_sample;
    if (kind.needs_gradients() && kind.has_gradients) {
      op = Op::image_sample_gradients;
      for (const Special special : {Special::gradient_x, Special::gradient_y})
        std::ranges::copy(kept_gradient(from, special), std::back_inserter(operands));
    }
    const Exprs colour = emit(op, operands, colour_of(from), SampleMode{from.type.shape, kind.compares}.index());
    return kind.compares ? Exprs(kChannels, colour[0]) : colour;
  }

  static std::vector<Type> colour_of(const Texture& texture) { return {kChannels, texture.type.component.type}; }

  // FETCH4 gives its texels in a different order from Vulkan's gather.
  Exprs gather() const {
    const Texture from = texture();
    if (from.type.shape != Shape::plane && from.type.shape != Shape::cube)
      fail("FETCH4 needs a texture of two dimensions, or a cube");
    const Exprs texels =
        emit(Op::image_gather, operands_for(from, zero_, zero_), colour_of(from), SampleMode{from.type.shape}.index());
    return {texels[2], texels[0], texels[1], texels[3]};
  }

  Exprs load() const {
    const Texture from = texture();
    if (from.type.shape == Shape::cube) fail("LD cannot read a cube");
    Exprs operands(6, lifter_.integer(0));
    operands[0] = from.handle;
    for (uint32_t axis = 0; axis < axes_of(from); ++axis)
      operands[1 + axis] = sources_[axis] + whole_offset(from, axis);
    if (from.type.is_array) operands[3] = sources_[axes_of(from)];
    operands[from.type.is_multisampled ? 5 : 4] = sources_[3];
    return emit(Op::image_load, operands, colour_of(from));
  }

  Exprs sizes() const {
    const Texture of = texture();
    Exprs values;
    for (const ImageSize what : {ImageSize::width, ImageSize::height, ImageSize::slices, ImageSize::levels})
      values.push_back(size(of, what, what == ImageSize::levels ? lifter_.integer(0) : sources_[0]));
    if (of.type.shape == Shape::line) std::swap(values[1], values[2]);
    if (of.type.shape == Shape::cube) values[2] = values[2] / 6;
    return values;
  }

  Exprs level() const {
    if (!lifter_.machine.is_pixel()) return Exprs(kChannels, zero_);
    const Texture of = texture();
    const Exprs levels =
        emit(Op::image_level, point_in(of), std::array{Type::f32, Type::f32}, SampleMode{of.type.shape}.index());
    return {levels[1], levels[0], zero_, zero_};
  }

  // Returns the filter weight of the second texel along each axis, in the first level.
  Exprs weights() const {
    const Texture of = texture();
    if (of.type.shape == Shape::cube) fail("GET_LERP of a cube cannot be translated");
    Exprs values(kChannels, zero_);
    const Exprs point = coordinates(of);
    for (uint32_t axis = 0; axis < axes_of(of); ++axis) {
      const Expr position = (point[axis] * extent(of, axis)) - 0.5;
      values[axis] = position - position.apply(Op::floor);
    }
    return values;
  }

  Lifter& lifter_;
  const Fetch& fetch_;
  Expr zero_;
  Exprs sources_;
};

}  // namespace

bool takes_derivatives(Opcode opcode) {
  using enum Opcode;
  if (samples(opcode)) return SampleKind(opcode).needs_gradients() && !SampleKind(opcode).has_gradients;
  return opcode == get_comp_tex_lod || opcode == get_gradients_h || opcode == get_gradients_v ||
         opcode == keep_gradients;
}

void lift_texture_fetch(Lifter& lifter, const Fetch& fetch) {
  const Exprs results = TextureLifter(lifter, fetch).results();
  if (results.empty()) return;
  const bool gives_integers = results[0].type() == Type::i32 && fetch.opcode != Opcode::pass;
  lifter.scatter(fetch.result, fetch.result_swizzle, results, gives_integers ? lifter.integer(1) : lifter.real(1));
}

}  // namespace lanewise::latte
