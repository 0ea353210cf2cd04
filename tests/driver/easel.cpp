#include "driver/easel.h"

#include "frontend/glsl/source.h"

namespace lanewise::test {
namespace {

Words compile(Stage stage, const std::string& declarations, const std::string& text) {
  std::string source = "#version 450\n";
  for (const std::string name : {"arithmetic", "ballot", "quad", "shuffle"})
    source += "#extension GL_KHR_shader_subgroup_" + name + " : require\n";
  source += "#extension GL_EXT_demote_to_helper_invocation : require\n";
  return compile_source(source + declarations + "\n#line 1\n" + text,
                        {.path = stage == Stage::vertex ? "test.vert" : "test.frag", .stage = stage});
}

}  // namespace

Words vertex_shader(const std::string& text) {
  return compile(Stage::vertex, "layout(location = 0) in vec4 position; layout(location = 1) in vec4 value;", text);
}

Words fragment_shader(const std::string& text) {
  return compile(Stage::fragment, "layout(location = 0) out vec4 result;", text);
}

Easel::Easel(Client& client, host::Canvas::Shape shape)
    : canvas(client, std::move(shape)),
      state{.vertex_shader = vertex_shader(R"(
                layout(location = 0) out vec4 passed;
                void main() { gl_Position = position; gl_PointSize = 4; passed = value; })"),
            .fragment_shader = fragment_shader("layout(location = 0) in vec4 passed; void main() { result = passed; }"),
            .streams = {{0, sizeof(Vertex)}},
            .attributes = {{0, 0, VK_FORMAT_R32G32B32A32_SFLOAT, offsetof(Vertex, position)},
                           {1, 0, VK_FORMAT_R32G32B32A32_SFLOAT, offsetof(Vertex, value)}}},
      client_(client) {}

Vertex Easel::at(float x, float y, std::array<float, 4> value, float depth, float w) const {
  const auto clip = [w](float pixels, uint32_t size) { return ((2 * pixels / static_cast<float>(size)) - 1) * w; };
  return {{clip(x, canvas.shape.width), clip(y, canvas.shape.height), depth * w, w}, value};
}

std::vector<Vertex> Easel::everywhere(std::array<float, 4> value, float depth) const {
  const auto far = static_cast<float>(2 * std::max(canvas.shape.width, canvas.shape.height));
  return {at(0, 0, value, depth), at(far, 0, value, depth), at(0, far, value, depth)};
}

void Easel::add_colours() {
  state.blend.blendEnable = VK_TRUE;
  state.blend.srcColorBlendFactor = state.blend.dstColorBlendFactor = VK_BLEND_FACTOR_ONE;
}

Easel::Draw Easel::draw(const std::vector<Vertex>& vertices, Draw instead) {
  const host::Buffer buffer =
      client_.make_buffer({reinterpret_cast<const uint32_t*>(vertices.data()), vertices.size() * sizeof(Vertex) / 4});
  if (!instead) instead = [count = vertices.size()](VkCommandBuffer commands) { vkCmdDraw(commands, count, 1, 0, 0); };
  return [=, pipeline = make_pipeline(client_, canvas.shape, state)](VkCommandBuffer commands) {
    const VkDeviceSize offset = 0;
    pipeline.bind(commands);
    vkCmdBindVertexBuffers(commands, 0, 1, &buffer.handle, &offset);
    instead(commands);
  };
}

Words Easel::render(const std::vector<Draw>& draws) {
  client_.run(client_.record([&](VkCommandBuffer commands) {
    canvas.render(commands, [&] {
      for (const Draw& each : draws) each(commands);
    });
  }));
  return canvas.pixels();
}

}  // namespace lanewise::test
