// Provides SPIR-V's constants and their names.
#pragma once

#define SPV_ENABLE_UTILITY_CODE
#include <spirv/unified1/spirv.hpp11>
#include <string>

namespace lanewise::spirv {

// In a kernel, UniformConstant is plain read-only memory, but in a shader it holds images and samplers. To tell them
// apart, the reader gives a kernel's UniformConstant this made-up storage class.
inline constexpr spv::StorageClass kConstantMemory = spv::StorageClass::Max;

bool has_typed_result(spv::Op op);

// These return the specification's name for a value, or its number if the name is unknown.
std::string name_of(spv::Op op);
std::string name_of(spv::Capability capability);
std::string name_of(spv::StorageClass storage);
std::string name_of(spv::BuiltIn built_in);
std::string name_of(spv::ExecutionMode mode);
std::string name_of(spv::ExecutionModel model);

}  // namespace lanewise::spirv
