#include "spirv/read/spirv.h"

#include <algorithm>
#include <cstdint>
#include <initializer_list>

namespace lanewise::spirv {
namespace {

struct Name {
  uint32_t number;
  const char* text;
};

template <class Enum>
std::string find_name(Enum value, std::initializer_list<Name> names, const std::string& prefix = "") {
  const auto number = static_cast<uint32_t>(value);
  const Name* found = std::ranges::find(names, number, &Name::number);
  return found != names.end() ? prefix + found->text : "number " + std::to_string(number);
}

}  // namespace

bool has_typed_result(spv::Op op) {
  bool has_result = false;
  bool has_type = false;
  spv::HasResultAndType(op, &has_result, &has_type);
  return has_type;
}

#define NAME(number, text) {number, text},
// clang-format off
std::string name_of(spv::Op op) {
  return find_name(op, {
#include "spirv_names/Op.inc"
  }, "Op");
}

std::string name_of(spv::Capability capability) {
  return find_name(capability, {
#include "spirv_names/Capability.inc"
  });
}

std::string name_of(spv::StorageClass storage) {
  return find_name(storage, {
#include "spirv_names/StorageClass.inc"
  });
}

std::string name_of(spv::BuiltIn built_in) {
  return find_name(built_in, {
#include "spirv_names/BuiltIn.inc"
  });
}

std::string name_of(spv::ExecutionMode mode) {
  return find_name(mode, {
#include "spirv_names/ExecutionMode.inc"
  });
}

std::string name_of(spv::ExecutionModel model) {
  return find_name(model, {
#include "spirv_names/ExecutionModel.inc"
  });
}
// clang-format on
#undef NAME

}  // namespace lanewise::spirv
