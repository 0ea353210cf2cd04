#include "frontend/slang/module.h"

#include <algorithm>

namespace lanewise::slang {

Placements::Placements(std::span<const Token> tokens) {
  const std::map<std::string_view, std::set<std::string>*> qualifiers = {
      {"register", &registers}, {"binding", &bindings}, {"vk_binding", &bindings},
      {"packoffset", &offsets}, {"offset", &offsets},   {"location", &locations}};
  const auto ends_declaration = [](const Token& token) { return token == ";" || token == "{" || token == "}"; };
  for (std::span<const Token> rest = tokens; !rest.empty();) {
    const std::span declaration(rest.begin(), std::ranges::find_if(rest, ends_declaration));
    rest = rest.subspan(std::min(declaration.size() + 1, rest.size()));
    std::set<std::set<std::string>*> kinds;
    for (size_t i = 1; i + 2 < declaration.size(); ++i) {
      const std::string_view before = declaration[i - 1].text;
      // `register(space1)` is not an explicit placement, because it names only a descriptor set and no register.
      const bool is_qualifier = (before == ":" || before == "[") && declaration[i + 1] == "(" &&
                                !declaration[i + 2].text.starts_with("space");
      if (is_qualifier && qualifiers.contains(declaration[i].text)) kinds.insert(qualifiers.at(declaration[i].text));
    }
    for (std::set<std::string>* words : kinds) {
      for (const Token& token : declaration) words->emplace(token.text);
    }
  }
}

SpirvModule::SpirvModule(std::vector<uint32_t>& words) : binary_(std::as_bytes(std::span(words))) {
  using enum spv::Op;
  for (const spirv::Words& it : instructions()) {
    uint32_t* last_word = &words[(it.offset / sizeof(uint32_t)) + it.size()];
    annotations_.read(it);
    if (it.op == OpDecorate) decorations_[{it.as<spv::Decoration>(1), {it[0]}}] = last_word;
    if (it.op == OpMemberDecorate) decorations_[{it.as<spv::Decoration>(2), {it[0], it[1]}}] = last_word;
    if (it.op >= OpTypeVoid && it.op <= OpTypePointer) definitions_[it[0]] = &it;
    if (it.op >= OpConstantTrue && it.op <= OpSpecConstantOp) definitions_[it.result()] = &it;
  }
}

uint32_t* SpirvModule::decoration(spv::Decoration kind, spirv::Subject subject) const {
  const auto found = decorations_.find({kind, subject});
  return found != decorations_.end() ? found->second : nullptr;
}

}  // namespace lanewise::slang
