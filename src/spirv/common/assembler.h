#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <spirv/unified1/spirv.hpp11>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise::spirv {

using Id = uint32_t;

// Collects the operands of an instruction as words. It takes ids, numbers, enumerants, strings and other Operands.
class Operands {
 public:
  template <class... Parts>
  Operands(const Parts&... parts) {  // NOLINT(google-explicit-constructor): it is written as a braced list
    (add(parts), ...);
  }

  template <class Number>
    requires std::is_integral_v<Number> || std::is_enum_v<Number>
  void add(Number number) {
    words_.push_back(static_cast<uint32_t>(number));
  }
  void add(std::string_view text);
  void add(const std::string& text) { add(std::string_view(text)); }
  void add(const char* text) { add(std::string_view(text)); }
  void add(const std::vector<uint32_t>& more) { words_.insert(words_.end(), more.begin(), more.end()); }
  void add(const Operands& more) { add(more.words_); }

  const std::vector<uint32_t>& words() const { return words_; }

 private:
  std::vector<uint32_t> words_;
};

// Encodes one instruction at the end of `words`.
void append(std::vector<uint32_t>& words, spv::Op op, const Operands& operands);

// Collects the instructions of a SPIR-V module, which may come in any order of sections.
class Assembler {
 public:
  // Names the parts of a SPIR-V module, in the order in which they are written out.
  enum class Section : uint8_t {
    preamble,
    entry_points,
    modes,
    strings,
    names,
    decorations,
    globals,
    imports,
    locals,  // the start of a function, whose variables become known only as the rest is written
    functions,
  };

  Id new_id() { return next_id_++; }
  void require(spv::Capability capability) { capabilities_.insert(capability); }
  void add(Section section, spv::Op op, const Operands& operands);
  void decorate(Id id, const Operands& decoration) { add(Section::decorations, spv::Op::OpDecorate, {id, decoration}); }
  void decorate_member(Id structure, uint32_t member, const Operands& decoration) {
    add(Section::decorations, spv::Op::OpMemberDecorate, {structure, member, decoration});
  }

  // These two reuse an equal type or constant if the module already has one.
  Id type(spv::Op op, const Operands& operands = {});
  Id constant(spv::Op op, Id type, const Operands& operands = {});

  std::vector<uint32_t> finish() const;

 private:
  std::array<std::vector<uint32_t>, static_cast<size_t>(Section::functions) + 1> sections_;
  std::set<spv::Capability> capabilities_;
  std::map<std::vector<uint32_t>, Id> globals_;
  Id next_id_ = 1;
};

}  // namespace lanewise::spirv
