// Holds what is known about a module as a whole while it is read.
#pragma once

#include <map>
#include <unordered_map>
#include <unordered_set>
#include <variant>

#include "spirv/read/annotations.h"
#include "spirv/read/reader.h"
#include "spirv/read/types.h"
#include "spirv/read/volatiles.h"
#include "support/error.h"

namespace lanewise::spirv {

// Holds the value of a SPIR-V constant as a flat list of its scalars, which are called leaves.
struct Constant {
  const SpvType* type = nullptr;
  std::vector<Bits> leaves;

  // A constant that is too large to be a value can only initialise memory. Instead of leaves it has the ids of its
  // parts: none if it is all zeros, and one if they are all the same.
  std::vector<Id> parts;
  bool is_undef = false;

  bool is_large() const { return type->leaves > kMaxLeaves; }
};

// A constant that is made from an address is kept as an instruction, and translated wherever it is used.
struct AddressConstant {
  const SpvType* type = nullptr;
  spv::Op op = spv::Op::OpNop;
  std::vector<uint32_t> operands;
};

struct GlobalVariable {
  const SpvType* pointer_type = nullptr;
  std::optional<Id> initializer;
};

struct FunctionBody {
  const SpvType* type = nullptr;
  std::span<const Words> instructions;  // after OpFunction, before OpFunctionEnd
};

// Names the extended instruction sets that OpExtInst may refer to.
enum class InstructionSet : uint8_t { glsl, opencl, debug_printf, debug_info, hints, ignored };

// Names the families of source language, which differ in what they leave undefined. Slang counts as HLSL, and a shader
// in any other language is held to SPIR-V's rules, which are GLSL's.
enum class Language : uint8_t { glsl, hlsl, wgsl, opencl };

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

class Context;

// Identifies the module and the id that define a symbol, which another module may have imported.
struct Definition {
  Context* context = nullptr;
  Id id = 0;
};

// Holds the state that is shared by the modules that are linked together.
struct Workspace {
  ReadOptions options;
  Shader shader;
  const Words* current = nullptr;  // the instruction being read, for error messages
  std::map<std::string, Definition> exports;
  bool is_library = false;

  // Holds the state of the entry point that is being translated.
  struct Progress {
    KernelShape shape;
    bool forbids_contraction = false;
    size_t leaves = 0;
    uint64_t constant_bytes = 0;
    Location line;
    std::vector<const void*> unfinished;  // the stack of functions and constants that are being translated
    // Maps the address of a declaration to its index among the module's functions, variables or resources.
    std::unordered_map<const void*, uint32_t> indices;
    std::unordered_map<Id, uint32_t> first_ports;  // the index of each input variable's first port
    std::optional<uint32_t> exchange;              // a variable for operations across the workgroup
  } progress;
};

// Holds what each id of one SPIR-V module has been declared as.
class Context {
 public:
  explicit Context(Workspace& shared)
      : workspace(shared),
        options(shared.options),
        shader(shared.shader),
        current(shared.current),
        progress(shared.progress) {}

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
  // Returns the value of an integer constant, which must fit in 32 bits.
  uint32_t number(Id id);
  // Takes the id of a string that holds a path, and returns that path's index among the module's files.
  uint32_t file(Id string);
  // Adds to the count of scalars that translated values hold, and fails past a limit, so that a small module cannot ask
  // for unbounded memory.
  void account_for(size_t leaves);
  // Returns where an id is defined, following an import. Returns nothing if no module exports it.
  std::optional<Definition> definition_of(Id id);
  // Returns a declaration's index in the module that is being built. The first time, it calls `add` to put it there.
  uint32_t index_of(const void* declaration, const std::function<uint32_t()>& add);

  // Tests whether the code in hand needs hints for the sanitizer. Constants get none, because they must still fold.
  bool wants_hints() const { return options.is_for_sanitizer && !progress.unfinished.empty(); }

  Workspace& workspace;
  const ReadOptions& options;
  Shader& shader;
  const Words*& current;
  Workspace::Progress& progress;

  bool is_kernel = false;
  Language language = Language::glsl;
  std::unordered_set<Id> non_uniform;  // This is filled only for the sanitizer.
  bool has_vulkan_memory_model = false;
  std::vector<spv::Capability> capabilities;
  Annotations annotations;
  std::vector<Id> global_variables;
  Volatiles volatiles;
  // Maps each variable that only ever holds one large constant to the id of that constant. Such a variable is called a
  // table (see tables.h).
  std::unordered_map<Id, Id> tables;
  std::vector<const Words*> entry_points;
  std::vector<const Words*> modes;
  std::optional<std::array<uint32_t, 3>> size_built_in;
  // Holds the notes on kernel arguments that llvm-spirv writes as strings. A key is the kind of note, a dot and the
  // kernel's name, such as `kernel_arg_type.NAME`.
  std::map<std::string, std::string> argument_notes;

 private:
  std::unordered_map<
      Id, std::variant<std::string, SpvType, Constant, AddressConstant, GlobalVariable, FunctionBody, InstructionSet>>
      declarations_;
};

void read_module(const Binary& binary, Context& context);
// Reads a type, a constant or a variable. Returns false if the instruction is none of those.
bool read_declaration(Context& context, const Words& words);
MemberTraits traits_of(const Annotations& annotations, Subject subject);

}  // namespace lanewise::spirv
