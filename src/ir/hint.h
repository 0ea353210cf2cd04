// Gives the meaning of the index attributes of `mark` and `hint`. A front end adds those operations for the sanitizer,
// because the IR defines much that the source does not, and keeps too little of the source's types to tell.
#pragma once

#include <cstdint>

namespace lanewise {

// A `mark` gives its first operand unchanged. This says what its second operand, a condition, means for that value.
enum class Mark : uint8_t {
  // Where the condition holds, the value makes no difference to what uses it, so it does not matter if it is undefined.
  weightless,
  // The value is a piece of a struct that is copied as raw bytes, so it may be padding. The condition says that it is
  // the first piece, whose first byte is never padding.
  copied_bytes,
  // The value is a vertex shader's output, which matters only if a fragment shader uses it. The condition is not used.
  varying,

  // With each of the rest, the value is undefined where the condition holds.
  unwritten_varying,
  undef,
  wide_shift,
  division_by_zero,
  division_overflow,
  negative_modulo,
  conversion_range,
  bit_field_range,
  component_index,
  power,
  square_root,
  inverse_square_root,
  logarithm,
  inverse_sine,
  inverse_hyperbolic,
  angle_of_origin,
  clamp_order,
  edge_order,
};

constexpr bool makes_undefined(Mark mark) { return mark >= Mark::unwritten_varying; }

// A vertex shader passes on these bits for an output that nothing wrote. As a float they are a quiet NaN, which
// interpolation leaves as it is, except perhaps for its sign.
inline constexpr uint32_t kUnwrittenVarying = 0x7fe5'a5c3;

// A `hint` states a rule of the source. The comments list its operands.
enum class Hint : uint8_t {
  subscript,  // An index, its array's length, and a boolean that says whether the language limits the harm of straying.
  descriptor_index,  // An index that must be the same throughout the subgroup, and the number of its resource.
  broadcast_lane,    // A lane's number, which must be the same throughout the subgroup.
  quad_lane,         // A lane's number, which must be the same throughout the quad.
  rotation,          // A distance, which must be the same throughout the subgroup.
  ballot,            // The words of a ballot, which must be the same throughout the subgroup.
  whole_subgroup,    // The number of lanes that the subgroup has, all of which must be here.
  broadcast_source,  // An invocation's id, which must be the same throughout the workgroup.
  // The target, the source, the bytes in an element, the number of elements, the strides of the target and of the
  // source in bytes, and an event or 0. The copy has just been made. The result is the copy's event.
  async_copy,
  wait,            // An event.
  descriptor_use,  // An index, and the number of its resource. The sanitizer adds this hint itself.
  kept,  // Values that are stored to a volatile variable. Their loads must be made even if nothing reads the variable.
};

}  // namespace lanewise
