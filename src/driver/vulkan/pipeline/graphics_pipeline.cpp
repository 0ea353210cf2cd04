#include "driver/vulkan/pipeline/graphics_pipeline.h"

#include "driver/vulkan/commands/command_buffer.h"
#include "driver/vulkan/commands/render_pass.h"
#include "driver/vulkan/pipeline/shader_stage.h"
#include "support/error.h"

namespace lanewise::vulkan {
namespace {

// Says which kinds of attachment a pipeline draws to.
struct AttachmentsInUse {
  bool colour = false;
  bool depth_or_stencil = false;
};

AttachmentsInUse attachments_of(const VkGraphicsPipelineCreateInfo& info) {
  if (info.renderPass != nullptr) {
    const RenderPass::SubpassDescription& subpass = unwrap(info.renderPass)->subpasses.at(info.subpass);
    return {std::ranges::any_of(subpass.colours, &RenderPass::Use::is_used), subpass.depth.is_used()};
  }
  const auto* formats =
      find_next<VkPipelineRenderingCreateInfo>(info.pNext, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO);
  if (formats == nullptr) return {};
  const auto is_defined = [](VkFormat format) { return format != VK_FORMAT_UNDEFINED; };
  return {std::ranges::any_of(std::span(formats->pColorAttachmentFormats, formats->colorAttachmentCount), is_defined),
          is_defined(formats->depthAttachmentFormat) || is_defined(formats->stencilAttachmentFormat)};
}

bool has_input(const Interface& interface, uint32_t location) {
  return std::ranges::any_of(interface.inputs,
                             [&](const Port& port) { return port.place() == PortPlace{BuiltIn::none, location}; });
}

raster::BlendEquation equation_of(VkBlendFactor source, VkBlendFactor destination, VkBlendOp op) {
  return {static_cast<raster::BlendFactor>(source), static_cast<raster::BlendFactor>(destination),
          static_cast<raster::BlendOp>(op)};
}

}  // namespace

GraphicsPipeline::GraphicsPipeline(const Device& device, CodeCache* cache, const VkGraphicsPipelineCreateInfo& info) {
  // The fragment stage is compiled at the first draw, so no cache can promise that nothing needs compiling.
  if (forbids_compiling(info.flags)) throw Failure{VK_PIPELINE_COMPILE_REQUIRED};
  std::span<const VkDynamicState> dynamic;
  if (info.pDynamicState != nullptr)
    dynamic = {info.pDynamicState->pDynamicStates, info.pDynamicState->dynamicStateCount};
  fixed_members_ = copiers_except(dynamic);
  fixed_.topology = info.pInputAssemblyState->topology;
  fixed_.restarts = info.pInputAssemblyState->primitiveRestartEnable != VK_FALSE;
  read(*info.pRasterizationState);
  if (!fixed_.discards || std::ranges::count(dynamic, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE) != 0)
    read_after_rasterizer(info, dynamic);
  compile(device, cache, info);
}

// Vulkan ignores pointers to state that does not apply, so those may be invalid and must not be followed.
void GraphicsPipeline::read_after_rasterizer(const VkGraphicsPipelineCreateInfo& info,
                                             std::span<const VkDynamicState> dynamic) {
  const auto is_fixed = [&](auto... states) { return (std::ranges::count(dynamic, states) + ...) == 0; };
  if (is_fixed(VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT))
    fixed_.viewport = *info.pViewportState->pViewports;
  if (is_fixed(VK_DYNAMIC_STATE_SCISSOR, VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT))
    fixed_.scissor = *info.pViewportState->pScissors;
  read(*info.pMultisampleState);
  const AttachmentsInUse uses = attachments_of(info);
  if (uses.depth_or_stencil && info.pDepthStencilState != nullptr) read(*info.pDepthStencilState);
  if (uses.colour) read(*info.pColorBlendState);
}

void GraphicsPipeline::compile(const Device& device, CodeCache* cache, const VkGraphicsPipelineCreateInfo& info) {
  const raster::VertexInputs inputs = read(*info.pVertexInputState);
  std::vector<GraphicsProgram::StageSource> sources;
  for (const VkPipelineShaderStageCreateInfo& each : std::span(info.pStages, info.stageCount)) {
    const std::optional<Stage> stage = kStageBits.find(VkShaderStageFlags{each.stage});
    if (!stage || !kStageInfo[*stage].is_graphics)
      fail("a graphics pipeline has a shader for the stage {:#x}, which is not supported", uint32_t{each.stage});
    ShaderStage shader = read_stage(device, each, *stage, info.layout);
    shader.context.pipeline_name = name;
    places[*stage] = std::move(shader.places);
    if (*stage == Stage::vertex)
      std::erase_if(attributes,
                    [&](const Attribute& it) { return !has_input(shader.shader.module.interface, it.location); });
    sources.push_back({std::move(shader.shader), std::move(shader.context)});
  }
  const Settings& settings = device.physical.settings;
  program = std::make_unique<GraphicsProgram>(std::move(sources), inputs, settings,
                                              Target{settings.default_subgroup_size(), device.bounds_checks}, cache);
}

raster::VertexInputs GraphicsPipeline::read(const VkPipelineVertexInputStateCreateInfo& info) {
  std::array<std::optional<uint32_t>, kMaxVertexBindings> divisors;
  for (const auto& binding : std::span(info.pVertexBindingDescriptions, info.vertexBindingDescriptionCount)) {
    fixed_.strides.at(binding.binding) = binding.stride;
    if (binding.inputRate == VK_VERTEX_INPUT_RATE_INSTANCE) divisors.at(binding.binding) = 1;
  }
  if (const auto* given = find_next<VkPipelineVertexInputDivisorStateCreateInfoEXT>(
          info.pNext, VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO_EXT)) {
    for (const auto& [binding, divisor] : std::span(given->pVertexBindingDivisors, given->vertexBindingDivisorCount))
      divisors.at(binding) = divisor;
  }
  raster::VertexInputs inputs;
  for (const auto& attribute : std::span(info.pVertexAttributeDescriptions, info.vertexAttributeDescriptionCount)) {
    const TexelFormat& format = planes_of(attribute.format)[0];
    inputs.at(attribute.location) = {format, divisors.at(attribute.binding)};
    attributes.push_back(
        {attribute.location, attribute.binding, attribute.offset, format.bytes, divisors.at(attribute.binding)});
  }
  return inputs;
}

void GraphicsPipeline::read(const VkPipelineRasterizationStateCreateInfo& info) {
  clamps_depth = info.depthClampEnable != VK_FALSE;
  polygon_mode = static_cast<raster::PolygonMode>(info.polygonMode);
  fixed_.discards = info.rasterizerDiscardEnable != VK_FALSE;
  fixed_.cull_mode = info.cullMode;
  fixed_.front_face = info.frontFace;
  fixed_.has_bias = info.depthBiasEnable != VK_FALSE;
  fixed_.bias = {info.depthBiasConstantFactor, info.depthBiasClamp, info.depthBiasSlopeFactor};
  fixed_.line_width = info.lineWidth;
}

void GraphicsPipeline::read(const VkPipelineMultisampleStateCreateInfo& info) {
  fragment.samples = info.rasterizationSamples;
  if ((fragment.samples & kSampleCounts) == 0) fail("a pipeline has {} samples; it may have 1 or 4", fragment.samples);
  if (info.pSampleMask != nullptr) fragment.sample_mask = *info.pSampleMask;
  fragment.shades_samples =
      info.sampleShadingEnable != VK_FALSE && info.minSampleShading * static_cast<float>(fragment.samples) > 1;
  fragment.alpha_to_coverage = info.alphaToCoverageEnable != VK_FALSE;
  fragment.alpha_to_one = info.alphaToOneEnable != VK_FALSE;
}

void GraphicsPipeline::read(const VkPipelineDepthStencilStateCreateInfo& info) {
  fixed_.tests_depth = info.depthTestEnable != VK_FALSE;
  fixed_.writes_depth = info.depthWriteEnable != VK_FALSE;
  fixed_.depth_comparison = info.depthCompareOp;
  fixed_.tests_depth_bounds = info.depthBoundsTestEnable != VK_FALSE;
  fixed_.depth_bounds = {info.minDepthBounds, info.maxDepthBounds};
  fixed_.tests_stencil = info.stencilTestEnable != VK_FALSE;
  fixed_.stencil_ops = {stencil_ops_of(info.front), stencil_ops_of(info.back)};
  fixed_.compare_masks = {info.front.compareMask, info.back.compareMask};
  fixed_.write_masks = {info.front.writeMask, info.back.writeMask};
  fixed_.references = {info.front.reference, info.back.reference};
}

void GraphicsPipeline::read(const VkPipelineColorBlendStateCreateInfo& info) {
  if (info.logicOpEnable != VK_FALSE) fragment.logic_op = static_cast<uint8_t>(info.logicOp);
  fixed_.blend_constants = std::to_array(info.blendConstants);
  for (uint32_t i = 0; i < info.attachmentCount; ++i) {
    const VkPipelineColorBlendAttachmentState& blend = info.pAttachments[i];
    fragment.targets.at(i) = {
        .write_mask = static_cast<uint8_t>(blend.colorWriteMask),
        .blends = blend.blendEnable != VK_FALSE,
        .colour = equation_of(blend.srcColorBlendFactor, blend.dstColorBlendFactor, blend.colorBlendOp),
        .alpha = equation_of(blend.srcAlphaBlendFactor, blend.dstAlphaBlendFactor, blend.alphaBlendOp)};
  }
}

void GraphicsPipeline::bind(BoundState& state) const {
  state.graphics = this;
  for (const CopyState copy : fixed_members_) copy(state.dynamic, fixed_);
}

Pipeline::Executable GraphicsPipeline::executable() const {
  return {VK_SHADER_STAGE_VERTEX_BIT, "The vertex shader, with fetching and projection", program->vertex_kernels()};
}

}  // namespace lanewise::vulkan
