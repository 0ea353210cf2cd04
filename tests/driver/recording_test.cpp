// Checks that a command buffer holds the commands that the program asked for. With no layer in between, the handles
// that the loader returns are the driver's own objects, so these tests can look inside them.

#include "driver/easel.h"
#include "driver/vulkan/commands/command_buffer.h"
#include "driver/vulkan/resources/memory.h"

namespace lanewise::test {
namespace {

using Side = lanewise::Barrier::Side;
using Triple = std::array<uint32_t, 3>;

constexpr Side kShaderWrites = {VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT};
constexpr Side kTransferReads = {VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_READ_BIT};

// Lists the fields of each barrier, in a form that can be compared and printed.
auto fields_of(const std::vector<Barrier>& barriers) {
  std::vector<std::tuple<Side, Side, const void*, size_t, bool>> all;
  for (const auto& [before, after, range, changes_layout, discards_contents] : barriers)
    all.emplace_back(before, after, range ? range->data() : nullptr, range ? range->size() : 0, changes_layout);
  return all;
}

const std::byte* start_of(const host::Buffer& buffer) { return std::as_bytes(buffer.words).data(); }

class Recording : public testing::Test {
 protected:
  // The result leaves out the barrier with which the client ends every command buffer.
  std::span<const Command> commands_of(const std::function<void(VkCommandBuffer)>& calls) {
    const std::span<const Command> all = vulkan::unwrap(client.record(calls))->commands;
    return all.first(all.size() - 1);
  }

  template <class Function>
  Function function(const char* name) const {
    return reinterpret_cast<Function>(vkGetInstanceProcAddr(client.instance, name));
  }

