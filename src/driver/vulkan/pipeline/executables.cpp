// Implements VK_KHR_pipeline_executable_properties. For a shader that has images, it describes the kernel that handles
// any format.

#include "driver/vulkan/pipeline/pipeline.h"

namespace lanewise::vulkan {

VkResult GetPipelineExecutablePropertiesKHR(VkDevice, const VkPipelineInfoKHR* info, uint32_t* count,
                                            VkPipelineExecutablePropertiesKHR* out) {
  const Pipeline::Executable executable = unwrap(info->pipeline)->executable();
  VkPipelineExecutablePropertiesKHR kernel{.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR,
                                           .stages = executable.stage,
                                           .name = "kernel",
                                           .subgroupSize = executable.variants.subgroup_size()};
  set_text(kernel.description, executable.description);
  return enumerate(std::array{kernel}, count, out);
}

VkResult GetPipelineExecutableStatisticsKHR(VkDevice, const VkPipelineExecutableInfoKHR* info, uint32_t* count,
                                            VkPipelineExecutableStatisticKHR* out) {
  std::vector<VkPipelineExecutableStatisticKHR> all;
  const std::shared_ptr<const Kernel> kernel = unwrap(info->pipeline)->executable().variants.kernel_for({});
  for (const Kernel::Statistic& statistic : kernel->statistics()) {
    all.push_back({.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR,
                   .format = VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR,
                   .value = {.u64 = statistic.value}});
    set_text(all.back().name, statistic.name);
    set_text(all.back().description, statistic.description);
  }
  return enumerate(all, count, out);
}

VkResult GetPipelineExecutableInternalRepresentationsKHR(VkDevice, const VkPipelineExecutableInfoKHR*, uint32_t* count,
                                                         VkPipelineExecutableInternalRepresentationKHR*) {
  *count = 0;
  return VK_SUCCESS;
}

}  // namespace lanewise::vulkan
