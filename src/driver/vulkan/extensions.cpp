#include "driver/vulkan/device.h"

namespace lanewise::vulkan {
namespace {

#define EXTENSION(NAME) {VK_##NAME##_EXTENSION_NAME, VK_##NAME##_SPEC_VERSION}

constexpr auto kOfInstances = std::to_array<VkExtensionProperties>({
    EXTENSION(EXT_HEADLESS_SURFACE),
    EXTENSION(KHR_DEVICE_GROUP_CREATION),
    EXTENSION(KHR_EXTERNAL_FENCE_CAPABILITIES),
    EXTENSION(KHR_EXTERNAL_MEMORY_CAPABILITIES),
    EXTENSION(KHR_EXTERNAL_SEMAPHORE_CAPABILITIES),
    EXTENSION(KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2),
    EXTENSION(KHR_GET_SURFACE_CAPABILITIES_2),
    EXTENSION(KHR_SURFACE),
    EXTENSION(KHR_XCB_SURFACE),
    EXTENSION(KHR_XLIB_SURFACE),
});

// Many are part of Vulkan 1.3, but programs still ask for them by name.
constexpr auto kOfDevices = std::to_array<VkExtensionProperties>({
    EXTENSION(EXT_DESCRIPTOR_INDEXING),
    EXTENSION(EXT_EXTENDED_DYNAMIC_STATE),
    EXTENSION(EXT_EXTENDED_DYNAMIC_STATE_2),
    EXTENSION(EXT_HOST_QUERY_RESET),
    EXTENSION(EXT_IMAGE_ROBUSTNESS),
    EXTENSION(EXT_INLINE_UNIFORM_BLOCK),
    EXTENSION(EXT_MULTI_DRAW),
    EXTENSION(EXT_PIPELINE_CREATION_CACHE_CONTROL),
    EXTENSION(EXT_PIPELINE_CREATION_FEEDBACK),
    EXTENSION(EXT_PRIVATE_DATA),
    EXTENSION(EXT_ROBUSTNESS_2),
    EXTENSION(EXT_SCALAR_BLOCK_LAYOUT),
    EXTENSION(EXT_SEPARATE_STENCIL_USAGE),
    EXTENSION(EXT_SHADER_ATOMIC_FLOAT),
    EXTENSION(EXT_SHADER_ATOMIC_FLOAT_2),
    EXTENSION(EXT_SHADER_DEMOTE_TO_HELPER_INVOCATION),
    EXTENSION(EXT_SHADER_IMAGE_ATOMIC_INT64),
    EXTENSION(EXT_SHADER_SUBGROUP_BALLOT),
    EXTENSION(EXT_SHADER_SUBGROUP_VOTE),
    EXTENSION(EXT_SUBGROUP_SIZE_CONTROL),
    EXTENSION(EXT_TEXEL_BUFFER_ALIGNMENT),
    EXTENSION(EXT_TOOLING_INFO),
    EXTENSION(EXT_VERTEX_ATTRIBUTE_DIVISOR),
    EXTENSION(KHR_16BIT_STORAGE),
    EXTENSION(KHR_8BIT_STORAGE),
    EXTENSION(KHR_BIND_MEMORY_2),
    EXTENSION(KHR_BUFFER_DEVICE_ADDRESS),
    EXTENSION(KHR_COPY_COMMANDS_2),
    EXTENSION(KHR_CREATE_RENDERPASS_2),
    EXTENSION(KHR_DEDICATED_ALLOCATION),
    EXTENSION(KHR_DEPTH_STENCIL_RESOLVE),
    EXTENSION(KHR_DESCRIPTOR_UPDATE_TEMPLATE),
    EXTENSION(KHR_DEVICE_GROUP),
    EXTENSION(KHR_DRAW_INDIRECT_COUNT),
    EXTENSION(KHR_DRIVER_PROPERTIES),
    EXTENSION(KHR_DYNAMIC_RENDERING),
    EXTENSION(KHR_FORMAT_FEATURE_FLAGS_2),
    EXTENSION(KHR_GET_MEMORY_REQUIREMENTS_2),
    EXTENSION(KHR_IMAGE_FORMAT_LIST),
    EXTENSION(KHR_IMAGELESS_FRAMEBUFFER),
    EXTENSION(KHR_MAINTENANCE_1),
    EXTENSION(KHR_MAINTENANCE_2),
    EXTENSION(KHR_MAINTENANCE_3),
    EXTENSION(KHR_MAINTENANCE_4),
    EXTENSION(KHR_MULTIVIEW),
    EXTENSION(KHR_PIPELINE_EXECUTABLE_PROPERTIES),
    EXTENSION(KHR_PUSH_DESCRIPTOR),
    EXTENSION(KHR_RELAXED_BLOCK_LAYOUT),
    EXTENSION(KHR_SAMPLER_MIRROR_CLAMP_TO_EDGE),
    EXTENSION(KHR_SEPARATE_DEPTH_STENCIL_LAYOUTS),
    EXTENSION(KHR_SHADER_ATOMIC_INT64),
    EXTENSION(KHR_SHADER_DRAW_PARAMETERS),
    EXTENSION(KHR_SHADER_FLOAT16_INT8),
    EXTENSION(KHR_SHADER_FLOAT_CONTROLS),
    EXTENSION(KHR_SHADER_INTEGER_DOT_PRODUCT),
    EXTENSION(KHR_SHADER_NON_SEMANTIC_INFO),
    EXTENSION(KHR_SHADER_SUBGROUP_EXTENDED_TYPES),
    EXTENSION(KHR_SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW),
    EXTENSION(KHR_SHADER_TERMINATE_INVOCATION),
    EXTENSION(KHR_SPIRV_1_4),
    EXTENSION(KHR_STORAGE_BUFFER_STORAGE_CLASS),
    EXTENSION(KHR_SWAPCHAIN),
    EXTENSION(KHR_SWAPCHAIN_MUTABLE_FORMAT),
    EXTENSION(KHR_SYNCHRONIZATION_2),
    EXTENSION(KHR_TIMELINE_SEMAPHORE),
    EXTENSION(KHR_UNIFORM_BUFFER_STANDARD_LAYOUT),
    EXTENSION(KHR_VARIABLE_POINTERS),
    EXTENSION(KHR_VULKAN_MEMORY_MODEL),
    EXTENSION(KHR_ZERO_INITIALIZE_WORKGROUP_MEMORY),
    {"VK_EXT_shader_replicated_composites", 1},
    {"VK_KHR_shader_expect_assume", 1},
    {"VK_KHR_shader_maximal_reconvergence", 1},
    {"VK_KHR_shader_subgroup_rotate", 2},
});

#undef EXTENSION

bool lists(std::span<const VkExtensionProperties> extensions, std::string_view name) {
  return std::ranges::any_of(extensions, [&](const VkExtensionProperties& each) { return name == each.extensionName; });
}

Extensions enable(std::span<const VkExtensionProperties> available, std::span<const char* const> names) {
  if (!std::ranges::all_of(names, [&](const char* name) { return lists(available, name); })) {
    throw Failure{VK_ERROR_EXTENSION_NOT_PRESENT};
  }
  return {names.begin(), names.end()};
}

}  // namespace

bool is_device_extension(std::string_view name) { return lists(kOfDevices, name); }

Extensions enable_extensions(const VkInstanceCreateInfo& info) {
  return enable(kOfInstances, {info.ppEnabledExtensionNames, info.enabledExtensionCount});
}

Extensions enable_extensions(const VkDeviceCreateInfo& info) {
  return enable(kOfDevices, {info.ppEnabledExtensionNames, info.enabledExtensionCount});
}

VkResult EnumerateInstanceExtensionProperties(const char* layer, uint32_t* count, VkExtensionProperties* out) {
  return layer != nullptr ? VK_ERROR_LAYER_NOT_PRESENT : enumerate(kOfInstances, count, out);
}

VkResult EnumerateDeviceExtensionProperties(VkPhysicalDevice, const char* layer, uint32_t* count,
                                            VkExtensionProperties* out) {
  return layer != nullptr ? VK_ERROR_LAYER_NOT_PRESENT : enumerate(kOfDevices, count, out);
}

}  // namespace lanewise::vulkan
