// Tests that random state and data give the same results as on lavapipe.

#include <random>

#include "driver/easel.h"

// This header must come after Vulkan's core header.
#include <vulkan/vulkan_wayland.h>

namespace lanewise::test {
namespace {

constexpr uint32_t kSeeds = 24;

class Dice {
 public:
  explicit Dice(uint32_t seed) : random_(seed) {}

  template <class Value = uint32_t>
  Value below(uint32_t limit) {
    return static_cast<Value>(random_() % limit);
  }
  template <class Value>
  Value among(std::initializer_list<Value> values) {
    return std::data(values)[below(values.size())];
  }
  float unit() { return below<float>(1024) / 1024; }
  uint32_t word() { return random_(); }

 private:
  std::mt19937 random_;
};

template <class Action>
auto on_both(const Action& action) {
  Client ours;
  auto found = action(ours);
  Client peer({.manifest = LANEWISE_LAVAPIPE});
  return std::pair(std::move(found), action(peer));
}

// Returns the share of bytes that differ by more than rounding explains.
double unlike_bytes(const Words& a, const Words& b) {
  size_t unlike = 0;
  for (size_t i = 0; i < 4 * a.size(); ++i) {
    const auto byte = [i](const Words& words) { return static_cast<int>((words[i / 4] >> (8 * (i % 4))) & 0xff); };
    unlike += std::abs(byte(a) - byte(b)) > 3 ? 1 : 0;
  }
  return static_cast<double>(unlike) / static_cast<double>(4 * a.size());
}

void choose_state(host::Drawing& state, Dice& dice) {
  const auto factor = [&] { return dice.below<VkBlendFactor>(VK_BLEND_FACTOR_SRC_ALPHA_SATURATE + 1); };
  const auto face = [&] {
    return VkStencilOpState{dice.below<VkStencilOp>(8),
                            dice.below<VkStencilOp>(8),
                            dice.below<VkStencilOp>(8),
                            dice.among({VK_COMPARE_OP_ALWAYS, VK_COMPARE_OP_GREATER_OR_EQUAL, VK_COMPARE_OP_NOT_EQUAL}),
                            dice.below(256),
                            dice.below(256),
                            dice.below(256)};
  };
  state.topology = dice.among(
      {VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN});
  state.rasterization.cullMode = dice.below(3);
  state.rasterization.frontFace = dice.below<VkFrontFace>(2);
  state.blend = {dice.below(2),
                 factor(),
                 factor(),
                 dice.below<VkBlendOp>(5),
                 factor(),
                 factor(),
                 dice.below<VkBlendOp>(5),
                 dice.among({15U, 15U, 7U, 10U})};
  state.tests = {
      .depthTestEnable = dice.below(2),
      .depthWriteEnable = dice.below(2),
      .depthCompareOp = dice.among({VK_COMPARE_OP_LESS, VK_COMPARE_OP_GREATER_OR_EQUAL, VK_COMPARE_OP_ALWAYS}),
      .stencilTestEnable = dice.below(2),
      .front = face(),
      .back = face()};
}

// Some of the triangles cross the sides of the view volume, and its near and far planes.
Words draw_at_random(Client& client, uint32_t seed) {
  Dice dice(seed);
  Easel easel(client, {96,
                       80,
                       {dice.among({VK_FORMAT_R8G8B8A8_UNORM, VK_FORMAT_B8G8R8A8_UNORM, VK_FORMAT_R8G8B8A8_SRGB})},
                       dice.among({VK_FORMAT_D24_UNORM_S8_UINT, VK_FORMAT_D32_SFLOAT_S8_UINT}),
                       dice.among({VK_SAMPLE_COUNT_1_BIT, VK_SAMPLE_COUNT_1_BIT, VK_SAMPLE_COUNT_4_BIT})});
  std::vector<Easel::Draw> draws = {easel.draw(easel.everywhere({0.3, 0.5, 0.7, 0.6}))};
  for (int i = 0; i < 3; ++i) {
    choose_state(easel.state, dice);
    std::vector<Vertex> vertices(6);
    for (Vertex& vertex : vertices) {
      const std::array where = {(dice.unit() * 128) - 16, (dice.unit() * 112) - 16, (dice.unit() * 1.4F) - 0.2F,
                                dice.unit() + 1};
      vertex = easel.at(where[0], where[1], {dice.unit(), dice.unit(), dice.unit(), dice.unit()}, where[2], where[3]);
    }
    draws.push_back(easel.draw(vertices));
  }
  return easel.render(draws);
}

TEST(Peer, DrawsTheSameWithRandomState) {
  for (uint32_t seed = 0; seed < kSeeds; ++seed) {
    const auto [ours, theirs] = on_both([&](Client& client) { return draw_at_random(client, seed); });
    EXPECT_LT(unlike_bytes(ours, theirs), 0.002) << "seed " << seed;
  }
}

// The image's size is not a multiple of the size of a compressed block.
Floats decode_at_random(Client& client, VkFormat format) {
  constexpr uint32_t kSide = 126;
  const Picture picture(client, {.format = format, .extent = {kSide, kSide, 1}});
  Dice dice(format);
  Words blocks(size_t{32} * 32 * 4);
  std::ranges::generate(blocks, [&] { return dice.word(); });
  picture.write(blocks);
  const Words spirv = shader(R"(
      layout(local_size_x = 126) in;
      layout(binding = 1) uniform sampler2D blocks;
      void main() {
        for (uint y = 0, x = gl_LocalInvocationID.x; y < 126; ++y)
          for (int c = 0; c < 4; ++c) r[(y * 126 + x) * 4 + c] = floatBitsToUint(texelFetch(blocks, ivec2(x, y), 0)[c]);
      })");
  return floats_of(client.compute_with({picture.sampled()}, spirv, Words(size_t{kSide} * kSide * 4)));
}

TEST(Peer, DecodesTheSameBlocks) {
  for (int number = VK_FORMAT_BC1_RGB_UNORM_BLOCK; number <= VK_FORMAT_BC7_SRGB_BLOCK; ++number) {
    const auto format = static_cast<VkFormat>(number);
    const auto [ours, theirs] = on_both([&](Client& client) { return decode_at_random(client, format); });
    // Only BC6H and BC7 are specified to the last bit, and even BC7 is not when it is converted from sRGB.
    const bool is_exact = format >= VK_FORMAT_BC6H_UFLOAT_BLOCK && format != VK_FORMAT_BC7_SRGB_BLOCK;
    for (size_t i = 0; i < ours.size(); ++i)
      ASSERT_NEAR(ours[i], theirs[i], is_exact ? 1e-6 : 0.025) << "format " << format << ", at " << i;
  }
}

// lavapipe supplies the extension for Wayland. Nothing looks at the display or the window, so any address will do.
TEST(Surfaces, OfAnotherDriversWindowSystemAreNotSupported) {
  const Variable drivers("VK_DRIVER_FILES", LANEWISE_MANIFEST ":" LANEWISE_LAVAPIPE);
  const std::array extensions = {VK_KHR_SURFACE_EXTENSION_NAME, VK_KHR_WAYLAND_SURFACE_EXTENSION_NAME,
                                 VK_KHR_GET_SURFACE_CAPABILITIES_2_EXTENSION_NAME};
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application,
                                  .enabledExtensionCount = extensions.size(),
                                  .ppEnabledExtensionNames = extensions.data()};
  VkInstance instance = nullptr;
  host::check(vkCreateInstance(&info, nullptr, &instance));
  int anything = 0;
  const VkWaylandSurfaceCreateInfoKHR window{VK_STRUCTURE_TYPE_WAYLAND_SURFACE_CREATE_INFO_KHR, nullptr, 0,
                                             reinterpret_cast<wl_display*>(&anything),
                                             reinterpret_cast<wl_surface*>(&anything)};
  VkSurfaceKHR surface = nullptr;
  host::check(vkCreateWaylandSurfaceKHR(instance, &window, nullptr, &surface));
  std::array<VkPhysicalDevice, 2> devices{};
  uint32_t count = devices.size();
  host::check(vkEnumeratePhysicalDevices(instance, &count, devices.data()));
  const auto* own = std::ranges::find_if(devices, [](VkPhysicalDevice device) {
    VkPhysicalDeviceProperties properties{};
    vkGetPhysicalDeviceProperties(device, &properties);
    return std::string_view(properties.deviceName).starts_with("Lanewise");
  });
  ASSERT_NE(own, devices.end());

