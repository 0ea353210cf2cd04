#include "graphics/blitter.h"

#include "ir/expression.h"
#include "ir/image.h"
#include "support/bits.h"

namespace lanewise {
namespace {

constexpr uint32_t kRowLength = 64;

// The kernel's push constants are three of these, for x, y and z.
struct Axis {
  uint32_t first;  // the destination's first texel
  uint32_t count;
  float origin;  // where that texel begins in the source
  float scale;
};

constexpr uint32_t kSamples = 4;

// Says where a texel of the destination lies in the source. `position` is the texel without scaling, and `centre` is
// the point to sample with scaling.
struct Source {
  Value image;
  Value sampler;
  std::vector<Expr> position;
  std::vector<Expr> centre;
};
using Colour = std::vector<Value>;

Colour filtered(const Source& source, Type type) {
  const Expr zero = source.position[0].number(0);
  const Value no_float = zero.as(Type::f32);
  const std::array<Value, 11> operands = {source.image,
                                          source.sampler,
                                          source.centre[0],
                                          source.centre[1],
                                          source.centre[2],
                                          no_float,
                                          no_float,
                                          no_float,
                                          zero,
                                          zero,
                                          zero};
  const ValueRange colour = zero.builder().append(Op::image_sample, operands, std::vector(4, type),
                                                  {.index = SampleMode{SampleMode::Shape::volume}.index()});
  return {colour.begin(), colour.end()};
}

Colour sample_of(const Source& source, uint32_t sample, Type type) {
  const std::vector<Expr>& at = source.position;
  const std::array<Value, 6> operands = {source.image, at[0], at[1], at[2], at[0].number(0), at[0].number(sample)};
  const ValueRange colour = at[0].builder().append(Op::image_load, operands, std::vector(4, type));
  return {colour.begin(), colour.end()};
}

Colour average_of(const Source& source) {
  Colour sum(4, source.centre[0].number(0));
  for (uint32_t sample = 0; sample < kSamples; ++sample) {
    const Colour colour = sample_of(source, sample, Type::f32);
    for (size_t i = 0; i < sum.size(); ++i) {
      const Expr part = source.centre[0].with(colour[i]) * (1.0 / kSamples);
      sum[i] = part + part.with(sum[i]);
    }
  }
  return sum;
}

// Returns a format with the same bits, in which every channel is an unsigned integer.
TexelFormat raw(const TexelFormat& format) {
  TexelFormat bits = format;
  for (Channel& channel : bits.channels) channel.encoding = channel.bits != 0 ? Encoding::uint : Encoding::zero;
  return bits;
}

Module blit_module(const std::function<Colour(const Source&)>& read) {
  Builder out("blit", {}, {});
  const Expr zero(out, out.i32(0));
  const auto resource = [&](uint32_t index) { return out.emit(Op::buffer, {zero}, {.index = index}); };
  std::vector<Value> stored = {resource(2)};
  Source source{resource(0), resource(1)};
  for (uint32_t axis = 0; axis < 3; ++axis) {
    const auto field = [&](size_t offset, Type of) {
      const Attributes attributes{.displacement = static_cast<uint32_t>((axis * sizeof(Axis)) + offset),
                                  .space = Space::constant};
      return zero.with(out.load(of, out.emit(Op::push_constants), zero, attributes));
    };
    Expr index = zero.with(out.emit(Op::workgroup_id, {}, {.index = axis}));
    if (axis == 0) index = (index * kRowLength) + zero.with(out.emit(Op::local_index));
    // An invocation past the end of the box gets the coordinate -1, because a store outside the image does nothing.
    stored.push_back(
        select(index < field(offsetof(Axis, count), Type::i32), index + field(offsetof(Axis, first), Type::i32), -1));
    const Expr origin = field(offsetof(Axis, origin), Type::f32);
    source.position.push_back(index + origin.convert(Op::f_to_s, Type::i32));
    source.centre.push_back(
        fma(index.convert(Op::s_to_f, Type::f32) + 0.5, field(offsetof(Axis, scale), Type::f32), origin));
  }
  stored.insert(stored.end(), {zero, zero});
  const Colour colour = read(source);
  stored.insert(stored.end(), colour.begin(), colour.end());
  out.append(Op::image_store, stored, {});
  out.emit_yield();

  using enum Resource::Kind;
  Module module{.name = "blit",
                .interface = {.workgroup_size = {kRowLength, 1, 1},
                              .resources = {{.kind = image}, {.kind = sampler}, {.kind = image}}}};
  module.functions.push_back(out.finish());
  return module;
}

}  // namespace

Blitter::Blitter(const Settings& settings)
    : first_sample_(blit_module([](const Source& source) { return sample_of(source, 0, Type::i32); }), settings, {}),
      average_(blit_module(average_of), settings, {}),
      of_floats_(blit_module([](const Source& source) { return filtered(source, Type::f32); }), settings, {}),
      of_integers_(blit_module([](const Source& source) { return filtered(source, Type::i32); }), settings, {}),
      threads_(settings.threads) {}

void Blitter::blit(Request request) { run(request.source.format.is_integer() ? of_integers_ : of_floats_, request); }

void Blitter::resolve(Request request) {
  const bool averages = request.is_linear && !request.source.format.is_integer();
  if (!averages) request.source.format = request.destination.format = raw(request.source.format);
  run(averages ? average_ : first_sample_, request);
}

void Blitter::run(Variants& kernels, Request& request) const {
  std::array<Axis, 3> axes{};
  for (size_t i = 0; i < axes.size(); ++i) {
    const size_t low = request.to[0][i] <= request.to[1][i] ? 0 : 1;
    const int32_t count = request.to[1 - low][i] - request.to[low][i];
    axes[i] = {static_cast<uint32_t>(request.to[low][i]), static_cast<uint32_t>(count),
               static_cast<float>(request.from[low][i]),
               static_cast<float>(request.from[1 - low][i] - request.from[low][i]) / static_cast<float>(count)};
  }
  SamplerState sampler = SamplerState::simple(Wrap::clamp_to_edge, request.is_linear, false);
  const std::array descriptors = {descriptor_of(request.source), descriptor_of(sampler),
                                  descriptor_of(request.destination)};
  const std::array resources = {descriptors.data(), &descriptors[1], &descriptors[2]};
  kernels.kernel_for(resources)->run(
      {.resources = resources,
       .push_constants = std::as_bytes(std::span(axes)),
       .workgroup_count = {divide_up(axes[0].count, kRowLength), axes[1].count, axes[2].count},
       .threads = threads_});
}

}  // namespace lanewise
