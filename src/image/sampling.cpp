// Emits filtering, as the "Image Operations" chapter of the Vulkan specification defines it.

#include "image/sampling.h"

#include "abi/image_state.h"
#include "image/cube.h"
#include "image/detail.h"
#include "ir/image.h"

namespace lanewise::image {
namespace {

using Shape = SampleMode::Shape;

constexpr uint32_t kFaces = 6;

Expr modulo(Expr index, Expr period) {
  const Expr rest = index.apply(Op::srem, period);
  return select(is_negative(rest), rest + period, rest);
}

Expr mirrored(Expr index) { return index ^ shift_right_signed(index, 31); }

// Computes index modulo period without a division. The result is right if the index is less than one period outside the
// range from 0 to period - 1. For any other index it is wrong, but still within that range.
Expr near_modulo(Expr index, Expr period) {
  const Expr raised = index.apply(Op::umin, index + period);
  return raised.apply(Op::umin, raised - period).apply(Op::umin, period - 1);
}

Exprs mix(Exprs from, const Exprs& to, Expr fraction) {
  for (size_t i = 0; i < from.size(); ++i) from[i] = from[i] + ((to[i] - from[i]) * fraction);
  return from;
}

// Emits the IR for one sampling operation, from the choice of level to the filtering.
class Sampler {
 public:
  Sampler(const Image& image, const StateReader& state, const SampleRequest& request)
      : image_(image),
        state_(state),
        request_(request),
        mode_(SampleMode::from(request.mode)),
        axes_(mode_.shape == Shape::cube ? 2 : static_cast<uint32_t>(mode_.shape) + 1),
        point_(request.coordinates.begin(), request.coordinates.end()),
        no_(equal(image.number(0), 1)) {
    if (mode_.shape == Shape::cube) point_ = project_on_cube(point_[0], point_[1], point_[2]);
  }

  Exprs sample() const {
    const Detail detail = detail_of(image_, state_, request_.lod);
    const Expr level = detail.level;
    const Expr nearest_level = nearest_small_integer((level + 0.5).apply(Op::ceil)) - 1;
    if (request_.type != Type::f32) return filter(nearest_level, no_, no_);

    const Expr magnifies = flag(offsetof(SamplerState, magnifies_linearly));
    const Expr minifies = flag(offsetof(SamplerState, minifies_linearly));
    const Expr is_linear = select(detail.limited <= 0, magnifies, minifies);
    const Expr blends = flag(offsetof(SamplerState, blends_levels));
    const Expr first = select(blends, nearest_small_integer(level.apply(Op::floor)), nearest_level);
    const Expr fraction = select(blends, level - level.apply(Op::floor), 0);
    if (known(magnifies | minifies) == 1 && image_.is_known_finite()) {
      const Exprs finer = mix_corners(footprint_on(first, is_linear));
      const Exprs mixed = when(0 < fraction, finer,
                               [&] { return mix(finer, mix_corners(footprint_on(first + 1, is_linear)), fraction); });
      return scales_last() ? image_.scale(mixed) : mixed;
    }
    return repeat(blends.convert(Op::zext, Type::i32) + 1, zeros(), [&](Expr trip, const Exprs& sum) {
      const Expr weight = select(equal(trip, 0), 1 - fraction, fraction);
      return when(equal(trip, 0) | select(equal(trip, 0), no_, 0 < fraction), sum,
                  [&] { return accumulate(sum, weight, filter(first + trip, magnifies | minifies, is_linear)); });
    });
  }

  Exprs gather() const {
    const Footprint footprint = footprint_on(image_.number(0), ~no_);
    Exprs gathered;
    for (const uint32_t corner : {2, 3, 1, 0})
      gathered.push_back(texel(footprint, image_.number(corner))[mode_.component]);
    return gathered;
  }

 private:
  // Describes the texels of one mipmap level that a filter blends.
  struct Footprint {
    Image::Level level;
    Exprs first;      // on each axis, the first texel
    Exprs fractions;  // on each axis, the weight of the second texel
    bool is_within_face = false;
  };

