// Implements render passes and framebuffers. Dynamic rendering is recorded as a render pass that has one subpass.

#include "driver/vulkan/commands/render_pass.h"

#include "driver/vulkan/commands/attachment_operations.h"
#include "driver/vulkan/commands/command_buffer.h"

namespace lanewise::vulkan {

struct Framebuffer {
  std::vector<VkImageView> views;  // An imageless framebuffer has no views.
  uint32_t layers;
};

namespace {

// Notes the layouts in which a subpass uses an attachment, and returns the attachment's index.
uint32_t refer_to(RenderPass::SubpassDescription& subpass, const auto& reference) {
  if (reference.attachment == VK_ATTACHMENT_UNUSED) return reference.attachment;
  RenderPass::Layouts& layouts = subpass.layouts[reference.attachment] = {reference.layout, reference.layout};
  if constexpr (requires { reference.pNext; }) {
    const auto* stencil = find_next<VkAttachmentReferenceStencilLayout>(
        reference.pNext, VK_STRUCTURE_TYPE_ATTACHMENT_REFERENCE_STENCIL_LAYOUT);
    if (stencil != nullptr) layouts.stencil = stencil->stencilLayout;
  }
  return reference.attachment;
}

RenderPass::Attachment attachment_of(const auto& given) {
  RenderPass::Attachment attachment{
      {given.loadOp, given.storeOp, given.initialLayout, given.finalLayout},
      {given.stencilLoadOp, given.stencilStoreOp, given.initialLayout, given.finalLayout}};
  if constexpr (requires { given.pNext; }) {
    if (const auto* stencil = find_next<VkAttachmentDescriptionStencilLayout>(
            given.pNext, VK_STRUCTURE_TYPE_ATTACHMENT_DESCRIPTION_STENCIL_LAYOUT)) {
      attachment.stencil.initial_layout = stencil->stencilInitialLayout;
      attachment.stencil.final_layout = stencil->stencilFinalLayout;
    }
  }
  return attachment;
}

template <class Description>
RenderPass::SubpassDescription subpass_of(const Description& info) {
  RenderPass::SubpassDescription subpass;
  for (const auto& input : std::span(info.pInputAttachments, info.inputAttachmentCount))
    subpass.inputs.push_back(refer_to(subpass, input));
  for (uint32_t i = 0; i < info.colorAttachmentCount; ++i) {
    RenderPass::Use& use = subpass.colours.emplace_back(refer_to(subpass, info.pColorAttachments[i]));
    if (info.pResolveAttachments != nullptr) use.resolved = refer_to(subpass, info.pResolveAttachments[i]);
  }
  if (info.pDepthStencilAttachment != nullptr) subpass.depth.target = refer_to(subpass, *info.pDepthStencilAttachment);
  return subpass;
}

static_assert(SubpassDependency::kOutside == VK_SUBPASS_EXTERNAL);

Barrier barrier_of(const auto& given) {
  return {{given.srcStageMask, given.srcAccessMask}, {given.dstStageMask, given.dstAccessMask}};
}

// A VkMemoryBarrier2 in the chain of a dependency replaces the dependency's own stages and accesses.
SubpassDependency dependency_of(const auto& given) {
  const VkMemoryBarrier2* chained = nullptr;
  if constexpr (requires { given.pNext; })
    chained = find_next<VkMemoryBarrier2>(given.pNext, VK_STRUCTURE_TYPE_MEMORY_BARRIER_2);
  return {given.srcSubpass, given.dstSubpass, chained != nullptr ? barrier_of(*chained) : barrier_of(given)};
}

template <class Info>
std::unique_ptr<RenderPass> render_pass_of(const Info& info) {
  auto pass = std::make_unique<RenderPass>();
  for (const auto& attachment : std::span(info.pAttachments, info.attachmentCount))
    pass->attachments.push_back(attachment_of(attachment));
  for (const auto& subpass : std::span(info.pSubpasses, info.subpassCount))
    pass->subpasses.push_back(subpass_of(subpass));
  for (const auto& dependency : std::span(info.pDependencies, info.dependencyCount))
    pass->dependencies.push_back(dependency_of(dependency));
  return pass;
}

// A slot is an index into Subpass::attachments.
VkImageAspectFlags aspect_at(uint32_t slot) {
  if (slot < raster::kMaxColourTargets) return VK_IMAGE_ASPECT_COLOR_BIT;
  return slot == raster::kDepthAttachment ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_STENCIL_BIT;
}

std::vector<uint32_t> slots_of(const VkClearAttachment& clear) {
  std::vector<uint32_t> slots;
  if ((clear.aspectMask & VK_IMAGE_ASPECT_COLOR_BIT) != 0 && clear.colorAttachment < raster::kMaxColourTargets)
    slots.push_back(clear.colorAttachment);
  if ((clear.aspectMask & VK_IMAGE_ASPECT_DEPTH_BIT) != 0) slots.push_back(raster::kDepthAttachment);
  if ((clear.aspectMask & VK_IMAGE_ASPECT_STENCIL_BIT) != 0) slots.push_back(raster::kStencilAttachment);
  return slots;
}

const ImageState* plane_of(VkImageView view, VkImageAspectFlags aspect) {
  return view != nullptr ? unwrap(view)->attachment(aspect) : nullptr;
}

void attach(Subpass& subpass, uint32_t slot, VkImageView target, VkImageView resolved, VkResolveModeFlagBits mode) {
  const Subpass::Resolve resolve{plane_of(target, aspect_at(slot)), plane_of(resolved, aspect_at(slot)),
                                 mode == VK_RESOLVE_MODE_AVERAGE_BIT};
  subpass.attachments.at(slot) = resolve.from;
  if (resolve.from != nullptr && resolve.to != nullptr && mode != VK_RESOLVE_MODE_NONE)
    subpass.resolves.push_back(resolve);
}

void add_clears(Subpass& subpass, const ImageState& plane, const std::array<uint32_t, 4>& colour,
                std::span<const uint32_t> layers) {
  std::ranges::copy(clears_of(plane, layers, subpass.area, colour), std::back_inserter(subpass.clears));
}

// Combines the subpasses of a render pass with the framebuffer and the clear values that it is begun with.
class PassInstance {
 public:
  explicit PassInstance(const VkRenderPassBeginInfo& info)
      : info_(info), views_(unwrap(info.framebuffer)->views), loaded_(unwrap(info.renderPass)->attachments.size()) {
    const auto* given =
        find_next<VkRenderPassAttachmentBeginInfo>(info.pNext, VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO);
    if (views_.empty() && given != nullptr) views_ = {given->pAttachments, given->attachmentCount};
  }

