// Implements private data slots. Few programs use them, so the data is kept in a separate table and not in each object.

#include <atomic>
#include <map>
#include <mutex>

#include "driver/vulkan/common.h"

namespace lanewise::vulkan {

struct PrivateDataSlot {};

namespace {

// Holds the values of all private data slots, by slot and then by object handle.
struct Registry {
  std::mutex mutex;
  std::map<VkPrivateDataSlot, std::map<uint64_t, uint64_t>> slots;
  std::atomic<bool> is_used = false;
};

// The registry is never destroyed, because a program may destroy its objects in its own static destructors.
Registry& registry() {
  static auto* const all = new Registry;
  return *all;
}

}  // namespace

void forget_private_data(const void* object) {
  if (!registry().is_used) return;
  const std::scoped_lock lock(registry().mutex);
  registry().slots.erase(static_cast<VkPrivateDataSlot>(const_cast<void*>(object)));
  for (auto& [slot, data] : registry().slots) data.erase(reinterpret_cast<uint64_t>(object));
}

VkResult CreatePrivateDataSlot(VkDevice, const VkPrivateDataSlotCreateInfo*, const VkAllocationCallbacks*,
                               VkPrivateDataSlot* out) {
  registry().is_used = true;
  return publish(std::make_unique<PrivateDataSlot>(), out);
}

void DestroyPrivateDataSlot(VkDevice, VkPrivateDataSlot slot, const VkAllocationCallbacks*) { destroy(slot); }

VkResult SetPrivateData(VkDevice, VkObjectType, uint64_t object, VkPrivateDataSlot slot, uint64_t data) {
  const std::scoped_lock lock(registry().mutex);
  registry().slots[slot][object] = data;
  return VK_SUCCESS;
}

void GetPrivateData(VkDevice, VkObjectType, uint64_t object, VkPrivateDataSlot slot, uint64_t* data) {
  const std::scoped_lock lock(registry().mutex);
  const auto& all = registry().slots[slot];
  *data = all.contains(object) ? all.at(object) : 0;
}

}  // namespace lanewise::vulkan
