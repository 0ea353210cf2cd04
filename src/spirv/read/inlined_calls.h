// Finds the calls that were inlined before the module was written, as NonSemantic.Shader.DebugInfo records them.
#pragma once

#include "spirv/read/binary.h"

namespace lanewise::spirv {

struct InlinedCall {
  std::string callee;
  std::string file;
  uint32_t line = 0;
};

// Returns the calls that lead to the instruction at this byte offset, from the innermost outwards. Nothing checks debug
// information when a module is read, so if it is damaged, the list just ends there.
std::vector<InlinedCall> inlined_calls_at(const Binary& binary, uint32_t offset);

}  // namespace lanewise::spirv
