#include "maths/geometry.h"

#include "support/error.h"

namespace lanewise::maths {
namespace {

// Builds a vector of the same size as `like`.
Exprs tabulate(const Exprs& like, const std::invocable<size_t> auto& component) {
  Exprs vector;
  for (size_t i = 0; i < like.size(); ++i) vector.push_back(component(i));
  return vector;
}

// Returns a power of two to scale the vector by, so that its largest square neither overflows nor underflows.
Expr scale_for(const Exprs& vector) {
  Expr largest = abs(vector[0]);
  for (const Expr component : vector) largest = largest.apply(Op::fmax, abs(component));
  const bool is_double = largest.type() == Type::f64;
  const double limit = is_double ? 0x1p400 : 0x1p40;
  const double scale = is_double ? 0x1p600 : 0x1p90;
  return select(limit < largest, 1 / scale, select(largest < 1 / limit, scale, largest.number(1)));
}

Exprs scaled(Exprs vector, Expr factor) {
  for (Expr& component : vector) component = component * factor;
  return vector;
}

}  // namespace

Expr step(Expr edge, Expr x) { return select(x < edge, 0, edge.number(1)); }

Expr smooth_step(Expr low, Expr high, Expr x) {
  const Expr t = clamp((x - low) / (high - low), 0, 1);
  return t * t * (3 - (2 * t));
}

Exprs difference(const Exprs& a, const Exprs& b) {
  return tabulate(a, [&](size_t i) { return a[i] - b[i]; });
}

Expr length(const Exprs& vector) {
  if (vector.size() == 1) return abs(vector[0]);
  // An f16 vector is measured in f32, because the square of a small f16 is subnormal and keeps only a few bits.
  if (vector[0].type() == Type::f16) return length(convert_all(vector, Type::f32)).convert(Op::fconvert, Type::f16);
  return sqrt(dot(vector, vector));
}

Exprs normalize(const Exprs& vector) { return scaled(vector, dot(vector, vector).apply(Op::rsqrt)); }

Exprs normalize_unless_zero(const Exprs& vector) {
  if (vector[0].type() == Type::f16)
    return convert_all(normalize_unless_zero(convert_all(vector, Type::f32)), Type::f16);
  const Expr squares = dot(vector, vector);
  return scaled(vector, select(equal(squares, 0), 1, squares.apply(Op::rsqrt)));
}

Expr precise_length(const Exprs& vector) {
  if (vector.size() == 1 || vector[0].type() == Type::f16) return length(vector);
  vector[0].builder().set_exact(false);
  const Expr scale = scale_for(vector);
  return length(scaled(vector, scale)) / scale;
}

Exprs precise_normalize(const Exprs& vector) {
  const Expr first = vector[0];
  if (first.type() == Type::f16) return convert_all(precise_normalize(convert_all(vector, Type::f32)), Type::f16);
  first.builder().set_exact(false);
  Expr has_infinity = first.with(first.builder().boolean(false));
  for (const Expr component : vector) has_infinity = has_infinity | equal(abs(component), kInfinity);
  Exprs finite;
  for (const Expr component : vector) {
    const Expr direction =
        select(equal(abs(component), kInfinity), copy_sign(first.number(1), component), 0 * component);
    finite.push_back(select(has_infinity, direction, component));
  }
  const Expr scale = scale_for(finite);
  const Exprs in_range = scaled(finite, scale);
  const Expr squares = dot(in_range, in_range);
  // Scaling up comes first and scaling down last, so that a small component beside a large one keeps its digits.
  finite = scaled(scaled(finite, scale.apply(Op::fmax, 1)), select(equal(squares, 0), 1, squares.apply(Op::rsqrt)));
  return scaled(finite, scale.apply(Op::fmin, 1));
}

Exprs cross(const Exprs& a, const Exprs& b) {
  if (a.size() != 3 && a.size() != 4) fail("its operands do not have 3 components");
  return tabulate(a, [&](size_t i) {
    const size_t j = (i + 1) % 3;
    const size_t k = (i + 2) % 3;
    return i == 3 ? a[i].number(0) : (a[j] * b[k]) - (b[j] * a[k]);
  });
}

Exprs face_forward(const Exprs& normal, const Exprs& incident, const Exprs& reference) {
  const Expr faces = dot(reference, incident) < 0;
  return tabulate(normal, [&](size_t i) { return select(faces, normal[i], -normal[i]); });
}

Exprs reflect(const Exprs& incident, const Exprs& normal) {
  const Expr twice = 2 * dot(normal, incident);
  return tabulate(incident, [&](size_t i) { return incident[i] - (twice * normal[i]); });
}

Exprs refract(const Exprs& incident, const Exprs& normal, Expr ratio) {
  const Expr cosine = dot(normal, incident);
  const Expr eta = ratio.convert(Op::fconvert, cosine.type());
  const Expr k = 1 - (eta * eta * (1 - (cosine * cosine)));
  const Expr along_normal = (eta * cosine) + sqrt(k);
  return tabulate(incident,
                  [&](size_t i) { return select(k < 0, 0, (eta * incident[i]) - (along_normal * normal[i])); });
}

CubePoint point_on_cube(Expr x, Expr y, Expr z) {
  const MajorAxis axis(x, y, z);
  const Expr major = axis.pick(x, y, z);
  const Expr backwards = major < 0;
  return {axis, major, backwards, axis.pick(select(backwards, z, -z), x, select(backwards, -x, x)),
          axis.pick(-y, select(backwards, -z, z), -y)};
}

}  // namespace lanewise::maths