  Client client{{.instance_extensions = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME}}};
  host::Buffer buffer = client.make_buffer(Words(64));
};

TEST_F(Recording, GivesEachDispatchWhatWasBoundAtTheTime) {
  const host::Buffer other = client.make_buffer(Words(8));
  const Words spirv = shader("layout(push_constant) uniform P { uint p; }; void main() { r[0] = p; }");
  const host::Pipeline first = client.pipeline_on(buffer, spirv);
  const host::Pipeline second = client.pipeline_on(other, spirv);
  const auto commands = commands_of([&](VkCommandBuffer it) {
    first.bind(it, Words{7});
    vkCmdDispatchBase(it, 1, 2, 3, 4, 5, 6);
    second.bind(it, Words{9});
    vkCmdDispatchIndirect(it, buffer.handle, 16);
  });
  ASSERT_EQ(commands.size(), 2);
  const auto& direct = std::get<DispatchCommand>(commands[0]);
  EXPECT_EQ(direct.first_workgroup, (Triple{1, 2, 3}));
  EXPECT_EQ(direct.workgroup_count, (Triple{4, 5, 6}));
  EXPECT_EQ(direct.indirect_count, nullptr);
  EXPECT_EQ(direct.push_constants.at(0), std::byte{7});
  EXPECT_EQ(direct.resources.arrays.at(0)->address, start_of(buffer));
  EXPECT_EQ(direct.resources.arrays.at(0)->size, 256);
  const auto& indirect = std::get<DispatchCommand>(commands[1]);
  EXPECT_NE(indirect.shader, direct.shader);
  EXPECT_EQ(indirect.indirect_count, start_of(buffer) + 16);
  EXPECT_EQ(indirect.push_constants.at(0), std::byte{9});
  EXPECT_EQ(indirect.resources.arrays.at(0)->address, start_of(other));
}

TEST_F(Recording, NamesTheBytesOfCopiesAndFills) {
  const Picture picture(client, {.extent = {8, 4, 1}});
  const auto commands = commands_of([&](VkCommandBuffer it) {
    const VkBufferImageCopy region{8, 5, 0, {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1}, {1, 2, 0}, {3, 2, 1}};
    vkCmdCopyBufferToImage(it, buffer.handle, picture.image, Picture::kLayout, 1, &region);
    vkCmdFillBuffer(it, buffer.handle, 200, VK_WHOLE_SIZE, 0x01020304);
  });
  ASSERT_EQ(commands.size(), 2);
  const auto& [from, to] = std::get<CopyCommand>(commands[0]);
  EXPECT_EQ(from.extent, (std::array<size_t, 3>{12, 2, 1}));
  EXPECT_EQ(to.extent, from.extent);
  EXPECT_EQ(from.row(1).data(), start_of(buffer) + 8 + 20);
  EXPECT_EQ(to.row(1).data(), vulkan::unwrap(picture.image)->memory + (size_t{3} * 32) + 4);
  const auto& fill = std::get<FillCommand>(commands[1]);
  EXPECT_EQ(fill.to.start, start_of(buffer) + 200);
  EXPECT_EQ(fill.to.extent, (std::array<size_t, 3>{56, 1, 1}));
  EXPECT_EQ(fill.pattern, (std::vector{std::byte{4}, std::byte{3}, std::byte{2}, std::byte{1}}));
}

TEST_F(Recording, KeepsBarriersInOneFormForBothVersions) {
  const Picture picture(client, {.extent = {4, 4, 1}, .type = VK_IMAGE_VIEW_TYPE_2D_ARRAY, .layers = 3, .levels = 2});
  const VkImageSubresourceRange part{VK_IMAGE_ASPECT_COLOR_BIT, 0, VK_REMAINING_MIP_LEVELS, 1, 1};
  const VkImageLayout from = Picture::kLayout;
  const VkImageLayout to = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
  const auto [shader_stage, writes] = kShaderWrites;
  const auto [transfer_stage, reads] = kTransferReads;
  const VkMemoryBarrier global{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VkFlags(writes), VkFlags(reads)};
  const VkBufferMemoryBarrier of_buffer{VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER,
                                        nullptr,
                                        VkFlags(writes),
                                        VkFlags(reads),
                                        0,
                                        0,
                                        buffer.handle,
                                        16,
                                        VK_WHOLE_SIZE};
  const VkImageMemoryBarrier of_image{VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                      nullptr,
                                      VkFlags(writes),
                                      VkFlags(reads),
                                      from,
                                      to,
                                      0,
                                      0,
                                      picture.image,
                                      part};
  const VkMemoryBarrier2 global2{
      VK_STRUCTURE_TYPE_MEMORY_BARRIER_2, nullptr, shader_stage, writes, transfer_stage, reads};
  const VkBufferMemoryBarrier2 of_buffer2{VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER_2,
                                          nullptr,
                                          shader_stage,
                                          writes,
                                          transfer_stage,
                                          reads,
                                          0,
                                          0,
                                          buffer.handle,
                                          16,
                                          VK_WHOLE_SIZE};
  const VkImageMemoryBarrier2 of_image2{VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2,
                                        nullptr,
                                        shader_stage,
                                        writes,
                                        transfer_stage,
                                        reads,
                                        from,
                                        to,
                                        0,
                                        0,
                                        picture.image,
                                        part};
  const VkDependencyInfo info{
      VK_STRUCTURE_TYPE_DEPENDENCY_INFO, nullptr, 0, 1, &global2, 1, &of_buffer2, 1, &of_image2};
  VkEvent event = client.make(vkCreateEvent, vkDestroyEvent, {VK_STRUCTURE_TYPE_EVENT_CREATE_INFO});
  const auto commands = commands_of([&](VkCommandBuffer it) {
    const VkPipelineStageFlags before = kShaderWrites.stages;
    const VkPipelineStageFlags after = kTransferReads.stages;
    vkCmdPipelineBarrier(it, before, after, 0, 1, &global, 1, &of_buffer, 1, &of_image);
    vkCmdPipelineBarrier2(it, &info);
    vkCmdWaitEvents(it, 1, &event, before, after, 1, &global, 1, &of_buffer, 1, &of_image);
    vkCmdWaitEvents2(it, 1, &event, &info);
    vkCmdSetEvent2(it, event, &info);
  });

  // The layers have 64 bytes in the first level and 16 in the second.
  const std::byte* texels = vulkan::unwrap(picture.image)->memory;
  const auto expected = fields_of({{kShaderWrites, kTransferReads},
                                   {kShaderWrites, kTransferReads, std::span(start_of(buffer) + 16, 240)},
                                   {kShaderWrites, kTransferReads, std::span(texels + 64, 64), true},
                                   {kShaderWrites, kTransferReads, std::span(texels + 192 + 16, 16), true}});
  ASSERT_EQ(commands.size(), 5);
  for (const size_t i : {0, 1}) EXPECT_EQ(fields_of(std::get<BarrierCommand>(commands[i]).barriers), expected);
  for (const size_t i : {2, 3}) EXPECT_EQ(fields_of(std::get<WaitEventCommand>(commands[i]).barriers), expected);
  EXPECT_EQ(fields_of(std::get<SetEventCommand>(commands[4]).barriers), expected);
  EXPECT_EQ(std::get<SetEventCommand>(commands[4]).event, std::get<WaitEventCommand>(commands[2]).events.at(0));
}

TEST(Barriers, CoverEverythingInVulkansTermsIfTheyAreFull) {
  constexpr Side kAll = {VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  EXPECT_EQ(fields_of({Barrier::full()}), fields_of({Barrier{kAll, kAll}}));
}

TEST_F(Recording, KeepsTheStagesOfCallsThatHaveNoBarrier) {
  VkEvent event = client.make(vkCreateEvent, vkDestroyEvent, {VK_STRUCTURE_TYPE_EVENT_CREATE_INFO});
  const auto commands = commands_of([&](VkCommandBuffer it) {
    vkCmdPipelineBarrier(it, kShaderWrites.stages, kTransferReads.stages, 0, 0, nullptr, 0, nullptr, 0, nullptr);
    vkCmdSetEvent(it, event, kShaderWrites.stages);
    vkCmdResetEvent(it, event, kTransferReads.stages);
  });
  ASSERT_EQ(commands.size(), 3);
  EXPECT_EQ(fields_of(std::get<BarrierCommand>(commands[0]).barriers),
            fields_of({Barrier{{kShaderWrites.stages}, {kTransferReads.stages}}}));
  const auto& set = std::get<SetEventCommand>(commands[1]);
  const auto& reset = std::get<SetEventCommand>(commands[2]);
  EXPECT_TRUE(set.value);
  EXPECT_FALSE(reset.value);
  EXPECT_EQ(fields_of(set.barriers), fields_of({Barrier{{kShaderWrites.stages}}}));
  EXPECT_EQ(fields_of(reset.barriers), fields_of({Barrier{{kTransferReads.stages}}}));
}

TEST_F(Recording, KeepsTheDependenciesOfARenderPass) {
  constexpr Side kSampling = {VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT, VK_ACCESS_SHADER_READ_BIT};
  constexpr Side kNewer = {VK_PIPELINE_STAGE_2_COPY_BIT, VK_ACCESS_2_TRANSFER_READ_BIT};
  const VkMemoryBarrier2 chained{
      VK_STRUCTURE_TYPE_MEMORY_BARRIER_2, nullptr, kSampling.stages, 0, kNewer.stages, kNewer.accesses};
  const std::array<VkSubpassDependency2, 2> dependencies = {
      {{VK_STRUCTURE_TYPE_SUBPASS_DEPENDENCY_2, nullptr, VK_SUBPASS_EXTERNAL, 0, kShaderWrites.stages, kSampling.stages,
        kShaderWrites.accesses, kSampling.accesses},
       {VK_STRUCTURE_TYPE_SUBPASS_DEPENDENCY_2, &chained, 0, VK_SUBPASS_EXTERNAL}}};
  const VkSubpassDescription2 subpass{VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_2};
  VkRenderPass pass = client.make(
      vkCreateRenderPass2, vkDestroyRenderPass,
      {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO_2, nullptr, 0, 0, nullptr, 1, &subpass, 2, dependencies.data()});
  VkFramebuffer framebuffer =
      client.make(vkCreateFramebuffer, vkDestroyFramebuffer,
                  {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr, 0, pass, 0, nullptr, 4, 4, 1});
  const auto commands = commands_of([&](VkCommandBuffer it) {
    const VkRenderPassBeginInfo begin{
        VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, nullptr, pass, framebuffer, {{}, {4, 4}}};
    vkCmdBeginRenderPass(it, &begin, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdEndRenderPass(it);
  });
  ASSERT_EQ(commands.size(), 2);
  const auto& kept = std::get<BeginRenderPassCommand>(commands[0]).dependencies;
  ASSERT_EQ(kept.size(), 2);
  EXPECT_EQ(std::pair(kept[0].earlier, kept[0].later), std::pair(SubpassDependency::kOutside, 0U));
  EXPECT_EQ(std::pair(kept[1].earlier, kept[1].later), std::pair(0U, SubpassDependency::kOutside));
  EXPECT_EQ(fields_of({kept[0].barrier, kept[1].barrier}),
            fields_of({Barrier{kShaderWrites, kSampling}, Barrier{{kSampling.stages}, kNewer}}));
  EXPECT_TRUE(std::holds_alternative<EndSubpassCommand>(commands[1]));
}

TEST_F(Recording, NamesTheBuffersOfADraw) {
  Easel easel(client, {4, 4, {VK_FORMAT_R32_SFLOAT}});
  std::vector<Command> commands;
  easel.render({easel.draw(easel.everywhere(), [&](VkCommandBuffer it) {
    const size_t earlier = vulkan::unwrap(it)->commands.size();
    vkCmdDraw(it, 3, 1, 0, 5);
    vkCmdBindIndexBuffer(it, buffer.handle, 128, VK_INDEX_TYPE_UINT16);
    vkCmdDrawIndexedIndirectCount(it, buffer.handle, 8, buffer.handle, 4, 2, 32);
    commands = vulkan::unwrap(it)->commands;
    commands.erase(commands.begin(), commands.begin() + static_cast<ptrdiff_t>(earlier));
  })});
  ASSERT_EQ(commands.size(), 2);
  const auto& direct = std::get<DrawCommand>(commands[0]);
  EXPECT_EQ(std::pair(direct.range.count, direct.range.first_instance), std::pair(3U, 5U));
  EXPECT_EQ(direct.state->index_bytes, 0);
  EXPECT_EQ(direct.state->attributes.at(0).count, 3);
  EXPECT_EQ(direct.state->attributes.at(0).stride, sizeof(Vertex));
  const auto& indirect = std::get<IndirectDrawCommand>(commands[1]);
  EXPECT_EQ(indirect.state->index_bytes, 2);
  EXPECT_EQ(indirect.state->indices.data(), start_of(buffer) + 128);
  EXPECT_EQ(indirect.count, start_of(buffer) + 4);
  EXPECT_EQ(indirect.ranges.row_count(), 2);
  EXPECT_EQ(indirect.ranges.row(1).data(), start_of(buffer) + 40);
  EXPECT_EQ(indirect.ranges.row(1).size(), sizeof(VkDrawIndexedIndirectCommand));
}

TEST_F(Recording, FailsAtTheEndIfADispatchHasNoDescriptors) {
  const host::Pipeline pipeline = client.pipeline_on(buffer, shader("void main() { r[0] = 1; }"));
  EXPECT_EQ(complaint_about([&] {
              client.record([&](VkCommandBuffer it) {
                vkCmdBindPipeline(it, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.handle);
                vkCmdDispatch(it, 1, 1, 1);
              });
            }),
            "lanewise: a shader uses descriptor set 0, which is not bound\n");
}

TEST_F(Recording, KeepsTheNameAndTheOwnerOfMemory) {
  VkDeviceMemory memory = client.make_memory(100);
  const VkDebugUtilsObjectNameInfoEXT info{VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, nullptr,
                                           VK_OBJECT_TYPE_DEVICE_MEMORY, reinterpret_cast<uint64_t>(memory), "heap"};
  host::check(function<PFN_vkSetDebugUtilsObjectNameEXT>("vkSetDebugUtilsObjectNameEXT")(client.device, &info));
  const Allocation& allocation = vulkan::unwrap(memory)->allocation;
  EXPECT_EQ(allocation.name(), "heap");
  EXPECT_EQ(allocation.owner(), memory);
  EXPECT_EQ(allocation.bytes().size(), 100);
}

}  // namespace
}  // namespace lanewise::test
