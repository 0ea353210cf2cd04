#include "driver/vulkan/commands/attachment_operations.h"

#include <ranges>
#include <set>

#include "driver/vulkan/resources/images.h"

namespace lanewise::vulkan {
namespace {

using Kind = AttachmentOperation::Kind;

// One aspect of an attachment.
struct Plane {
  const ImageState* image;
  bool is_colour;
};

void add_load(Subpass& subpass, const Plane& plane, VkAttachmentLoadOp op, std::vector<uint32_t> layers) {
  if (op == VK_ATTACHMENT_LOAD_OP_NONE) return;
  const Kind kind = op == VK_ATTACHMENT_LOAD_OP_LOAD    ? Kind::keep
                    : op == VK_ATTACHMENT_LOAD_OP_CLEAR ? Kind::clear
                                                        : Kind::discard;
  subpass.loads.push_back({kind, plane.image, plane.is_colour, std::move(layers)});
}

void add_store(Subpass& subpass, const Plane& plane, VkAttachmentStoreOp op, std::vector<uint32_t> layers) {
  if (op == VK_ATTACHMENT_STORE_OP_NONE) return;
  const Kind kind = op == VK_ATTACHMENT_STORE_OP_STORE ? Kind::keep : Kind::discard;
  subpass.stores.push_back({kind, plane.image, plane.is_colour, std::move(layers)});
}

// Returns the layers that the subpass uses and that are not yet in `seen`, and adds them to it.
std::vector<uint32_t> new_layers(const Subpass& subpass, std::set<uint32_t>& seen) {
  std::vector<uint32_t> layers = subpass.layers_or_views(0, subpass.layers);
  std::erase_if(layers, [&](uint32_t layer) { return !seen.insert(layer).second; });
  return layers;
}

void describe_aspect(const RenderPass& pass, uint32_t index, VkImageAspectFlags aspect, const ImageState* image,
                     const std::vector<uint32_t>& users, BeginRenderPassCommand& command) {
  const RenderPass::Aspect& given = pass.attachments[index][aspect];
  const Plane plane{image, aspect == VK_IMAGE_ASPECT_COLOR_BIT};
  std::set<uint32_t> loaded;
  for (const uint32_t user : users)
    add_load(command.subpasses[user], plane, given.load, new_layers(command.subpasses[user], loaded));
  std::set<uint32_t> stored;
  for (const uint32_t user : std::views::reverse(users)) {
    std::vector<uint32_t> layers = new_layers(command.subpasses[user], stored);
    // Depth is resolved in the colour stage, and a dependency on that stage is all that the result needs.
    if (pass.subpasses[user].depth.resolved != index)
      add_store(command.subpasses[user], plane, given.store, std::move(layers));
  }

  uint32_t earlier = SubpassDependency::kOutside;
  VkImageLayout layout = given.initial_layout;
  const auto move_to = [&](uint32_t later, VkImageLayout next) {
    if (next != layout) {
      command.transitions.push_back(
          {earlier, later, users, image, {loaded.begin(), loaded.end()}, layout == VK_IMAGE_LAYOUT_UNDEFINED});
    }
    earlier = later;
    layout = next;
  };
  for (const uint32_t user : users) move_to(user, pass.subpasses[user].layouts.at(index)[aspect]);
  move_to(SubpassDependency::kOutside, given.final_layout);
}

}  // namespace

void describe_attachments(const RenderPass& pass, std::span<const VkImageView> views, BeginRenderPassCommand& command) {
  for (uint32_t index = 0; index < views.size(); ++index) {
    std::vector<uint32_t> users;
    for (uint32_t subpass = 0; subpass < pass.subpasses.size(); ++subpass) {
      if (pass.subpasses[subpass].layouts.contains(index)) users.push_back(subpass);
    }
    if (users.empty()) continue;
    for (const auto& [aspect, image] : unwrap(views[index])->aspects)
      describe_aspect(pass, index, aspect, &image, users, command);
  }
}

void describe_attachment(const VkRenderingAttachmentInfo& info, uint32_t slot, Subpass& subpass) {
  const Plane plane{subpass.attachments.at(slot), slot < raster::kMaxColourTargets};
  if (plane.image == nullptr) return;
  add_load(subpass, plane, info.loadOp, subpass.layers_or_views(0, subpass.layers));
  add_store(subpass, plane, info.storeOp, subpass.layers_or_views(0, subpass.layers));
}

}  // namespace lanewise::vulkan
