// Inserts and replaces instructions in Slang's SPIR-V, where that does not do what the HLSL source means.
#pragma once

#include <map>

#include "spirv/read/binary.h"

namespace lanewise::slang {

// Collects edits to a module. `instructions` keeps showing the original module, and `finish` returns the edited one.
class Editor {
 public:
  explicit Editor(std::span<const uint32_t> words);

  std::span<const spirv::Words> instructions() const { return binary_.instructions(); }
  spirv::Id new_id();
  void insert(const spirv::Words& before, spv::Op op, const std::vector<uint32_t>& operands);
  void replace(const spirv::Words& instruction, const std::vector<uint32_t>& operands);
  std::vector<uint32_t> finish() const;

 private:
  struct Edit {
    std::vector<uint32_t> added;
    bool removes = false;
  };

  std::vector<uint32_t> header_;
  spirv::Binary binary_;
  std::map<uint32_t, Edit> edits_;  // The key is the offset of the original instruction.
};

// These edits are defined and explained in semantics.cpp.
void forbid_contraction(Editor& editor);
void zero_statics(Editor& editor);
void copy_aliased_arguments(Editor& editor);

}  // namespace lanewise::slang
