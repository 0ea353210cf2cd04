// Holds what a module's debug and annotation instructions say about its ids and their members.
#pragma once

#include <map>
#include <optional>

#include "spirv/read/binary.h"

namespace lanewise::spirv {

// A subject is what an annotation applies to: an id, or one member of a struct type.
struct Subject {
  static constexpr uint32_t kWhole = ~0U;
  Id id = 0;
  uint32_t member = kWhole;

  auto operator<=>(const Subject&) const = default;
};

// Collects a module's names and decorations.
class Annotations {
 public:
  // Records the instruction if it is an annotation, and returns whether it was one.
  bool read(const Words& words);

  std::string name(Subject subject) const;
  // Returns the decoration's first operand, 0 if it has no operand, or nothing if the subject lacks the decoration.
  std::optional<uint32_t> find(Subject subject, spv::Decoration decoration) const;
  bool has(Subject subject, spv::Decoration decoration) const { return find(subject, decoration).has_value(); }

  bool has(Id parameter, spv::FunctionParameterAttribute attribute) const;

  // Holds the name under which an id is imported or exported.
  struct Linkage {
    std::string name;
    spv::LinkageType type;
  };
  const std::map<Id, Linkage>& linkages() const { return linkages_; }

 private:
  void decorate(Subject subject, const Words& words, size_t first);
  void set(Subject subject, spv::Decoration decoration, uint32_t operand);
  void copy_group(Id group, Subject subject);

  std::map<Subject, std::string> names_;
  std::map<Id, Linkage> linkages_;
  std::map<Subject, std::map<spv::Decoration, uint32_t>> decorations_;
};

}  // namespace lanewise::spirv
