// What is known of the module as a whole while it is read.
#pragma once

#include <unordered_map>
#include <variant>

#include "frontend/spirv/annotations.h"
#include "frontend/spirv/reader.h"
#include "frontend/spirv/types.h"
#include "support/error.h"

namespace lanewise::spirv {

struct Constant {
  const SpvType* type = nullptr;
  std::vector<Bits> leaves;
};

struct GlobalVariable {
  const SpvType* pointer_type = nullptr;
  std::optional<Id> initializer;
  std::optional<uint32_t> index;  // in the module's variables or resources, from its first use on
};

struct FunctionBody {
  const SpvType* type = nullptr;
  std::span<const Words> instructions;  // after OpFunction, before OpFunctionEnd
  std::optional<uint32_t> index;        // in the module's functions, once translated
};

enum class InstructionSet : uint8_t { glsl, debug_printf, debug_info, ignored };

template <class T>
inline constexpr std::string_view kNoun = "a string";
template <>
inline constexpr std::string_view kNoun<SpvType> = "a type";
template <>
inline constexpr std::string_view kNoun<Constant> = "a constant";
template <>
inline constexpr std::string_view kNoun<GlobalVariable> = "a pointer";
template <>
inline constexpr std::string_view kNoun<FunctionBody> = "a function";
template <>
inline constexpr std::string_view kNoun<InstructionSet> = "an instruction set";

class Context {
 public:
  explicit Context(const ReadOptions& read_options) : options(read_options) {}

  template <class T>
  T& declare(Id id, T declared) {
    const auto [entry, is_new] = declarations_.try_emplace(id);
    if (!is_new) fail("id {} is defined twice", id);
    return entry->second.template emplace<T>(std::move(declared));
  }
  template <class T>
  T* find(Id id) {
    const auto entry = declarations_.find(id);
    return entry != declarations_.end() ? std::get_if<T>(&entry->second) : nullptr;
  }
  template <class T>
  T& get(Id id) {
    if (T* found = find<T>(id)) return *found;
    if (declarations_.contains(id)) fail("id {} is not {}", id, kNoun<T>);
    fail("id {} is unknown here", id);
  }

  const SpvType& type(Id id) { return get<SpvType>(id); }
  // A constant scalar that fits in 32 bits.
  uint32_t number(Id id);
  // The index among the module's files of the path in this string.
  uint32_t file(Id string);
  // Counts scalars held by values, so that a small module cannot ask for unbounded memory.
  void account_for(size_t leaves);

  const ReadOptions& options;
  Annotations annotations;
  Shader shader;
  std::vector<Id> global_variables;
  const Words* current = nullptr;  // for messages

 private:
  std::unordered_map<Id, std::variant<std::string, SpvType, Constant, GlobalVariable, FunctionBody, InstructionSet>>
      declarations_;
  std::unordered_map<Id, uint32_t> files_;
  size_t leaves_ = 0;
};

// Reads a type, constant or variable; false if it is none of those.
bool read_declaration(Context& context, const Words& words);
MemberTraits traits_of(const Annotations& annotations, Subject subject);
// Adds a buffer, an image, a sampler or the push constants to the reflection.
void reflect_variable(Context& context, Id variable);
// The block that a buffer variable holds, or holds an array of.
const SpvType& block_of(const GlobalVariable& variable);
std::vector<std::string> names_of_buffer(Context& context, Id variable);

}  // namespace lanewise::spirv
