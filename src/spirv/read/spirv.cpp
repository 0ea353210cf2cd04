#include "spirv/read/spirv.h"

#include <cstdint>

namespace lanewise::spirv {
namespace {

// Khronos's header gives the name "Unknown" to a value that it lacks.
std::string name_or_number(const std::string& name, auto value) {
  return name != "Unknown" ? name : "number " + std::to_string(static_cast<uint32_t>(value));
}

}  // namespace

bool has_typed_result(spv::Op op) {
  bool has_result = false;
  bool has_type = false;
  spv::HasResultAndType(op, &has_result, &has_type);
  return has_type;
}

std::string name_of(spv::Op op) { return name_or_number(OpToString(op), op); }
std::string name_of(spv::Capability capability) { return name_or_number(CapabilityToString(capability), capability); }
std::string name_of(spv::StorageClass storage) { return name_or_number(StorageClassToString(storage), storage); }
std::string name_of(spv::BuiltIn built_in) { return name_or_number(BuiltInToString(built_in), built_in); }
std::string name_of(spv::ExecutionMode mode) { return name_or_number(ExecutionModeToString(mode), mode); }
std::string name_of(spv::ExecutionModel model) { return name_or_number(ExecutionModelToString(model), model); }

}  // namespace lanewise::spirv
