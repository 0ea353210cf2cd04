#include "graphics/raster/setup.h"

#include <cmath>

#include "graphics/raster/assembly.h"

namespace lanewise::raster {
namespace {

constexpr float kPixelsInSubpixel = 1.0F / kSubpixels;
// With four samples, the outermost are this far from the pixel's centre.
constexpr int32_t kSampleSpread = 6 * kSubpixels / 16;

// Holds a position on the screen, in subpixels.
struct ScreenPoint {
  int32_t x;
  int32_t y;
};

// A basis is three corners that are not collinear, so their values determine every plane.
using Basis = std::array<Corner, 3>;

ScreenPoint point_of(const Corner& corner) { return {corner.at.x, corner.at.y}; }

// Returns twice the triangle's area, which is positive if the corners run clockwise on the screen.
int64_t cross(ScreenPoint a, ScreenPoint b, ScreenPoint c) {
  return (int64_t{b.x - a.x} * (c.y - a.y)) - (int64_t{c.x - a.x} * (b.y - a.y));
}

// Returns the edge between two points, which has the primitive on its right-hand side. A sample exactly on an edge
// belongs to the primitive only if that is a left or a top edge.
Edge edge_between(ScreenPoint from, ScreenPoint to) {
  const int32_t a = from.y - to.y;
  const int32_t b = to.x - from.x;
  const bool owns_samples = a > 0 || (a == 0 && b > 0);
  return {a, b, -(int64_t{a} * from.x) - (int64_t{b} * from.y) - (owns_samples ? 0 : 1)};
}

// Finds the plane that has three given values at the corners of a basis.
class PlaneFitter {
 public:
  explicit PlaneFitter(const Basis& basis) {
    const auto [a, b, c] = std::array{point_of(basis[0]), point_of(basis[1]), point_of(basis[2])};
    const float scale = kSubpixels / static_cast<float>(cross(a, b, c));
    const auto scaled = [&](int32_t length) { return static_cast<float>(length) * scale; };
    second_ = {0, scaled(c.y - a.y), scaled(a.x - c.x)};
    third_ = {0, scaled(a.y - b.y), scaled(b.x - a.x)};
  }

  Plane through(float a, float b, float c) const {
    return {a, ((b - a) * second_.along_x) + ((c - a) * third_.along_x),
            ((b - a) * second_.along_y) + ((c - a) * third_.along_y)};
  }

 private:
  Plane second_;
  Plane third_;
};

// Primitives reach past the viewport into the guard band, so they must also be scissored to the viewport. This returns
// the pixels whose centres are inside it.
Box pixels_in(const Viewport& viewport) {
  const auto first_beyond = [](float edge) { return static_cast<int32_t>(std::ceil(edge - 0.5F)); };
  const auto [top, bottom] = std::minmax({viewport.y, viewport.y + viewport.height});
  return {first_beyond(viewport.x), first_beyond(top), first_beyond(viewport.x + viewport.width), first_beyond(bottom)};
}

// Clips and culls the primitives of one chunk, and appends a record for each piece that is left.
class Setup {
 public:
  Setup(const Draw& draw, ShadedVertices shaded, std::vector<Primitive>& out)
      : draw_(draw),
        geometry_(draw.geometry),
        shaded_(shaded),
        out_(out),
        scissor_(geometry_.scissor.within(pixels_in(geometry_.viewport))),
        spread_(draw.samples == 1 ? 0 : kSampleSpread),
        planes_(geometry_.clamps_depth ? ~outcode::kDepth : ~0U) {}

  void add_point(const Vertices& vertices) {
    if (outcode_of(vertices[0]) == 0) draw_point(vertices, corner(vertices, 0), {});
  }

  void add_line(const Vertices& vertices) {
    const std::optional<uint32_t> crossed = planes_crossed(vertices);
    if (!crossed) return;
    if (*crossed == 0) {
      draw_line(vertices, corner(vertices, 0), corner(vertices, 1), {});
    } else if (const std::vector<Corner> ends = clip_line(draw_, shaded_, vertices, *crossed); !ends.empty()) {
      draw_line(vertices, ends[0], ends[1], {});
    }
  }

  void add_triangle(const Vertices& vertices) {
    const std::optional<uint32_t> crossed = planes_crossed(vertices);
    if (!crossed) return;
    if (geometry_.polygon_mode != PolygonMode::fill) {
      outline(vertices, clip_triangle(draw_, shaded_, vertices, *crossed));
    } else if (const uint32_t planes = *crossed & ~outcode::kSides; planes == 0) {
      fill(vertices, {corner(vertices, 0), corner(vertices, 1), corner(vertices, 2)});
    } else {
      const std::vector<Corner> polygon = clip_triangle(draw_, shaded_, vertices, planes);
      for (size_t i = 2; i < polygon.size(); ++i) fill(vertices, {polygon[0], polygon[i - 1], polygon[i]});
    }
  }

