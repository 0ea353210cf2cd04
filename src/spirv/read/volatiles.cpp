#include "spirv/read/volatiles.h"

namespace lanewise::spirv {

using Kind = SpvType::Kind;
using Storage = spv::StorageClass;

void Volatiles::add(const SpvType& declared, bool is_decorated) {
  if (declared.kind == Kind::image) add_contents(Storage::UniformConstant, declared, is_decorated);
  if (declared.kind == Kind::pointer && declared.element != nullptr)
    add_contents(declared.storage, *declared.element, is_decorated);
}

void Volatiles::add_contents(Storage storage, const SpvType& type, bool is_volatile) {
  if (!seen_.emplace(storage, &type, is_volatile).second || !type.is_composite()) return;
  if (type.element != nullptr) add_contents(storage, *type.element, is_volatile);
  for (const SpvType::Member& member : type.members)
    add_contents(storage, *member.type, is_volatile || member.traits.is_volatile);
}

bool Volatiles::may_hide_behind(const SpvType& type) const {
  if (type.kind == Kind::image) return seen_.contains({Storage::UniformConstant, &type, true});
  return seen_.contains({type.storage, type.element, true});
}

}  // namespace lanewise::spirv
