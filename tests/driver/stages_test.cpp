// Tests subgroups and the sanitizer in vertex and fragment shaders.

#include "driver/easel.h"
#include "frontend/glsl/source.h"

namespace lanewise::test {
namespace {

const host::Canvas::Shape kFloats = {16, 8, {VK_FORMAT_R32_SFLOAT}};
constexpr size_t kPixels = size_t{16} * 8;

void at_each_size(const std::function<void(Easel&, float size)>& check) {
  const Variable target("LANEWISE_TARGET", "cpu");
  for (const char* size : {"4", "8", "16", "32", "64", "128"}) {
    SCOPED_TRACE(size);
    const Variable variable("LANEWISE_SUBGROUP_SIZE", size);
    Client client;
    Easel easel(client, kFloats);
    check(easel, std::stof(size));
  }
}

TEST(Stages, PackFragmentsAsQuadsIntoSubgroups) {
  at_each_size([](Easel& easel, float size) {
    easel.state.fragment_shader = fragment_shader(R"(
        void main() {
          vec2 place = vec2(gl_SubgroupInvocationID & 1, (gl_SubgroupInvocationID >> 1) & 1);
          bool is_in_place = gl_FragCoord.xy - subgroupQuadBroadcast(gl_FragCoord.xy, 0) == place;
          result = vec4(subgroupAdd(float(is_in_place)) + 1000 * gl_SubgroupSize);
        })");
    EXPECT_EQ(floats_of(easel.render(easel.everywhere())), Floats(kPixels, 1001 * size));
  });
}

TEST(Stages, ScanAcrossVertices) {
  at_each_size([](Easel& easel, float size) {
    easel.state.topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
    easel.state.vertex_shader = vertex_shader(R"(
        layout(location = 0) out vec4 passed;
        void main() { gl_Position = position; gl_PointSize = 1; passed = subgroupExclusiveAdd(value); })");
    std::vector<Vertex> points;
    Floats expected;
    for (size_t i = 0; i < kPixels; ++i) {
      const auto [row, column] = std::div(static_cast<int>(i), 16);
      points.push_back(easel.at(static_cast<float>(column) + 0.5F, static_cast<float>(row) + 0.5F, {1}));
      expected.push_back(std::fmod(static_cast<float>(i), size));
    }
    EXPECT_EQ(floats_of(easel.render(points)), expected);
  });
}

TEST(Stages, LetHelpersComputeButNotWrite) {
  Client client;
  Easel easel(client, kFloats);
  const host::Buffer count = client.make_buffer(Words{0});
  easel.state.bindings = {storage(count)};
  easel.state.fragment_shader = fragment_shader(R"(
      layout(binding = 0) buffer B { uint count; };
      void main() {
        if (gl_FragCoord.x > 1) demote;
        atomicAdd(count, 1);
        result = vec4(dFdxFine(3 * gl_FragCoord.x) + dFdyFine(10 * gl_FragCoord.y));
      })");
  Floats expected(kPixels);
  expected[0] = 13;
  EXPECT_EQ(floats_of(easel.render({easel.at(0, 0), easel.at(9, 0), easel.at(0, 1)})), expected);
  EXPECT_EQ(contents(count), Words{1});
}

TEST(Stages, KeepWholeQuadsUnderQuadControl) {
  VkPhysicalDeviceShaderQuadControlFeaturesKHR quads{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_QUAD_CONTROL_FEATURES_KHR};
  // Debian's validation layer is older than these extensions.
  Client client(
      {.extensions = {VK_KHR_SHADER_MAXIMAL_RECONVERGENCE_EXTENSION_NAME, VK_KHR_SHADER_QUAD_CONTROL_EXTENSION_NAME},
       .extension_features = &quads});
  EXPECT_EQ(quads.shaderQuadControl, VK_TRUE);
  Easel easel(client, kFloats);
  easel.state.fragment_shader = compile_source(R"(#version 450
      #extension GL_EXT_maximal_reconvergence : require
      #extension GL_EXT_shader_quad_control : require
      #extension GL_KHR_shader_subgroup_vote : require
      layout(full_quads) in;
      layout(quad_derivatives) in;
      layout(location = 0) out vec4 result;
      void main() [[maximally_reconverges]] {
        result = vec4(1 + float(subgroupQuadAll(!gl_HelperInvocation)));
        if (subgroupQuadAny(gl_FragCoord.xy == vec2(3.5, 1.5))) result += dFdyFine(10 * gl_FragCoord.y);
      })",
                                               {.path = "test.frag", .stage = Stage::fragment});
  // The triangle covers the first quad, the top row of the second, and one pixel of the third.
  Floats expected(kPixels);
  expected[0] = expected[1] = expected[16] = expected[17] = 2;
  expected[2] = expected[3] = 11;
  expected[4] = 1;
  EXPECT_EQ(floats_of(easel.render({easel.at(0, 0), easel.at(6.5F, 0), easel.at(0, 2.25F)})), expected);
}

TEST(Stages, HaveTheSanitizersChecks) {
  const auto findings = [](const std::string& in_vertex, const std::string& in_fragment) {
    return findings_of([&] {
      Client client;
      Easel easel(client, kFloats);
      const std::string numbers = "layout(binding = 0) readonly buffer B { float numbers[]; };";
      easel.state.bindings = {storage(client.make_buffer(Words(4)))};
      easel.state.vertex_shader =
          vertex_shader(numbers + "void main() {\n gl_Position = position + " + in_vertex + "; }");
      easel.state.fragment_shader =
          fragment_shader(numbers + "void main() {\n\n result = vec4(" + in_fragment + "); }");
      easel.render(easel.everywhere());
    });
  };
  const auto expect = [](const std::string& found, std::initializer_list<const char*> parts) {
    for (const char* part : parts) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, found);
  };
  EXPECT_EQ(findings("numbers[gl_VertexIndex]", "subgroupQuadSwapDiagonal(gl_FragCoord.x)"), "");
  expect(findings("numbers[gl_VertexIndex + 2]", "0"), {"test.vert:2", "out of bounds", "lane 2 of the vertex shader"});
  expect(findings("0", "numbers[int(gl_FragCoord.x)]"), {"test.frag:3", "out of bounds", "of the fragment shader"});
  expect(findings("subgroupShuffle(value.x, 3)", "0"), {"test.vert:2", "inactive"});
  expect(findings("0", "gl_SubgroupInvocationID > 0 ? subgroupShuffle(gl_FragCoord.x, 0) : 0"),
         {"test.frag:3", "inactive"});
}

}  // namespace
}  // namespace lanewise::test
