// The metadata that describes a kernel to the runtime. See "Code Object V5 Metadata" in LLVM's AMDGPUUsage.
#pragma once

#include "target/rdna/isa/binary.h"

namespace lanewise::rdna {

std::string metadata_as_msgpack(const Binary& binary);
std::string metadata_as_yaml(const Binary& binary);

}  // namespace lanewise::rdna
