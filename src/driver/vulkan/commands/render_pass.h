#pragma once

#include <vector>

#include "driver/vulkan/common.h"

namespace lanewise::vulkan {

struct RenderPass {
  struct Attachment {
    bool clears;  // colour or depth
    bool clears_stencil;
  };

  // These are indices of attachments.
  struct Use {
    uint32_t target = VK_ATTACHMENT_UNUSED;
    uint32_t resolved = VK_ATTACHMENT_UNUSED;

    bool is_used() const { return target != VK_ATTACHMENT_UNUSED; }
  };

  struct Subpass {
    std::vector<uint32_t> inputs;
    std::vector<Use> colours;
    Use depth;  // and stencil
    VkResolveModeFlagBits depth_mode = VK_RESOLVE_MODE_NONE;
    VkResolveModeFlagBits stencil_mode = VK_RESOLVE_MODE_NONE;
    uint32_t view_mask = 0;
  };

  std::vector<Attachment> attachments;
  std::vector<Subpass> subpasses;
};

}  // namespace lanewise::vulkan
