#include "cli/doctor/probes.h"

#include <CL/cl.h>
#include <dlfcn.h>
#include <vulkan/vulkan_core.h>

#include "runtime/driver_environment.h"
#include "support/error.h"
#include "support/shared_library.h"

// Finds a function in the library `loader`, with the type that its header gives it.
#define LOADED(name) loader.find<decltype(name)>(#name)

namespace lanewise::cli {
namespace {

// No machine has more devices, platforms or layers than this, so each list is asked for only once.
constexpr uint32_t kMaxListed = 64;

std::string path_of_library_with(auto* function) {
  Dl_info library{};
  dladdr(reinterpret_cast<const void*>(function), &library);
  return library.dli_fname;
}

template <class Item>
std::vector<Item> vulkan_list(auto parent, VkResult (*enumerate)(decltype(parent), uint32_t*, Item*)) {
  uint32_t count = kMaxListed;
  std::vector<Item> items(count);
  if (enumerate(parent, &count, items.data()) < VK_SUCCESS) count = 0;
  items.resize(count);
  return items;
}

template <class Item>
std::vector<Item> opencl_list(const auto& enumerate) {
  cl_uint count = 0;
  std::vector<Item> items(kMaxListed);
  if (enumerate(kMaxListed, items.data(), &count) != CL_SUCCESS) count = 0;
  items.resize(std::min(count, kMaxListed));
  return items;
}

Offer::Device describe(const SharedLibrary& loader, VkPhysicalDevice device) {
  VkPhysicalDeviceSubgroupProperties subgroups{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
  VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &subgroups};
  LOADED(vkGetPhysicalDeviceProperties2)(device, &all);
  const uint32_t version = all.properties.apiVersion;
  return {all.properties.deviceName, fmt::format("Vulkan {}.{}, subgroup size {}", VK_API_VERSION_MAJOR(version),
                                                 VK_API_VERSION_MINOR(version), subgroups.subgroupSize)};
}

Offer::Device describe(const SharedLibrary& loader, cl_device_id device) {
  const auto text_of = [&](cl_device_info what) {
    std::array<char, 1024> text{};
    LOADED(clGetDeviceInfo)(device, what, text.size() - 1, text.data(), nullptr);
    return std::string(text.data());
  };
  return {text_of(CL_DEVICE_NAME), text_of(CL_DEVICE_VERSION)};
}

}  // namespace

Offer probe_vulkan() {
  const SharedLibrary loader(kVulkanLoader, "Vulkan");
  Offer offer{path_of_library_with(LOADED(vkCreateInstance))};
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_1};
  const VkInstanceCreateInfo request{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
  VkInstance instance = VK_NULL_HANDLE;
  if (LOADED(vkCreateInstance)(&request, nullptr, &instance) != VK_SUCCESS) return offer;
  const std::vector<VkPhysicalDevice> devices = vulkan_list(instance, LOADED(vkEnumeratePhysicalDevices));
  for (VkPhysicalDevice device : devices) offer.devices.push_back(describe(loader, device));
  if (!devices.empty()) {
    for (const VkLayerProperties& layer : vulkan_list(devices[0], LOADED(vkEnumerateDeviceLayerProperties)))
      offer.layers.emplace_back(layer.layerName);
  }
  LOADED(vkDestroyInstance)(instance, nullptr);
  return offer;
}

Offer probe_opencl() {
  const SharedLibrary loader(kOpenClLoader, "OpenCL");
  Offer offer{path_of_library_with(LOADED(clGetPlatformIDs))};
  for (cl_platform_id platform : opencl_list<cl_platform_id>(LOADED(clGetPlatformIDs))) {
    const auto enumerate = std::bind_front(LOADED(clGetDeviceIDs), platform, CL_DEVICE_TYPE_ALL);
    for (cl_device_id device : opencl_list<cl_device_id>(enumerate)) offer.devices.push_back(describe(loader, device));
  }
  return offer;
}

}  // namespace lanewise::cli
