// What is newer than the oldest supported Vulkan headers.
#pragma once

#include "driver/vulkan/common.h"

namespace lanewise::vulkan::newer {

inline constexpr auto kSubgroupRotateFeatures = static_cast<VkStructureType>(1000416000);
inline constexpr auto kMaximalReconvergenceFeatures = static_cast<VkStructureType>(1000434000);
inline constexpr auto kExpectAssumeFeatures = static_cast<VkStructureType>(1000544000);
inline constexpr auto kReplicatedCompositesFeatures = static_cast<VkStructureType>(1000564000);
inline constexpr VkSubgroupFeatureFlags kSubgroupRotations = 0x600;

}  // namespace lanewise::vulkan::newer
