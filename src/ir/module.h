// Defines a module, which is the IR of one shader: its functions, its variables and its interface to the host.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "ir/function.h"
#include "ir/stage.h"

namespace lanewise {

inline constexpr uint32_t kVariableAlignment = 8;

// A variable is shared, private or constant memory that the shader declares. A variable in the generic space is an
// array with one copy of a private variable for each invocation of the workgroup (see flatten_variables).
struct Variable {
  // Marks a pointer stored in a constant. The contents at `offset` hold the pointer's distance from the start of
  // `variable`, which is a constant too.
  struct Reference {
    uint32_t offset = 0;
    uint32_t variable = 0;
  };

  std::string name;
  Space space = Space::private_;
  uint32_t size = 0;
  bool is_local = false;          // its contents end with each call of the one function that uses it
  std::vector<uint8_t> contents;  // of a constant
  uint32_t alignment = kVariableAlignment;
  std::vector<Reference> references;  // sorted by offset

  Bits read(uint32_t offset, Type type) const;
};

// A resource is an array of descriptors that the host binds. A combined image and sampler is two resources with one
// binding.
struct Resource {
  enum class Kind : uint8_t { buffer, image, sampler };
  std::string name;
  uint32_t set = 0;
  uint32_t binding = 0;
  uint32_t count = 1;  // 0 if the shader leaves it open; the host then sets it before compiling
  Kind kind = Kind::buffer;
};
inline constexpr std::array<std::string_view, 3> kResourceKindNames = {"buffer", "image", "sampler"};
constexpr std::string_view name_of(Resource::Kind kind) { return kResourceKindNames[static_cast<size_t>(kind)]; }

// A message is what a `print` writes: a printf format, with an operand for each component that the format converts.
struct Message {
  enum class Kind : uint8_t { output, finding, c_output };  // c_output follows OpenCL C's printf
  Kind kind = Kind::output;
  std::string format;
  std::vector<Type> operands;
};

inline constexpr std::array<std::string_view, 3> kMessageKindNames = {"message", "finding", "printf"};

// Describes what the host needs to know to run a shader.
struct Interface {
  Stage stage = Stage::compute;
  std::array<uint32_t, 3> workgroup_size = {1, 1, 1};
  std::vector<Resource> resources;
  std::vector<Message> messages;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  // If this compute shader was made from a graphics stage, the tools need to know which one.
  std::optional<Stage> lowered_from;
  // Lanes always reconverge maximally on Lanewise. This says that the shader asked for it, and so may rely on it.
  bool asks_for_reconvergence = false;

  bool is_graphics() const { return kStageInfo[stage].is_graphics; }
  bool is_rasterized() const { return kStageInfo[stage].is_rasterized; }

  // Returns the index of the input with the same built-in and location as `port`. If there is none, adds `port` first.
  uint32_t find_or_add_input(const Port& port) {
    auto found = std::ranges::find(inputs, port.place(), &Port::place);
    if (found == inputs.end()) found = inputs.insert(found, port);
    return static_cast<uint32_t>(found - inputs.begin());
  }

  uint32_t invocations() const { return workgroup_size[0] * workgroup_size[1] * workgroup_size[2]; }
  bool has_images() const {
    return std::ranges::find(resources, Resource::Kind::image, &Resource::kind) != resources.end();
  }
};

// Holds what only the checking tools read. It has no effect on the compiled code, so it is not part of the text form,
// from which the caches make their keys.
struct DebugInfo {
  // Describes a call that has been inlined. Its own location leads on to the call before it.
  struct Call {
    Location location;
    std::string callee;
  };

  std::string entry_point;  // This is the name by which the program chose it, which its function may lack.
  std::vector<Call> calls;
  bool has_vulkan_memory_model = false;
};

// A module is one entry point and everything that it uses.
struct Module {
  std::string name;  // of the input, for messages
  Interface interface;
  std::vector<std::string> files;
  std::vector<Variable> variables;
  std::vector<Function> functions;  // each calls only earlier ones; the entry point is the last
  DebugInfo debug;

  const Function& entry() const { return functions.back(); }

  Module clone() const;
  // Copies in the only function of another module, with its variables, and returns the index of the copy.
  uint32_t import(const Module& other);
  // Returns, for each variable, whether it is used: that is, whether an instruction or a used variable refers to it.
  std::vector<bool> used_variables() const;

  uint32_t add_variable(Variable variable) {
    variables.push_back(std::move(variable));
    return static_cast<uint32_t>(variables.size() - 1);
  }

  // Formats a location as `shader.comp:12`, or as `shader.spv: byte 480` if there is no line information.
  std::string describe(const Location& location) const;
};

// Places the variables that a module uses in one block of memory for each space. Generic variables go in the shared
// block. Each block must start at a multiple of kMaxAlignment.
class VariableLayout {
 public:
  // Fails if shared or private memory exceeds its limit.
  explicit VariableLayout(const Module& module);

  uint32_t offset(uint32_t variable) const { return offsets_[variable]; }
  uint32_t size(Space space) const { return sizes_[static_cast<size_t>(space)]; }
  std::span<const uint32_t> used() const { return used_; }
  uint32_t alignment() const { return alignment_; }  // the largest that any used variable needs

 private:
  std::vector<uint32_t> used_;
  uint32_t alignment_ = kVariableAlignment;
  std::vector<uint32_t> offsets_;
  std::array<uint32_t, kSpaceNames.size()> sizes_{};
};

}  // namespace lanewise
