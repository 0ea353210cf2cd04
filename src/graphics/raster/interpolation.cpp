#include "graphics/raster/interpolation.h"

namespace lanewise::raster {

Interpolator::Interpolator(KernelWriter& writer, const Linkage& linkage, Expr primitive) : linkage_(linkage) {
  const auto fields = [&](size_t offset, size_t count, Type type) {
    Exprs values;
    for (size_t i = 0; i < count; ++i)
      values.push_back(writer.read(DrawBuffer::primitives, primitive, offset + (i * sizeof(float)), type));
    return values;
  };
  origin_ = fields(offsetof(Primitive, origin), 2, Type::f32);
  depth_ = fields(offsetof(Primitive, depth), 3, Type::f32);
  inverse_w_ = fields(offsetof(Primitive, inverse_w), 3, Type::f32);
  for (size_t i = 0; i < 2; ++i) weights_[i] = fields(offsetof(Primitive, weights) + (i * sizeof(Plane)), 3, Type::f32);

  const Exprs vertices = fields(offsetof(Primitive, vertices), 3, Type::i32);
  const auto of_vertex = [&](size_t vertex, size_t slot, size_t component, Type type = Type::f32) {
    return writer.read(DrawBuffer::vertices, vertices[vertex], (slot * kSlotPitch) + (component * sizeof(float)), type);
  };
  w_ = {of_vertex(1, kPositionSlot, 3), of_vertex(2, kPositionSlot, 3)};
  for (const Port& port : writer.interface().inputs) {
    const uint32_t slot = linkage.slot_of(port.place());
    if (slot == linkage.slots()) continue;
    for (uint32_t i = port.first_component; i < port.first_component + port.components; ++i) {
      const Expr first = of_vertex(0, slot, i, port.type);
      values_[{slot, i}] =
          port.is_flat() ? Exprs{first} : Exprs{first, of_vertex(1, slot, i) - first, of_vertex(2, slot, i) - first};
    }
  }
}

Expr Interpolator::at(const Exprs& plane, const Point& point) const {
  return fma(plane[1], point[0] - origin_[0], fma(plane[2], point[1] - origin_[1], plane[0]));
}

Expr Interpolator::input(const Port& port, uint32_t component, const Point& point) const {
  const Exprs& value = values_.at({linkage_.slot_of(port.place()), component});
  if (value.size() == 1) return value[0];
  const auto weight = [&](size_t index) {
    if (port.interpolation == Interpolation::linear) return linear_weight(index, point);
    return at(weights_[index], point) * (1 / inverse_w(point));
  };
  return fma(weight(1), value[2], fma(weight(0), value[1], value[0]));
}

}  // namespace lanewise::raster
