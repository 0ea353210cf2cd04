// Runs a script of Vulkan calls for test_vulkan_hazards.py, and prints what the validation layer says of it. Its
// arguments are the driver's manifest, the script, and 1 if the layer is wanted.
//
// Flags are given as numbers, and one side of a barrier as STAGES/ACCESSES.

#include <algorithm>
#include <array>
#include <iostream>
#include <map>
#include <thread>

#include "frontend/glsl/source.h"
#include "host/drawing.h"
#include "scripted_objects.h"

namespace lanewise::test {
namespace {

using host::check;

template <class Enum>
Enum enum_of(const std::string& text) {
  return static_cast<Enum>(std::stoul(text));
}

class Client : public Objects {
 public:
  using Objects::Objects;

  void take(const Step& step) {
    using Verb = void (Client::*)(const Step&);
    static const std::map<std::string, Verb> kVerbs = {{"declare", &Client::declare},
                                                       {"fill", &Client::fill},
                                                       {"update", &Client::update},
                                                       {"copy", &Client::copy},
                                                       {"upload", &Client::upload},
                                                       {"download", &Client::download},
                                                       {"copy_image", &Client::copy_image},
                                                       {"clear", &Client::clear},
                                                       {"blit", &Client::blit},
                                                       {"resolve", &Client::resolve},
                                                       {"queries", &Client::queries},
                                                       {"dispatch", &Client::dispatch},
                                                       {"draw", &Client::draw},
                                                       {"barrier", &Client::barrier},
                                                       {"old_barrier", &Client::old_barrier},
                                                       {"set_event", &Client::set_event},
                                                       {"wait_event", &Client::wait_event},
                                                       {"label", &Client::label},
                                                       {"render", &Client::render},
                                                       {"attachment", &Client::attachment},
                                                       {"subpass", &Client::subpass},
                                                       {"dependency", &Client::dependency},
                                                       {"begin_pass", &Client::begin_pass},
                                                       {"end", &Client::end},
                                                       {"queue", &Client::use_queue},
                                                       {"submit", &Client::submit},
                                                       {"wait", &Client::wait},
                                                       {"store", &Client::store},
                                                       {"acquire", &Client::acquire_screen},
                                                       {"present", &Client::present}};
    (this->*kVerbs.at(step[0]))(step);
  }

  void finish() {
    if (commands_ != nullptr) submit(Step("submit"));
    check(vkDeviceWaitIdle(device));
  }

 private:
  // Holds the references of one subpass, which its description points to.
  struct References {
    std::vector<VkAttachmentReference> inputs;
    std::vector<VkAttachmentReference> colours;
  };

  VkCommandBuffer commands() {
    if (commands_ != nullptr) return commands_;
    VkCommandPool pool = make(vkCreateCommandPool, vkDestroyCommandPool,
                              {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0, family_});
    const VkCommandBufferAllocateInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool,
                                           VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    check(vkAllocateCommandBuffers(device, &info, &commands_));
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    check(vkBeginCommandBuffer(commands_, &begin));
    return commands_;
  }

  void declare(const Step& step) { image(step[1]); }

  void fill(const Step& step) {
    const auto [handle, offset, size] = slice(step[1]);
    vkCmdFillBuffer(commands(), handle, offset, size, step.number("value", 0));
  }

  void update(const Step& step) {
    const auto [handle, offset, size] = slice(step[1]);
    vkCmdUpdateBuffer(commands(), handle, offset, size, std::vector<char>(size).data());
  }

  void copy(const Step& step) {
    const VkDescriptorBufferInfo from = slice(step[1]);
    const VkDescriptorBufferInfo to = slice(step[2]);
    const VkBufferCopy region{from.offset, to.offset, from.range};
    vkCmdCopyBuffer(commands(), from.buffer, to.buffer, 1, &region);
  }

  // The options left= and width= choose some columns of the image.
  static VkBufferImageCopy region_of(const Step& step) {
    return {.imageSubresource = kColourLayer,
            .imageOffset = {static_cast<int32_t>(step.number("left", 0))},
            .imageExtent = {static_cast<uint32_t>(step.number("width", kSide)), kSide, 1}};
  }

  void upload(const Step& step) {
    const VkBufferImageCopy region = region_of(step);
    const Image& to = image(step[2]);
    vkCmdCopyBufferToImage(commands(), buffer(step[1]).handle, to.handle, to.layout, 1, &region);
  }

