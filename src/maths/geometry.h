// These are the geometric and interpolating functions of GLSL and OpenCL C, and the projection onto a cube map. The
// vectors that a function takes must not be empty, and must have the same size.
#pragma once

#include "maths/vectors.h"

namespace lanewise::maths {

Expr step(Expr edge, Expr x);
Expr smooth_step(Expr low, Expr high, Expr x);

Exprs difference(const Exprs& a, const Exprs& b);
Expr length(const Exprs& vector);
Exprs normalize(const Exprs& vector);
// This is OpenCL's fast_normalize, which leaves a vector of zeros as it is.
Exprs normalize_unless_zero(const Exprs& vector);
// These two scale the vector first, so that its squares neither overflow nor underflow.
Expr precise_length(const Exprs& vector);
Exprs precise_normalize(const Exprs& vector);

// Computes the cross product of the first three components. If the operands have a fourth, it is 0 in the result.
Exprs cross(const Exprs& a, const Exprs& b);
Exprs face_forward(const Exprs& normal, const Exprs& incident, const Exprs& reference);
Exprs reflect(const Exprs& incident, const Exprs& normal);
Exprs refract(const Exprs& incident, const Exprs& normal, Expr ratio);

// Finds the axis along which a direction is longest. The later axis wins a tie.
class MajorAxis {
 public:
  MajorAxis(Expr x, Expr y, Expr z) : is_z_((abs(x) <= abs(z)) & (abs(y) <= abs(z))), is_y_(abs(x) <= abs(y)) {}

  Expr pick(Expr if_x, Expr if_y, Expr if_z) const { return select(is_z_, if_z, select(is_y_, if_y, if_x)); }

 private:
  Expr is_z_;
  Expr is_y_;  // meaningful only if is_z_ is false
};

// Says where a direction meets a cube. `s` and `t` run across the face, from -|major| to |major|.
struct CubePoint {
  MajorAxis axis;
  Expr major;         // the direction's component along that axis
  Expr is_backwards;  // the face is the one on the negative side
  Expr s;
  Expr t;
};
CubePoint point_on_cube(Expr x, Expr y, Expr z);

}  // namespace lanewise::maths
