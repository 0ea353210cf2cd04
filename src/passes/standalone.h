// What a host must know of a shader after lower_ports.
#pragma once

#include <cstdint>

namespace lanewise {

inline constexpr uint32_t kTileSide = 8;      // the pixels of a workgroup
inline constexpr uint32_t kSetOfPorts = ~0U;  // so that no binding clashes with the shader's own

}  // namespace lanewise
