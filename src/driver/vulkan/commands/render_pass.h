// Defines the render pass object, which pipelines and vkCmdBeginRenderPass both read.
#pragma once

#include <map>
#include <vector>

#include "driver/vulkan/common.h"
#include "graphics/commands.h"

namespace lanewise::vulkan {

raster::Box box_of(const VkRect2D& rectangle);

struct RenderPass {
  // Says what the render pass does to one aspect of an attachment when it first and last uses it.
  struct Aspect {
    VkAttachmentLoadOp load;
    VkAttachmentStoreOp store;
    VkImageLayout initial_layout;
    VkImageLayout final_layout;
  };

  struct Attachment {
    const Aspect& operator[](VkImageAspectFlags aspect) const {
      return aspect == VK_IMAGE_ASPECT_STENCIL_BIT ? stencil : main;
    }

    Aspect main;  // This is the colour or the depth.
    Aspect stencil;
  };

  // Holds the layouts that an attachment has during a subpass.
  struct Layouts {
    VkImageLayout operator[](VkImageAspectFlags aspect) const {
      return aspect == VK_IMAGE_ASPECT_STENCIL_BIT ? stencil : main;
    }

    VkImageLayout main;
    VkImageLayout stencil;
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
    std::map<uint32_t, Layouts> layouts;  // This has every attachment that the subpass uses.
  };

  std::vector<Attachment> attachments;
  std::vector<SubpassDescription> subpasses;
  std::vector<SubpassDependency> dependencies;
};

}  // namespace lanewise::vulkan