  // This must be called for each subpass, in order.
  Subpass next_subpass(const RenderPass::SubpassDescription& given) {
    Subpass subpass{box_of(info_.renderArea), unwrap(info_.framebuffer)->layers, given.view_mask};
    const auto use = [&](uint32_t slot, const RenderPass::Use& attachments, VkResolveModeFlagBits mode) {
      load(subpass, attachments.target);
      load(subpass, attachments.resolved);
      attach(subpass, slot, view_at(attachments.target), view_at(attachments.resolved), mode);
    };
    for (const uint32_t input : given.inputs) load(subpass, input);
    for (uint32_t i = 0; i < given.colours.size(); ++i) use(i, given.colours[i], VK_RESOLVE_MODE_AVERAGE_BIT);
    use(raster::kDepthAttachment, given.depth, given.depth_mode);
    use(raster::kStencilAttachment, given.depth, given.stencil_mode);
    return subpass;
  }

  std::span<const VkImageView> views() const { return views_; }

 private:
  VkImageView view_at(uint32_t index) const { return index < views_.size() ? views_[index] : nullptr; }

  // Applies an attachment's load operation to those of its layers that no earlier subpass has used.
  void load(Subpass& subpass, uint32_t index) {
    if (index == VK_ATTACHMENT_UNUSED) return;
    std::vector<uint32_t> layers = subpass.layers_or_views(0, subpass.layers);
    std::erase_if(layers, [&](uint32_t layer) { return !loaded_.at(index).insert(layer).second; });
    const RenderPass::Attachment& attachment = unwrap(info_.renderPass)->attachments[index];
    for (const auto aspect : {VK_IMAGE_ASPECT_COLOR_BIT, VK_IMAGE_ASPECT_DEPTH_BIT, VK_IMAGE_ASPECT_STENCIL_BIT}) {
      const ImageState* plane = plane_of(view_at(index), aspect);
      if (plane != nullptr && attachment[aspect].load == VK_ATTACHMENT_LOAD_OP_CLEAR)
        add_clears(subpass, *plane, clear_colour(aspect, info_.pClearValues[index]), layers);
    }
  }

