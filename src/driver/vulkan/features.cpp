// The features and extensions that the device has.

#include <ranges>

#include "driver/vulkan/device.h"
#include "support/error.h"

namespace lanewise::vulkan {
namespace {

// clang-format off
constexpr auto kFeatures = std::to_array<std::string_view>({
    "robustBufferAccess", "shaderUniformBufferArrayDynamicIndexing", "shaderStorageBufferArrayDynamicIndexing",
    "shaderUniformBufferArrayNonUniformIndexing", "shaderStorageBufferArrayNonUniformIndexing",
    "shaderFloat16", "shaderFloat64", "shaderInt8", "shaderInt16", "shaderInt64", "shaderIntegerDotProduct",
    "storageBuffer8BitAccess", "uniformAndStorageBuffer8BitAccess", "storagePushConstant8",
    "storageBuffer16BitAccess", "uniformAndStorageBuffer16BitAccess", "storagePushConstant16",
    "scalarBlockLayout", "uniformBufferStandardLayout",
    "shaderBufferInt64Atomics", "shaderSharedInt64Atomics",
    "shaderBufferFloat32Atomics", "shaderBufferFloat32AtomicAdd", "shaderSharedFloat32Atomics", "shaderSharedFloat32AtomicAdd",
    "shaderBufferFloat64Atomics", "shaderBufferFloat64AtomicAdd", "shaderSharedFloat64Atomics", "shaderSharedFloat64AtomicAdd",
    "vulkanMemoryModel", "vulkanMemoryModelDeviceScope", "shaderZeroInitializeWorkgroupMemory",
    "shaderSubgroupExtendedTypes", "subgroupBroadcastDynamicId", "subgroupSizeControl", "computeFullSubgroups",
    "timelineSemaphore", "synchronization2", "maintenance4",
});
// clang-format on

constexpr auto kExtensions = std::to_array<VkExtensionProperties>({
    {VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME, VK_EXT_SHADER_ATOMIC_FLOAT_SPEC_VERSION},
    {VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME, VK_EXT_SUBGROUP_SIZE_CONTROL_SPEC_VERSION},
    {VK_KHR_SHADER_NON_SEMANTIC_INFO_EXTENSION_NAME, VK_KHR_SHADER_NON_SEMANTIC_INFO_SPEC_VERSION},
});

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

// Visits nothing if it is another kind of structure.
template <class Header>
void for_each_feature(Header& header, const auto& visit) {
  const auto* structure = std::ranges::find(kStructures, header.sType, &FeatureStructure::type);
  if (structure == kStructures.end()) return;
  auto* flag = reinterpret_cast<std::conditional_t<std::is_const_v<Header>, const VkBool32, VkBool32>*>(&header + 1);
  for (const auto word : std::views::split(structure->members, ' ')) {
    const std::string_view name(word.begin(), word.end());
    visit(name, std::ranges::find(kFeatures, name) != kFeatures.end(), *flag++);
  }
}

}  // namespace

void check_features(const VkDeviceCreateInfo& info) {
  VkPhysicalDeviceFeatures2 core{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, const_cast<void*>(info.pNext)};
  if (info.pEnabledFeatures != nullptr) core.features = *info.pEnabledFeatures;
  for (const auto* link = reinterpret_cast<const VkBaseInStructure*>(&core); link != nullptr; link = link->pNext) {
    for_each_feature(*link, [](std::string_view name, bool is_supported, VkBool32 is_enabled) {
      if (is_supported || is_enabled == VK_FALSE) return;
      log(fmt::format("the feature {} is not supported", name));
      throw Failure{VK_ERROR_FEATURE_NOT_PRESENT};
    });
  }
}

void check_extensions(const VkDeviceCreateInfo& info) {
  for (const std::string_view name : std::span(info.ppEnabledExtensionNames, info.enabledExtensionCount)) {
    const auto is_named = [&](const VkExtensionProperties& extension) { return name == extension.extensionName; };
    if (std::ranges::none_of(kExtensions, is_named)) throw Failure{VK_ERROR_EXTENSION_NOT_PRESENT};
  }
}

VkResult EnumerateDeviceExtensionProperties(VkPhysicalDevice, const char* layer, uint32_t* count,
                                            VkExtensionProperties* out) {
  return layer != nullptr ? VK_ERROR_LAYER_NOT_PRESENT : enumerate(kExtensions, count, out);
}

void GetPhysicalDeviceFeatures2(VkPhysicalDevice, VkPhysicalDeviceFeatures2* features) {
  for_each_next(features, [](VkBaseOutStructure& link) {
    for_each_feature(link, [](std::string_view, bool is_supported, VkBool32& flag) { flag = VkBool32{is_supported}; });
  });
}

void GetPhysicalDeviceFeatures(VkPhysicalDevice physical, VkPhysicalDeviceFeatures* features) {
  VkPhysicalDeviceFeatures2 chain{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  GetPhysicalDeviceFeatures2(physical, &chain);
  *features = chain.features;
}

}  // namespace lanewise::vulkan
