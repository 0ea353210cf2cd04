#include "ir/constants.h"

#include <cstring>

namespace lanewise {

Constants::Constants(const Module& module, const VariableLayout& layout) : bytes(layout.size(Space::constant)) {
  for (const uint32_t index : layout.used()) {
    const Variable& variable = module.variables[index];
    if (variable.contents.empty()) continue;
    std::memcpy(&bytes[layout.offset(index)], variable.contents.data(), variable.contents.size());
    for (const auto [offset, other] : variable.references) {
      const Bits distance = layout.offset(other) + variable.read(offset, Type::ptr);
      relocations.push_back(layout.offset(index) + offset);
      std::memcpy(&bytes[relocations.back()], &distance, sizeof(distance));
    }
  }
}

}  // namespace lanewise
