// This small Vulkan client serves the benchmark and the driver's tests. It reaches any driver through Khronos's loader.
#pragma once

#include <vulkan/vulkan.h>

#include <functional>
#include <mutex>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace lanewise::host {

class Error : public std::runtime_error {
 public:
  explicit Error(VkResult failure) : runtime_error("Vulkan error " + std::to_string(failure)), result(failure) {}
  VkResult result;
};

void check(VkResult result);

using Words = std::vector<uint32_t>;

// Holds the descriptors of one binding. Only the list that suits its type is used.
struct Binding {
  VkDescriptorType type;
  std::vector<VkDescriptorImageInfo> images;
  std::vector<VkDescriptorBufferInfo> buffers;
  std::vector<VkBufferView> texels;

  uint32_t count() const { return static_cast<uint32_t>(images.size() + buffers.size() + texels.size()); }
};

struct Buffer {
  VkBuffer handle = nullptr;
  std::span<uint32_t> words;

  VkDescriptorBufferInfo whole() const { return {handle, 0, VK_WHOLE_SIZE}; }
};

struct PipelineOptions {
  uint32_t subgroup_size = 0;  // 0 leaves the size to the driver
  const VkSpecializationInfo* specialization = nullptr;
  bool has_dynamic_offsets = false;
  VkPipelineCache cache = nullptr;
  VkPipelineCreateFlags flags = 0;
};

struct Pipeline {
  VkPipeline handle = nullptr;
  VkPipelineLayout layout = nullptr;
  VkDescriptorSetLayout set_layout = nullptr;
  VkDescriptorSet set = nullptr;
  VkShaderStageFlags stages = VK_SHADER_STAGE_COMPUTE_BIT;
  uint32_t set_count = 1;  // the number of set indices at which the same set is bound

  void bind(VkCommandBuffer commands, std::span<const uint32_t> push = {},
            std::span<const uint32_t> offsets = {}) const;
};

struct SessionOptions {
  std::string manifest;
  bool validates = false;  // whether Khronos's validation layer is on
  bool is_robust = false;
  std::vector<const char*> extensions;
  void* extension_features = nullptr;  // a chain of feature structures; all that the device supports is enabled
  std::vector<const char*> instance_extensions;
};

// A session owns a device, with all its features enabled, and every object made on it. Any thread may make objects and
// record commands.
class Session {
 public:
  explicit Session(const SessionOptions& options);

  VkDeviceMemory make_memory(VkDeviceSize size);
  Buffer make_buffer(std::span<const uint32_t> contents);
  VkShaderModule make_module(std::span<const uint32_t> spirv);
  void write_descriptors(VkDescriptorSet set, uint32_t number, const Binding& binding) const;
  // These two make a pipeline's layout and its descriptor set, but not yet the pipeline itself.
  Pipeline make_layout(const VkDescriptorSetLayoutCreateInfo& set, VkShaderStageFlags stages, uint32_t set_count = 1);
  // A binding that has no descriptors is left out of the layout.
  Pipeline make_layout(const std::vector<Binding>& bindings, VkShaderStageFlags stages, uint32_t set_count = 1);

  Pipeline make_pipeline(std::span<const uint32_t> spirv, Pipeline layout, const PipelineOptions& options = {});
  // The caller must then write or push the descriptors.
  Pipeline make_pipeline(std::span<const uint32_t> spirv, const VkDescriptorSetLayoutCreateInfo& set,
                         const PipelineOptions& options = {});
  // The buffers are bound in order, in set 0.
  Pipeline make_pipeline(std::span<const uint32_t> spirv, std::span<const VkDescriptorBufferInfo> buffers,
                         const PipelineOptions& options = {});
  VkCommandBuffer record(const std::function<void(VkCommandBuffer)>& commands,
                         VkCommandBufferLevel level = VK_COMMAND_BUFFER_LEVEL_PRIMARY);
  void run(VkCommandBuffer commands) const;

  // Makes an object that lasts as long as the session.
  template <class Info, class Handle>
  Handle make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
              void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*), const Info& info) {
    Handle handle = nullptr;
    check(create(device, &info, nullptr, &handle));
    cleanup_.add([=, this] { destroy(device, handle, nullptr); });
    return handle;
  }

  void at_close(std::function<void()> step) { cleanup_.add(std::move(step)); }
  // Destroys everything, and returns what the validation layer has objected to.
  std::vector<std::string> close();

  VkInstance instance = nullptr;
  VkPhysicalDevice physical = nullptr;
  VkDevice device = nullptr;
  VkQueue queue = nullptr;  // the queue of the first family; the device has one queue in each family

 private:
  class Cleanup {
   public:
    ~Cleanup() { run(); }
    void add(std::function<void()> step);
    void run();

   private:
    std::mutex mutex_;
    std::vector<std::function<void()>> steps_;
  };

  void create_instance(const SessionOptions& options);
  void create_device(const SessionOptions& options);
  VkDescriptorSet make_set(VkDescriptorSetLayout layout, std::span<const VkDescriptorSetLayoutBinding> bindings);

  std::vector<std::string> complaints_;
  Cleanup cleanup_;
};

// Makes all earlier writes visible to all later commands, and to the host.
void barrier(VkCommandBuffer commands);
void barrier(VkCommandBuffer commands, const VkImageMemoryBarrier& change);

}  // namespace lanewise::host
