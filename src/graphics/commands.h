// The commands for drawing, images and queries, and `Command`, which is any command that a driver can record. Like
// those in runtime/commands.h, they are values that name the memory they touch.
#pragma once

#include "graphics/blitter.h"
#include "graphics/graphics_program.h"
#include "graphics/raster/scene.h"
#include "image/blocks.h"
#include "runtime/barriers.h"
#include "runtime/commands.h"

namespace lanewise {

// The load or store operation of one aspect of an attachment, which applies to the render area of some layers.
struct AttachmentOperation {
  enum class Kind : uint8_t { keep, clear, discard };

  Kind kind;
  const ImageState* image;
  bool is_colour;
  std::vector<uint32_t> layers;
};

// A subpass is a stretch of drawing that has one set of attachments.
struct Subpass {
  // Describes the reduction of a multisampled image to one sample for each texel.
  struct Resolve {
    const ImageState* from;
    const ImageState* to;
    bool averages;  // If this is false, it takes the first sample.
  };

  // Returns the `count` layers from `first` on. With multiview it ignores both, and returns the layers in `view_mask`.
  std::vector<uint32_t> layers_or_views(uint32_t first, uint32_t count) const;

  raster::Box area;
  uint32_t layers = 1;
  uint32_t view_mask = 0;
  std::array<const ImageState*, raster::kMaxAttachments> attachments{};
  std::vector<raster::Clear> clears;  // These are done when the subpass begins.
  std::vector<Resolve> resolves;      // These are done when the subpass ends.
  // Only tools need these two, so they are empty without the sanitizer.
  std::vector<AttachmentOperation> loads;
  std::vector<AttachmentOperation> stores;
};

// A barrier between two subpasses of a render pass, or between a subpass and the commands outside the render pass.
struct SubpassDependency {
  static constexpr uint32_t kOutside = UINT32_MAX;

  uint32_t earlier;
  uint32_t later;
  Barrier barrier;
};

// A change of layout that a render pass makes to one aspect of an attachment, between two subpasses that use it.
struct AttachmentTransition {
  uint32_t earlier;  // Either of these may be SubpassDependency::kOutside.
  uint32_t later;
  std::vector<uint32_t> users;  // These are all the subpasses that use the attachment.
  const ImageState* image;
  std::vector<uint32_t> layers;
  bool discards_contents;
};

// Begins the first subpass. The dependencies are only those that the program stated.
struct BeginRenderPassCommand {
  std::vector<Subpass> subpasses;
  std::vector<SubpassDependency> dependencies;
  std::vector<AttachmentTransition> transitions;  // This is empty without the sanitizer.
  // Dynamic rendering that is suspended and then resumed counts as a single subpass.
  bool is_dynamic = false;
  bool suspends = false;
};

// Ends the current subpass, and begins the next if there is one.
struct EndSubpassCommand {};

// Clears part of an attachment of the current subpass. A secondary command buffer does not know its attachments, so
// they are named by their index in Subpass::attachments.
struct ClearAttachmentCommand {
  uint32_t attachment;
  // These are the bits of each component, before they are encoded in the attachment's format.
  std::array<uint32_t, 4> colour;
  raster::Box area;
  uint32_t first_layer;
  uint32_t layer_count;
};

// Everything that was bound or set when a draw was recorded. The attachments come from the subpass in which it runs.
struct DrawState {
  // Says where the values of one vertex attribute lie.
  struct Attribute {
    uint32_t location;
    Descriptor values;
    uint32_t stride;
    uint32_t count;                              // This many values fit in the buffer.
    std::optional<uint32_t> instances_for_each;  // This is the divisor of a per-instance attribute.
  };

  GraphicsProgram* program = nullptr;
  PerStage<BoundResources> resources;
  std::vector<std::byte> push_constants;
  std::vector<Attribute> attributes;
  std::span<const std::byte> indices;
  uint32_t index_bytes = 0;  // This is 0 if the draw has no indices.
  raster::Geometry geometry;
  // If this is absent, all primitives are discarded.
  std::optional<raster::FragmentState> fragment;
  std::array<float, 4> blend_constants{};
  std::array<float, 2> depth_bounds{};
  // The first element is for front faces, and the second for back faces.
  std::array<raster::StencilNumbers, 2> stencil{};
};

// Says which vertices and instances a draw takes. An indexed indirect draw reads this layout from memory.
struct DrawRange {
  uint32_t count = 0;
  uint32_t instance_count = 0;
  uint32_t first_index = 0;
  uint32_t first_vertex = 0;  // In an indexed draw, this is added to each index.
  uint32_t first_instance = 0;
};

struct DrawCommand {
  // Returns the elements that the draw takes. An indexed draw stops at the end of its index buffer.
  raster::Elements elements() const;

  std::shared_ptr<const DrawState> state;
  DrawRange range;
  uint32_t draw_index = 0;
};

struct IndirectDrawCommand {
  // These two read memory, so their answers hold only when the command runs.
  uint32_t draw_count() const;
  DrawCommand draw(uint32_t index) const;

  std::shared_ptr<const DrawState> state;
  // Each row holds the DrawRange of one draw. It lacks `first_index` if the draw has no indices.
  ByteBox ranges;
  // Unless this is null, it points to a 32-bit limit on the number of draws.
  const std::byte* count = nullptr;
};

// Copies between images with scaling and conversion, or resolves the samples of one image into another.
struct BlitCommand {
  std::vector<Blitter::Request> regions;
  bool resolves = false;
};

// Updates the decoded copies of a compressed image, which shaders read, after some of its blocks were written.
struct DecodeCommand {
  // Pairs some compressed blocks with the texels that they are decoded into.
  struct Copy {
    const image::BlockFormat* format;
    ImageState blocks;
    ImageState texels;
  };

  std::vector<Copy> copies;
  image::BlockBox box;
};

// Holds the results of consecutive queries. A result is absent until it is available.
using QueryResults = std::span<std::optional<uint64_t>>;

struct ResetQueriesCommand {
  QueryResults queries;
};

// Starts to count the samples that pass the depth and stencil tests.
struct BeginOcclusionCommand {};

// Writes a timestamp or an occlusion count to the first of the queries. With multiview, a query takes one entry for
// each view, and the entries after the first are set to 0.
struct WriteQueryCommand {
  // Says what the query measures.
  enum class Source : uint8_t { occlusion, timestamp };

  Source source;
  QueryResults queries;
};

struct CopyQueriesCommand {
  QueryResults queries;
  // Each row receives one result, followed by its availability if the row has room for two numbers.
  ByteBox to;
  size_t number_bytes;
  bool waits;
  bool allows_partial;  // If this is set, a result that is not available is written as 0.
};

// These two enclose a stretch of a queue's commands that the program has named for debugging.
struct BeginLabelCommand {
  std::string name;
};
struct EndLabelCommand {};

// Says that the copies or fills that follow are the regions of one call of the API. It is recorded only for tools.
struct TransferCallCommand {
  std::string_view name;
};

using Command =
    std::variant<DispatchCommand, CopyCommand, FillCommand, BarrierCommand, SetEventCommand, WaitEventCommand,
                 BeginRenderPassCommand, EndSubpassCommand, ClearAttachmentCommand, DrawCommand, IndirectDrawCommand,
                 BlitCommand, DecodeCommand, ResetQueriesCommand, BeginOcclusionCommand, WriteQueryCommand,
                 CopyQueriesCommand, BeginLabelCommand, EndLabelCommand, TransferCallCommand>;

}  // namespace lanewise
