// Adds attachments and graphics pipelines to the Vulkan client in host.h.
#pragma once

#include <optional>

#include "host/picture.h"

namespace lanewise::host {

inline constexpr VkShaderStageFlags kGraphicsStages = VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT;

// A canvas holds the attachments for dynamic rendering. With several samples, the colours are resolved at the end.
class Canvas {
 public:
  struct Shape {
    uint32_t width;
    uint32_t height;
    std::vector<VkFormat> colours = {VK_FORMAT_R8G8B8A8_UNORM};
    VkFormat depth = VK_FORMAT_UNDEFINED;
    VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT;

    bool has_stencil() const { return depth >= VK_FORMAT_D16_UNORM_S8_UINT; }
  };

  Canvas(Session& session, Shape canvas_shape);

  // Records the draws in one pass, which first clears colours and stencil to 0, and depth to 1.
  void render(VkCommandBuffer commands, const std::function<void()>& draws) const;
  // Reads a colour attachment, whose format must have 32 bits for each pixel.
  Words pixels(size_t colour = 0) const { return colours.at(colour).read(size_t{shape.width} * shape.height); }

  Shape shape;
  std::vector<Picture> colours;
  std::optional<Picture> depth;

 private:
  std::vector<VkRenderingAttachmentInfo> colour_attachments_;
  VkRenderingAttachmentInfo depth_attachment_{VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO};
};

// Holds the shaders and state that a graphics pipeline is made from. Its viewport is the whole canvas.
struct Drawing {
  Words vertex_shader;
  Words fragment_shader;
  std::vector<Binding> bindings;
  uint32_t set_count = 1;
  std::vector<VkVertexInputBindingDescription> streams;
  std::vector<VkVertexInputAttributeDescription> attributes;
  VkPrimitiveTopology topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
  bool restarts = false;
  VkPipelineRasterizationStateCreateInfo rasterization{.lineWidth = 1};
  VkPipelineDepthStencilStateCreateInfo tests{};
  VkPipelineColorBlendAttachmentState blend{.colorWriteMask = 0xf};  // for each attachment
  std::vector<VkDynamicState> dynamic;
  VkRenderPass render_pass = nullptr;
  uint32_t subpass = 0;
};

Pipeline make_pipeline(Session& session, const Canvas::Shape& canvas, Drawing drawing);

}  // namespace lanewise::host
