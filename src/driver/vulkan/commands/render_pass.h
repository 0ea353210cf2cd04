// Defines the render pass object, which pipelines and vkCmdBeginRenderPass both read.
#pragma once

#include <vector>

#include "driver/vulkan/common.h"
#include "graphics/commands.h"

namespace lanewise::vulkan {

raster::Box box_of(const VkRect2D& rectangle);

struct RenderPass {
  // Says which parts of an attachment are cleared when it is first used.
  struct Attachment {
    bool clears;  // This applies to the colour or the depth.
    bool clears_stencil;
  };

  // Holds the indices of an attachment that a subpass draws to, and of the one into which that is resolved.
  struct Use {
    uint32_t target = VK_ATTACHMENT_UNUSED;
    uint32_t resolved = VK_ATTACHMENT_UNUSED;

    bool is_used() const { return target != VK_ATTACHMENT_UNUSED; }
  };

  struct SubpassDescription {
    std::vector<uint32_t> inputs;
    std::vector<Use> colours;
    Use depth;  // This attachment also holds the stencil.
    VkResolveModeFlagBits depth_mode = VK_RESOLVE_MODE_NONE;
    VkResolveModeFlagBits stencil_mode = VK_RESOLVE_MODE_NONE;
    uint32_t view_mask = 0;
  };

  std::vector<Attachment> attachments;
  std::vector<SubpassDescription> subpasses;
  std::vector<SubpassDependency> dependencies;
};

}  // namespace lanewise::vulkan