  Expr flag(size_t offset) const { return differs(state_.field(offset), 0); }
  Exprs zeros() const { return Exprs(4, image_.number(0).as(request_.type)); }

  // Adds weight * colour to the sum. A colour of weight 0 is skipped, so that an infinity or NaN in it has no effect.
  static Exprs accumulate(Exprs sum, Expr weight, const Exprs& colour) {
    for (size_t i = 0; i < sum.size(); ++i) {
      const Expr part = weight * colour[i];
      sum[i] = known(sum[i]) == 0 ? part : select(equal(weight, 0), sum[i], sum[i] + part);
    }
    return sum;
  }

  Expr coordinate(uint32_t axis) const {
    const Expr s = point_[axis];
    if (!request_.wraps_coordinates) return s;
    const Expr repeated = when(is(wrap_mode(axis), Wrap::repeat), s, [&] { return s - s.apply(Op::floor); });
    return when(is(wrap_mode(axis), Wrap::mirror), repeated,
                [&] { return abs(s - (2 * (0.5 * s).apply(Op::round_even))); });
  }

  bool is_known_to(uint32_t axis, Wrap wrap) const { return known(is(wrap_mode(axis), wrap)) == 1; }

  // Returns whether a repeating coordinate on this axis has its whole repeats subtracted while it is still a float.
  // Wrapping the texel's index then needs no integer division.
  bool drops_periods(uint32_t axis) const {
    return mode_.shape != Shape::cube && known(request_.offsets[axis]) == 0 &&
           known(flag(offsetof(SamplerState, is_unnormalized))) == 0 &&
           (is_known_to(axis, Wrap::repeat) || is_known_to(axis, Wrap::mirror));
  }

  Expr index_of(Expr whole, uint32_t axis, Expr size) const {
    if (drops_periods(axis)) {
      const double period = is_known_to(axis, Wrap::mirror) ? 2 : 1;
      return nearest_small_integer(whole - ((coordinate(axis) / period).apply(Op::floor) * period * size));
    }
    if (is_known_to(axis, Wrap::clamp_to_edge)) return nearest_small_integer(clamp(whole, -0x1p20, 0x1p20));
    return to_integer(clamp(whole, -0x1p30, 0x1p30));
  }

  // Returns whether any axis clamps to the border colour. A cube never does, because each face has neighbours.
  Expr has_border() const {
    Expr any = no_;
    if (mode_.shape == Shape::cube) return any;
    for (uint32_t axis = 0; axis < axes_; ++axis) any = any | is(wrap_mode(axis), Wrap::clamp_to_border);
    return any;
  }

  bool scales_last() const { return known(has_border()) == 0 && !mode_.compares; }

  // Loads the footprint's texels, which must be 32 bits each. The two texels of a row come from one load if they are
  // adjacent in memory, and from separate loads if wrapping or clamping has moved one of them.
  Exprs words_of_corners(const Footprint& footprint) const {
    Exprs offsets;
    for (uint32_t corner = 0; corner < 1U << axes_; ++corner)
      offsets.push_back(place_of(footprint, image_.number(corner)).offset);
    const Expr memory = image_.memory();
    const auto load_in_runs_of = [&](size_t count) {
      Exprs words;
      for (size_t i = 0; i < offsets.size(); i += count) {
        const std::array<Value, 2> address = {memory, offsets[i]};
        for (const Value word : memory.builder().append(Op::load, address, std::vector(count, Type::i32)))
          words.push_back(memory.with(word));
      }
      return words;
    };
    const Expr are_pairs = equal(offsets[1] - offsets[0], sizeof(uint32_t));
    const Exprs paired = when(are_pairs, Exprs(offsets.size(), image_.number(0)), [&] { return load_in_runs_of(2); });
    return when(~are_pairs, paired, [&] { return load_in_runs_of(1); });
  }

  Exprs unscaled_texel(const Footprint& footprint, Expr corner) const {
    return scales_last() ? image_.decode_unscaled(image_.words_at(place_of(footprint, corner)))
                         : texel(footprint, corner);
  }

