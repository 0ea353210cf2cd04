// Records dispatches.

#include "driver/vulkan/commands/command_buffer.h"
#include "driver/vulkan/pipeline/compute_pipeline.h"
#include "driver/vulkan/resources/memory.h"
#include "support/error.h"

namespace lanewise::vulkan {
namespace {

// Returns a dispatch that has the bound pipeline, descriptors and push constants. The caller sets its workgroup counts.
DispatchCommand bound_dispatch(const CommandBuffer& buffer) {
  const BoundState& bound = buffer.bound;
  if (bound.compute == nullptr) fail("a dispatch has no pipeline");
  return {bound.compute->variants.get(),
          bound.sets[VK_PIPELINE_BIND_POINT_COMPUTE].resources_at(bound.compute->places, buffer.settings),
          bound.push_constants};
}

}  // namespace

void CmdDispatchBase(VkCommandBuffer buffer, uint32_t first_x, uint32_t first_y, uint32_t first_z, uint32_t x,
                     uint32_t y, uint32_t z) {
  DispatchCommand dispatch = bound_dispatch(*unwrap(buffer));
  dispatch.first_workgroup = {first_x, first_y, first_z};
  dispatch.workgroup_count = {x, y, z};
  record(buffer, std::move(dispatch));
}

void CmdDispatch(VkCommandBuffer buffer, uint32_t x, uint32_t y, uint32_t z) {
  CmdDispatchBase(buffer, 0, 0, 0, x, y, z);
}

void CmdDispatchIndirect(VkCommandBuffer buffer, VkBuffer counts, VkDeviceSize offset) {
  DispatchCommand dispatch = bound_dispatch(*unwrap(buffer));
  dispatch.indirect_count = unwrap(counts)->address + offset;
  record(buffer, std::move(dispatch));
}

}  // namespace lanewise::vulkan