  void download(const Step& step) {
    VkBufferImageCopy region = region_of(step);
    const Image& from = image(step[1]);
    region.imageSubresource.aspectMask = from.shape.aspects;
    vkCmdCopyImageToBuffer(commands(), from.handle, from.layout, buffer(step[2]).handle, 1, &region);
  }

  void between_images(const Step& step, auto command, const auto& region, auto... rest) {
    const Image& from = image(step[1]);
    const Image& to = image(step[2]);
    command(commands(), from.handle, from.layout, to.handle, to.layout, 1, &region, rest...);
  }

  void copy_image(const Step& step) {
    between_images(step, vkCmdCopyImage, VkImageCopy{kColourLayer, {}, kColourLayer, {}, {kSide, kSide, 1}});
  }

  void resolve(const Step& step) {
    between_images(step, vkCmdResolveImage, VkImageResolve{kColourLayer, {}, kColourLayer, {}, {kSide, kSide, 1}});
  }

  // The blit mirrors the image from left to right.
  void blit(const Step& step) {
    const VkImageBlit region{kColourLayer, {{}, {kSide, kSide, 1}}, kColourLayer, {{kSide, 0, 0}, {0, kSide, 1}}};
    between_images(step, vkCmdBlitImage, region, VK_FILTER_NEAREST);
  }

  void clear(const Step& step) {
    const Image& target = image(step[1]);
    const VkClearColorValue colour{};
    const VkImageSubresourceRange range = target.range();
    vkCmdClearColorImage(commands(), target.handle, target.layout, &colour, 1, &range);
  }

  void queries(const Step& step) {
    VkQueryPool pool = make(vkCreateQueryPool, vkDestroyQueryPool,
                            {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, VK_QUERY_TYPE_TIMESTAMP, 1});
    vkCmdResetQueryPool(commands(), pool, 0, 1);
    vkCmdWriteTimestamp(commands(), VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, pool, 0);
    vkCmdCopyQueryPoolResults(commands(), pool, 0, 1, buffer(step[1]).handle, 0, 4, VK_QUERY_RESULT_WAIT_BIT);
  }

  // The options whose keys are kinds of descriptor are bound in order.
  std::vector<host::Binding> bindings_of(const Step& step) {
    static const std::map<std::string, VkDescriptorType> kTypes = {
        {"buffer", VK_DESCRIPTOR_TYPE_STORAGE_BUFFER},
        {"uniform", VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER},
        {"image", VK_DESCRIPTOR_TYPE_STORAGE_IMAGE},
        {"sampled", VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER},
        {"input", VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT}};
    std::vector<host::Binding> bindings;
    for (const auto& [key, value] : step.options) {
      if (!kTypes.contains(key)) continue;
      host::Binding& binding = bindings.emplace_back(kTypes.at(key));
      if (key == "buffer" || key == "uniform") {
        binding.buffers = {slice(value)};
      } else {
        VkSampler sampler = make(vkCreateSampler, vkDestroySampler, {VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO});
        binding.images = {{sampler, image(value).view, VK_IMAGE_LAYOUT_GENERAL}};
      }
    }
    return bindings;
  }

  const host::Words& shader(const std::string& path) {
    const Stage stage = path.ends_with(".comp")   ? Stage::compute
                        : path.ends_with(".vert") ? Stage::vertex
                                                  : Stage::fragment;
    if (!shaders_.contains(path)) shaders_[path] = compile_source(read_source(path), {.path = path, .stage = stage});
    return shaders_[path];
  }

  // The push constants are the address of the buffer in address=, and then the number in first=.
  void dispatch(const Step& step) {
    if (!pipelines_.contains(step.line))
      pipelines_[step.line] =
          make_pipeline(shader(step[1]), make_layout(bindings_of(step), VK_SHADER_STAGE_COMPUTE_BIT));
    VkDeviceAddress address = 0;
    if (const auto name = step.option("address")) {
      const VkBufferDeviceAddressInfo info{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr, buffer(*name).handle};
      address = vkGetBufferDeviceAddress(device, &info);
    }
    pipelines_[step.line].bind(commands(),
                               std::bit_cast<std::array<uint32_t, 4>>(std::array{address, step.number("first", 0)}));
    if (const auto counts = step.option("indirect")) {
      vkCmdDispatchIndirect(commands(), buffer(*counts).handle, 0);
    } else {
      vkCmdDispatch(commands(), 1, 1, 1);
    }
  }

