#include "frontend/spirv/context.h"

#include "ir/limits.h"

namespace lanewise::spirv {

uint32_t Context::number(Id id) {
  const Constant& constant = get<Constant>(id);
  if (constant.leaves.size() != 1 || !is_integer(constant.type->scalar.type) || constant.leaves[0] > UINT32_MAX) {
    fail("id {} is not an integer below 2^32", id);
  }
  return static_cast<uint32_t>(constant.leaves[0]);
}

uint32_t Context::file(Id string) {
  std::vector<std::string>& files = shader.module.files;
  const auto [entry, is_new] = files_.try_emplace(string, static_cast<uint32_t>(files.size()));
  if (is_new) files.push_back(get<std::string>(string));
  return entry->second;
}

void Context::account_for(size_t leaves) {
  leaves_ += leaves;
  if (leaves_ > kMaxOperands) fail("the module's values together exceed the limit of {} scalars", kMaxOperands);
}

}  // namespace lanewise::spirv
