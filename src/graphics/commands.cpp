#include "graphics/commands.h"

#include <bit>

namespace lanewise {

std::vector<uint32_t> Subpass::layers_or_views(uint32_t first, uint32_t count) const {
  std::vector<uint32_t> all;
  for (uint32_t i = 0; view_mask == 0 && i < count; ++i) all.push_back(first + i);
  for (uint32_t rest = view_mask; rest != 0; rest &= rest - 1) all.push_back(std::countr_zero(rest));
  return all;
}

raster::Elements DrawCommand::elements() const {
  raster::Elements elements{range.count, range.first_vertex, range.instance_count, range.first_instance};
  if (state->index_bytes == 0) return elements;
  const size_t bound = state->indices.size() / state->index_bytes;
  if (range.first_index >= bound) return {};
  elements.count = static_cast<uint32_t>(std::min<size_t>(range.count, bound - range.first_index));
  elements.index_bytes = state->index_bytes;
  elements.indices = &state->indices[size_t{range.first_index} * state->index_bytes];
  return elements;
}

uint32_t IndirectDrawCommand::draw_count() const {
  const auto most = static_cast<uint32_t>(ranges.row_count());
  return count != nullptr ? std::min(most, read_indirect<uint32_t>(count)) : most;
}

DrawCommand IndirectDrawCommand::draw(uint32_t index) const {
  const std::byte* row = ranges.row(index).data();
  if (state->index_bytes != 0) return {state, read_indirect<DrawRange>(row), index};
  const auto [vertices, instances, first_vertex, first_instance] = read_indirect<std::array<uint32_t, 4>>(row);
  return {state, {vertices, instances, 0, first_vertex, first_instance}, index};
}

}  // namespace lanewise
