// Reports the device's properties and limits.

#include <cstring>

#include "driver/vulkan/device/device.h"
#include "driver/vulkan/pipeline/dynamic_state.h"
#include "driver/vulkan/pipeline/shader_stage.h"
#include "driver/vulkan/resources/layouts.h"
#include "engine/code_cache.h"
#include "support/error.h"

namespace lanewise::vulkan {
namespace {

constexpr VkSubgroupFeatureFlags kSubgroupOperations =
    VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_VOTE_BIT | VK_SUBGROUP_FEATURE_ARITHMETIC_BIT |
    VK_SUBGROUP_FEATURE_BALLOT_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT |
    VK_SUBGROUP_FEATURE_CLUSTERED_BIT | VK_SUBGROUP_FEATURE_QUAD_BIT | VK_SUBGROUP_FEATURE_PARTITIONED_BIT_NV |
    VK_SUBGROUP_FEATURE_ROTATE_BIT | VK_SUBGROUP_FEATURE_ROTATE_CLUSTERED_BIT;

// The second family exists for programs that want a separate queue for computing or transfers.
constexpr auto kQueueFamilies = std::to_array<VkQueueFamilyProperties>({
    {VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT, 1, 64, {1, 1, 1}},
    {VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT, 1, 64, {1, 1, 1}},
});
constexpr uint32_t kPortWords = 128;
constexpr uint32_t kMany = kMaxDescriptorsPerBinding;

constexpr VkPhysicalDeviceLimits kLimits = {
    .maxImageDimension1D = kMaxImageExtent,
    .maxImageDimension2D = kMaxImageExtent,
    .maxImageDimension3D = kMaxImageSlices,
    .maxImageDimensionCube = kMaxImageExtent,
    .maxImageArrayLayers = kMaxImageSlices,
    .maxTexelBufferElements = kMaxBufferBytes / 16,
    .maxUniformBufferRange = kMaxBufferBytes,
    .maxStorageBufferRange = kMaxBufferBytes,
    .maxPushConstantsSize = kMaxPushConstantBytes,
    .maxMemoryAllocationCount = UINT32_MAX,
    .maxSamplerAllocationCount = kMany,
    .bufferImageGranularity = 1,
    .maxBoundDescriptorSets = kMaxBoundSets,
    .maxPerStageDescriptorSamplers = kMany,
    .maxPerStageDescriptorUniformBuffers = kMany,
    .maxPerStageDescriptorStorageBuffers = kMany,
    .maxPerStageDescriptorSampledImages = kMany,
    .maxPerStageDescriptorStorageImages = kMany,
    .maxPerStageDescriptorInputAttachments = kMany,
    .maxPerStageResources = kMany,
    .maxDescriptorSetSamplers = kMany,
    .maxDescriptorSetUniformBuffers = kMany,
    .maxDescriptorSetUniformBuffersDynamic = kMany,
    .maxDescriptorSetStorageBuffers = kMany,
    .maxDescriptorSetStorageBuffersDynamic = kMany,
    .maxDescriptorSetSampledImages = kMany,
    .maxDescriptorSetStorageImages = kMany,
    .maxDescriptorSetInputAttachments = kMany,
    .maxVertexInputAttributes = raster::kMaxAttributes,
    .maxVertexInputBindings = kMaxVertexBindings,
    .maxVertexInputAttributeOffset = 2047,
    .maxVertexInputBindingStride = 2048,
    .maxVertexOutputComponents = kPortWords,
    .maxFragmentInputComponents = kPortWords,
    .maxFragmentOutputAttachments = raster::kMaxColourTargets,
    .maxFragmentDualSrcAttachments = 1,
    .maxFragmentCombinedOutputResources = kMany,
    .maxComputeSharedMemorySize = kMaxSharedBytes,
    .maxComputeWorkGroupCount = {kMaxWorkgroupsPerAxis, UINT16_MAX, UINT16_MAX},
    .subPixelPrecisionBits = raster::kSubpixelBits,
    .subTexelPrecisionBits = 8,
    .mipmapPrecisionBits = 8,
    .maxDrawIndexedIndexValue = UINT32_MAX,
    .maxDrawIndirectCount = UINT32_MAX,
    .maxSamplerLodBias = 16,
    .maxSamplerAnisotropy = kMaxAnisotropy,
    .maxViewports = 1,
    .maxViewportDimensions = {raster::kMaxExtent, raster::kMaxExtent},
    .viewportBoundsRange = {-2 * raster::kMaxExtent, (2 * raster::kMaxExtent) - 1},
    .viewportSubPixelBits = raster::kSubpixelBits,
    .minMemoryMapAlignment = kMemoryAlignment,
    .minTexelBufferOffsetAlignment = 16,
    .minUniformBufferOffsetAlignment = 16,
    .minStorageBufferOffsetAlignment = 16,
    .minTexelOffset = -32,
    .maxTexelOffset = 31,
    .minTexelGatherOffset = -32,
    .maxTexelGatherOffset = 31,
    .minInterpolationOffset = -2,
    .maxInterpolationOffset = 2,
    .subPixelInterpolationOffsetBits = raster::kSubpixelBits,
    .maxFramebufferWidth = raster::kMaxExtent,
    .maxFramebufferHeight = raster::kMaxExtent,
    .maxFramebufferLayers = kMaxImageSlices,
    .framebufferColorSampleCounts = kSampleCounts,
    .framebufferDepthSampleCounts = kSampleCounts,
    .framebufferStencilSampleCounts = kSampleCounts,
    .framebufferNoAttachmentsSampleCounts = kSampleCounts,
    .maxColorAttachments = raster::kMaxColourTargets,
    .sampledImageColorSampleCounts = kSampleCounts,
    .sampledImageIntegerSampleCounts = kSampleCounts,
    .sampledImageDepthSampleCounts = kSampleCounts,
    .sampledImageStencilSampleCounts = kSampleCounts,
    .storageImageSampleCounts = kSampleCounts,
    .maxSampleMaskWords = 1,
    .timestampComputeAndGraphics = VK_TRUE,
    .timestampPeriod = 1,
    .maxClipDistances = raster::kMaxDistances,
    .maxCullDistances = raster::kMaxDistances,
    .maxCombinedClipAndCullDistances = raster::kMaxDistances,
    .discreteQueuePriorities = 2,
    .pointSizeRange = {1, raster::kMaxWidth},
    .lineWidthRange = {1, raster::kMaxWidth},
    .pointSizeGranularity = 2.0F / raster::kSubpixels,
    .lineWidthGranularity = 2.0F / raster::kSubpixels,
    .strictLines = VK_TRUE,
    .standardSampleLocations = VK_TRUE,
    .optimalBufferCopyOffsetAlignment = 1,
    .optimalBufferCopyRowPitchAlignment = 1,
    .nonCoherentAtomSize = kMemoryAlignment,
};

// Holds the value of every property. Each structure that a program asks for is filled from the members here that have
// the same names as its own.
struct Properties : VkPhysicalDeviceVulkan11Properties,
                    VkPhysicalDeviceVulkan12Properties,
                    VkPhysicalDeviceVulkan13Properties,
                    VkPhysicalDeviceMultiDrawPropertiesEXT,
                    VkPhysicalDeviceRobustness2PropertiesEXT,
                    VkPhysicalDeviceVertexAttributeDivisorPropertiesEXT,
                    VkPhysicalDevicePushDescriptorPropertiesKHR {
  // NOLINTBEGIN(readability-identifier-naming): VkPhysicalDeviceSubgroupProperties names these differently
  VkShaderStageFlags supportedStages = all_stage_bits();
  VkSubgroupFeatureFlags supportedOperations = kSubgroupOperations;
  VkBool32 quadOperationsInAllStages = VK_TRUE;
  // NOLINTEND(readability-identifier-naming)
};

Properties properties_of(const Settings& settings) {
  Properties p{};
  set_text(p.deviceUUID, "lanewise device");
  set_text(p.driverUUID, "lanewise " LANEWISE_VERSION);
  set_text(p.driverName, "Lanewise");
  set_text(p.driverInfo, LANEWISE_VERSION);
  p.subgroupSize = settings.default_subgroup_size();
  p.minSubgroupSize = settings.min_subgroup_size();
  p.maxSubgroupSize = settings.max_subgroup_size();
  p.requiredSubgroupSizeStages = VK_SHADER_STAGE_COMPUTE_BIT;
  p.subgroupSupportedStages = p.supportedStages;
  p.subgroupQuadOperationsInAllStages = p.quadOperationsInAllStages;
  p.subgroupSupportedOperations = p.supportedOperations;
  p.maxComputeWorkgroupSubgroups = max_subgroups(settings);
  for (uint32_t* limit :
       {&p.maxPerSetDescriptors, &p.maxPerStageUpdateAfterBindResources, &p.maxUpdateAfterBindDescriptorsInAllPools,
        &p.maxPerStageDescriptorUpdateAfterBindSamplers, &p.maxDescriptorSetUpdateAfterBindSamplers,
        &p.maxPerStageDescriptorUpdateAfterBindUniformBuffers, &p.maxDescriptorSetUpdateAfterBindUniformBuffers,
        &p.maxPerStageDescriptorUpdateAfterBindStorageBuffers, &p.maxDescriptorSetUpdateAfterBindStorageBuffers,
        &p.maxPerStageDescriptorUpdateAfterBindSampledImages, &p.maxDescriptorSetUpdateAfterBindSampledImages,
        &p.maxPerStageDescriptorUpdateAfterBindStorageImages, &p.maxDescriptorSetUpdateAfterBindStorageImages,
        &p.maxDescriptorSetUpdateAfterBindUniformBuffersDynamic,
        &p.maxDescriptorSetUpdateAfterBindStorageBuffersDynamic}) {
    *limit = kMany;
  }
  p.maxPerStageDescriptorUpdateAfterBindInputAttachments = kLimits.maxPerStageDescriptorInputAttachments;
  p.maxDescriptorSetUpdateAfterBindInputAttachments = kLimits.maxDescriptorSetInputAttachments;
  p.framebufferIntegerColorSampleCounts = kSampleCounts;
  p.supportedDepthResolveModes = p.supportedStencilResolveModes = VK_RESOLVE_MODE_SAMPLE_ZERO_BIT;
  p.independentResolve = p.independentResolveNone = VK_TRUE;
  p.maxMultiviewViewCount = 32;
  p.maxMultiviewInstanceIndex = p.maxMultiDrawCount = p.maxVertexAttribDivisor = UINT32_MAX;
  p.maxPerStageDescriptorInlineUniformBlocks = p.maxDescriptorSetInlineUniformBlocks = kMaxInlineBlocks;
  p.maxPerStageDescriptorUpdateAfterBindInlineUniformBlocks = kMaxInlineBlocks;
  p.maxDescriptorSetUpdateAfterBindInlineUniformBlocks = kMaxInlineBlocks;
  p.maxInlineUniformBlockSize = kMaxInlineBlockBytes;
  p.maxInlineUniformTotalSize = kMaxInlineBlocks * kMaxInlineBlockBytes;
  p.maxPushDescriptors = 32;
  p.robustStorageBufferAccessSizeAlignment = p.robustUniformBufferAccessSizeAlignment = 1;
  p.robustBufferAccessUpdateAfterBind = p.shaderDenormPreserveFloat16 = VK_TRUE;
  p.maxMemoryAllocationSize = p.maxBufferSize = device_memory_size();
  p.maxTimelineSemaphoreValueDifference = UINT64_MAX;
  p.denormBehaviorIndependence = p.roundingModeIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL;
  p.shaderSignedZeroInfNanPreserveFloat16 = p.shaderRoundingModeRTEFloat16 = VK_TRUE;
  p.shaderSignedZeroInfNanPreserveFloat32 = p.shaderRoundingModeRTEFloat32 = VK_TRUE;
  p.shaderSignedZeroInfNanPreserveFloat64 = p.shaderRoundingModeRTEFloat64 = p.shaderDenormPreserveFloat64 =
      VkBool32{settings.capabilities().has_doubles};
  p.storageTexelBufferOffsetAlignmentBytes = p.uniformTexelBufferOffsetAlignmentBytes =
      kLimits.minTexelBufferOffsetAlignment;
  return p;
}

// Fills one structure of a pNext chain from the members of `from` that have the same names. It is a template so that it
// can skip any member that `from` lacks.
// NOLINTNEXTLINE(readability-function-size): a generated table
void fill(VkBaseOutStructure& link, const auto& from) {
#define MEMBER(name)                     \
  if constexpr (requires { from.name; }) \
    std::memcpy(&to.name, &from.name, std::min(sizeof(to.name), sizeof(from.name)));
#define PROPERTIES(type, Structure, members)                        \
  if (link.sType == (type)) {                                       \
    [[maybe_unused]] auto& to = reinterpret_cast<Structure&>(link); \
    members                                                         \
  }
#include "vulkan_tables/properties.inc"
#undef MEMBER
#undef PROPERTIES
}

}  // namespace

void GetPhysicalDeviceProperties(VkPhysicalDevice physical, VkPhysicalDeviceProperties* properties) {
  const Settings& settings = unwrap(physical)->settings;
  *properties = {
      .apiVersion = kApiVersion,
      .driverVersion = LANEWISE_VERSION_NUMBER,
      .deviceType = settings.poses_as_gpu ? VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU : VK_PHYSICAL_DEVICE_TYPE_CPU,
      .limits = kLimits};
  const uint32_t invocations = max_invocations(settings, settings.default_subgroup_size());
  properties->limits.maxComputeWorkGroupInvocations = invocations;
  std::ranges::fill(properties->limits.maxComputeWorkGroupSize, invocations);
  set_text(properties->deviceName, device_name(settings));
  std::memcpy(properties->pipelineCacheUUID, key_of_this_build().data(), VK_UUID_SIZE);
}

void GetPhysicalDeviceProperties2(VkPhysicalDevice physical, VkPhysicalDeviceProperties2* properties) {
  GetPhysicalDeviceProperties(physical, &properties->properties);
  Properties all = properties_of(unwrap(physical)->settings);
  all.conformanceVersion = unwrap(physical)->conformance;
  for_each_next(properties->pNext, [&](VkBaseOutStructure& link) { fill(link, all); });
}

void GetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice, uint32_t* count, VkQueueFamilyProperties* out) {
  enumerate(kQueueFamilies, count, out);
}

void GetPhysicalDeviceQueueFamilyProperties2(VkPhysicalDevice, uint32_t* count, VkQueueFamilyProperties2* out) {
  enumerate(kQueueFamilies, count, out, &VkQueueFamilyProperties2::queueFamilyProperties);
}

void GetPhysicalDeviceMemoryProperties(VkPhysicalDevice, VkPhysicalDeviceMemoryProperties* properties) {
  constexpr VkMemoryPropertyFlags kFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                                           VK_MEMORY_PROPERTY_HOST_COHERENT_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  *properties = {1, {{kFlags, 0}}, 1, {{device_memory_size(), VK_MEMORY_HEAP_DEVICE_LOCAL_BIT}}};
}

void GetPhysicalDeviceMemoryProperties2(VkPhysicalDevice physical, VkPhysicalDeviceMemoryProperties2* properties) {
  GetPhysicalDeviceMemoryProperties(physical, &properties->memoryProperties);
}

}  // namespace lanewise::vulkan
