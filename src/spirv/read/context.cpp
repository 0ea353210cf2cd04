#include "spirv/read/context.h"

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
  const std::string& path = get<std::string>(string);
  return index_of(&path, [&] {
    files.push_back(path);
    return static_cast<uint32_t>(files.size() - 1);
  });
}

void Context::account_for(size_t leaves) {
  progress.leaves += leaves;
  if (progress.leaves > kMaxOperands) fail("the module's values together exceed the limit of {} scalars", kMaxOperands);
}

std::optional<Definition> Context::definition_of(Id id) {
  const auto linkage = annotations.linkages().find(id);
  if (linkage == annotations.linkages().end() || linkage->second.type != spv::LinkageType::Import) {
    return Definition{this, id};
  }
  const auto exported = workspace.exports.find(linkage->second.name);
  return exported != workspace.exports.end() ? std::optional(exported->second) : std::nullopt;
}

uint32_t Context::index_of(const void* declaration, const std::function<uint32_t()>& add) {
  if (const auto found = progress.indices.find(declaration); found != progress.indices.end()) return found->second;
  const uint32_t index = add();
  progress.indices.emplace(declaration, index);
  return index;
}

}  // namespace lanewise::spirv