  VkBool32 is_supported = VK_TRUE;
  EXPECT_EQ(vkGetPhysicalDeviceSurfaceSupportKHR(*own, 0, surface, &is_supported), VK_SUCCESS);
  EXPECT_FALSE(is_supported);
  EXPECT_FALSE(vkGetPhysicalDeviceWaylandPresentationSupportKHR(*own, 0, window.display));
  const VkPhysicalDeviceSurfaceInfo2KHR asked{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SURFACE_INFO_2_KHR, nullptr, surface};
  VkSurfaceCapabilities2KHR capabilities{VK_STRUCTURE_TYPE_SURFACE_CAPABILITIES_2_KHR};
  EXPECT_EQ(vkGetPhysicalDeviceSurfaceCapabilities2KHR(*own, &asked, &capabilities), VK_SUCCESS);
  EXPECT_EQ(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(*own, surface, &capabilities.surfaceCapabilities), VK_SUCCESS);
  EXPECT_EQ(vkGetPhysicalDeviceSurfaceFormatsKHR(*own, surface, &count, nullptr), VK_SUCCESS);
  EXPECT_EQ(vkGetPhysicalDeviceSurfacePresentModesKHR(*own, surface, &count, nullptr), VK_SUCCESS);
  EXPECT_EQ(vkGetPhysicalDevicePresentRectanglesKHR(*own, surface, &count, nullptr), VK_SUCCESS);
  vkDestroySurfaceKHR(instance, surface, nullptr);
  vkDestroyInstance(instance, nullptr);
}

}  // namespace
}  // namespace lanewise::test
