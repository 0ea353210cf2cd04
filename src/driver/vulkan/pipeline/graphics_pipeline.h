// Defines a graphics pipeline, which is a program of linked shaders and the fixed-function state to draw with.
#pragma once

#include "driver/vulkan/commands/bindings.h"
#include "driver/vulkan/pipeline/dynamic_state.h"
#include "driver/vulkan/pipeline/pipeline.h"
#include "graphics/graphics_program.h"

namespace lanewise::vulkan {

struct GraphicsPipeline final : Pipeline {
  // Says where in a vertex buffer one vertex input is found.
  struct Attribute {
    uint32_t location;
    uint32_t binding;
    uint32_t offset;
    uint32_t bytes;
    std::optional<uint32_t> instances_for_each;
  };

  GraphicsPipeline(const Device& device, CodeCache* cache, const VkGraphicsPipelineCreateInfo& info);

  void bind(BoundState& state) const override;
  Executable executable() const override;

  std::unique_ptr<GraphicsProgram> program;
  PerStage<std::vector<ResourcePlace>> places;
  std::vector<Attribute> attributes;  // These are only the attributes that the vertex shader declares.
  raster::PolygonMode polygon_mode = raster::PolygonMode::fill;
  bool clamps_depth = false;
  // Each draw adds the dynamic state and the formats of its attachments to a copy of this.
  raster::FragmentState fragment;

 private:
  raster::VertexInputs read(const VkPipelineVertexInputStateCreateInfo& info);
  void read(const VkPipelineRasterizationStateCreateInfo& info);
  void read(const VkPipelineMultisampleStateCreateInfo& info);
  void read(const VkPipelineDepthStencilStateCreateInfo& info);
  void read(const VkPipelineColorBlendStateCreateInfo& info);
  void read_after_rasterizer(const VkGraphicsPipelineCreateInfo& info, std::span<const VkDynamicState> dynamic);
  void compile(const Device& device, CodeCache* cache, const VkGraphicsPipelineCreateInfo& info);

  // Binding the pipeline calls each of `fixed_members_`, which copies one member of `fixed_` into the command buffer's
  // state.
  DynamicState fixed_;
  std::vector<CopyState> fixed_members_;
};

}  // namespace lanewise::vulkan
