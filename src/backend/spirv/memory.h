// What an access is to, in SPIR-V's terms.
#pragma once

#include "ir/shader.h"

namespace lanewise::to_spirv {

enum class Memory : uint8_t { variable, push_constants, uniform, storage, texel, address };

inline constexpr uint32_t kUniformVectorBytes = 16;

// Null if the shader came with no reflection of it.
const BindingInfo* binding_of(const Shader& shader, uint32_t resource);
Memory memory_of(const Shader& shader, const Instruction& access);
// After index_accesses: what the offset is a multiple of, unless it is a constant or is added to an address.
std::optional<Value> index_in(const Shader& shader, const Instruction& access);

}  // namespace lanewise::to_spirv
