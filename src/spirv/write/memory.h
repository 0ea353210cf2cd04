// Names the kind of memory that an access reaches, in SPIR-V's terms.
#pragma once

#include "ir/shader.h"

namespace lanewise::to_spirv {

// Names the kinds of memory that the written SPIR-V reaches in different ways.
enum class Memory : uint8_t { variable, push_constants, uniform, storage, texel, address };

inline constexpr uint32_t kUniformVectorBytes = 16;

// Returns null if the shader's reflection does not describe the resource.
const BindingInfo* binding_of(const Shader& shader, uint32_t resource);
Memory memory_of(const Shader& shader, const Instruction& access);
// After index_accesses, this returns the index that an access's offset is a multiple of. It returns nothing if the
// offset is a constant or is added to an address.
std::optional<Value> index_in(const Shader& shader, const Instruction& access);

}  // namespace lanewise::to_spirv
