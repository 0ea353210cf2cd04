#include <algorithm>

#include "support/error.h"
#include "target/xe/isa/encoding.h"
#include "target/xe/isa/fields.h"
#include "target/xe/isa/passes.h"

namespace lanewise::xe {

// A branch is never compacted, so its size does not depend on its targets, and it can be filled in afterwards.
std::vector<std::byte> assemble(const Code& code, Chip chip) {
  std::vector<std::byte> bytes;
  std::vector<int32_t> starts;
  std::vector<std::pair<const Instruction*, int32_t>> branches;
  for (const std::vector<Instruction>& block : code.blocks) {
    starts.push_back(static_cast<int32_t>(bytes.size()));
    for (const Instruction& instruction : block) {
      if (info(instruction.opcode).form == Form::branch) {
        branches.emplace_back(&instruction, static_cast<int32_t>(bytes.size()));
      }
      encode(instruction, chip, true, bytes);
    }
  }

  const auto start_of = [&](int32_t block) {
    if (block < 0 || block >= std::ssize(starts))
      internal_error("a branch goes to block {} of {}", block, starts.size());
    return starts[static_cast<size_t>(block)];
  };
  std::vector<std::byte> patch;
  for (const auto& [original, address] : branches) {
    Instruction branch = *original;
    branch.jip = start_of(branch.jip) - address;
    if (fields::has_uip(branch.opcode)) branch.uip = start_of(branch.uip) - address;
    patch.clear();
    encode(branch, chip, false, patch);
    std::ranges::copy(patch, bytes.begin() + address);
  }
  return bytes;
}

}  // namespace lanewise::xe