 private:
  // Holds what a triangle passes on to the primitives that are drawn for it.
  struct Face {
    bool is_back = false;
    float bias = 0;
  };

  uint32_t outcode_of(uint32_t vertex) const {
    return shaded_.slot<VertexTraits>(vertex, kTraitsSlot).outcode & planes_;
  }

  Corner corner(const Vertices& vertices, size_t index) const {
    return {shaded_.slot<ProjectedVertex>(vertices[index], kProjectedSlot),
            {index == 1 ? 1.0F : 0, index == 2 ? 1.0F : 0}};
  }

  // Returns the planes that the primitive must be clipped to, or nothing if it is wholly outside a plane.
  std::optional<uint32_t> planes_crossed(const Vertices& vertices) const {
    const auto [a, b, c] = std::array{outcode_of(vertices[0]), outcode_of(vertices[1]), outcode_of(vertices[2])};
    if ((a & b & c & ~outcode::kGuard) != 0) return std::nullopt;
    return (a | b | c) & ((1U << outcode::kFirstCull) - 1);
  }

  bool is_back(int64_t area) const { return (area > 0) != geometry_.is_front_clockwise; }
  bool is_culled(int64_t area) const {
    return area == 0 || (is_back(area) ? geometry_.culls_back : geometry_.culls_front);
  }

  float bias_of(const Basis& basis) const {
    if (!geometry_.has_bias || !draw_.depth_format) return 0;
    const auto [a, b, c] = std::array{basis[0].at.depth, basis[1].at.depth, basis[2].at.depth};
    const Plane depth = PlaneFitter(basis).through(a, b, c);
    const Channel& stored = draw_.depth_format->channels[0];
    const float largest = std::max({std::abs(a), std::abs(b), std::abs(c)});
    // For a normalised format, the unit of the constant bias is twice the gap between two stored depths. Vulkan allows
    // that, and a bias of a single gap could be lost to rounding.
    const float unit = stored.encoding == Encoding::sfloat ? std::nextafter(largest, INFINITY) - largest
                                                           : std::ldexp(2.0F, -stored.bits);
    const auto [constant, limit, slope] = geometry_.bias;
    const float bias = (slope * std::max(std::abs(depth.along_x), std::abs(depth.along_y))) + (constant * unit);
    if (limit == 0) return bias;
    return limit > 0 ? std::min(bias, limit) : std::max(bias, limit);
  }

  // Appends the record of a convex shape, unless it covers no sample. Its outline must run clockwise.
  template <size_t kEdges>
  void emit(const Vertices& vertices, const std::array<ScreenPoint, kEdges>& outline, const Basis& basis,
            const Face& face) {
    ScreenPoint low = outline[0];
    ScreenPoint high = outline[0];
    for (const ScreenPoint point : outline) {
      low = {std::min(low.x, point.x), std::min(low.y, point.y)};
      high = {std::max(high.x, point.x), std::max(high.y, point.y)};
    }
    const auto first = [&](int32_t edge) { return (edge - spread_ + (kSubpixels / 2) - 1) >> kSubpixelBits; };
    const auto end = [&](int32_t edge) { return (edge + spread_ + (kSubpixels / 2)) >> kSubpixelBits; };
    const Box box = Box{first(low.x), first(low.y), end(high.x), end(high.y)}.within(scissor_);
    if (box.is_empty()) return;

    Primitive& primitive = out_.emplace_back();
    for (size_t i = 0; i < kEdges; ++i) primitive.edges[i] = edge_between(outline[i], outline[(i + 1) % kEdges]);
    primitive.box = box;
    primitive.vertices = vertices;
    primitive.is_back = face.is_back ? 1 : 0;
    const auto& [a, b, c] = basis;
    primitive.origin = {static_cast<float>(a.at.x) * kPixelsInSubpixel, static_cast<float>(a.at.y) * kPixelsInSubpixel};
    const PlaneFitter fitter(basis);
    primitive.depth = fitter.through(a.at.depth, b.at.depth, c.at.depth);
    primitive.depth.at_origin += face.bias;
    primitive.inverse_w = fitter.through(a.at.inverse_w, b.at.inverse_w, c.at.inverse_w);
    for (size_t i = 0; i < 2; ++i) {
      primitive.weights[i] =
          fitter.through(a.weights[i] * a.at.inverse_w, b.weights[i] * b.at.inverse_w, c.weights[i] * c.at.inverse_w);
    }
  }

