#include "driver/client.h"

#include "frontend/source/source.h"

namespace lanewise::test {
namespace {

host::SessionOptions for_this_build(host::SessionOptions options) {
  options.manifest = LANEWISE_MANIFEST;
#if __has_feature(thread_sanitizer)
  // The layer is not instrumented, so its own threads seem to race, and its locks would hide races in the driver.
  options.validates = false;
#endif
  return options;
}

uint32_t count_of(const Binding& binding) {
  return static_cast<uint32_t>(binding.images.size() + binding.buffers.size() + binding.texels.size());
}

}  // namespace

Binding storage(const host::Buffer& buffer) {
  return {.type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, .buffers = {{buffer.handle, 0, VK_WHOLE_SIZE}}};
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
  for (const std::string& complaint : close()) {
    if (!excuses_graphics_ || complaint.find("VK_QUEUE_GRAPHICS_BIT") == std::string::npos) ADD_FAILURE() << complaint;
  }
}

host::Pipeline Client::pipeline_on(const host::Buffer& buffer, const Words& spirv,
                                   const host::PipelineOptions& options) {
  return pipeline_on({storage(buffer)}, spirv, options);
}

host::Pipeline Client::pipeline_on(const std::vector<Binding>& bindings, const Words& spirv,
                                   const host::PipelineOptions& options) {
  const auto count = static_cast<uint32_t>(bindings.size());
  std::vector<VkDescriptorSetLayoutBinding> layout(count);
  for (uint32_t i = 0; i < count; ++i)
    layout[i] = {i, bindings[i].type, count_of(bindings[i]), VK_SHADER_STAGE_COMPUTE_BIT};
  const host::Pipeline pipeline = make_pipeline(
      spirv, {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, count, layout.data()}, options);
  for (uint32_t i = 0; i < count; ++i) write_descriptors(pipeline.set, i, bindings[i]);
  return pipeline;
}

void Client::write_descriptors(VkDescriptorSet set, uint32_t number, const Binding& binding) {
  const VkWriteDescriptorSet write{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                   nullptr,
                                   set,
                                   number,
                                   0,
                                   count_of(binding),
                                   binding.type,
                                   binding.images.data(),
                                   binding.buffers.data(),
                                   binding.texels.data()};
  vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);
}

void Client::dispatch(const host::Pipeline& pipeline) {
  run(record([&](VkCommandBuffer commands) {
    pipeline.bind(commands);
    vkCmdDispatch(commands, 1, 1, 1);
  }));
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

std::string complaint_about(const std::function<void()>& action) {
  testing::internal::CaptureStderr();
  EXPECT_THROW(action(), host::Error);
  return testing::internal::GetCapturedStderr();
}

}  // namespace lanewise::test