  const VkRenderPassBeginInfo& info_;
  std::span<const VkImageView> views_;
  std::vector<std::set<uint32_t>> loaded_;  // This lists the layers of each attachment that have been loaded.
};

void record_end(VkCommandBuffer buffer) { record(buffer, EndSubpassCommand{}); }

}  // namespace

raster::Box box_of(const VkRect2D& rectangle) {
  const auto end = [](int64_t start, uint32_t length) {
    return static_cast<int32_t>(std::min<int64_t>(start + length, raster::kMaxExtent));
  };
  const auto [left, top] = rectangle.offset;
  return {left, top, end(left, rectangle.extent.width), end(top, rectangle.extent.height)};
}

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
    RenderPass::SubpassDescription& subpass = pass->subpasses[i];
    subpass.view_mask = info->pSubpasses[i].viewMask;
    const auto* resolve = find_next<VkSubpassDescriptionDepthStencilResolve>(
        info->pSubpasses[i].pNext, VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_DEPTH_STENCIL_RESOLVE);
    if (resolve == nullptr || resolve->pDepthStencilResolveAttachment == nullptr) continue;
    subpass.depth.resolved = refer_to(subpass, *resolve->pDepthStencilResolveAttachment);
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
  BeginRenderPassCommand begin{.dependencies = unwrap(info->renderPass)->dependencies};
  for (const RenderPass::SubpassDescription& subpass : unwrap(info->renderPass)->subpasses)
    begin.subpasses.push_back(instance.next_subpass(subpass));
  if (unwrap(buffer)->settings.sanitizer) describe_attachments(*unwrap(info->renderPass), instance.views(), begin);
  record(buffer, std::move(begin));
}

void CmdBeginRenderPass2(VkCommandBuffer buffer, const VkRenderPassBeginInfo* info, const VkSubpassBeginInfo* first) {
  CmdBeginRenderPass(buffer, info, first->contents);
}

// Rendering that is suspended ends without resolving, and rendering that is resumed begins without clearing.
void CmdBeginRendering(VkCommandBuffer buffer, const VkRenderingInfo* info) {
  Subpass subpass{box_of(info->renderArea), info->layerCount, info->viewMask};
  const auto use = [&](uint32_t slot, const VkRenderingAttachmentInfo* attachment) {
    if (attachment == nullptr) return;
    const bool resolves = (info->flags & VK_RENDERING_SUSPENDING_BIT) == 0 && attachment->resolveMode != 0;
    attach(subpass, slot, attachment->imageView, resolves ? attachment->resolveImageView : nullptr,
           attachment->resolveMode);
    if (unwrap(buffer)->settings.sanitizer) describe_attachment(*attachment, slot, subpass);
    if ((info->flags & VK_RENDERING_RESUMING_BIT) != 0 || attachment->loadOp != VK_ATTACHMENT_LOAD_OP_CLEAR) return;
    if (const ImageState* plane = subpass.attachments.at(slot)) {
      add_clears(subpass, *plane, clear_colour(aspect_at(slot), attachment->clearValue),
                 subpass.layers_or_views(0, subpass.layers));
    }
  };
  for (uint32_t i = 0; i < info->colorAttachmentCount; ++i) use(i, &info->pColorAttachments[i]);
  use(raster::kDepthAttachment, info->pDepthAttachment);
  use(raster::kStencilAttachment, info->pStencilAttachment);
  record(buffer, BeginRenderPassCommand{.subpasses = {std::move(subpass)},
                                        .is_dynamic = true,
                                        .suspends = (info->flags & VK_RENDERING_SUSPENDING_BIT) != 0});
}

void CmdNextSubpass(VkCommandBuffer buffer, VkSubpassContents) { record_end(buffer); }
void CmdNextSubpass2(VkCommandBuffer buffer, const VkSubpassBeginInfo*, const VkSubpassEndInfo*) { record_end(buffer); }
void CmdEndRenderPass(VkCommandBuffer buffer) { record_end(buffer); }
void CmdEndRenderPass2(VkCommandBuffer buffer, const VkSubpassEndInfo*) { record_end(buffer); }
void CmdEndRendering(VkCommandBuffer buffer) { record_end(buffer); }

void CmdClearAttachments(VkCommandBuffer buffer, uint32_t count, const VkClearAttachment* attachments,
                         uint32_t rectangle_count, const VkClearRect* rectangles) {
  for (const VkClearAttachment& attachment : std::span(attachments, count)) {
    for (const uint32_t slot : slots_of(attachment)) {
      const std::array<uint32_t, 4> colour = clear_colour(aspect_at(slot), attachment.clearValue);
      for (const auto& [area, first_layer, layers] : std::span(rectangles, rectangle_count))
        record(buffer, ClearAttachmentCommand{slot, colour, box_of(area), first_layer, layers});
    }
  }
}

}  // namespace lanewise::vulkan
