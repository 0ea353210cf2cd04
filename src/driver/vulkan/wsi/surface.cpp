// Answers the queries that are the same for every kind of surface, and implements the headless surface.

#include "driver/vulkan/wsi/surface.h"

#include "graphics/raster/state.h"

namespace lanewise::vulkan {

// If a driver lacks a window system's extension, the loader passes it null or a surface of the loader's own, whose
// first word names the window system. So that they can be told from the loader's, this driver's surfaces start with a
// number that is no window system's.
struct SurfaceKHR {
  static constexpr uint32_t kOwnPlatform = 0x4c414e45;

  uint32_t platform = kOwnPlatform;
  std::unique_ptr<Surface> surface;
};

namespace {

constexpr VkImageUsageFlags kUsage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                                     VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
                                     VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT | VK_IMAGE_USAGE_STORAGE_BIT;

constexpr auto kFormats = std::to_array<VkSurfaceFormatKHR>({
    {VK_FORMAT_B8G8R8A8_SRGB, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR},
    {VK_FORMAT_B8G8R8A8_UNORM, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR},
});

struct HeadlessSurface : Surface {
  bool is_supported() const override { return true; }
  std::optional<VkExtent2D> extent() const override { return std::nullopt; }
  void show(const ImageState&) const override {}
};

// Stands for a surface of a window system that this driver lacks. Programs ask every device about their surface, so it
// answers all other queries as a headless surface would.
struct ForeignSurface final : HeadlessSurface {
  bool is_supported() const override { return false; }
};

}  // namespace

VkResult publish_surface(std::unique_ptr<Surface> surface, VkSurfaceKHR* out) {
  return publish(std::make_unique<SurfaceKHR>(SurfaceKHR{.surface = std::move(surface)}), out);
}

const Surface& surface_of(VkSurfaceKHR handle) {
  static const ForeignSurface kForeign;
  if (handle == nullptr || unwrap(handle)->platform != SurfaceKHR::kOwnPlatform) return kForeign;
  return *unwrap(handle)->surface;
}

VkResult CreateHeadlessSurfaceEXT(VkInstance, const VkHeadlessSurfaceCreateInfoEXT*, const VkAllocationCallbacks*,
                                  VkSurfaceKHR* out) {
  return publish_surface(std::make_unique<HeadlessSurface>(), out);
}

void DestroySurfaceKHR(VkInstance, VkSurfaceKHR surface, const VkAllocationCallbacks*) { destroy(surface); }

VkResult GetPhysicalDeviceSurfaceSupportKHR(VkPhysicalDevice, uint32_t, VkSurfaceKHR surface, VkBool32* out) {
  *out = VkBool32{surface_of(surface).is_supported()};
  return VK_SUCCESS;
}

VkResult GetPhysicalDeviceSurfaceCapabilitiesKHR(VkPhysicalDevice, VkSurfaceKHR surface,
                                                 VkSurfaceCapabilitiesKHR* out) {
  const std::optional<VkExtent2D> extent = surface_of(surface).extent();
  *out = {.minImageCount = 2,
          .currentExtent = extent.value_or(VkExtent2D{UINT32_MAX, UINT32_MAX}),
          .minImageExtent = extent.value_or(VkExtent2D{1, 1}),
          .maxImageExtent = extent.value_or(VkExtent2D{raster::kMaxExtent, raster::kMaxExtent}),
          .maxImageArrayLayers = 1,
          .supportedTransforms = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
          .currentTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
          .supportedCompositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR | VK_COMPOSITE_ALPHA_INHERIT_BIT_KHR,
          .supportedUsageFlags = kUsage};
  return VK_SUCCESS;
}

VkResult GetPhysicalDeviceSurfaceCapabilities2KHR(VkPhysicalDevice physical,
                                                  const VkPhysicalDeviceSurfaceInfo2KHR* info,
                                                  VkSurfaceCapabilities2KHR* out) {
  return GetPhysicalDeviceSurfaceCapabilitiesKHR(physical, info->surface, &out->surfaceCapabilities);
}

VkResult GetPhysicalDeviceSurfaceFormatsKHR(VkPhysicalDevice, VkSurfaceKHR, uint32_t* count, VkSurfaceFormatKHR* out) {
  return enumerate(kFormats, count, out);
}

VkResult GetPhysicalDeviceSurfaceFormats2KHR(VkPhysicalDevice, const VkPhysicalDeviceSurfaceInfo2KHR*, uint32_t* count,
                                             VkSurfaceFormat2KHR* out) {
  return enumerate(kFormats, count, out, &VkSurfaceFormat2KHR::surfaceFormat);
}

VkResult GetPhysicalDeviceSurfacePresentModesKHR(VkPhysicalDevice, VkSurfaceKHR, uint32_t* count,
                                                 VkPresentModeKHR* out) {
  return enumerate(std::array{VK_PRESENT_MODE_IMMEDIATE_KHR, VK_PRESENT_MODE_MAILBOX_KHR, VK_PRESENT_MODE_FIFO_KHR},
                   count, out);
}

VkResult GetPhysicalDevicePresentRectanglesKHR(VkPhysicalDevice physical, VkSurfaceKHR surface, uint32_t* count,
                                               VkRect2D* out) {
  VkSurfaceCapabilitiesKHR capabilities{};
  GetPhysicalDeviceSurfaceCapabilitiesKHR(physical, surface, &capabilities);
  return enumerate(std::array{VkRect2D{.extent = capabilities.maxImageExtent}}, count, out);
}

VkResult GetDeviceGroupPresentCapabilitiesKHR(VkDevice, VkDeviceGroupPresentCapabilitiesKHR* out) {
  *out = {out->sType, out->pNext, {1}, VK_DEVICE_GROUP_PRESENT_MODE_LOCAL_BIT_KHR};
  return VK_SUCCESS;
}

VkResult GetDeviceGroupSurfacePresentModesKHR(VkDevice, VkSurfaceKHR, VkDeviceGroupPresentModeFlagsKHR* out) {
  *out = VK_DEVICE_GROUP_PRESENT_MODE_LOCAL_BIT_KHR;
  return VK_SUCCESS;
}

}  // namespace lanewise::vulkan
