#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "ir/function.h"
#include "ir/port.h"

namespace lanewise {

enum class Stage : uint8_t { compute, kernel, vertex, fragment };
inline constexpr std::array<std::string_view, 4> kStageNames = {"compute", "kernel", "vertex", "fragment"};

inline constexpr uint32_t kVariableAlignment = 8;

// Memory that the shader declares: shared, private or constant. A generic variable holds the copies of a private one
// for a whole workgroup.
struct Variable {
  // A pointer in a constant's contents, which hold its offset from the start of the other constant.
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
  std::vector<Reference> references;  // in order

  Bits read(uint32_t offset, Type type) const;
};

// An array of descriptors that the host binds. A combined image and sampler is two resources with one binding.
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

// What a `print` says: a printf format with an operand for each component that it converts.
struct Message {
  enum class Kind : uint8_t { output, finding, c_output };  // the last has the rules of OpenCL C
  Kind kind = Kind::output;
  std::string format;
  std::vector<Type> operands;
};

inline constexpr std::array<std::string_view, 3> kMessageKindNames = {"message", "finding", "printf"};

// What the host needs to know to run a shader.
struct Interface {
  Stage stage = Stage::compute;
  std::array<uint32_t, 3> workgroup_size = {1, 1, 1};
  std::vector<Resource> resources;
  std::vector<Message> messages;
  std::vector<Port> inputs;
  std::vector<Port> outputs;

  bool is_graphics() const { return stage == Stage::vertex || stage == Stage::fragment; }

  uint32_t invocations() const { return workgroup_size[0] * workgroup_size[1] * workgroup_size[2]; }
  bool has_images() const {
    return std::ranges::find(resources, Resource::Kind::image, &Resource::kind) != resources.end();
  }
};

// One entry point and all that it uses.
struct Module {
  std::string name;  // of the input, for messages
  Interface interface;
  std::vector<std::string> files;
  std::vector<Variable> variables;
  std::vector<Function> functions;  // each calls only earlier ones; the entry point is the last

  const Function& entry() const { return functions.back(); }

  Module clone() const;
  // Copies in the one function of another module, and its variables. Returns its index here.
  uint32_t import(const Module& other);
  // By index; a variable that only such a one refers to is used too.
  std::vector<bool> used_variables() const;

  uint32_t add_variable(Variable variable) {
    variables.push_back(std::move(variable));
    return static_cast<uint32_t>(variables.size() - 1);
  }

  // `shader.comp:12`, or `shader.spv: byte 480` without line information.
  std::string describe(const Location& location) const;
};

// Where the variables that a module uses lie, in one block of memory for each space. Generic ones are in the shared
// block. Each block must start at a multiple of kMaxAlignment.
class VariableLayout {
 public:
  // Fails if shared or private memory exceeds its limit.
  explicit VariableLayout(const Module& module);

  uint32_t offset(uint32_t variable) const { return offsets_[variable]; }
  uint32_t size(Space space) const { return sizes_[static_cast<size_t>(space)]; }
  std::span<const uint32_t> used() const { return used_; }
  uint32_t alignment() const { return alignment_; }  // the largest

 private:
  std::vector<uint32_t> used_;
  uint32_t alignment_ = kVariableAlignment;
  std::vector<uint32_t> offsets_;
  std::array<uint32_t, kSpaceNames.size()> sizes_{};
};

}  // namespace lanewise
