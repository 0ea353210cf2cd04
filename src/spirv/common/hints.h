// Defines the non-semantic instruction set through which the OpenCL C front end tells the sanitizer what its SPIR-V
// cannot show. Program binaries hold these instructions, so their numbers and operands must not change.
#pragma once

#include <cstdint>
#include <string_view>

namespace lanewise::spirv {

inline constexpr std::string_view kHintSet = "NonSemantic.Lanewise.Hints";

enum class HintInstruction : uint8_t {
  subscript = 1,       // Its operands are an index that the next access uses, and the length of that index's array.
  broadcast_lane = 2,  // Its operand is the lane of a broadcast that had to be written as a shuffle.
};

}  // namespace lanewise::spirv
