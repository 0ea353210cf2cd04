#include "frontend/slang/editor.h"

namespace lanewise::slang {
namespace {

constexpr size_t kHeaderWords = 5;
constexpr size_t kBoundWord = 3;

void append(std::vector<uint32_t>& words, spv::Op op, std::span<const uint32_t> operands) {
  words.push_back(static_cast<uint32_t>((operands.size() + 1) << spv::WordCountShift) | static_cast<uint32_t>(op));
  words.insert(words.end(), operands.begin(), operands.end());
}

}  // namespace

Editor::Editor(std::span<const uint32_t> words) : binary_(std::as_bytes(words)) {
  header_.assign(words.begin(), words.begin() + kHeaderWords);
}

spirv::Id Editor::new_id() { return header_[kBoundWord]++; }

void Editor::insert(const spirv::Words& before, spv::Op op, const std::vector<uint32_t>& operands) {
  append(edits_[before.offset].added, op, operands);
}

void Editor::replace(const spirv::Words& instruction, const std::vector<uint32_t>& operands) {
  insert(instruction, instruction.op, operands);
  edits_[instruction.offset].removes = true;
}

std::vector<uint32_t> Editor::finish() const {
  std::vector<uint32_t> words = header_;
  for (const spirv::Words& instruction : instructions()) {
    const auto edit = edits_.find(instruction.offset);
    if (edit != edits_.end()) words.insert(words.end(), edit->second.added.begin(), edit->second.added.end());
    if (edit == edits_.end() || !edit->second.removes) append(words, instruction.op, instruction.operands);
  }
  return words;
}

}  // namespace lanewise::slang
