#include "graphics/renderer.h"

#include <bit>

#include "image/texels.h"
#include "support/error.h"

namespace lanewise {
namespace {

ImageState layer_of(ImageState image, uint32_t layer) {
  image.levels[0].offset += layer * image.levels[0].slice_pitch;
  image.levels[0].slices = 1;
  return image;
}

// Returns the state with the formats of the subpass's attachments added. If there is no depth or no stencil attachment,
// the state of that test is reset, so that it does not cause needless variants of the kernel.
raster::FragmentState fitted_to(const Subpass& subpass, raster::FragmentState state) {
  for (size_t i = 0; i < subpass.attachments.size(); ++i) {
    const ImageState* image = subpass.attachments[i];
    if (image == nullptr) continue;
    if (image->samples != state.samples)
      fail("a pipeline with {} samples draws to an attachment with {}", state.samples, image->samples);
    if (i < state.targets.size()) state.targets[i].format = image->format;
  }
  if (const ImageState* depth = subpass.attachments[raster::kDepthAttachment]) {
    if (state.tests_depth || state.tests_depth_bounds) state.depth_format = depth->format;
  } else {
    state.tests_depth = state.writes_depth = state.tests_depth_bounds = false;
    state.depth_comparison = {};
  }
  if (subpass.attachments[raster::kStencilAttachment] == nullptr) {
    state.tests_stencil = false;
    state.stencil = {};
  }
  return state;
}

void add_vertex_stage(const DrawState& state, raster::Draw& draw) {
  auto& [resources, streams] = draw.bindings[Stage::vertex];
  draw.vertex_kernel = state.program->vertex_kernels().kernel_for(resources);
  streams.resize(raster::kMaxAttributes);
  for (const DrawState::Attribute& attribute : state.attributes) {
    streams[attribute.location] = attribute.values;
    draw.constants.strides[attribute.location] = attribute.stride;
    draw.constants.element_counts[attribute.location] = attribute.count;
  }
}

}  // namespace

std::vector<raster::Clear> clears_of(const ImageState& image, std::span<const uint32_t> layers, const raster::Box& area,
                                     const std::array<uint32_t, 4>& colour) {
  const std::array<uint32_t, 4> texel = image::encode_texel(image.format, colour);
  std::vector<raster::Clear> clears;
  for (const uint32_t layer : layers) clears.push_back({layer_of(image, layer), area, texel});
  return clears;
}

// The sanitizer runs one kernel at a time, so more threads would not help it.
Renderer::Renderer(const Settings& settings, Blitter& blitter, const std::atomic<bool>& cancelled)
    : scene_({settings.sanitizer ? 1 : settings.threads, &sink_, &cancelled}), blitter_(blitter) {}

void Renderer::begin(std::span<const Subpass> subpasses) {
  subpasses_ = subpasses;
  if (subpasses.empty()) return;
  for (const raster::Clear& clear : current().clears) scene_.add(clear);
}

const Subpass& Renderer::current() const {
  if (subpasses_.empty()) fail("a command that needs a render pass is outside one");
  return subpasses_.front();
}

uint32_t Renderer::view_count() const {
  return subpasses_.empty() ? 1 : std::max(std::popcount(current().view_mask), 1);
}

void Renderer::run(const EndSubpassCommand&) {
  flush();
  const Subpass& subpass = current();
  const auto [left, top, right, bottom] = subpass.area;
  const Blitter::Corners box = {{{left, top, 0}, {right, bottom, 1}}};
  for (const auto& [from, to, averages] : subpass.resolves) {
    for (const uint32_t layer : subpass.layers_or_views(0, subpass.layers))
      blitter_.resolve({layer_of(*from, layer), layer_of(*to, layer), box, box, averages});
  }
  begin(subpasses_.subspan(1));
}

void Renderer::run(const ClearAttachmentCommand& command) {
  const ImageState* image = current().attachments.at(command.attachment);
  if (image == nullptr) return;
  const std::vector<uint32_t> layers = current().layers_or_views(command.first_layer, command.layer_count);
  for (const raster::Clear& clear : clears_of(*image, layers, command.area, command.colour)) scene_.add(clear);
}

void Renderer::run(const DrawCommand& command) {
  const DrawState& state = *command.state;
  const raster::Elements elements = command.elements();
  if (elements.count == 0 || elements.instance_count == 0) return;
  const auto snapshots = std::make_shared<std::vector<DescriptorSnapshot>>();
  raster::Draw draw{.linkage = &state.program->linkage(),
                    .descriptors = snapshots,
                    .elements = elements,
                    .geometry = state.geometry,
                    .constants = {.blend = state.blend_constants,
                                  .depth_bounds = state.depth_bounds,
                                  .stencil = state.stencil,
                                  .base_vertex = elements.first,
                                  .base_instance = elements.first_instance,
                                  .draw_index = command.draw_index},
                    .passed_samples = counts_samples_ ? &passed_samples_ : nullptr};
  std::ranges::copy(state.push_constants, draw.push_constants.begin());
  draw.geometry.scissor = state.geometry.scissor.within(current().area);
  for (const Stage stage : kStages) draw.bindings[stage].resources = state.resources[stage].resolve(*snapshots);
  add_vertex_stage(state, draw);
  if (state.fragment) {
    raster::FragmentState fragment = fitted_to(current(), *state.fragment);
    fragment.counts_samples = counts_samples_;
    draw.fragment_kernel = [program = state.program, fragment](raster::PrimitiveSize size,
                                                               std::span<const Descriptor* const> resources) {
      return program->fragment_kernels(fragment, size)->kernel_for(resources);
    };
    draw.samples = fragment.samples;
    if (const ImageState* depth = current().attachments[raster::kDepthAttachment]) draw.depth_format = depth->format;
  }
  add_for_each_view(std::move(draw));
}

void Renderer::add_for_each_view(raster::Draw draw) {
  const Subpass& subpass = current();
  const auto add_for_view = [&](raster::Draw own, uint32_t view) {
    own.constants.view_index = view;
    std::vector<Descriptor>& attachments = own.bindings[Stage::fragment].streams;
    attachments.resize(raster::kMaxAttachments);
    for (size_t i = 0; i < raster::kMaxAttachments; ++i) {
      const ImageState* image = subpass.attachments[i];
      if (image == nullptr) continue;
      const ImageState::Level& level = image->levels[0];
      attachments[i] = {image->memory + level.offset + (size_t{view} * level.slice_pitch), level.slice_pitch};
      own.constants.row_pitches[i] = level.row_pitch;
    }
    scene_.add(std::move(own));
  };
  if (subpass.view_mask == 0) {
    add_for_view(std::move(draw), 0);
  } else {
    for (const uint32_t view : subpass.layers_or_views(0, 1)) add_for_view(draw, view);
  }
}

void Renderer::run(const IndirectDrawCommand& command) {
  const uint32_t count = command.draw_count();
  for (uint32_t index = 0; index < count; ++index) run(command.draw(index));
}

void Renderer::run(const BlitCommand& command) {
  for (const Blitter::Request& region : command.regions)
    command.resolves ? blitter_.resolve(region) : blitter_.blit(region);
}

void Renderer::run(const BeginOcclusionCommand&) {
  counts_samples_ = true;
  passed_samples_ = 0;
}

uint64_t Renderer::end_occlusion() {
  flush();
  counts_samples_ = false;
  return passed_samples_;
}

}  // namespace lanewise
