// Declares what every file of the driver needs: the prototypes of Vulkan's commands, the conversions between handles
// and objects, and helpers for the API's conventions.
#pragma once

#include <vulkan/vk_icd.h>
#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>

#include "driver/vulkan/wsi/platforms.h"

namespace lanewise::vulkan {

// This declares each Vulkan command without its `vk` prefix. The symbols are weak, so a command that no file defines
// has a null address.
#include "vulkan_tables/prototypes.inc"

// A command throws this to return an error code to the program.
struct Failure {
  VkResult result;
};

// Returns the result code for the exception that is being handled, and logs the exception's message if it has one.
VkResult result_of_exception(VkResult for_bad_input) noexcept;

// Returns an error if there is one among the results, and otherwise prefers any other code to VK_SUCCESS.
inline VkResult worst_of(std::span<const VkResult> results) {
  const auto [least, greatest] = std::ranges::minmax(results);
  return least < VK_SUCCESS ? least : greatest;
}

// The loader keeps its dispatch table in the first word of an instance, device, queue or command buffer. So this must
// be their first base class, and they can have no virtual functions.
struct Dispatchable {
  VK_LOADER_DATA loader_data{ICD_LOADER_MAGIC};
};

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define LANEWISE_HANDLE(Name)                                                      \
  struct Name;                                                                     \
  inline Name* unwrap(Vk##Name handle) { return reinterpret_cast<Name*>(handle); } \
  inline Vk##Name handle_of(Name* object) { return reinterpret_cast<Vk##Name>(object); }

LANEWISE_HANDLE(Instance)
LANEWISE_HANDLE(PhysicalDevice)
LANEWISE_HANDLE(Device)
LANEWISE_HANDLE(Queue)
LANEWISE_HANDLE(DeviceMemory)
LANEWISE_HANDLE(Buffer)
LANEWISE_HANDLE(DescriptorSetLayout)
LANEWISE_HANDLE(DescriptorPool)
LANEWISE_HANDLE(DescriptorSet)
LANEWISE_HANDLE(PipelineLayout)
LANEWISE_HANDLE(ShaderModule)
LANEWISE_HANDLE(Pipeline)
LANEWISE_HANDLE(CommandPool)
LANEWISE_HANDLE(CommandBuffer)
LANEWISE_HANDLE(BufferView)
LANEWISE_HANDLE(Image)
LANEWISE_HANDLE(ImageView)
LANEWISE_HANDLE(Sampler)
LANEWISE_HANDLE(DescriptorUpdateTemplate)
LANEWISE_HANDLE(PipelineCache)
LANEWISE_HANDLE(QueryPool)
LANEWISE_HANDLE(Event)
LANEWISE_HANDLE(Fence)
LANEWISE_HANDLE(Semaphore)
LANEWISE_HANDLE(PrivateDataSlot)
LANEWISE_HANDLE(RenderPass)
LANEWISE_HANDLE(Framebuffer)
LANEWISE_HANDLE(SurfaceKHR)
LANEWISE_HANDLE(SwapchainKHR)
// NOLINTEND(bugprone-macro-parentheses)
#undef LANEWISE_HANDLE

// Hands a new object over to the program, which owns it until it is passed to destroy().
template <class Object, class Handle>
VkResult publish(std::unique_ptr<Object> object, Handle* handle) {
  *handle = handle_of(object.release());
  return VK_SUCCESS;
}

void forget_private_data(const void* object);

template <class Handle>
void destroy(Handle handle) {
  forget_private_data(handle);
  delete unwrap(handle);
}

// Returns the structure of this type in a pNext chain, or null if there is none.
template <class Extension>
auto* find_next(const void* chain, VkStructureType type) {
  const auto* link = static_cast<const VkBaseInStructure*>(chain);
  while (link != nullptr && link->sType != type) link = link->pNext;
  return reinterpret_cast<const Extension*>(link);
}

void for_each_next(void* chain, const std::invocable<VkBaseOutStructure&> auto& fill) {
  for (auto* link = static_cast<VkBaseOutStructure*>(chain); link != nullptr; link = link->pNext) fill(*link);
}

// Sets the members of the structure of this type in a pNext chain, if there is one.
template <class Extension>
void fill_next(void* chain, VkStructureType type, auto... members) {
  for_each_next(chain, [&](VkBaseOutStructure& link) {
    if (link.sType == type) reinterpret_cast<Extension&>(link) = {type, link.pNext, members...};
  });
}

// Copies as much of the text as fits. The field must be an array of zeros, which then end the string.
void set_text(auto& field, std::string_view text) { std::ranges::copy(text.substr(0, std::size(field) - 1), field); }

// Implements Vulkan's convention for lists. If `out` is null, it only sets the count. Otherwise it copies as many items
// as fit, each into the given member of an element of `out`.
template <class Items, class Item, class Member = std::identity>
VkResult enumerate(const Items& items, uint32_t* count, Item* out, Member member = {}) {
  const auto available = static_cast<uint32_t>(std::size(items));
  *count = out != nullptr ? std::min(*count, available) : available;
  for (uint32_t i = 0; out != nullptr && i < *count; ++i) std::invoke(member, out[i]) = items[i];
  return *count < available ? VK_INCOMPLETE : VK_SUCCESS;
}

}  // namespace lanewise::vulkan