  Expr weight_of(const Footprint& footprint, Expr corner) const {
    Expr weight = point_[0].number(1);
    for (uint32_t axis = 0; axis < axes_; ++axis) {
      const Expr fraction = footprint.fractions[axis];
      weight = weight * select(equal((corner >> axis) & 1, 0), 1 - fraction, fraction);
    }
    return weight;
  }

  // Blends the footprint's texels. A footprint that crosses a cube's edge is rare and needs long code for each texel,
  // so that case is emitted as a loop over the four texels instead of four copies.
  Exprs mix_corners(const Footprint& footprint) const {
    if (mode_.shape != Shape::cube) return mix_in_line(footprint);
    const Expr last = footprint.level.extent[0] - 1;
    const Expr is_within = (footprint.first[0] < last) & (footprint.first[1] < last);
    Footprint within = footprint;
    within.is_within_face = true;
    return repeat(select(is_within, last.number(0), 4), when(is_within, zeros(), [&] { return mix_in_line(within); }),
                  [&](Expr corner, const Exprs& sum) {
                    return accumulate(sum, weight_of(footprint, corner), unscaled_texel(footprint, corner));
                  });
  }

  Exprs mix_in_line(const Footprint& footprint) const {
    const bool has_pairs =
        scales_last() && known(image_.samples()) == 1 && known(image_.texel_bytes()) == sizeof(uint32_t);
    const Exprs words = has_pairs ? words_of_corners(footprint) : Exprs();
    return mix_along(footprint, 0, axes_, [&](uint32_t corner) {
      return has_pairs ? image_.decode_unscaled({words[corner]}) : unscaled_texel(footprint, image_.number(corner));
    });
  }

  // Interpolates between the footprint's texels along the first `axes` axes. A corner's number has one bit for each
  // axis, which picks the first or the second texel. `corner` gives those bits for the remaining axes.
  static Exprs mix_along(const Footprint& footprint, uint32_t corner, uint32_t axes,
                         const std::function<Exprs(uint32_t)>& colour_of) {
    if (axes == 0) return colour_of(corner);
    const Exprs lower = mix_along(footprint, corner, axes - 1, colour_of);
    const Exprs upper = mix_along(footprint, corner | (1U << (axes - 1)), axes - 1, colour_of);
    return mix(lower, upper, footprint.fractions[axes - 1]);
  }

  Footprint footprint_on(Expr level, Expr is_linear) const {
    Footprint footprint{image_.level(level)};
    for (uint32_t axis = 0; axis < axes_; ++axis) {
      const Expr scale =
          select(flag(offsetof(SamplerState, is_unnormalized)), 1, to_float(footprint.level.extent[axis]));
      // If the product were fused with a sum, it could give a little weight to a texel that should have none.
      const Expr scaled = rounded_product(coordinate(axis), scale);
      const Expr position = select(is_linear, scaled - 0.5, scaled);
      const Expr whole = position.apply(Op::floor);
      footprint.first.push_back(index_of(whole, axis, scale) + request_.offsets[axis]);
      footprint.fractions.push_back(select(is_linear, position - whole, 0));
    }
    return footprint;
  }

  Exprs filter(Expr level, Expr may_be_linear, Expr is_linear) const {
    const Footprint footprint = footprint_on(level, known(may_be_linear) == 0 ? no_ : is_linear);
    if (known(may_be_linear) == 0) return texel(footprint, image_.number(0));
    return repeat(select(may_be_linear, image_.number(1U << axes_), 1), zeros(), [&](Expr corner, const Exprs& sum) {
      return accumulate(sum, weight_of(footprint, corner), texel(footprint, corner));
    });
  }

  Expr wrap_mode(uint32_t axis) const {
    return state_.field(offsetof(SamplerState, wraps) + (axis * sizeof(uint32_t)));
  }

