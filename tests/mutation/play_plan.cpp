// play_plan PLAN.json RESULT.json carries out a plan from plan.py, and writes the words of the plan's result. It uses
// whichever Vulkan or OpenCL driver the environment gives it. With "validates" in the plan, it turns on Vulkan's
// validation layer and prints what that objects to.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <sstream>

#include "host/picture.h"

namespace lanewise::host {
namespace {

using Json = nlohmann::json;

size_t bytes_of(const Json& memory) { return memory["size"].get<size_t>() * sizeof(uint32_t); }

std::string contents_of(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

// Records all of a plan's commands in one command buffer. Each pipeline gets the name of its kernel.
class VulkanPlayer {
 public:
  explicit VulkanPlayer(const Json& plan)
      : plan_(plan),
        session_({.manifest = manifest(),
                  .validates = plan.contains("validates"),
                  .instance_extensions = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME}}) {
    for (const Json& memory : plan["memories"])
      memories_.push_back(memory.contains("width") ? make_image(memory) : make_buffer(memory));
  }

  Words run() {
    session_.run(session_.record([&](VkCommandBuffer commands) {
      for (const Json& command : plan_["commands"]) record(commands, command);
    }));
    const Memory& result = memories_.at(plan_["result"]);
    const size_t size = result.bytes / sizeof(uint32_t);
    const Words words = result.picture ? result.picture->read(size) : Words(map(result), map(result) + size);
    for (const std::string& complaint : session_.close()) std::cout << complaint << '\n';
    return words;
  }

 private:
  struct Memory {
    size_t bytes = 0;
    VkBuffer buffer = nullptr;
    VkDeviceMemory memory = nullptr;
    std::optional<Picture> picture;
    mutable void* mapped = nullptr;
  };

  static std::string manifest() {
    const char* const path = std::getenv("VK_DRIVER_FILES");  // NOLINT(concurrency-mt-unsafe): there is one thread
    if (path == nullptr) throw std::runtime_error("VK_DRIVER_FILES must name a driver");
    return path;
  }

  uint32_t* map(const Memory& it) const {
    if (it.mapped == nullptr) check(vkMapMemory(session_.device, it.memory, 0, VK_WHOLE_SIZE, 0, &it.mapped));
    return static_cast<uint32_t*>(it.mapped);
  }

  Memory make_image(const Json& memory) {
    const Picture picture(session_,
                          {.extent = {memory["width"], memory["height"], 1}, .usage = VK_IMAGE_USAGE_STORAGE_BIT});
    if (memory.contains("words")) picture.write(memory["words"].get<Words>());
    return {.bytes = bytes_of(memory), .picture = picture};
  }

  // Session::make_buffer() would write the buffer, which would hide a read of scratch memory that nothing wrote.
  Memory make_buffer(const Json& memory) {
    constexpr VkBufferUsageFlags kUsage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                          VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
                                          VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    Memory made{.bytes = bytes_of(memory)};
    made.buffer = session_.make(vkCreateBuffer, vkDestroyBuffer,
                                {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, made.bytes, kUsage});
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(session_.device, made.buffer, &needs);
    made.memory = session_.make_memory(needs.size);
    check(vkBindBufferMemory(session_.device, made.buffer, made.memory, 0));
    if (memory.contains("words")) std::ranges::copy(memory["words"].get<Words>(), map(made));
    return made;
  }

  Pipeline make_pipeline(const Json& dispatch) {
    std::vector<Binding> bindings;
    for (const size_t index : dispatch["memories"]) {
      const Memory& it = memories_.at(index);
      bindings.push_back(it.picture ? it.picture->stored()
                                    : Binding{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, {}, {{it.buffer, 0, it.bytes}}});
    }
    const std::string kernel = dispatch["kernel"];
    const std::string bytes = contents_of(plan_["modules"][kernel]);
    Words spirv(bytes.size() / sizeof(uint32_t));
    std::memcpy(spirv.data(), bytes.data(), std::span(spirv).size_bytes());
    const Pipeline pipeline =
        session_.make_pipeline(spirv, session_.make_layout(bindings, VK_SHADER_STAGE_COMPUTE_BIT));
    const VkDebugUtilsObjectNameInfoEXT name{VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, nullptr,
                                             VK_OBJECT_TYPE_PIPELINE, reinterpret_cast<uint64_t>(pipeline.handle),
                                             kernel.c_str()};
    const auto set_name = reinterpret_cast<PFN_vkSetDebugUtilsObjectNameEXT>(
        vkGetInstanceProcAddr(session_.instance, "vkSetDebugUtilsObjectNameEXT"));
    check(set_name(session_.device, &name));
    return pipeline;
  }

  void record_dispatch(VkCommandBuffer commands, const Json& dispatch) {
    Words push;
    for (const size_t index : dispatch["addresses"]) {
      const VkBufferDeviceAddressInfo info{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr,
                                           memories_.at(index).buffer};
      const VkDeviceAddress address = vkGetBufferDeviceAddress(session_.device, &info);
      push.insert(push.end(), {static_cast<uint32_t>(address), static_cast<uint32_t>(address >> 32)});
    }
    for (const uint32_t number : dispatch["numbers"]) push.push_back(number);
    make_pipeline(dispatch).bind(commands, push);
    if (dispatch.contains("indirect")) {
      vkCmdDispatchIndirect(commands, memories_.at(dispatch["indirect"]).buffer, 0);
    } else {
      vkCmdDispatch(commands, dispatch["groups"][0], dispatch["groups"][1], 1);
    }
  }

  void record(VkCommandBuffer commands, const Json& command) {
    const std::string action = command["do"];
    if (action == "dispatch") record_dispatch(commands, command);
    if (action == "barrier") barrier(commands);
    if (action == "clear") vkCmdFillBuffer(commands, memories_.at(command["target"]).buffer, 0, VK_WHOLE_SIZE, 0);
    if (action == "copy") {
      const Memory& source = memories_.at(command["source"]);
      const VkBufferCopy all{.size = source.bytes};
      vkCmdCopyBuffer(commands, source.buffer, memories_.at(command["target"]).buffer, 1, &all);
    }
  }

  const Json& plan_;
  Session session_;
  std::vector<Memory> memories_;
};

void require(cl_int status) {
  if (status != CL_SUCCESS) throw std::runtime_error("OpenCL error " + std::to_string(status));
}

// Calls one of OpenCL's functions that return an object, and whose last parameter receives the status.
template <class Function, class... Arguments>
auto create(Function function, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  auto* const made = function(arguments..., &status);
  require(status);
  return made;
}

// Enqueues a plan's commands on a queue that is out of order. Its objects last until the process ends.
class OpenClPlayer {
 public:
  explicit OpenClPlayer(const Json& plan) : plan_(plan) {
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    require(clGetPlatformIDs(1, &platform, nullptr));
    require(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
    context_ = create(clCreateContext, nullptr, 1, &device, nullptr, nullptr);
    queue_ = create(clCreateCommandQueue, context_, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    const std::string source = plan["source"];
    const char* text = source.c_str();
    program_ = create(clCreateProgramWithSource, context_, 1, &text, nullptr);
    require(clBuildProgram(program_, 1, &device, "", nullptr, nullptr));
    for (const Json& memory : plan["memories"]) memories_.push_back(make_memory(memory));
  }

  Words run() {
    for (const Json& command : plan_["commands"]) enqueue(command);
    require(clFinish(queue_));
    const size_t index = plan_["result"];
    const Json& result = plan_["memories"][index];
    Words words(result["size"].get<size_t>());
    if (result.contains("width")) {
      const std::array<size_t, 3> origin{};
      const std::array<size_t, 3> region = {result["width"], result["height"], 1};
      require(clEnqueueReadImage(queue_, memories_[index], CL_TRUE, origin.data(), region.data(), 0, 0, words.data(), 0,
                                 nullptr, nullptr));
    } else {
      require(clEnqueueReadBuffer(queue_, memories_[index], CL_TRUE, 0, bytes_of(result), words.data(), 0, nullptr,
                                  nullptr));
    }
    return words;
  }

 private:
  cl_mem make_memory(const Json& memory) const {
    Words words = memory.value("words", Words());
    const cl_mem_flags flags = words.empty() ? CL_MEM_READ_WRITE : CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR;
    void* const contents = words.empty() ? nullptr : words.data();
    if (!memory.contains("width")) return create(clCreateBuffer, context_, flags, bytes_of(memory), contents);
    const cl_image_format format{CL_R, CL_FLOAT};
    const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, memory["width"], memory["height"]};
    return create(clCreateImage, context_, flags, &format, &shape, contents);
  }

  void enqueue_dispatch(const Json& dispatch) {
    cl_kernel kernel = create(clCreateKernel, program_, dispatch["kernel"].get<std::string>().c_str());
    cl_uint argument = 0;
    for (const size_t index : dispatch["memories"])
      require(clSetKernelArg(kernel, argument++, sizeof(cl_mem), static_cast<const void*>(&memories_.at(index))));
    for (const uint32_t number : dispatch["numbers"])
      require(clSetKernelArg(kernel, argument++, sizeof(number), &number));
    const std::array<size_t, 2> local = dispatch["local"];
    const std::array<size_t, 2> groups = dispatch["groups"];
    const std::array global = {local[0] * groups[0], local[1] * groups[1]};
    require(clEnqueueNDRangeKernel(queue_, kernel, 2, nullptr, global.data(), local.data(), 0, nullptr, nullptr));
  }

  void enqueue(const Json& command) {
    const std::string action = command["do"];
    if (action == "dispatch") {
      enqueue_dispatch(command);
    } else if (action == "barrier") {
      require(clEnqueueBarrierWithWaitList(queue_, 0, nullptr, nullptr));
    } else if (action == "clear") {
      const size_t index = command["target"];
      const uint32_t zero = 0;
      require(clEnqueueFillBuffer(queue_, memories_.at(index), &zero, sizeof(zero), 0,
                                  bytes_of(plan_["memories"][index]), 0, nullptr, nullptr));
    } else {
      throw std::runtime_error("only a plan for Vulkan can " + action);
    }
  }

  const Json& plan_;
  cl_context context_ = nullptr;
  cl_command_queue queue_ = nullptr;
  cl_program program_ = nullptr;
  std::vector<cl_mem> memories_;
};

}  // namespace
}  // namespace lanewise::host

int main(int count, char** arguments) try {
  using namespace lanewise::host;
  if (count != 3) throw std::runtime_error("usage: play_plan PLAN.json RESULT.json");
  const Json plan = Json::parse(std::ifstream(arguments[1]));
  std::ofstream(arguments[2]) << Json(plan.contains("source") ? OpenClPlayer(plan).run() : VulkanPlayer(plan).run());
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
