#include "frontend/slang/editor.h"

namespace lanewise::slang {
namespace {

constexpr size_t kBoundWord = 3;

}  // namespace

spirv::Id Editor::new_id() { return words_[kBoundWord]++; }

void Editor::insert(const spirv::Words& before, spv::Op op, const spirv::Operands& operands) {
  spirv::append(edits_[before.offset].added, op, operands);
}

void Editor::replace(const spirv::Words& instruction, const spirv::Operands& operands) {
  insert(instruction, instruction.op, operands);
  edits_[instruction.offset].removes = true;
}

std::vector<uint32_t> Editor::finish() const {
  std::vector<uint32_t> words(words_.begin(), words_.begin() + spirv::kHeaderWords);
  for (const spirv::Words& instruction : instructions()) {
    const auto edit = edits_.find(instruction.offset);
    if (edit != edits_.end()) words.insert(words.end(), edit->second.added.begin(), edit->second.added.end());
    if (edit != edits_.end() && edit->second.removes) continue;
    words.push_back(words_[instruction.offset / sizeof(uint32_t)]);
    words.insert(words.end(), instruction.operands.begin(), instruction.operands.end());
  }
  return words;
}

}  // namespace lanewise::slang
