#include "target/rdna/isa/dataflow.h"

namespace lanewise::rdna {

void Edits::apply_to(std::vector<Instruction>& block) const {
  if (edits_.empty()) return;
  std::vector<Instruction> edited;
  edited.reserve(block.size() + edits_.size());
  auto next = block.begin();
  for (const Edit& edit : edits_) {
    const auto position = block.begin() + edit.position;
    if (next < position) edited.insert(edited.end(), next, position);
    next = std::max(next, edit.inserted ? position : position + 1);
    if (edit.inserted) edited.push_back(*edit.inserted);
  }
  edited.insert(edited.end(), next, block.end());
  block = std::move(edited);
}

bool falls_through(const std::vector<Instruction>& block) {
  return block.empty() || (block.back().opcode != Opcode::s_branch && block.back().opcode != Opcode::s_endpgm);
}

}  // namespace lanewise::rdna
