// Render passes, framebuffers and dynamic rendering. Either kind of beginning becomes a list of Renderings.

#include "driver/vulkan/commands/render_pass.h"

#include "driver/vulkan/commands/command_buffer.h"

namespace lanewise::vulkan {

struct Framebuffer {
  std::vector<VkImageView> views;  // none if it is imageless
  uint32_t layers;
};

namespace {

template <class Description>
RenderPass::Subpass subpass_of(const Description& info) {
  RenderPass::Subpass subpass;
  for (const auto& input : std::span(info.pInputAttachments, info.inputAttachmentCount))
    subpass.inputs.push_back(input.attachment);
  for (uint32_t i = 0; i < info.colorAttachmentCount; ++i) {
    RenderPass::Use& use = subpass.colours.emplace_back(info.pColorAttachments[i].attachment);
    if (info.pResolveAttachments != nullptr) use.resolved = info.pResolveAttachments[i].attachment;
  }
  if (info.pDepthStencilAttachment != nullptr) subpass.depth.target = info.pDepthStencilAttachment->attachment;
  return subpass;
}

template <class Info>
std::unique_ptr<RenderPass> render_pass_of(const Info& info) {
  auto pass = std::make_unique<RenderPass>();
  for (const auto& attachment : std::span(info.pAttachments, info.attachmentCount)) {
    pass->attachments.push_back(
        {attachment.loadOp == VK_ATTACHMENT_LOAD_OP_CLEAR, attachment.stencilLoadOp == VK_ATTACHMENT_LOAD_OP_CLEAR});
  }
  for (const auto& subpass : std::span(info.pSubpasses, info.subpassCount))
    pass->subpasses.push_back(subpass_of(subpass));
  return pass;
}

VkImageAspectFlags aspect_at(uint32_t slot) {
  if (slot < raster::kMaxColourTargets) return VK_IMAGE_ASPECT_COLOR_BIT;
  return slot == raster::kDepthAttachment ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_STENCIL_BIT;
}

const ImageState* plane_of(VkImageView view, VkImageAspectFlags aspect) {
  return view != nullptr ? unwrap(view)->attachment(aspect) : nullptr;
}

void attach(Rendering& rendering, uint32_t slot, VkImageView target, VkImageView resolved, VkResolveModeFlagBits mode) {
  const Rendering::Resolve resolve{plane_of(target, aspect_at(slot)), plane_of(resolved, aspect_at(slot)), mode};
  rendering.attachments.at(slot) = resolve.from;
  if (resolve.from != nullptr && resolve.to != nullptr && mode != VK_RESOLVE_MODE_NONE)
    rendering.resolves.push_back(resolve);
}

class PassInstance {
 public:
  explicit PassInstance(const VkRenderPassBeginInfo& info)
      : info_(info), views_(unwrap(info.framebuffer)->views), loaded_(unwrap(info.renderPass)->attachments.size()) {
    const auto* given =
        find_next<VkRenderPassAttachmentBeginInfo>(info.pNext, VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO);
    if (views_.empty() && given != nullptr) views_ = {given->pAttachments, given->attachmentCount};
  }

  // Of each subpass in turn.
  Rendering rendering_of(const RenderPass::Subpass& subpass) {
    Rendering rendering{box_of(info_.renderArea), unwrap(info_.framebuffer)->layers, subpass.view_mask};
    const auto use = [&](uint32_t slot, const RenderPass::Use& attachments, VkResolveModeFlagBits mode) {
      load(rendering, attachments.target);
      load(rendering, attachments.resolved);
      attach(rendering, slot, view_at(attachments.target), view_at(attachments.resolved), mode);
    };
    for (const uint32_t input : subpass.inputs) load(rendering, input);
    for (uint32_t i = 0; i < subpass.colours.size(); ++i) use(i, subpass.colours[i], VK_RESOLVE_MODE_AVERAGE_BIT);
    use(raster::kDepthAttachment, subpass.depth, subpass.depth_mode);
    use(raster::kStencilAttachment, subpass.depth, subpass.stencil_mode);
    return rendering;
  }

 private:
  VkImageView view_at(uint32_t index) const { return index < views_.size() ? views_[index] : nullptr; }

  // Each layer is loaded by the first subpass that uses it.
  void load(Rendering& rendering, uint32_t index) {
    if (index == VK_ATTACHMENT_UNUSED) return;
    std::vector<uint32_t> layers = rendering.layers_or_views(0, rendering.layers);
    std::erase_if(layers, [&](uint32_t layer) { return !loaded_.at(index).insert(layer).second; });
    const RenderPass::Attachment& attachment = unwrap(info_.renderPass)->attachments[index];
    for (const auto aspect : {VK_IMAGE_ASPECT_COLOR_BIT, VK_IMAGE_ASPECT_DEPTH_BIT, VK_IMAGE_ASPECT_STENCIL_BIT}) {
      const ImageState* plane = plane_of(view_at(index), aspect);
      if (plane != nullptr && (aspect == VK_IMAGE_ASPECT_STENCIL_BIT ? attachment.clears_stencil : attachment.clears))
        rendering.add_clears(plane, aspect, info_.pClearValues[index], layers);
    }
  }

