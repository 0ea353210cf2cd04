// Provides SPIR-V's constants, including those that are newer than the oldest supported SPIRV-Headers.
#pragma once

#define SPV_ENABLE_UTILITY_CODE
#include <spirv/unified1/spirv.hpp11>
#include <string>

namespace lanewise::spirv {

inline constexpr spv::Op kOpExtInstWithForwardRefs{4433};
inline constexpr spv::Op kOpConstantCompositeReplicate{4461};
inline constexpr spv::Op kOpSpecConstantCompositeReplicate{4462};
inline constexpr spv::Op kOpCompositeConstructReplicate{4463};
inline constexpr spv::Op kOpGroupNonUniformQuadAll{5110};
inline constexpr spv::Op kOpGroupNonUniformQuadAny{5111};
inline constexpr spv::Capability kCapabilityQuadControl{5087};
inline constexpr spv::Capability kCapabilityReplicatedComposites{6024};
inline constexpr spv::ExecutionMode kQuadDerivatives{5088};
inline constexpr spv::ExecutionMode kRequireFullQuads{5089};
inline constexpr spv::ExecutionMode kMaximallyReconverges{6023};

// A kernel's UniformConstant is plain read-only memory and a shader's is not, so a kernel's gets this storage class.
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