  void draw(const Step& step) {
    host::Drawing drawing{.vertex_shader = shader(step[1]),
                          .fragment_shader = shader(step[2]),
                          .bindings = bindings_of(step),
                          .render_pass = pass_,
                          .subpass = subpass_};
    drawing.tests.depthTestEnable = drawing.tests.depthWriteEnable = canvas_.depth == kDepth ? VK_TRUE : VK_FALSE;
    drawing.tests.depthCompareOp = VK_COMPARE_OP_ALWAYS;
    if (const auto vertices = step.option("vertices")) {
      drawing.streams = {{0, 16}};
      drawing.attributes = {{0, 0, VK_FORMAT_R32G32B32A32_SFLOAT}};
      const VkDescriptorBufferInfo part = slice(*vertices);
      vkCmdBindVertexBuffers(commands(), 0, 1, &part.buffer, &part.offset);
    }
    host::make_pipeline(*this, canvas_, drawing).bind(commands());
    if (const auto indices = step.option("indices")) {
      vkCmdBindIndexBuffer(commands(), buffer(*indices).handle, 0, VK_INDEX_TYPE_UINT32);
      vkCmdDrawIndexed(commands(), 3, 1, 0, 0, 0);
    } else if (const auto counts = step.option("indirect")) {
      vkCmdDrawIndirect(commands(), buffer(*counts).handle, 0, 1, 0);
    } else {
      vkCmdDraw(commands(), 3, 1, 0, 0);
    }
  }

  static VkMemoryBarrier2 masks_of(const std::string& before, const std::string& after) {
    const auto number = [](const std::string& side, size_t index) { return std::stoull(split(side, '/').at(index)); };
    return {VK_STRUCTURE_TYPE_MEMORY_BARRIER_2,
            nullptr,
            number(before, 0),
            number(before, 1),
            number(after, 0),
            number(after, 1)};
  }

  // The first two words are the barrier's sides. It may have the option buffer=, or image= with from= and to=.
  void with_barrier(const Step& step, const std::function<void(const VkDependencyInfo&)>& action) {
    const VkMemoryBarrier2 global = masks_of(step[1], step[2]);
    const auto [type, next, earlier, available, later, visible] = global;
    VkBufferMemoryBarrier2 of_buffer{
        VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER_2, nullptr, earlier, available, later, visible};
    VkImageMemoryBarrier2 of_image{
        VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2, nullptr, earlier, available, later, visible};
    VkDependencyInfo info{VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                          nullptr,
                          static_cast<VkDependencyFlags>(step.number("flags", 0)),
                          0,
                          &global,
                          0,
                          &of_buffer,
                          0,
                          &of_image};
    if (const auto part = step.option("buffer")) {
      const auto [handle, offset, size] = slice(*part);
      std::tie(of_buffer.buffer, of_buffer.offset, of_buffer.size) = std::tuple(handle, offset, size);
      info.bufferMemoryBarrierCount = 1;
    } else if (const auto name = step.option("image")) {
      Image& target = image(*name);
      of_image.oldLayout = static_cast<VkImageLayout>(step.number("from", target.layout));
      of_image.newLayout = target.layout = static_cast<VkImageLayout>(step.number("to", target.layout));
      of_image.image = target.handle;
      of_image.subresourceRange = target.range();
      info.imageMemoryBarrierCount = 1;
    } else {
      info.memoryBarrierCount = 1;
    }
    action(info);
  }

  void barrier(const Step& step) {
    with_barrier(step, [&](const VkDependencyInfo& info) { vkCmdPipelineBarrier2(commands(), &info); });
  }

  void old_barrier(const Step& step) {
    const auto [type, next, earlier, available, later, visible] = masks_of(step[1], step[2]);
    const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, static_cast<VkFlags>(available),
                                 static_cast<VkFlags>(visible)};
    vkCmdPipelineBarrier(commands(), earlier, later, step.number("flags", 0), 1, &memory, 0, nullptr, 0, nullptr);
  }

  void set_event(const Step& step) {
    with_barrier(step, [&](const VkDependencyInfo& info) { vkCmdSetEvent2(commands(), event(step[3]), &info); });
  }

  void wait_event(const Step& step) {
    VkEvent handle = event(step[3]);
    with_barrier(step, [&](const VkDependencyInfo& info) { vkCmdWaitEvents2(commands(), 1, &handle, &info); });
  }

