#include "tools/hazards/scopes.h"

#include <fmt/ranges.h>
#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <bit>

namespace lanewise::hazards {
namespace {

using namespace stage;

constexpr Stages kGraphics =
    kIndirect | kIndexInput | kAttributeInput | kVertex | kEarlyTests | kFragment | kLateTests | kColourOutput;

struct StageFlag {
  VkPipelineStageFlags2 flag;
  Stages stages;
  std::string_view name;  // This is empty if the flag stands for several stages.
};

constexpr auto kStageFlags = std::to_array<StageFlag>({
    {VK_PIPELINE_STAGE_2_DRAW_INDIRECT_BIT, kIndirect, "DRAW_INDIRECT"},
    {VK_PIPELINE_STAGE_2_INDEX_INPUT_BIT, kIndexInput, "INDEX_INPUT"},
    {VK_PIPELINE_STAGE_2_VERTEX_ATTRIBUTE_INPUT_BIT, kAttributeInput, "VERTEX_ATTRIBUTE_INPUT"},
    {VK_PIPELINE_STAGE_2_VERTEX_SHADER_BIT, kVertex, "VERTEX_SHADER"},
    {VK_PIPELINE_STAGE_2_EARLY_FRAGMENT_TESTS_BIT, kEarlyTests, "EARLY_FRAGMENT_TESTS"},
    {VK_PIPELINE_STAGE_2_FRAGMENT_SHADER_BIT, kFragment, "FRAGMENT_SHADER"},
    {VK_PIPELINE_STAGE_2_LATE_FRAGMENT_TESTS_BIT, kLateTests, "LATE_FRAGMENT_TESTS"},
    {VK_PIPELINE_STAGE_2_COLOR_ATTACHMENT_OUTPUT_BIT, kColourOutput, "COLOR_ATTACHMENT_OUTPUT"},
    {VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT, kCompute, "COMPUTE_SHADER"},
    {VK_PIPELINE_STAGE_2_COPY_BIT, kCopy, "COPY"},
    {VK_PIPELINE_STAGE_2_BLIT_BIT, kBlit, "BLIT"},
    {VK_PIPELINE_STAGE_2_RESOLVE_BIT, kResolve, "RESOLVE"},
    {VK_PIPELINE_STAGE_2_CLEAR_BIT, kClear, "CLEAR"},
    {VK_PIPELINE_STAGE_2_VERTEX_INPUT_BIT, kIndexInput | kAttributeInput},
    {VK_PIPELINE_STAGE_2_PRE_RASTERIZATION_SHADERS_BIT, kVertex},
    {VK_PIPELINE_STAGE_2_ALL_TRANSFER_BIT, kCopy | kBlit | kResolve | kClear},
    {VK_PIPELINE_STAGE_2_ALL_GRAPHICS_BIT, kGraphics},
    {VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, kAll},
});

struct AccessFlag {
  VkAccessFlags2 flag;
  VkAccessFlags2 wider_flags;  // Each of these includes `flag`.
  std::string_view name;
};

constexpr VkAccessFlags2 kAnyRead = VK_ACCESS_2_MEMORY_READ_BIT;
constexpr VkAccessFlags2 kAnyWrite = VK_ACCESS_2_MEMORY_WRITE_BIT;

constexpr auto kAccessFlags = std::to_array<AccessFlag>({
    {VK_ACCESS_2_INDIRECT_COMMAND_READ_BIT, kAnyRead, "INDIRECT_COMMAND_READ"},
    {VK_ACCESS_2_INDEX_READ_BIT, kAnyRead, "INDEX_READ"},
    {VK_ACCESS_2_VERTEX_ATTRIBUTE_READ_BIT, kAnyRead, "VERTEX_ATTRIBUTE_READ"},
    {VK_ACCESS_2_UNIFORM_READ_BIT, kAnyRead, "UNIFORM_READ"},
    {VK_ACCESS_2_INPUT_ATTACHMENT_READ_BIT, kAnyRead, "INPUT_ATTACHMENT_READ"},
    {VK_ACCESS_2_SHADER_SAMPLED_READ_BIT, kAnyRead | VK_ACCESS_2_SHADER_READ_BIT, "SHADER_SAMPLED_READ"},
    {VK_ACCESS_2_SHADER_STORAGE_READ_BIT, kAnyRead | VK_ACCESS_2_SHADER_READ_BIT, "SHADER_STORAGE_READ"},
    {VK_ACCESS_2_SHADER_STORAGE_WRITE_BIT, kAnyWrite | VK_ACCESS_2_SHADER_WRITE_BIT, "SHADER_STORAGE_WRITE"},
    {VK_ACCESS_2_COLOR_ATTACHMENT_READ_BIT, kAnyRead, "COLOR_ATTACHMENT_READ"},
    {VK_ACCESS_2_COLOR_ATTACHMENT_WRITE_BIT, kAnyWrite, "COLOR_ATTACHMENT_WRITE"},
    {VK_ACCESS_2_DEPTH_STENCIL_ATTACHMENT_READ_BIT, kAnyRead, "DEPTH_STENCIL_ATTACHMENT_READ"},
    {VK_ACCESS_2_DEPTH_STENCIL_ATTACHMENT_WRITE_BIT, kAnyWrite, "DEPTH_STENCIL_ATTACHMENT_WRITE"},
    {VK_ACCESS_2_TRANSFER_READ_BIT, kAnyRead, "TRANSFER_READ"},
    {VK_ACCESS_2_TRANSFER_WRITE_BIT, kAnyWrite, "TRANSFER_WRITE"},
});

Scope access_scope_of(const Barrier::Side& side) {
  Scope scope;
  for (const StageFlag& row : kStageFlags) {
    if ((side.stages & row.flag) != 0) scope.named |= row.stages;
  }
  for (const AccessFlag& row : kAccessFlags) {
    if ((side.accesses & (row.flag | row.wider_flags)) != 0) scope.flags |= row.flag;
  }
  return scope;
}

}  // namespace

Scope Scope::first(const Barrier::Side& side) {
  Scope scope = access_scope_of(side);
  scope.stages = scope.named | kTop;
  if (const unsigned graphics = scope.named & kGraphics; graphics != 0) scope.stages |= std::bit_floor(graphics) - 1;
  if ((scope.named & kCompute) != 0) scope.stages |= kIndirect;
  if ((side.stages & VK_PIPELINE_STAGE_2_BOTTOM_OF_PIPE_BIT) != 0) scope.stages = kAll;
  return scope;
}

Scope Scope::second(const Barrier::Side& side) {
  Scope scope = access_scope_of(side);
  scope.stages = scope.named | kBottom;
  if (const unsigned graphics = scope.named & kGraphics; graphics != 0)
    scope.stages |= kGraphics & (~0U << std::countr_zero(graphics));
  if ((scope.named & kIndirect) != 0) scope.stages |= kCompute;
  if ((side.stages & VK_PIPELINE_STAGE_2_TOP_OF_PIPE_BIT) != 0) scope.stages = kAll;
  return scope;
}

std::string name_of_stages(Stages stages) {
  std::vector<std::string_view> names;
  for (const StageFlag& row : kStageFlags) {
    if (!row.name.empty() && (stages & row.stages) != 0) names.push_back(row.name);
  }
  return names.empty() ? "ALL_COMMANDS" : fmt::to_string(fmt::join(names, " | "));
}

std::string_view name_of_access(uint64_t flag) {
  const auto* row = std::ranges::find(kAccessFlags, flag, &AccessFlag::flag);
  return row != kAccessFlags.end() ? row->name : "NONE";
}

}  // namespace lanewise::hazards