  void fill(const Vertices& vertices, const Basis& corners) {
    std::array outline = {point_of(corners[0]), point_of(corners[1]), point_of(corners[2])};
    const int64_t area = cross(outline[0], outline[1], outline[2]);
    if (is_culled(area)) return;
    if (area < 0) std::swap(outline[1], outline[2]);
    emit(vertices, outline, corners, {is_back(area), bias_of(corners)});
  }

  // Draws the edges or the corners of a clipped triangle, for the polygon modes other than fill.
  void outline(const Vertices& vertices, std::span<const Corner> polygon) {
    Basis largest{};
    int64_t area = 0;
    for (size_t i = 2; i < polygon.size(); ++i) {
      const int64_t part = cross(point_of(polygon[0]), point_of(polygon[i - 1]), point_of(polygon[i]));
      if (std::abs(part) <= std::abs(area)) continue;
      area = part;
      largest = {polygon[0], polygon[i - 1], polygon[i]};
    }
    if (is_culled(area)) return;
    const Face face{is_back(area), bias_of(largest)};
    for (size_t i = 0; i < polygon.size(); ++i) {
      if (geometry_.polygon_mode == PolygonMode::lines) {
        draw_line(vertices, polygon[i], polygon[(i + 1) % polygon.size()], face);
      } else {
        draw_point(vertices, polygon[i], face);
      }
    }
  }

  // A line is drawn as a rectangle whose values do not change across its width.
  void draw_line(const Vertices& vertices, const Corner& from, const Corner& to, const Face& face) {
    const ScreenPoint along = {to.at.x - from.at.x, to.at.y - from.at.y};
    if (along.x == 0 && along.y == 0) return;
    const double scale =
        std::clamp(geometry_.line_width, 1.0F, kMaxWidth) * kSubpixels / 2 / std::hypot(along.x, along.y);
    const auto beside = [&](const Corner& end, double side) {
      return ScreenPoint{end.at.x + static_cast<int32_t>(std::lrint(side * scale * along.y)),
                         end.at.y - static_cast<int32_t>(std::lrint(side * scale * along.x))};
    };
    Corner square = from;
    square.at.x -= along.y;
    square.at.y += along.x;
    emit(vertices, std::array{beside(from, 1), beside(to, 1), beside(to, -1), beside(from, -1)}, {from, to, square},
         face);
  }

  // A point primitive has only one vertex, so the vertices' weights are free to carry the point coordinates.
  void draw_point(const Vertices& vertices, const Corner& centre, const Face& face) {
    const uint32_t nearest = vertices[std::lrint(centre.weights[0]) != 0 ? 1 : 2 * std::lrint(centre.weights[1])];
    const float size = shaded_.slot<VertexTraits>(nearest, kTraitsSlot).point_size;
    const auto half = static_cast<int32_t>(std::lrint(size * kSubpixels / 2));
    const auto [x, y] = point_of(centre);
    const std::array<ScreenPoint, 4> outline = {
        {{x - half, y - half}, {x + half, y - half}, {x + half, y + half}, {x - half, y + half}}};
    const auto at = [&](ScreenPoint point, std::array<float, 2> coordinates) {
      return Corner{{point.x, point.y, centre.at.depth, centre.at.inverse_w},
                    geometry_.has_triangles() ? centre.weights : coordinates};
    };
    emit(vertices, outline, {at(outline[0], {0, 0}), at(outline[1], {1, 0}), at(outline[3], {0, 1})}, face);
  }

  const Draw& draw_;
  const Geometry& geometry_;
  ShadedVertices shaded_;
  std::vector<Primitive>& out_;
  Box scissor_;
  int32_t spread_;   // how far a sample can be from its pixel's centre
  uint32_t planes_;  // the bits of an outcode that count
};

}  // namespace

void set_up(const Draw& draw, ShadedVertices shaded, std::span<const uint16_t> corners, std::vector<Primitive>& out) {
  Setup setup(draw, shaded, out);
  const uint32_t count = corners_in_primitive(draw.geometry.topology);
  const uint32_t slots = draw.linkage->slots();
  for (size_t i = 0; i < corners.size(); i += count) {
    const auto vertex = [&](size_t k) { return offset_of_vertex(corners[i + k], slots); };
    if (count == 3) {
      setup.add_triangle({vertex(0), vertex(1), vertex(2)});
    } else if (count == 2) {
      setup.add_line({vertex(0), vertex(1), vertex(1)});
    } else {
      setup.add_point({vertex(0), vertex(0), vertex(0)});
    }
  }
}

}  // namespace lanewise::raster