  Expr wrap(Expr index, Expr size, uint32_t axis) const {
    const Expr mode = wrap_mode(axis);
    const auto within = drops_periods(axis) ? near_modulo : modulo;
    Expr wrapped = when(is(mode, Wrap::repeat), index, [&] { return within(index, size); });
    wrapped =
        when(is(mode, Wrap::mirror), wrapped, [&] { return size - 1 - mirrored(within(index, 2 * size) - size); });
    wrapped = when(is(mode, Wrap::clamp_to_edge), wrapped, [&] { return clamp_index(index, size); });
    return when(is(mode, Wrap::mirror_once), wrapped, [&] { return clamp_index(mirrored(index), size); });
  }

  Exprs position_of(const Footprint& footprint, Expr corner) const {
    const auto& [width, height, slices] = footprint.level.extent;
    const Expr layer = to_integer(request_.layer.apply(Op::round_even));
    Exprs position = {image_.number(0), image_.number(0), known(layer) == 0 ? layer : clamp_index(layer, slices)};
    for (uint32_t axis = 0; axis < axes_; ++axis) {
      position[axis] = footprint.first[axis] + ((corner >> axis) & 1);
      if (mode_.shape != Shape::cube) position[axis] = wrap(position[axis], footprint.level.extent[axis], axis);
    }
    if (mode_.shape != Shape::cube) return position;
    position[2] = point_[2];
    // Only linear filtering reads from a neighbouring face. Without it, a position is outside only if the point lies
    // exactly on the face's far edge, and it is then clamped to the same face.
    const Expr is_filtered = 0 < footprint.fractions[0] + footprint.fractions[1];
    const Expr is_outside = (width <= position[0]) | (width <= position[1]);
    position = when(footprint.is_within_face ? no_ : is_outside & is_filtered, position,
                    [&] { return across_edge(position[0], position[1], position[2], width); });
    return {clamp_index(position[0], width), clamp_index(position[1], width),
            position[2] + (clamp_index(layer, slices / kFaces) * kFaces)};
  }

  // Finds where one of the footprint's texels is. Wrapping keeps it inside the image unless the sampler has a border or
  // the image is null, so the bounds test is dropped if neither can be so. A null image has a sample count of 0.
  Image::Place place_of(const Footprint& footprint, Expr corner) const {
    Image::Place place = image_.place(footprint.level, position_of(footprint, corner), image_.number(0));
    if (known(has_border()) == 0 && known(image_.samples()) == 1) place.is_inside = ~no_;
    return place;
  }

  Exprs texel(const Footprint& footprint, Expr corner) const {
    const Image::Place place = place_of(footprint, corner);
    Exprs colour = image_.read(place, request_.type);
    colour = when(has_border(), colour, [&] { return with_border(colour, place.is_inside); });
    if (mode_.compares) colour[0] = compare(colour[0]);
    return colour;
  }

  Exprs with_border(Exprs colour, Expr is_inside) const {
    for (size_t i = 0; i < colour.size(); ++i) {
      const Image::ChannelState channel = image_.channel(i);
      const Expr border =
          state_.field(offsetof(SamplerState, border), channel.component * sizeof(uint32_t), request_.type);
      colour[i] = select(is_inside | equal(channel.bits, 0), colour[i], border);
    }
    return colour;
  }

  Expr compare(Expr depth) const {
    const Expr reference =
        select(is(image_.channel(0).encoding, Encoding::unorm), clamp(request_.reference, 0, 1), request_.reference);
    const auto allows = [&](Comparison outcome) {
      return differs(state_.field(offsetof(SamplerState, comparison)) & static_cast<int>(outcome), 0);
    };
    const Expr passes = select(reference < depth, allows(Comparison::less),
                               select(equal(reference, depth), allows(Comparison::equal), allows(Comparison::greater)));
    return select(passes, 1, depth.number(0));
  }

  const Image& image_;
  const StateReader& state_;
  const SampleRequest& request_;
  SampleMode mode_;
  uint32_t axes_;
  Exprs point_;
  Expr no_;
};

}  // namespace

Exprs sample(const Image& image, const StateReader& sampler, const SampleRequest& request) {
  return Sampler(image, sampler, request).sample();
}

Exprs gather(const Image& image, const StateReader& sampler, const SampleRequest& request) {
  return Sampler(image, sampler, request).gather();
}

}  // namespace lanewise::image