  // With no name, this ends the label.
  void label(const Step& step) {
    if (step.words.size() == 1)
      return function<PFN_vkCmdEndDebugUtilsLabelEXT>("vkCmdEndDebugUtilsLabelEXT")(commands());
    const VkDebugUtilsLabelEXT info{VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, nullptr, step[1].c_str()};
    function<PFN_vkCmdBeginDebugUtilsLabelEXT>("vkCmdBeginDebugUtilsLabelEXT")(commands(), &info);
  }

  // Begins dynamic rendering to an image, with a load and a store operation.
  void render(const Step& step) {
    const Image& target = image(step[1]);
    VkRenderingAttachmentInfo attached{.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                       .imageView = target.view,
                                       .imageLayout = target.layout,
                                       .loadOp = enum_of<VkAttachmentLoadOp>(step[2]),
                                       .storeOp = enum_of<VkAttachmentStoreOp>(step[3])};
    if (const auto name = step.option("resolve")) {
      attached.resolveMode = VK_RESOLVE_MODE_AVERAGE_BIT;
      attached.resolveImageView = image(*name).view;
      attached.resolveImageLayout = image(*name).layout;
    }
    const bool is_depth = target.shape.format == kDepth;
    canvas_ = {kSide, kSide, std::vector(is_depth ? 0 : 1, kColour), is_depth ? kDepth : VK_FORMAT_UNDEFINED,
               target.shape.samples};
    const VkRenderingInfo info{VK_STRUCTURE_TYPE_RENDERING_INFO,
                               nullptr,
                               static_cast<VkFlags>(step.number("flags", 0)),
                               kArea,
                               1,
                               0,
                               count_of(canvas_.colours),
                               &attached,
                               is_depth ? &attached : nullptr};
    vkCmdBeginRendering(commands(), &info);
  }

  // These three describe the render pass that begin_pass() then makes. A subpass has the general layout.
  void attachment(const Step& step) {
    Image& target = image(step[1]);
    views_.push_back(target.view);
    attachments_.push_back({.format = kColour,
                            .samples = VK_SAMPLE_COUNT_1_BIT,
                            .loadOp = enum_of<VkAttachmentLoadOp>(step[2]),
                            .storeOp = enum_of<VkAttachmentStoreOp>(step[3]),
                            .initialLayout = static_cast<VkImageLayout>(step.number("from", target.layout)),
                            .finalLayout = static_cast<VkImageLayout>(step.number("to", VK_IMAGE_LAYOUT_GENERAL))});
    target.layout = attachments_.back().finalLayout;
  }

  void subpass(const Step& step) {
    References& references = references_.emplace_back();
    for (const auto& [key, value] : step.options)
      (key == "input" ? references.inputs : references.colours)
          .push_back({enum_of<uint32_t>(value), VK_IMAGE_LAYOUT_GENERAL});
  }

  void dependency(const Step& step) {
    const auto [type, next, earlier, available, later, visible] = masks_of(step[3], step[4]);
    const auto flags = [](uint64_t bits) { return static_cast<uint32_t>(bits); };
    dependencies_.push_back({flags(step.number(1)), flags(step.number(2)), flags(earlier), flags(later),
                             flags(available), flags(visible), flags(step.number("flags", 0))});
  }

  void begin_pass(const Step&) {
    std::vector<VkSubpassDescription> subpasses;
    for (const auto& [inputs, colours] : references_)
      subpasses.push_back(
          {0, VK_PIPELINE_BIND_POINT_GRAPHICS, count_of(inputs), inputs.data(), count_of(colours), colours.data()});
    pass_ = make(vkCreateRenderPass, vkDestroyRenderPass,
                 {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, nullptr, 0, count_of(attachments_), attachments_.data(),
                  count_of(subpasses), subpasses.data(), count_of(dependencies_), dependencies_.data()});
    VkFramebuffer framebuffer = make(vkCreateFramebuffer, vkDestroyFramebuffer,
                                     {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr, 0, pass_, count_of(views_),
                                      views_.data(), kSide, kSide, 1});
    const std::vector<VkClearValue> values(views_.size());
    const VkRenderPassBeginInfo info{
        VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, nullptr, pass_, framebuffer, kArea, count_of(values), values.data()};
    vkCmdBeginRenderPass(commands(), &info, VK_SUBPASS_CONTENTS_INLINE);
    canvas_ = {kSide, kSide, {kColour}};
  }

  // Ends dynamic rendering or a subpass.
  void end(const Step&) {
    if (pass_ == nullptr) {
      vkCmdEndRendering(commands());
    } else if (++subpass_ < references_.size()) {
      vkCmdNextSubpass(commands(), VK_SUBPASS_CONTENTS_INLINE);
    } else {
      vkCmdEndRenderPass(commands());
      pass_ = nullptr;
      subpass_ = 0;
      views_.clear();
      attachments_.clear();
      references_.clear();
      dependencies_.clear();
    }
  }

