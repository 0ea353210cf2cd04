// Changes the bindings and offsets in Slang's SPIR-V to those that HLSL's rules give.
#pragma once

#include <map>
#include <set>

#include "frontend/slang/compiler.h"
#include "spirv/read/annotations.h"
#include "spirv/read/binary.h"
#include "support/tokens.h"

namespace lanewise::slang {

// Records which declarations give a register, binding, offset or location explicitly. Slang's reflection does not
// distinguish those from the numbers that Slang chose.
struct Placements {
  explicit Placements(std::span<const Token> tokens);

  // Each set holds every token of the declarations that have the qualifier shown beside it. So looking up a variable's
  // name in a set tells whether it was declared with that qualifier.
  std::set<std::string> registers;  // register(t0)
  std::set<std::string> bindings;   // [[vk::binding(0)]]
  std::set<std::string> offsets;    // packoffset(c0) or [[vk::offset(0)]]
  std::set<std::string> locations;  // [[vk::location(0)]]
};

// Indexes the names, types and decorations of a module, and lets the decorations be changed in place.
class SpirvModule {
 public:
  explicit SpirvModule(std::vector<uint32_t>& words);

  std::span<const spirv::Words> instructions() const { return binary_.instructions(); }
  // Returns the instruction that defines a type or a constant.
  const spirv::Words& definition(spirv::Id id) const { return *definitions_.at(id); }
  std::string name(spirv::Subject subject) const { return annotations_.name(subject); }
  // Returns the address of a decoration's last word, which the caller may change, or null if there is no such
  // decoration.
  uint32_t* decoration(spv::Decoration kind, spirv::Subject subject) const;

 private:
  spirv::Binary binary_;
  std::map<spirv::Id, const spirv::Words*> definitions_;
  spirv::Annotations annotations_;
  std::map<std::pair<spv::Decoration, spirv::Subject>, uint32_t*> decorations_;
};

// Each of these is defined in a file of the same name, whose opening comment gives its rules.
void number_bindings(const SpirvModule& module, const Json& parameters, const Placements& placements,
                     Language language);
void pack_vectors(const SpirvModule& module, const Placements& placements);

}  // namespace lanewise::slang
