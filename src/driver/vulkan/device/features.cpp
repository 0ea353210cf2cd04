// Lists the features that the device has, by their names in Vulkan's structures. A target may lack some of them.

#include <ranges>

#include "driver/vulkan/device/device.h"
#include "support/error.h"

namespace lanewise::vulkan {
namespace {

// clang-format off
constexpr auto kFeatures = std::to_array<std::string_view>({
    "robustBufferAccess", "robustBufferAccess2", "robustImageAccess", "robustImageAccess2", "nullDescriptor",
    "timelineSemaphore", "synchronization2", "hostQueryReset", "maintenance4", "pipelineExecutableInfo",
    "privateData", "pipelineCreationCacheControl", "texelBufferAlignment",

    "shaderFloat16", "shaderFloat64", "shaderInt8", "shaderInt16", "shaderInt64", "shaderIntegerDotProduct",
    "storageBuffer8BitAccess", "uniformAndStorageBuffer8BitAccess", "storagePushConstant8",
    "storageBuffer16BitAccess", "uniformAndStorageBuffer16BitAccess", "storagePushConstant16",
    "scalarBlockLayout", "uniformBufferStandardLayout", "shaderZeroInitializeWorkgroupMemory", "shaderExpectAssume",
    "bufferDeviceAddress", "variablePointers", "variablePointersStorageBuffer", "shaderReplicatedComposites",

    "vulkanMemoryModel", "vulkanMemoryModelDeviceScope", "vulkanMemoryModelAvailabilityVisibilityChains",
    "shaderBufferInt64Atomics", "shaderSharedInt64Atomics", "shaderImageFloat32Atomics", "shaderImageFloat32AtomicAdd",
    "shaderBufferFloat32Atomics", "shaderBufferFloat32AtomicAdd", "shaderBufferFloat64Atomics",
    "shaderBufferFloat64AtomicAdd", "shaderSharedFloat32Atomics", "shaderSharedFloat32AtomicAdd",
    "shaderSharedFloat64Atomics", "shaderSharedFloat64AtomicAdd", "shaderImageFloat32AtomicMinMax",
    "shaderBufferFloat32AtomicMinMax", "shaderBufferFloat64AtomicMinMax", "shaderSharedFloat32AtomicMinMax",
    "shaderSharedFloat64AtomicMinMax", "shaderImageInt64Atomics",

    "subgroupSizeControl", "computeFullSubgroups", "shaderSubgroupExtendedTypes", "subgroupBroadcastDynamicId",
    "shaderSubgroupRotate", "shaderSubgroupRotateClustered", "shaderSubgroupUniformControlFlow",
    "shaderMaximalReconvergence", "shaderQuadControl",

    "dynamicRendering", "imagelessFramebuffer", "multiview", "separateDepthStencilLayouts", "variableMultisampleRate",
    "extendedDynamicState", "extendedDynamicState2", "occlusionQueryPrecise", "inheritedQueries",
    "fullDrawIndexUint32", "multiDrawIndirect", "drawIndirectFirstInstance", "drawIndirectCount", "multiDraw",
    "vertexAttributeInstanceRateDivisor", "vertexAttributeInstanceRateZeroDivisor",
    "fillModeNonSolid", "wideLines", "largePoints", "depthClamp", "depthBiasClamp", "depthBounds",
    "sampleRateShading", "alphaToOne", "independentBlend", "dualSrcBlend", "logicOp",
    "vertexPipelineStoresAndAtomics", "fragmentStoresAndAtomics", "shaderClipDistance", "shaderCullDistance",
    "shaderDrawParameters", "shaderDemoteToHelperInvocation", "shaderTerminateInvocation",

    "textureCompressionBC", "samplerAnisotropy",
    "imageCubeArray", "samplerMirrorClampToEdge", "shaderImageGatherExtended", "shaderStorageImageExtendedFormats",
    "shaderStorageImageMultisample", "shaderStorageImageReadWithoutFormat", "shaderStorageImageWriteWithoutFormat",

    "descriptorIndexing", "runtimeDescriptorArray", "inlineUniformBlock",
    "shaderUniformBufferArrayDynamicIndexing", "shaderUniformBufferArrayNonUniformIndexing",
    "shaderStorageBufferArrayDynamicIndexing", "shaderStorageBufferArrayNonUniformIndexing",
    "shaderSampledImageArrayDynamicIndexing", "shaderSampledImageArrayNonUniformIndexing",
    "shaderStorageImageArrayDynamicIndexing", "shaderStorageImageArrayNonUniformIndexing",
    "shaderUniformTexelBufferArrayDynamicIndexing", "shaderUniformTexelBufferArrayNonUniformIndexing",
    "shaderStorageTexelBufferArrayDynamicIndexing", "shaderStorageTexelBufferArrayNonUniformIndexing",
    "shaderInputAttachmentArrayDynamicIndexing", "shaderInputAttachmentArrayNonUniformIndexing",
    "descriptorBindingUniformBufferUpdateAfterBind", "descriptorBindingStorageBufferUpdateAfterBind",
    "descriptorBindingSampledImageUpdateAfterBind", "descriptorBindingStorageImageUpdateAfterBind",
    "descriptorBindingUniformTexelBufferUpdateAfterBind", "descriptorBindingStorageTexelBufferUpdateAfterBind",
    "descriptorBindingInlineUniformBlockUpdateAfterBind", "descriptorBindingUpdateUnusedWhilePending",
    "descriptorBindingPartiallyBound", "descriptorBindingVariableDescriptorCount",
});
// clang-format on

// A structure of features has only booleans after its header. `members` names them, with spaces between.
struct FeatureStructure {
  VkStructureType type;
  std::string_view members;
};

constexpr auto kStructures = std::to_array<FeatureStructure>({
#define CORE_FEATURES(members) {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, members},
#define FEATURES(type, members) {type, members},
#include "vulkan_tables/features.inc"
#undef CORE_FEATURES
#undef FEATURES
});

bool has_feature(const Capabilities& capabilities, std::string_view name) {
  if (name.find("Float64") != std::string_view::npos && !capabilities.has_doubles) return false;
  if (name == "shaderSharedInt64Atomics" && !capabilities.has_shared_int64_atomics) return false;
  return std::ranges::find(kFeatures, name) != kFeatures.end();
}

// Calls `visit` for each feature in a structure, with its name, whether the device supports it, and its VkBool32
// member. It ignores a structure that does not hold features.
template <class Header>
void for_each_feature(const PhysicalDevice& device, Header& header, const auto& visit) {
  const auto* structure = std::ranges::find(kStructures, header.sType, &FeatureStructure::type);
  if (structure == kStructures.end()) return;
  auto* flag = reinterpret_cast<std::conditional_t<std::is_const_v<Header>, const VkBool32, VkBool32>*>(&header + 1);
  for (const auto word : std::views::split(structure->members, ' ')) {
    const std::string_view name(word.begin(), word.end());
    visit(name, has_feature(device.settings.capabilities(), name), *flag++);
  }
}

}  // namespace

std::set<std::string_view> enable_features(const PhysicalDevice& device, const VkDeviceCreateInfo& info) {
  std::set<std::string_view> enabled;
  VkPhysicalDeviceFeatures2 core{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, const_cast<void*>(info.pNext)};
  if (info.pEnabledFeatures != nullptr) core.features = *info.pEnabledFeatures;
  for (const auto* link = reinterpret_cast<const VkBaseInStructure*>(&core); link != nullptr; link = link->pNext) {
    for_each_feature(device, *link, [&](std::string_view name, bool is_supported, VkBool32 is_enabled) {
      if (is_enabled != VK_FALSE) enabled.insert(name);
      if (is_supported || is_enabled == VK_FALSE) return;
      log(fmt::format("the feature {} is not supported", name));
      throw Failure{VK_ERROR_FEATURE_NOT_PRESENT};
    });
  }
  return enabled;
}

void GetPhysicalDeviceFeatures2(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2* features) {
  for_each_next(features, [&](VkBaseOutStructure& link) {
    for_each_feature(*unwrap(physical), link,
                     [](std::string_view, bool is_supported, VkBool32& flag) { flag = VkBool32{is_supported}; });
  });
}

void GetPhysicalDeviceFeatures(VkPhysicalDevice physical, VkPhysicalDeviceFeatures* features) {
  VkPhysicalDeviceFeatures2 chain{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  GetPhysicalDeviceFeatures2(physical, &chain);
  *features = chain.features;
}

}  // namespace lanewise::vulkan
