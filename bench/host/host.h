// A small Vulkan client, for the benchmark and the driver's tests. It reaches any driver through Khronos's loader.
#pragma once

#include <vulkan/vulkan.h>

#include <functional>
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

struct Buffer {
  VkBuffer handle = nullptr;
  std::span<uint32_t> words;
};

struct PipelineOptions {
  uint32_t subgroup_size = 0;  // 0 for the driver's own
  const VkSpecializationInfo* specialization = nullptr;
  bool has_dynamic_offsets = false;
};

struct Pipeline {
  VkPipeline handle = nullptr;
  VkPipelineLayout layout = nullptr;
  VkDescriptorSet set = nullptr;

  void bind(VkCommandBuffer commands, std::span<const uint32_t> push = {},
            std::span<const uint32_t> offsets = {}) const;
};

struct SessionOptions {
  std::string manifest;
  bool validates = false;  // with Khronos's layer
  bool is_robust = false;
};

// A device with all its features, and everything made on it.
class Session {
 public:
  explicit Session(const SessionOptions& options);

  Buffer make_buffer(std::span<const uint32_t> contents);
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
    cleanup_.steps.emplace_back([=, this] { destroy(device, handle, nullptr); });
    return handle;
  }

  // Destroys everything, and returns what the validation layer has objected to.
  std::vector<std::string> close();

  VkPhysicalDevice physical = nullptr;
  VkDevice device = nullptr;
  VkQueue queue = nullptr;

 private:
  struct Cleanup {
    std::vector<std::function<void()>> steps;
    void run();
    ~Cleanup() { run(); }
  };

  void create_instance(const SessionOptions& options);
  void create_device(const SessionOptions& options);

  VkCommandPool pool_ = nullptr;
  std::vector<std::string> complaints_;
  Cleanup cleanup_;
};

// Makes all earlier writes visible to all later commands, and to the host.
void barrier(VkCommandBuffer commands);

}  // namespace lanewise::host
