// Defines the records that the host, the vertex kernel and the fragment kernel pass to each other.
#pragma once

#include <vector>

#include "graphics/raster/state.h"
#include "ir/limits.h"
#include "ir/port.h"

namespace lanewise::raster {

inline constexpr uint32_t kSubpixelBits = 8;
inline constexpr int32_t kSubpixels = 1 << kSubpixelBits;
inline constexpr int32_t kTileSide = 64;
// Primitives are clipped to this guard band. Within it, an edge function changes by less than 2^30 across a tile.
inline constexpr double kGuardLow = -kMaxExtent / 2.0;
inline constexpr double kGuardHigh = kMaxExtent - kGuardLow;

// These are x and y of Vulkan's standard positions for four samples, in sixteenths of a pixel. Each sample has one
// hexadecimal digit, starting from the right.
inline constexpr std::array<uint32_t, 2> kSamplePlaces = {0xa2e6, 0xea62};

// Names the buffers that a stage's kernel binds after its shader's own resources.
enum class DrawBuffer : uint8_t {
  constants,   // the DrawConstants
  dispatch,    // the DispatchState
  list,        // a VertexId for each vertex, or the offset of a primitive for each workgroup
  primitives,  // the chunk's Primitive records
  vertices,    // the chunk's shaded vertices
  streams,     // an array: the attributes by location, or the attachments
};
inline constexpr uint32_t kSingleDrawBuffers = static_cast<uint32_t>(DrawBuffer::streams);  // all but the array

// The attachments are numbered with the colour targets first.
inline constexpr uint32_t kDepthAttachment = kMaxColourTargets;
inline constexpr uint32_t kStencilAttachment = kDepthAttachment + 1;
inline constexpr uint32_t kMaxAttachments = kStencilAttachment + 1;

// Holds the masks and the reference value of the stencil test for one face.
struct StencilNumbers {
  uint32_t compare_mask = 0;
  uint32_t write_mask = 0;
  uint32_t reference = 0;
};

// Holds the values that stay the same throughout a draw.
struct DrawConstants {
  std::array<float, 4> blend{};
  std::array<float, 2> depth_bounds{};
  std::array<StencilNumbers, 2> stencil{};  // front, back

  std::array<float, 3> viewport_scale{};
  std::array<float, 3> viewport_offset{};
  std::array<float, 2> depth_limits{};
  uint32_t base_vertex = 0;
  uint32_t base_instance = 0;
  uint32_t draw_index = 0;
  uint32_t view_index = 0;
  std::array<uint32_t, kMaxAttributes> strides{};
  std::array<uint32_t, kMaxAttributes> element_counts{};
  std::array<uint32_t, kMaxAttachments> row_pitches{};
};

// Holds the values that belong to one run of a kernel.
struct DispatchState {
  uint32_t vertex_count = 0;
  Box tile;
  uint32_t passed_samples = 0;
};

// Identifies a vertex to shade, by the values of its gl_VertexIndex and gl_InstanceIndex.
struct VertexId {
  uint32_t index;
  uint32_t instance;
};

// A shaded vertex is a list of slots of four words. Within a group of vertices, the same slot of all of them is
// contiguous, so that vector stores can write it.
inline constexpr uint32_t kVerticesInGroup = kMaxSubgroupSize;
inline constexpr uint32_t kSlotBytes = kPortComponents * kComponentBytes;
inline constexpr uint32_t kSlotPitch = kVerticesInGroup * kSlotBytes;
inline constexpr uint32_t kPositionSlot = 0;   // holds the position in clip space
inline constexpr uint32_t kProjectedSlot = 1;  // holds a ProjectedVertex
inline constexpr uint32_t kTraitsSlot = 2;     // holds the VertexTraits
inline constexpr uint32_t kFixedSlots = 3;

constexpr uint32_t offset_of_vertex(uint32_t vertex, uint32_t slots) {
  return (vertex / kVerticesInGroup * slots * kSlotPitch) + (vertex % kVerticesInGroup * kSlotBytes);
}

// Holds a vertex's position after the division by w and the viewport transform.
struct ProjectedVertex {
  int32_t x;  // in subpixels
  int32_t y;
  float depth;
  float inverse_w;
};

// A vertex's outcode has a bit for each plane that it is outside of.
namespace outcode {
inline constexpr uint32_t kSides = 0xf;   // -x, +x, -y, +y
inline constexpr uint32_t kDepth = 0x30;  // near, far
inline constexpr uint32_t kGuard = 0x40;  // any side of the guard band; the projected slot is then meaningless
inline constexpr uint32_t kFirstClip = 8;
inline constexpr uint32_t kFirstCull = kFirstClip + kMaxDistances;
}  // namespace outcode

// Holds what set-up needs to know about a vertex besides its position.
struct VertexTraits {
  uint32_t outcode;
  float point_size;
};

// Lists the vertex outputs that get the slots after the fixed ones, because the fragment shader or the clipper reads
// them.
struct Linkage {
  std::vector<PortPlace> places;

  uint32_t slots() const { return kFixedSlots + static_cast<uint32_t>(places.size()); }
  // Returns the slot that holds this output, or slots() if the output is not kept.
  uint32_t slot_of(PortPlace place) const {
    return kFixedSlots + static_cast<uint32_t>(std::ranges::find(places, place) - places.begin());
  }
};

// An edge is one side of a primitive. A point, in subpixels, is inside it if a * x + b * y + c is not negative.
struct Edge {
  int32_t a = 0;
  int32_t b = 0;
  int64_t c = 0;
};

// A plane is a value that varies linearly across the screen.
struct Plane {
  float at_origin;
  float along_x;
  float along_y;
};

// A primitive is a triangle or a rectangle. A piece that clipping has left still refers to the vertices of the
// unclipped primitive.
struct Primitive {
  std::array<Edge, 4> edges;
  Box box;
  std::array<uint32_t, 3> vertices;  // byte offsets; the first vertex gives the flat inputs
  uint32_t is_back;
  std::array<float, 2> origin;
  Plane depth;
  Plane inverse_w;
  std::array<Plane, 2> weights;  // of the second and the third vertex, divided by w
};

}  // namespace lanewise::raster
