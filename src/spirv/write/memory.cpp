#include "spirv/write/memory.h"

namespace lanewise::to_spirv {

const BindingInfo* binding_of(const Shader& shader, uint32_t resource) {
  const Resource& wanted = shader.module.interface.resources[resource];
  const BindingInfo* found = nullptr;
  // Several variables may share a binding, each with its own type, so the one with the resource's name is preferred.
  for (const BindingInfo& it : shader.reflection.bindings) {
    if (it.set != wanted.set || it.binding != wanted.binding || (wanted.kind == Resource::Kind::image && !it.image))
      continue;
    if (found == nullptr || (!it.names.empty() && it.names[0] == wanted.name)) found = &it;
  }
  return found;
}

Memory memory_of(const Shader& shader, const Instruction& access) {
  const Function& function = shader.module.entry();
  if (function.variable(access.base())) return Memory::variable;
  if (function.producer(access.base(), Op::push_constants) != nullptr) return Memory::push_constants;
  if (function.producer(access.base(), Op::image_texel) != nullptr) return Memory::texel;
  const Instruction* buffer = function.producer(access.base(), Op::buffer);
  if (buffer == nullptr) return Memory::address;
  const BindingInfo* binding = binding_of(shader, buffer->attributes.index);
  return binding != nullptr && binding->is_uniform ? Memory::uniform : Memory::storage;
}

std::optional<Value> index_in(const Shader& shader, const Instruction& access) {
  const Instruction* shift = shader.module.entry().producer(access.offset(), Op::shl);
  return shift != nullptr && memory_of(shader, access) != Memory::address ? std::optional(shift->operands[0])
                                                                          : std::nullopt;
}

}  // namespace lanewise::to_spirv
