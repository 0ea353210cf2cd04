// Slang's SPIR-V, with the source's declarations beside it, for changes to its decorations.
#pragma once

#include <map>
#include <set>

#include "frontend/slang/compiler.h"
#include "spirv/read/binary.h"
#include "support/tokens.h"

namespace lanewise::slang {

// What the source itself says of where things go. Slang's reflection does not tell that from Slang's own choices.
struct Placements {
  explicit Placements(std::span<const Token> tokens);

  // Each holds every word of the declarations that have such a qualifier.
  std::set<std::string> registers;  // register(t0)
  std::set<std::string> bindings;   // [[vk::binding(0)]]
  std::set<std::string> offsets;    // packoffset(c0) or [[vk::offset(0)]]
  std::set<std::string> locations;  // [[vk::location(0)]]
};

class SpirvModule {
 public:
  static constexpr uint32_t kWhole = UINT32_MAX;  // in place of a member's index

  explicit SpirvModule(std::vector<uint32_t>& words);

  std::span<const spirv::Words> instructions() const { return binary_.instructions(); }
  // Of a type or a constant.
  const spirv::Words& definition(spirv::Id id) const { return *definitions_.at(id); }
  std::string name(spirv::Id id, uint32_t member = kWhole) const;
  // The decoration's last word, which may be changed. It is null if there is no such decoration.
  uint32_t* decoration(spv::Decoration kind, spirv::Id id, uint32_t member = kWhole) const;

 private:
  spirv::Binary binary_;
  std::map<spirv::Id, const spirv::Words*> definitions_;
  std::map<std::pair<spirv::Id, uint32_t>, std::string> names_;
  std::map<std::tuple<spv::Decoration, spirv::Id, uint32_t>, uint32_t*> decorations_;
};

// Each of these has a file, which opens with its rules.
void number_bindings(const SpirvModule& module, const Json& parameters, const Placements& placements,
                     Language language);
void pack_vectors(const SpirvModule& module, const Placements& placements);

}  // namespace lanewise::slang