  void use_queue(const Step& step) { family_ = step.number(1); }

  VkQueue current_queue() const {
    VkQueue handle = nullptr;
    vkGetDeviceQueue(device, family_, 0, &handle);
    return handle;
  }

  // The options wait= and signal= take NAME/STAGES, which a timeline semaphore follows with /VALUE.
  void submit(const Step& step) {
    check(vkEndCommandBuffer(commands()));
    const VkCommandBufferSubmitInfo buffer_info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, nullptr,
                                                std::exchange(commands_, nullptr)};
    std::map<std::string, std::vector<VkSemaphoreSubmitInfo>> lists;
    for (const auto& [key, value] : step.options) {
      if (key == "fence") continue;
      const std::vector<std::string> parts = split(value + "/0", '/');
      lists[key].push_back({VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, nullptr, semaphore(parts[0]),
                            std::stoull(parts.at(2)), std::stoull(parts[1])});
    }
    const VkSubmitInfo2 info{VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                             nullptr,
                             0,
                             count_of(lists["wait"]),
                             lists["wait"].data(),
                             1,
                             &buffer_info,
                             count_of(lists["signal"]),
                             lists["signal"].data()};
    const std::optional<std::string> name = step.option("fence");
    check(vkQueueSubmit2(current_queue(), 1, &info, name ? fence(*name) : nullptr));
  }

  // The host waits for what the option names, or else for the queue to be idle.
  void wait(const Step& step) {
    if (const auto name = step.option("fence")) {
      VkFence handle = fence(*name);
      check(vkWaitForFences(device, 1, &handle, VK_TRUE, UINT64_MAX));
    } else if (const auto timeline = step.option("semaphore")) {
      VkSemaphore handle = semaphore(*timeline);
      const uint64_t value = step.number("value", 0);
      const VkSemaphoreWaitInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, nullptr, 0, 1, &handle, &value};
      check(vkWaitSemaphores(device, &info, UINT64_MAX));
    } else if (const auto polled = step.option("event")) {
      while (vkGetEventStatus(device, event(*polled)) == VK_EVENT_RESET) std::this_thread::yield();
    } else {
      check(vkQueueWaitIdle(current_queue()));
    }
  }

  // The host writes the value to every word. If there is none, it takes what the first word holds.
  void store(const Step& step) {
    const Slice part(step[1]);
    const std::span<uint32_t> words = buffer(part.name).words.subspan(part.offset / 4, part.size / 4);
    std::ranges::fill(words, step.number("value", words[0]));
  }

  void acquire_screen(const Step& step) { acquire(semaphore(step[1])); }

  void present(const Step& step) {
    std::vector<VkSemaphore> waits;
    for (const auto& [key, name] : step.options) waits.push_back(semaphore(name));
    const VkPresentInfoKHR info{
        VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, nullptr, count_of(waits), waits.data(), 1, &swapchain, &acquired};
    check(vkQueuePresentKHR(queue, &info));
  }

  uint32_t family_ = 0;
  VkCommandBuffer commands_ = nullptr;
  std::map<std::string, host::Words> shaders_;
  std::map<std::string, host::Pipeline> pipelines_;

  host::Canvas::Shape canvas_{};
  VkRenderPass pass_ = nullptr;
  uint32_t subpass_ = 0;
  std::vector<VkImageView> views_;
  std::vector<VkAttachmentDescription> attachments_;
  std::vector<References> references_;
  std::vector<VkSubpassDependency> dependencies_;
};

}  // namespace
}  // namespace lanewise::test

int main(int, char** arguments) try {
  using namespace lanewise::test;
  const bool validates = arguments[3] == std::string_view("1");
  std::vector<const char*> of_instance = {VK_KHR_SURFACE_EXTENSION_NAME, VK_EXT_HEADLESS_SURFACE_EXTENSION_NAME};
  if (!validates) of_instance.push_back(VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
  Client client({.manifest = arguments[1],
                 .validates = validates,
                 .extensions = {VK_KHR_SWAPCHAIN_EXTENSION_NAME},
                 .instance_extensions = of_instance});
  for (const Step& step : read_script(arguments[2])) client.take(step);
  client.finish();
  for (const std::string& complaint : client.close()) std::cout << complaint << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 3;
}
