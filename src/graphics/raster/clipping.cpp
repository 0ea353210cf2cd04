// A point of a primitive is represented by weights of its three vertices, so clipping makes no vertices and copies no
// outputs.

#include "graphics/raster/clipping.h"

#include <cmath>
#include <numeric>

namespace lanewise::raster {
namespace {

using PerVertex = std::array<double, 3>;  // a number for each vertex
using Vector = std::array<float, 4>;
using HalfSpace = std::array<double, 4>;  // a position is inside if its dot product with this is not negative

constexpr std::array<PerVertex, 3> kAtVertices = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
// The planes are in the order of the outcode's bits.
constexpr auto kViewVolume =
    std::to_array<HalfSpace>({{1, 0, 0, 1}, {-1, 0, 0, 1}, {0, 1, 0, 1}, {0, -1, 0, 1}, {0, 0, 1, 0}, {0, 0, -1, 1}});
constexpr double kLeastW = 1e-30;

double dot(const auto& a, const auto& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

// Returns the point at which the segment from `inside` to `outside` crosses a clipping plane. `distances` holds each
// vertex's signed distance from that plane.
PerVertex crossing(const PerVertex& inside, const PerVertex& outside, const PerVertex& distances) {
  const double fraction = dot(inside, distances) / (dot(inside, distances) - dot(outside, distances));
  PerVertex between{};
  for (size_t i = 0; i < between.size(); ++i) between[i] = std::lerp(inside[i], outside[i], fraction);
  return between;
}

// Measures one primitive against the clipping planes, and projects the corners that clipping leaves.
class Clipper {
 public:
  Clipper(const Draw& draw, ShadedVertices shaded, const Vertices& vertices)
      : draw_(draw), shaded_(shaded), vertices_(vertices) {
    for (size_t i = 0; i < vertices.size(); ++i) positions_[i] = shaded.slot<Vector>(vertices[i], kPositionSlot);
  }

  // Returns the distances of the three vertices from each plane that `outcode` names.
  std::vector<PerVertex> planes(uint32_t outcode) const {
    std::vector<PerVertex> all;
    const auto add = [&](const HalfSpace& side) {
      all.push_back({dot(side, positions_[0]), dot(side, positions_[1]), dot(side, positions_[2])});
    };
    for (size_t bit = 0; bit < kViewVolume.size(); ++bit) {
      if (((outcode >> bit) & 1) != 0) add(kViewVolume[bit]);
    }
    for (size_t axis = 0; axis < 2 && (outcode & outcode::kGuard) != 0; ++axis) {
      const double scale = draw_.constants.viewport_scale[axis];
      const double offset = draw_.constants.viewport_offset[axis];
      add({axis == 0 ? scale : 0, axis == 1 ? scale : 0, 0, offset - kGuardLow});
      add({axis == 0 ? -scale : 0, axis == 1 ? -scale : 0, 0, kGuardHigh - offset});
    }
    for (uint32_t i = 0; i < kMaxDistances; ++i) {
      if (((outcode >> (outcode::kFirstClip + i)) & 1) == 0) continue;
      const uint32_t slot = draw_.linkage->slot_of({BuiltIn::clip_distance, i / kPortComponents});
      const auto of = [&](size_t k) { return shaded_.slot<Vector>(vertices_[k], slot)[i % kPortComponents]; };
      all.push_back({of(0), of(1), of(2)});
    }
    return all;
  }

  // Projects the points onto the screen. It returns no corners at all if any position is not finite.
  std::vector<Corner> corners(std::span<const PerVertex> points) const {
    std::vector<Corner> all;
    for (const PerVertex& point : points) {
      HalfSpace position{};
      for (size_t axis = 0; axis < position.size(); ++axis)
        position[axis] = dot(point, PerVertex{positions_[0][axis], positions_[1][axis], positions_[2][axis]});
      if (!std::isfinite(dot(position, position))) return {};
      all.push_back({projected(point, position), {static_cast<float>(point[1]), static_cast<float>(point[2])}});
    }
    return all;
  }

 private:
  // An original vertex keeps the vertex stage's projection, so that it is exactly where other primitives have it.
  ProjectedVertex projected(const PerVertex& point, const HalfSpace& position) const {
    for (size_t i = 0; i < vertices_.size(); ++i) {
      if (point == kAtVertices[i] &&
          (shaded_.slot<VertexTraits>(vertices_[i], kTraitsSlot).outcode & outcode::kGuard) == 0)
        return shaded_.slot<ProjectedVertex>(vertices_[i], kProjectedSlot);
    }
    const double inverse_w = 1 / std::max(position[3], kLeastW);
    const auto window = [&](size_t axis) {
      return (position[axis] * inverse_w * draw_.constants.viewport_scale[axis]) +
             draw_.constants.viewport_offset[axis];
    };
    const auto snapped = [&](size_t axis) {
      return static_cast<int32_t>(std::lrint(std::clamp(window(axis), kGuardLow, kGuardHigh) * kSubpixels));
    };
    return {snapped(0), snapped(1), static_cast<float>(window(2)), static_cast<float>(inverse_w)};
  }

  const Draw& draw_;
  ShadedVertices shaded_;
  const Vertices& vertices_;
  std::array<Vector, 3> positions_{};
};

}  // namespace

std::vector<Corner> clip_triangle(const Draw& draw, ShadedVertices shaded, const Vertices& vertices, uint32_t outcode) {
  const Clipper clipper(draw, shaded, vertices);
  std::vector polygon(kAtVertices.begin(), kAtVertices.end());
  for (const PerVertex& distances : clipper.planes(outcode)) {
    std::vector<PerVertex> kept;
    for (size_t i = 0; i < polygon.size(); ++i) {
      const PerVertex& from = polygon[i];
      const PerVertex& to = polygon[(i + 1) % polygon.size()];
      const double here = dot(from, distances);
      const double there = dot(to, distances);
      if (here >= 0) kept.push_back(from);
      if (here > 0 && there < 0) kept.push_back(crossing(from, to, distances));
      if (here < 0 && there > 0) kept.push_back(crossing(to, from, distances));
    }
    polygon = std::move(kept);
  }
  return clipper.corners(polygon);
}

std::vector<Corner> clip_line(const Draw& draw, ShadedVertices shaded, const Vertices& vertices, uint32_t outcode) {
  const Clipper clipper(draw, shaded, vertices);
  std::array ends = {kAtVertices[0], kAtVertices[1]};
  for (const PerVertex& distances : clipper.planes(outcode)) {
    const auto is_inside = [&](size_t end) { return dot(ends[end], distances) >= 0; };
    if (!is_inside(0) && !is_inside(1)) return {};
    if (!is_inside(0)) {
      ends[0] = crossing(ends[1], ends[0], distances);
    } else if (!is_inside(1)) {
      ends[1] = crossing(ends[0], ends[1], distances);
    }
  }
  return clipper.corners(ends);
}

}  // namespace lanewise::raster
