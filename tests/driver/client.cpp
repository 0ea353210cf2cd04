#include "driver/client.h"

#include "frontend/glsl/source.h"

namespace lanewise::test {
namespace {

host::SessionOptions for_this_build(host::SessionOptions options) {
  if (options.manifest.empty()) options.manifest = LANEWISE_MANIFEST;
#if __has_feature(thread_sanitizer)
  // The layer is not instrumented, so its own threads seem to race, and its locks would hide races in the driver.
  options.validates = false;
#endif
  return options;
}

}  // namespace

// NOLINTBEGIN(concurrency-mt-unsafe): no driver is running
Variable::Variable(const char* name, const char* value) : name_(name) {
  if (const char* before = getenv(name)) before_ = before;
  setenv(name, value, 1);
}

Variable::~Variable() {
  if (before_) {
    setenv(name_, before_->c_str(), 1);
  } else {
    unsetenv(name_);
  }
}
// NOLINTEND(concurrency-mt-unsafe)

Binding storage(const host::Buffer& buffer) {
  return {.type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, .buffers = {buffer.whole()}};
}

Words shader(const std::string& text) {
  std::string source = "#version 450\n";
  for (const std::string name :
       {"KHR_shader_subgroup_arithmetic", "EXT_debug_printf", "EXT_buffer_reference", "EXT_nonuniform_qualifier",
        "EXT_shader_explicit_arithmetic_types", "EXT_shader_image_load_formatted", "EXT_shader_image_int64"}) {
    source += "#extension GL_" + name + " : require\n";
  }
  return compile_source(source + "layout(binding = 0) buffer B { uint r[]; };\n#line 1\n" + text,
                        {.path = "test.comp"});
}

Words contents(const host::Buffer& buffer) { return {buffer.words.begin(), buffer.words.end()}; }

Client::Client(host::SessionOptions options) : Session(for_this_build(std::move(options))) {}

Client::~Client() {
  for (const std::string& complaint : close()) ADD_FAILURE() << complaint;
}

host::Pipeline Client::pipeline_on(const host::Buffer& buffer, const Words& spirv,
                                   const host::PipelineOptions& options) {
  return pipeline_on({storage(buffer)}, spirv, options);
}

host::Pipeline Client::pipeline_on(const std::vector<Binding>& bindings, const Words& spirv,
                                   const host::PipelineOptions& options) {
  return make_pipeline(spirv, make_layout(bindings, VK_SHADER_STAGE_COMPUTE_BIT), options);
}

void Client::dispatch(const host::Pipeline& pipeline) {
  run(record([&](VkCommandBuffer commands) {
    pipeline.bind(commands);
    vkCmdDispatch(commands, 1, 1, 1);
  }));
}

VkFence Client::make_fence() { return make(vkCreateFence, vkDestroyFence, {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}); }

VkPipelineCache Client::make_cache(std::string_view data) {
  return make(vkCreatePipelineCache, vkDestroyPipelineCache,
              {VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO, nullptr, 0, data.size(), data.data()});
}

std::array<uint32_t, 2> Client::address_of(const host::Buffer& buffer) const {
  const VkBufferDeviceAddressInfo info{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr, buffer.handle};
  return std::bit_cast<std::array<uint32_t, 2>>(vkGetBufferDeviceAddress(device, &info));
}

Words Client::compute(const Words& spirv, const Words& initial, const host::PipelineOptions& options) {
  const host::Buffer buffer = make_buffer(initial);
  dispatch(pipeline_on(buffer, spirv, options));
  return contents(buffer);
}

Words Client::compute_with(std::vector<Binding> others, const Words& spirv, const Words& initial) {
  const host::Buffer buffer = make_buffer(initial);
  others.insert(others.begin(), storage(buffer));
  dispatch(pipeline_on(others, spirv));
  return contents(buffer);
}

std::string findings_of(const std::function<void()>& action) {
  const Variable sanitize("LANEWISE_SANITIZE", "1");
  const Variable target("LANEWISE_TARGET", "cpu");
  testing::internal::CaptureStderr();
  action();
  return testing::internal::GetCapturedStderr();
}

std::string complaint_about(const std::function<void()>& action) {
  testing::internal::CaptureStderr();
  EXPECT_THROW(action(), host::Error);
  return testing::internal::GetCapturedStderr();
}

}  // namespace lanewise::test
