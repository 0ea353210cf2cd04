#include "api/blitter.h"

#include "ir/expression.h"
#include "ir/image.h"
#include "support/bits.h"

namespace lanewise {
namespace {

constexpr uint32_t kRowLength = 64;

// The push constants have one for each axis.
struct Axis {
  uint32_t first;  // texel of the destination
  uint32_t count;
  float origin;  // where in the source the first one begins
  float scale;
};

Module blit_module(Type type) {
  Builder out("blit", {}, {});
  const Expr zero(out, out.i32(0));
  const Value no_float = zero.as(Type::f32);
  const auto resource = [&](uint32_t index) { return out.emit(Op::buffer, {zero}, {.index = index}); };
  std::vector<Value> stored = {resource(2)};
  std::vector<Value> sampled = {resource(0), resource(1)};
  for (uint32_t axis = 0; axis < 3; ++axis) {
    const auto field = [&](size_t offset, Type of) {
      const Attributes attributes{.displacement = static_cast<uint32_t>((axis * sizeof(Axis)) + offset),
                                  .space = Space::constant};
      return zero.with(out.load(of, out.emit(Op::push_constants), zero, attributes));
    };
    Expr index = zero.with(out.emit(Op::workgroup_id, {}, {.index = axis}));
    if (axis == 0) index = (index * kRowLength) + zero.with(out.emit(Op::local_index));
    // A store outside the image does nothing.
    stored.push_back(
        select(index < field(offsetof(Axis, count), Type::i32), index + field(offsetof(Axis, first), Type::i32), -1));
    const Expr centre = index.convert(Op::s_to_f, Type::f32) + 0.5;
    sampled.push_back(fma(centre, field(offsetof(Axis, scale), Type::f32), field(offsetof(Axis, origin), Type::f32)));
  }
  sampled.insert(sampled.end(), {no_float, no_float, no_float, zero, zero, zero});
  stored.insert(stored.end(), {zero, zero});
  const ValueRange colour = out.append(Op::image_sample, sampled, std::vector(4, type),
                                       {.index = SampleMode{SampleMode::Shape::volume}.index()});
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
    : of_floats_(blit_module(Type::f32), settings, {}),
      of_integers_(blit_module(Type::i32), settings, {}),
      threads_(settings.threads) {}

void Blitter::blit(Request request) {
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
  (request.source.format.is_integer() ? of_integers_ : of_floats_)
      .kernel_for(resources)
      .run({.resources = resources,
            .push_constants = std::as_bytes(std::span(axes)),
            .workgroup_count = {divide_up(axes[0].count, kRowLength), axes[1].count, axes[2].count},
            .threads = threads_});
}

}  // namespace lanewise
