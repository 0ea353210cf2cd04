// A host needs these constants to run a vertex or fragment shader that has been through lower_ports.
#pragma once

#include <cstdint>

namespace lanewise {

inline constexpr uint32_t kTileSide = 8;      // a fragment workgroup's width and height, in pixels
inline constexpr uint32_t kSetOfPorts = ~0U;  // the ports' descriptor set, which no shader's binding uses

}  // namespace lanewise
