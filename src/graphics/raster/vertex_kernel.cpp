// Emits the fixed functions around a vertex shader: fetching attributes before it, and projection and outcodes after
// it.

#include <map>

#include "graphics/raster/kernel_writer.h"
#include "graphics/raster/stages.h"
#include "image/texels.h"

namespace lanewise::raster {
namespace {

// Writes the body of the vertex kernel, in which each invocation handles one entry of the chunk's list of vertices.
class VertexStage {
 public:
  VertexStage(KernelWriter& writer, const VertexInputs& attributes, const Linkage& linkage)
      : w_(writer),
        attributes_(attributes),
        linkage_(linkage),
        number_((w_.query(Op::workgroup_id) * kVerticesInGroup) + w_.query(Op::local_index)) {}

  void write() {
    when(number_ < w_.read(DrawBuffer::dispatch, w_.number(0), offsetof(DispatchState, vertex_count)), [&] {
      for (uint32_t location = 0; location < kMaxAttributes; ++location) fetch(location);
      w_.run_shader(w_.boolean(true), w_.boolean(true), [&](const InputRead& read) { return input(read); });
      const Exprs position = slot({BuiltIn::position}, Type::f32);
      store(kPositionSlot, position);
      project(position);
      for (const PortPlace place : linkage_.places) store(linkage_.slot_of(place), slot(place, Type::i32));
    });
  }

 private:
  // Returns the vertex's index, or its instance's.
  Expr id(bool of_instance) const {
    return w_.read(DrawBuffer::list, number_ * sizeof(VertexId),
                   of_instance ? offsetof(VertexId, instance) : offsetof(VertexId, index));
  }

  Expr element_by_instance(uint32_t instances_for_each) const {
    const Expr first = w_.constant(offsetof(DrawConstants, base_instance));
    return instances_for_each == 0 ? first : first + ((id(true) - first) / instances_for_each);
  }

  // Loads and decodes the attribute at this location. An element past the end of its buffer reads as all zero bits.
  void fetch(uint32_t location) {
    const auto& [format, instances_for_each] = attributes_[location];
    if (!format) return;
    const image::KnownTexels texels(w_.out, *format);
    const auto about = [&](size_t offset) { return w_.constant(offset, Type::i32, location); };
    const Expr element = instances_for_each ? element_by_instance(*instances_for_each) : id(false);
    const Exprs words = when(element < about(offsetof(DrawConstants, element_counts)), texels->zeros(), [&] {
      return texels->load(w_.buffer(DrawBuffer::streams, location), element * about(offsetof(DrawConstants, strides)),
                          kTrustedInput);
    });
    fetched_[location] = texels->decode(words, image::colour_type(*format));
  }

  Expr input(const InputRead& read) const {
    const Port& port = read.port;
    if (port.built_in == BuiltIn::none)
      return fetched_.contains(port.location) ? fetched_.at(port.location)[read.component()] : w_.number(0);
    const std::optional<Expr> constant = w_.built_in_constant(port.built_in);
    return constant ? *constant : id(port.built_in == BuiltIn::instance_index);
  }

  Exprs slot(PortPlace place, Type type) const {
    Exprs words;
    for (uint32_t i = 0; i < kPortComponents; ++i) words.push_back(w_.output_or(place, i, w_.number(0).as(type)));
    return words;
  }

  void store(uint32_t slot, const Exprs& values) const {
    const Expr group = w_.query(Op::workgroup_id) * (linkage_.slots() * kSlotPitch);
    std::vector<Value> words;
    for (const Expr value : values) words.push_back(value.as(Type::i32));
    w_.out.store(w_.buffer(DrawBuffer::vertices),
                 group + (w_.query(Op::local_index) * kSlotBytes) + (slot * kSlotPitch), words, kTrusted);
  }

  Expr outcode_of(const Exprs& position, Expr is_in_guard_band) const {
    const Expr w = position[3];
    const Exprs outside = {position[0] < -w, w < position[0], position[1] < -w, w < position[1],
                           position[2] < 0,  w < position[2], ~is_in_guard_band};
    Expr code = w_.number(0);
    const auto set = [&](uint32_t bit, Expr is_set) { code = code | select(is_set, w_.number(1U << bit), 0); };
    for (uint32_t bit = 0; bit < outside.size(); ++bit) set(bit, outside[bit]);
    for (uint32_t i = 0; i < kMaxDistances; ++i) {
      const auto is_negative = [&](BuiltIn kind) {
        return w_.output_or({kind, i / kPortComponents}, i % kPortComponents, w_.real(0)) < 0;
      };
      set(outcode::kFirstClip + i, is_negative(BuiltIn::clip_distance));
      set(outcode::kFirstCull + i, is_negative(BuiltIn::cull_distance));
    }
    return code;
  }

  // Stores the vertex's position on the screen, its outcode and its point size. The optimiser may not fuse or reorder
  // this arithmetic, so that equal positions land on the same point in every pipeline.
  void project(const Exprs& position) const {
    w_.out.set_exact(true);
    const Expr inverse_w = 1 / position[3];
    Exprs window;
    for (size_t axis = 0; axis < 3; ++axis) {
      const Expr scale = w_.constant(offsetof(DrawConstants, viewport_scale), Type::f32, axis);
      window.push_back((position[axis] * inverse_w * scale) +
                       w_.constant(offsetof(DrawConstants, viewport_offset), Type::f32, axis));
    }
    const auto snapped = [](Expr x) { return image::nearest_small_integer(x * kSubpixels); };
    store(kProjectedSlot, {snapped(window[0]), snapped(window[1]), window[2], inverse_w});
    const auto is_near = [](Expr x) { return (kGuardLow <= x) & (x <= kGuardHigh); };
    const Expr code = outcode_of(position, (0 < position[3]) & is_near(window[0]) & is_near(window[1]));
    store(kTraitsSlot, {code, clamp(w_.output_or({BuiltIn::point_size}, 0, w_.real(1)), 1, kMaxWidth), code, code});
  }

  KernelWriter& w_;
  const VertexInputs& attributes_;
  const Linkage& linkage_;
  Expr number_;                        // the vertex's position in the list
  std::map<uint32_t, Exprs> fetched_;  // by location
};

}  // namespace

Module vertex_kernel(const Module& shader, const VertexInputs& attributes, const Linkage& linkage) {
  KernelWriter writer(shader, kMaxAttributes);
  VertexStage(writer, attributes, linkage).write();
  return writer.finish(kVerticesInGroup);
}

}  // namespace lanewise::raster
