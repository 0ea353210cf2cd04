#include "spirv/common/assembler.h"

#include "support/error.h"

namespace lanewise::spirv {

constexpr uint32_t kVersion = 0x10300;  // the first with non-uniform subgroup operations

void append(std::vector<uint32_t>& words, spv::Op op, const Operands& operands) {
  const size_t count = operands.words().size() + 1;
  if (count > spv::OpCodeMask) fail("something has {} parts, which is more than SPIR-V can hold", count);
  words.push_back(static_cast<uint32_t>(count << spv::WordCountShift) | static_cast<uint32_t>(op));
  words.insert(words.end(), operands.words().begin(), operands.words().end());
}

void Operands::add(std::string_view text) {
  const size_t start = words_.size();
  words_.resize(start + (text.size() / sizeof(uint32_t)) + 1);
  text.copy(reinterpret_cast<char*>(&words_[start]), text.size());
}

void Assembler::add(Section section, spv::Op op, const Operands& operands) {
  append(sections_[static_cast<size_t>(section)], op, operands);
}

Id Assembler::type(spv::Op op, const Operands& operands) {
  const auto [entry, is_new] = globals_.try_emplace(Operands{op, operands}.words(), next_id_);
  if (is_new) add(Section::globals, op, {new_id(), operands});
  return entry->second;
}

Id Assembler::constant(spv::Op op, Id type, const Operands& operands) {
  const auto [entry, is_new] = globals_.try_emplace(Operands{op, type, operands}.words(), next_id_);
  if (is_new) add(Section::globals, op, {type, new_id(), operands});
  return entry->second;
}

std::vector<uint32_t> Assembler::finish() const {
  std::vector<uint32_t> words = {spv::MagicNumber, kVersion, 0, next_id_, 0};
  for (const spv::Capability capability : capabilities_) append(words, spv::Op::OpCapability, {capability});
  for (const std::vector<uint32_t>& section : sections_) words.insert(words.end(), section.begin(), section.end());
  return words;
}

}  // namespace lanewise::spirv
