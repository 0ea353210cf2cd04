// Inserts and replaces instructions in Slang's SPIR-V, where that does not do what the HLSL source means.
#pragma once

#include <map>

#include "spirv/common/assembler.h"
#include "spirv/read/binary.h"

namespace lanewise::slang {

// Collects edits to a module. `instructions` keeps showing the original module, and `finish` returns the edited one.
class Editor {
 public:
  explicit Editor(std::vector<uint32_t> words) : words_(std::move(words)), binary_(std::as_bytes(std::span(words_))) {}

  std::span<const spirv::Words> instructions() const { return binary_.instructions(); }
  spirv::Id new_id();
  void insert(const spirv::Words& before, spv::Op op, const spirv::Operands& operands);
  void replace(const spirv::Words& instruction, const spirv::Operands& operands);
  std::vector<uint32_t> finish() const;

 private:
  // Holds the words to insert before one instruction, and says whether to remove that instruction.
  struct Edit {
    std::vector<uint32_t> added;
    bool removes = false;
  };

  std::vector<uint32_t> words_;
  spirv::Binary binary_;
  std::map<uint32_t, Edit> edits_;  // The key is the offset of the original instruction.
};

// These edits are defined and explained in semantics.cpp.
void forbid_contraction(Editor& editor);
void zero_statics(Editor& editor);
void copy_aliased_arguments(Editor& editor);

}  // namespace lanewise::slang
