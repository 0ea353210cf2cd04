// The metadata that describes a kernel to a driver: the YAML of a zebin's `.ze_info`, as IGC's zeinfo.md specifies it.
#pragma once

#include "target/xe/isa/binary.h"

namespace lanewise::xe {

// This is the newest version that `ocloc validate` 22.43 knows.
inline constexpr std::string_view kZeInfoVersion = "1.15";

// The resources are the kernel's first arguments, in order. They are followed by whichever of these the kernel uses:
// the sizes of buffers, the push constants by value or in a buffer, and a buffer that holds a copy of `.data.const`.
std::string ze_info(const Binary& binary);

}  // namespace lanewise::xe
