#include "host/drawing.h"

#include <array>
#include <utility>

namespace lanewise::host {
namespace {

uint32_t count_of(const auto& items) { return static_cast<uint32_t>(items.size()); }

VkRenderingAttachmentInfo cleared(const Picture& picture, const VkClearValue& value) {
  return {.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
          .imageView = picture.view(),
          .imageLayout = Picture::kLayout,
          .resolveImageLayout = Picture::kLayout,
          .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
          .clearValue = value};
}

}  // namespace

Canvas::Canvas(Session& session, Shape canvas_shape) : shape(std::move(canvas_shape)) {
  PictureShape picture{.extent = {shape.width, shape.height, 1},
                       .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT};
  for (const VkFormat format : shape.colours) {
    picture.format = format;
    picture.samples = VK_SAMPLE_COUNT_1_BIT;
    auto& attachment = colour_attachments_.emplace_back(cleared(colours.emplace_back(session, picture), {}));
    if (shape.samples == picture.samples) continue;
    picture.samples = shape.samples;
    attachment.resolveMode = VK_RESOLVE_MODE_AVERAGE_BIT;
    attachment.resolveImageView = std::exchange(attachment.imageView, Picture(session, picture).view());
  }
  if (shape.depth == VK_FORMAT_UNDEFINED) return;
  picture.format = shape.depth;
  picture.samples = shape.samples;
  picture.usage = VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
  picture.aspects = VK_IMAGE_ASPECT_DEPTH_BIT | (shape.has_stencil() ? VK_IMAGE_ASPECT_STENCIL_BIT : 0);
  depth_attachment_ = cleared(depth.emplace(session, picture), {.depthStencil = {1, 0}});
}

void Canvas::render(VkCommandBuffer commands, const std::function<void()>& draws) const {
  const VkRenderingInfo info{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                             .renderArea = {.extent = {shape.width, shape.height}},
                             .layerCount = 1,
                             .colorAttachmentCount = count_of(colour_attachments_),
                             .pColorAttachments = colour_attachments_.data(),
                             .pDepthAttachment = depth ? &depth_attachment_ : nullptr,
                             .pStencilAttachment = shape.has_stencil() ? &depth_attachment_ : nullptr};
  vkCmdBeginRendering(commands, &info);
  draws();
  vkCmdEndRendering(commands);
}

Pipeline make_pipeline(Session& session, const Canvas::Shape& canvas, Drawing drawing) {
  Pipeline pipeline = session.make_layout(drawing.bindings, kGraphicsStages, drawing.set_count);
  const auto stage = [&](VkShaderStageFlagBits kind, const Words& spirv) {
    return VkPipelineShaderStageCreateInfo{
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, kind, session.make_module(spirv), "main"};
  };
  const std::array stages = {stage(VK_SHADER_STAGE_VERTEX_BIT, drawing.vertex_shader),
                             stage(VK_SHADER_STAGE_FRAGMENT_BIT, drawing.fragment_shader)};
  const VkPipelineVertexInputStateCreateInfo input{VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
                                                   nullptr,
                                                   0,
                                                   count_of(drawing.streams),
                                                   drawing.streams.data(),
                                                   count_of(drawing.attributes),
                                                   drawing.attributes.data()};
  const VkPipelineInputAssemblyStateCreateInfo assembly{VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                                                        nullptr, 0, drawing.topology, VkBool32{drawing.restarts}};
  const VkViewport viewport{0, 0, static_cast<float>(canvas.width), static_cast<float>(canvas.height), 0, 1};
  const VkRect2D scissor{.extent = {canvas.width, canvas.height}};
  const VkPipelineViewportStateCreateInfo view{
      VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &scissor};
  drawing.rasterization.sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO;
  drawing.tests.sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO;
  const VkPipelineMultisampleStateCreateInfo samples{VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, nullptr,
                                                     0, canvas.samples};
  const std::vector blends(canvas.colours.size(), drawing.blend);
  const VkPipelineColorBlendStateCreateInfo blend{.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                  .attachmentCount = count_of(blends),
                                                  .pAttachments = blends.data()};
  const VkPipelineDynamicStateCreateInfo dynamic{VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, nullptr, 0,
                                                 count_of(drawing.dynamic), drawing.dynamic.data()};
  const VkPipelineRenderingCreateInfo formats{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
      .colorAttachmentCount = count_of(canvas.colours),
      .pColorAttachmentFormats = canvas.colours.data(),
      .depthAttachmentFormat = canvas.depth,
      .stencilAttachmentFormat = canvas.has_stencil() ? canvas.depth : VK_FORMAT_UNDEFINED};
  const VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                          .pNext = &formats,
                                          .stageCount = count_of(stages),
                                          .pStages = stages.data(),
                                          .pVertexInputState = &input,
                                          .pInputAssemblyState = &assembly,
                                          .pViewportState = &view,
                                          .pRasterizationState = &drawing.rasterization,
                                          .pMultisampleState = &samples,
                                          .pDepthStencilState = &drawing.tests,
                                          .pColorBlendState = &blend,
                                          .pDynamicState = &dynamic,
                                          .layout = pipeline.layout,
                                          .renderPass = drawing.render_pass,
                                          .subpass = drawing.subpass};
  check(vkCreateGraphicsPipelines(session.device, nullptr, 1, &info, nullptr, &pipeline.handle));
  session.at_close([device = session.device, pipeline] { vkDestroyPipeline(device, pipeline.handle, nullptr); });
  return pipeline;
}

}  // namespace lanewise::host