  const VkRenderPassBeginInfo& info_;
  std::span<const VkImageView> views_;
  std::vector<std::set<uint32_t>> loaded_;  // by attachment, its layers
};

void record_begin(VkCommandBuffer buffer, std::vector<Rendering> subpasses) {
  record(buffer, [all = std::move(subpasses)](ExecutionState& state) { state.renderer.begin(all); });
}

void record_end(VkCommandBuffer buffer) {
  record(buffer, [](ExecutionState& state) { state.renderer.end_subpass(); });
}

}  // namespace

VkResult CreateRenderPass(VkDevice, const VkRenderPassCreateInfo* info, const VkAllocationCallbacks*,
                          VkRenderPass* out) {
  std::unique_ptr<RenderPass> pass = render_pass_of(*info);
  const auto* views =
      find_next<VkRenderPassMultiviewCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
  for (uint32_t i = 0; views != nullptr && i < views->subpassCount; ++i)
    pass->subpasses.at(i).view_mask = views->pViewMasks[i];
  return publish(std::move(pass), out);
}

VkResult CreateRenderPass2(VkDevice, const VkRenderPassCreateInfo2* info, const VkAllocationCallbacks*,
                           VkRenderPass* out) {
  std::unique_ptr<RenderPass> pass = render_pass_of(*info);
  for (uint32_t i = 0; i < info->subpassCount; ++i) {
    RenderPass::Subpass& subpass = pass->subpasses[i];
    subpass.view_mask = info->pSubpasses[i].viewMask;
    const auto* resolve = find_next<VkSubpassDescriptionDepthStencilResolve>(
        info->pSubpasses[i].pNext, VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_DEPTH_STENCIL_RESOLVE);
    if (resolve == nullptr || resolve->pDepthStencilResolveAttachment == nullptr) continue;
    subpass.depth.resolved = resolve->pDepthStencilResolveAttachment->attachment;
    subpass.depth_mode = resolve->depthResolveMode;
    subpass.stencil_mode = resolve->stencilResolveMode;
  }
  return publish(std::move(pass), out);
}

void DestroyRenderPass(VkDevice, VkRenderPass pass, const VkAllocationCallbacks*) { destroy(pass); }

void GetRenderAreaGranularity(VkDevice, VkRenderPass, VkExtent2D* granularity) { *granularity = {1, 1}; }

VkResult CreateFramebuffer(VkDevice, const VkFramebufferCreateInfo* info, const VkAllocationCallbacks*,
                           VkFramebuffer* out) {
  auto framebuffer = std::make_unique<Framebuffer>(Framebuffer{.layers = info->layers});
  if ((info->flags & VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT) == 0)
    framebuffer->views.assign(info->pAttachments, info->pAttachments + info->attachmentCount);
  return publish(std::move(framebuffer), out);
}

void DestroyFramebuffer(VkDevice, VkFramebuffer framebuffer, const VkAllocationCallbacks*) { destroy(framebuffer); }

void CmdBeginRenderPass(VkCommandBuffer buffer, const VkRenderPassBeginInfo* info, VkSubpassContents) {
  PassInstance instance(*info);
  std::vector<Rendering> subpasses;
  for (const RenderPass::Subpass& subpass : unwrap(info->renderPass)->subpasses)
    subpasses.push_back(instance.rendering_of(subpass));
  record_begin(buffer, std::move(subpasses));
}

void CmdBeginRenderPass2(VkCommandBuffer buffer, const VkRenderPassBeginInfo* info, const VkSubpassBeginInfo* first) {
  CmdBeginRenderPass(buffer, info, first->contents);
}

// To suspend is to end without resolving, and to resume is to begin without clearing.
void CmdBeginRendering(VkCommandBuffer buffer, const VkRenderingInfo* info) {
  Rendering rendering{box_of(info->renderArea), info->layerCount, info->viewMask};
  const auto use = [&](uint32_t slot, const VkRenderingAttachmentInfo* attachment) {
    if (attachment == nullptr) return;
    const bool resolves = (info->flags & VK_RENDERING_SUSPENDING_BIT) == 0 && attachment->resolveMode != 0;
    attach(rendering, slot, attachment->imageView, resolves ? attachment->resolveImageView : nullptr,
           attachment->resolveMode);
    if ((info->flags & VK_RENDERING_RESUMING_BIT) != 0 || attachment->loadOp != VK_ATTACHMENT_LOAD_OP_CLEAR) return;
    rendering.add_clears(rendering.attachments.at(slot), aspect_at(slot), attachment->clearValue,
                         rendering.layers_or_views(0, rendering.layers));
  };
  for (uint32_t i = 0; i < info->colorAttachmentCount; ++i) use(i, &info->pColorAttachments[i]);
  use(raster::kDepthAttachment, info->pDepthAttachment);
  use(raster::kStencilAttachment, info->pStencilAttachment);
  record_begin(buffer, {rendering});
}

void CmdNextSubpass(VkCommandBuffer buffer, VkSubpassContents) { record_end(buffer); }
void CmdNextSubpass2(VkCommandBuffer buffer, const VkSubpassBeginInfo*, const VkSubpassEndInfo*) { record_end(buffer); }
void CmdEndRenderPass(VkCommandBuffer buffer) { record_end(buffer); }
void CmdEndRenderPass2(VkCommandBuffer buffer, const VkSubpassEndInfo*) { record_end(buffer); }
void CmdEndRendering(VkCommandBuffer buffer) { record_end(buffer); }

void CmdClearAttachments(VkCommandBuffer buffer, uint32_t count, const VkClearAttachment* attachments,
                         uint32_t rectangle_count, const VkClearRect* rectangles) {
  for (const VkClearAttachment& attachment : std::span(attachments, count)) {
    for (const VkClearRect& rectangle : std::span(rectangles, rectangle_count))
      record(buffer, [=](ExecutionState& state) { state.renderer.clear(attachment, rectangle); });
  }
}

}  // namespace lanewise::vulkan
