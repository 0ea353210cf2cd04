#include "graphics/raster/kernel_writer.h"

namespace lanewise::raster {

KernelWriter::KernelWriter(const Module& shader, uint32_t stream_count) : StageLowering(shader) {
  for (uint32_t i = 0; i < kSingleDrawBuffers; ++i) add_buffer("");
  add_buffer("", stream_count);
}

Expr KernelWriter::read(DrawBuffer which, Expr offset, size_t displacement, Type type) {
  Attributes attributes = kTrustedInput;
  attributes.displacement = static_cast<uint32_t>(displacement);
  return {out, out.load(type, buffer(which), offset, attributes)};
}

Expr KernelWriter::constant(size_t offset, Type type, size_t index) {
  return read(DrawBuffer::constants, number(0), offset + (index * sizeof(uint32_t)), type);
}

std::optional<Expr> KernelWriter::built_in_constant(BuiltIn built_in) {
  switch (built_in) {
    case BuiltIn::base_vertex: return constant(offsetof(DrawConstants, base_vertex));
    case BuiltIn::base_instance: return constant(offsetof(DrawConstants, base_instance));
    case BuiltIn::draw_index: return constant(offsetof(DrawConstants, draw_index));
    case BuiltIn::view_index: return constant(offsetof(DrawConstants, view_index));
    default: return std::nullopt;
  }
}

Expr KernelWriter::output_or(PortPlace place, uint32_t component, Expr otherwise) {
  const std::optional<PortComponent> at = find_component(interface().outputs, place, component);
  return at ? output(*at).as(otherwise.type()) : otherwise;
}

}  // namespace lanewise::raster
