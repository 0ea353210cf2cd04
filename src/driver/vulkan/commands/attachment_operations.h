// Lists the load and store operations and the layout transitions of a render pass. On a CPU only the clears among them
// do anything, but the check for hazards needs them all.
#pragma once

#include "driver/vulkan/commands/render_pass.h"

namespace lanewise::vulkan {

// The command must have its subpasses already.
void describe_attachments(const RenderPass& pass, std::span<const VkImageView> views, BeginRenderPassCommand& command);
// This is for dynamic rendering. `slot` is the attachment's index in Subpass::attachments.
void describe_attachment(const VkRenderingAttachmentInfo& info, uint32_t slot, Subpass& subpass);

}  // namespace lanewise::vulkan
