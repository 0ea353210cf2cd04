#include "spirv/read/annotations.h"

namespace lanewise::spirv {

namespace {

// A parameter may have several attributes, so they are kept as a set of bits.
uint32_t bit_of(uint32_t attribute) { return attribute < 32 ? 1U << attribute : 0; }

}  // namespace

bool Annotations::read(const Words& words) {
  using enum spv::Op;
  switch (words.op) {
    case OpName: names_[{words[0]}] = words.text(1); break;
    case OpMemberName: names_[{words[0], words[1]}] = words.text(2); break;
    case OpDecorate: decorate({words[0]}, words, 1); break;
    case OpMemberDecorate: decorate({words[0], words[1]}, words, 2); break;
    case OpGroupDecorate:
      for (const Id id : words.from(1)) copy_group(words[0], {id});
      break;
    case OpGroupMemberDecorate:
      for (size_t i = 1; i < words.size(); i += 2) copy_group(words[0], {words[i], words[i + 1]});
      break;
    case OpDecorationGroup:
    case OpDecorateId:
    case OpDecorateString:
    case OpMemberDecorateString: break;
    default: return false;
  }
  return true;
}

void Annotations::decorate(Subject subject, const Words& words, size_t first) {
  // The reader uses only one decoration that is numbered above Alignment. Dropping the rest limits how many decorations
  // a decoration group can copy to each of its targets.
  const auto decoration = words.as<spv::Decoration>(first);
  if (words[first] > static_cast<uint32_t>(spv::Decoration::Alignment) && decoration != spv::Decoration::NonUniform)
    return;
  if (decoration == spv::Decoration::LinkageAttributes) {
    linkages_[subject.id] = {words.text(first + 1), words.as<spv::LinkageType>(words.size() - 1)};
    return;
  }
  const uint32_t operand = words.size() > first + 1 ? words[first + 1] : 0;
  set(subject, decoration, decoration == spv::Decoration::FuncParamAttr ? bit_of(operand) : operand);
}

void Annotations::set(Subject subject, spv::Decoration decoration, uint32_t operand) {
  uint32_t& stored = decorations_[subject][decoration];
  stored = decoration == spv::Decoration::FuncParamAttr ? stored | operand : operand;
}

void Annotations::copy_group(Id group, Subject subject) {
  for (const auto& [decoration, operand] : decorations_[{group}]) set(subject, decoration, operand);
}

bool Annotations::has(Id parameter, spv::FunctionParameterAttribute attribute) const {
  return (find({parameter}, spv::Decoration::FuncParamAttr).value_or(0) & bit_of(static_cast<uint32_t>(attribute))) !=
         0;
}

std::string Annotations::name(Subject subject) const {
  const auto found = names_.find(subject);
  return found != names_.end() ? found->second : "";
}

std::optional<uint32_t> Annotations::find(Subject subject, spv::Decoration decoration) const {
  const auto all = decorations_.find(subject);
  if (all == decorations_.end()) return std::nullopt;
  const auto found = all->second.find(decoration);
  return found != all->second.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace lanewise::spirv
