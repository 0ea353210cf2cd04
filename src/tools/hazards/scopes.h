// Translates Vulkan's stage and access flags into the scopes that the specification gives them.
#pragma once

#include <cstdint>
#include <string>

#include "runtime/barriers.h"

namespace lanewise::hazards {

// A set of pipeline stages, with one bit for each. The bits of the graphics stages are in their logical order.
using Stages = uint16_t;

namespace stage {
// No access happens in `top` or `bottom`. Every first scope holds `top` and every second scope holds `bottom`, so they
// are the links of those chains that only ALL_COMMANDS, TOP_OF_PIPE or BOTTOM_OF_PIPE can form.
inline constexpr Stages kTop = 1 << 0;
inline constexpr Stages kIndirect = 1 << 1;
inline constexpr Stages kIndexInput = 1 << 2;
inline constexpr Stages kAttributeInput = 1 << 3;
inline constexpr Stages kVertex = 1 << 4;
inline constexpr Stages kEarlyTests = 1 << 5;
inline constexpr Stages kFragment = 1 << 6;
inline constexpr Stages kLateTests = 1 << 7;
inline constexpr Stages kColourOutput = 1 << 8;
inline constexpr Stages kCompute = 1 << 9;
inline constexpr Stages kCopy = 1 << 10;
inline constexpr Stages kBlit = 1 << 11;
inline constexpr Stages kResolve = 1 << 12;
inline constexpr Stages kClear = 1 << 13;
inline constexpr Stages kBottom = 1 << 14;

inline constexpr uint32_t kCount = 15;
inline constexpr Stages kAll = (1 << kCount) - 1;
}  // namespace stage

// Says how a command reaches memory. The flags are single bits of VkAccessFlags2, or 0.
struct Usage {
  // An implementation may test depth before or after the fragment shader. Such an access has both stages here, and a
  // barrier that names either of them is taken to cover it.
  Stages stages = 0;
  uint64_t read_flag = 0;
  uint64_t write_flag = 0;

  bool operator==(const Usage&) const = default;
};

// One side of a dependency. Its synchronization scope extends to logically earlier or later stages, but its access
// scope holds only the stages that were named.
struct Scope {
  static Scope first(const Barrier::Side& side);
  static Scope second(const Barrier::Side& side);

  bool covers_read(const Usage& usage) const { return (named & usage.stages) != 0 && (flags & usage.read_flag) != 0; }
  bool covers_write(const Usage& usage) const { return (named & usage.stages) != 0 && (flags & usage.write_flag) != 0; }
  auto operator<=>(const Scope&) const = default;

  Stages stages = 0;
  Stages named = 0;
  uint64_t flags = 0;
};

// These return names as a program writes them, without their prefix and suffix, such as "COMPUTE_SHADER".
std::string name_of_stages(Stages stages);
std::string_view name_of_access(uint64_t flag);

}  // namespace lanewise::hazards
