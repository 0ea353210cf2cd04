#include "tools/hazards/command_accesses.h"

#include <vulkan/vulkan_core.h>

#include "tools/hazards/boxes.h"

namespace lanewise::hazards {
namespace {

using sanitizer::Touches;

// The record of a kernel's run is far larger than this, so the lines of fewer bytes are copied out of it.
constexpr size_t kMostBytesWithCopiedLines = 8192;

AccessedBytes transfer_read(Stages stage, const ByteBox& box) {
  return {{.usage = {stage, VK_ACCESS_2_TRANSFER_READ_BIT, 0}}, rows_of(box)};
}

AccessedBytes transfer_write(Stages stage, const ByteBox& box) {
  return {{.usage = {stage, 0, VK_ACCESS_2_TRANSFER_WRITE_BIT}}, rows_of(box)};
}

Usage attachment_usage(bool is_colour, Stages depth_stages, bool writes) {
  if (is_colour) {
    return writes ? Usage{stage::kColourOutput, 0, VK_ACCESS_2_COLOR_ATTACHMENT_WRITE_BIT}
                  : Usage{stage::kColourOutput, VK_ACCESS_2_COLOR_ATTACHMENT_READ_BIT, 0};
  }
  return writes ? Usage{depth_stages, 0, VK_ACCESS_2_DEPTH_STENCIL_ATTACHMENT_WRITE_BIT}
                : Usage{depth_stages, VK_ACCESS_2_DEPTH_STENCIL_ATTACHMENT_READ_BIT, 0};
}

Access drawing_to(uint32_t attachment, bool writes) {
  const bool is_colour = attachment < raster::kMaxColourTargets;
  return {attachment_usage(is_colour, stage::kEarlyTests | stage::kLateTests, writes), Role::attachment};
}

Ranges ranges_of(const Touches::Part& part) {
  Ranges ranges;
  for (const std::span<std::byte> run : part.bytes.runs()) ranges.push_back(range_of(run));
  return ranges;
}

std::function<Location(uintptr_t)> locations_of(const std::shared_ptr<const Touches>& touches,
                                                const Touches::Part& part, const Ranges& ranges) {
  auto look_up = [touches, &part](uintptr_t address) {
    return touches->location_of(part, std::bit_cast<const std::byte*>(address));
  };
  if (size_of(ranges) > kMostBytesWithCopiedLines) return look_up;
  std::vector<std::pair<uintptr_t, uint32_t>> changes;
  for (const Range& range : ranges) {
    for (uintptr_t address = range.begin; address < range.end; ++address) {
      const uint32_t place = part.bytes.place_of(std::bit_cast<const std::byte*>(address));
      if (changes.empty() || changes.back().second != place) changes.emplace_back(address, place);
    }
  }
  return [changes = std::move(changes), places = touches->places](uintptr_t address) {
    const auto next = std::ranges::upper_bound(changes, address, {}, &std::pair<uintptr_t, uint32_t>::first);
    return (*places)[std::prev(next)->second];
  };
}

uint64_t read_flag_of(ResourceUse::Kind kind) {
  switch (kind) {
    case ResourceUse::Kind::uniform: return VK_ACCESS_2_UNIFORM_READ_BIT;
    case ResourceUse::Kind::sampled: return VK_ACCESS_2_SHADER_SAMPLED_READ_BIT;
    case ResourceUse::Kind::input_attachment: return VK_ACCESS_2_INPUT_ATTACHMENT_READ_BIT;
    default: return VK_ACCESS_2_SHADER_STORAGE_READ_BIT;
  }
}

void add_shader_part(const std::shared_ptr<const Touches>& touches, const Touches::Part& part, Stages stage,
                     const BoundResources& resources, Accesses& accesses) {
  Ranges ranges = ranges_of(part);
  if (ranges.empty()) return;
  const auto [resource, writes, is_atomic] = part.way;
  Access access{.usage = {stage}, .is_atomic = is_atomic};
  if (writes) access.usage.write_flag = VK_ACCESS_2_SHADER_STORAGE_WRITE_BIT;
  if (!writes || is_atomic)
    access.usage.read_flag = read_flag_of(resource ? resources.uses.at(*resource).kind : ResourceUse::Kind::storage);
  access.source = {touches->shader, touches->command, resource, locations_of(touches, part, ranges)};
  accesses.push_back({std::move(access), std::move(ranges)});
}

bool changes_stencil(const DrawState& draw, const raster::FragmentState& state) {
  return std::ranges::any_of(std::array{0, 1}, [&](size_t face) {
    const raster::StencilOps& ops = state.stencil[face];
    const std::array all = {ops.on_failure, ops.on_success, ops.on_depth_failure};
    return static_cast<uint8_t>(draw.stencil[face].write_mask) != 0 &&
           std::ranges::count(all, raster::StencilOp::keep) != std::ssize(all);
  });
}

// The rasteriser also reads a colour to keep its masked channels, and writes back a stencil value that is to be kept.
// Vulkan counts neither as an access.
bool counts_as_access(const DrawState& draw, const raster::FragmentState& state, uint32_t attachment, bool writes) {
  if (attachment == raster::kStencilAttachment) return !writes || changes_stencil(draw, state);
  return attachment == raster::kDepthAttachment || writes || state.targets[attachment].blends || state.logic_op;
}

// All the runs of a draw add to one access for each use of its fixed functions.
void add_fixed_function(const Access& access, const Ranges& ranges, Accesses& accesses) {
  if (ranges.empty()) return;
  const auto is_same = [&](const AccessedBytes& it) { return it.access.usage == access.usage; };
  auto found = std::ranges::find_if(accesses, is_same);
  if (found == accesses.end()) found = accesses.insert(accesses.begin(), {access, {}});
  found->bytes.insert(found->bytes.end(), ranges.begin(), ranges.end());
}

void add_attachments(const Touches::Part& part, const DrawState& draw, const Subpass& subpass, Accesses& accesses) {
  const Ranges ranges = ranges_of(part);
  for (uint32_t index = 0; index < raster::kMaxAttachments && draw.fragment; ++index) {
    const ImageState* image = subpass.attachments[index];
    if (image == nullptr || !counts_as_access(draw, *draw.fragment, index, part.way.writes)) continue;
    const ImageState::Level& level = image->levels[0];
    const Range whole = range_of({image->memory + level.offset, size_t{level.slice_pitch} * level.slices});
    add_fixed_function(drawing_to(index, part.way.writes), intersection(ranges, {whole}), accesses);
  }
}

}  // namespace

Accesses accesses_of(const CopyCommand& copy) {
  return {transfer_read(stage::kCopy, copy.from), transfer_write(stage::kCopy, copy.to)};
}

Accesses accesses_of(const FillCommand& fill) { return {transfer_write(stage::kClear, fill.to)}; }

Accesses accesses_of(const BlitCommand& blit) {
  const Stages stage = blit.resolves ? stage::kResolve : stage::kBlit;
  Accesses accesses;
  for (const Blitter::Request& region : blit.regions) {
    accesses.push_back(transfer_read(stage, box_in(region.source, region.from)));
    accesses.push_back(transfer_write(stage, box_in(region.destination, region.to)));
  }
  return accesses;
}

// The decoded texels are what shaders read, so they stand for the blocks that the copy wrote.
Accesses accesses_of(const DecodeCommand& decode) {
  Blitter::Corners corners{};
  for (size_t axis = 0; axis < decode.box.first.size(); ++axis) {
    const uint32_t side = axis < 2 ? image::kBlockSide : 1;
    corners[0][axis] = static_cast<int32_t>(decode.box.first[axis] * side);
    corners[1][axis] = static_cast<int32_t>((decode.box.first[axis] + decode.box.count[axis]) * side);
  }
  Accesses accesses;
  for (const DecodeCommand::Copy& copy : decode.copies)
    accesses.push_back(transfer_write(stage::kCopy, box_in(copy.texels, corners)));
  return accesses;
}

Accesses accesses_of(const CopyQueriesCommand& copy) { return {transfer_write(stage::kCopy, copy.to)}; }

AccessedBytes indirect_read_of(Ranges bytes) {
  return {{.usage = {stage::kIndirect, VK_ACCESS_2_INDIRECT_COMMAND_READ_BIT, 0}}, std::move(bytes)};
}

AccessedBytes index_read_of(const raster::Elements& elements) {
  return {{.usage = {stage::kIndexInput, VK_ACCESS_2_INDEX_READ_BIT, 0}},
          {range_of({elements.indices, size_t{elements.count} * elements.index_bytes})}};
}

Accesses accesses_of(const ClearAttachmentCommand& clear, const Subpass& subpass) {
  const ImageState* image = subpass.attachments.at(clear.attachment);
  if (image == nullptr) return {};
  const std::vector<uint32_t> layers = subpass.layers_or_views(clear.first_layer, clear.layer_count);
  return {{drawing_to(clear.attachment, true), area_of(*image, clear.area, layers)}};
}

AccessedBytes access_of(const AttachmentOperation& operation, Role role, const Subpass& subpass) {
  const bool is_store = role == Role::store;
  const Usage usage = attachment_usage(operation.is_colour, is_store ? stage::kLateTests : stage::kEarlyTests,
                                       is_store || operation.kind != AttachmentOperation::Kind::keep);
  return {{usage, role}, area_of(*operation.image, subpass.area, operation.layers)};
}

// Even depth and stencil are resolved in the colour stage, with its access flags.
Accesses accesses_of(const Subpass::Resolve& resolve, const Subpass& subpass) {
  const std::vector<uint32_t> layers = subpass.layers_or_views(0, subpass.layers);
  return {{{attachment_usage(true, 0, false), Role::resolve}, area_of(*resolve.from, subpass.area, layers)},
          {{attachment_usage(true, 0, true), Role::resolve}, area_of(*resolve.to, subpass.area, layers)}};
}

void add_dispatch(const std::shared_ptr<const Touches>& touches, const DispatchCommand& dispatch, Accesses& accesses) {
  for (const Touches::Part& part : touches->parts)
    add_shader_part(touches, part, stage::kCompute, dispatch.resources, accesses);
}

void add_stage(const std::shared_ptr<const Touches>& touches, const DrawState& draw, const Subpass& subpass,
               Accesses& accesses) {
  const bool is_vertex = touches->shader->interface().lowered_from == Stage::vertex;
  const BoundResources& resources = draw.resources[is_vertex ? Stage::vertex : Stage::fragment];
  for (const Touches::Part& part : touches->parts) {
    if (!part.way.resource || *part.way.resource < resources.arrays.size()) {
      add_shader_part(touches, part, is_vertex ? stage::kVertex : stage::kFragment, resources, accesses);
    } else if (is_vertex) {
      const Access fetch{.usage = {stage::kAttributeInput, VK_ACCESS_2_VERTEX_ATTRIBUTE_READ_BIT, 0}};
      add_fixed_function(fetch, ranges_of(part), accesses);
    } else {
      add_attachments(part, draw, subpass, accesses);
    }
  }
}

}  // namespace lanewise::hazards
