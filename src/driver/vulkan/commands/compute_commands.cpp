#include "driver/vulkan/commands/command_buffer.h"
#include "driver/vulkan/pipeline/compute_pipeline.h"
#include "driver/vulkan/resources/memory.h"
#include "support/error.h"

namespace lanewise::vulkan {
namespace {

using Triple = std::array<uint32_t, 3>;

void dispatch(const ExecutionState& state, const Triple& first, const Triple& count) {
  if (state.compute == nullptr) fail("a dispatch has no pipeline");
  Bindings::Copies copies;
  const std::vector<const Descriptor*> resources = state.bindings[VK_PIPELINE_BIND_POINT_COMPUTE].resources_at(
      state.compute->places, state.device.physical.settings, copies);
  StandardStreams sink;
  state.compute->variants->kernel_for(resources)->run({resources, state.push_constants, count, first, &sink,
                                                       state.device.physical.settings.threads, &state.device.is_lost});
}

}  // namespace

void CmdDispatchBase(VkCommandBuffer buffer, uint32_t first_x, uint32_t first_y, uint32_t first_z, uint32_t x,
                     uint32_t y, uint32_t z) {
  record(buffer, [=](ExecutionState& state) { dispatch(state, {first_x, first_y, first_z}, {x, y, z}); });
}

void CmdDispatch(VkCommandBuffer buffer, uint32_t x, uint32_t y, uint32_t z) {
  CmdDispatchBase(buffer, 0, 0, 0, x, y, z);
}

void CmdDispatchIndirect(VkCommandBuffer buffer, VkBuffer counts, VkDeviceSize offset) {
  record(buffer, [=](ExecutionState& state) { dispatch(state, {}, unwrap(counts)->read<Triple>(offset)); });
}

}  // namespace lanewise::vulkan
