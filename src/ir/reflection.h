// Describes what a shader declares about its inputs, for tools that fill them by name. The passes need none of it, but
// the SPIR-V writer declares the same things again from it.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "ir/image.h"
#include "ir/type.h"

namespace lanewise {

struct ScalarType {
  Type type = Type::i32;
  bool is_signed = false;

  bool operator==(const ScalarType&) const = default;
};

// Describes the type of an image that a shader declares, and how the shader may use it.
struct ImageInfo {
  SampleMode::Shape shape{};
  bool is_array = false;
  ScalarType component;
  std::string_view format;  // its name in Vulkan; empty if the shader takes any
  bool is_buffer = false;
  bool is_read = true;
  bool is_written = true;
  bool is_sampled = false;  // rather than a storage image
  bool is_multisampled = false;
  bool is_attachment = false;  // an input attachment, whose coordinates are relative to the fragment
};

// A member is a scalar, vector or matrix in a block, or an array of them. A member within a struct has a dotted name.
struct BlockMember {
  std::string name;
  ScalarType scalar;
  uint32_t offset = 0;
  uint32_t rows = 1;
  uint32_t columns = 1;
  uint32_t matrix_stride = 0;
  bool is_row_major = false;
  uint32_t count = 0;  // 0 if it is not an array
  uint32_t array_stride = 0;
  std::vector<uint32_t> initial;  // initial values of its leading scalars, for a host that sets none

  uint32_t scalar_count() const { return rows * columns * (count == 0 ? 1 : count); }
  // Scalars are numbered by element, then by column, then by row.
  uint32_t offset_of(uint32_t index) const {
    const uint32_t row = index % rows;
    const uint32_t column = index / rows % columns;
    const uint32_t start = offset + (index / rows / columns * array_stride);
    return start + ((is_row_major ? row : column) * matrix_stride) +
           ((is_row_major ? column : row) * byte_size(scalar.type));
  }
};

// Says where one scalar lies in a record or in the push constants, in bytes from their start.
struct ScalarField {
  ScalarType type;
  uint32_t offset = 0;
};

// Lists the scalars of one element of an array. The elements repeat at the stride.
struct Record {
  std::vector<ScalarField> scalars;
  uint32_t stride = 0;
};

// A binding holds a buffer, an image, a sampler, or a combined image and sampler.
struct BindingInfo {
  uint32_t set = 0;
  uint32_t binding = 0;
  std::vector<std::string> names;     // of the variable, a sole or unsized member, and the block
  uint32_t fixed_size = 0;            // in bytes, without an unsized array at the end
  std::optional<ScalarType> element;  // if all its scalars have one type
  std::optional<ImageInfo> image;
  bool has_sampler = false;
  bool is_uniform = false;           // rather than a storage buffer
  std::vector<BlockMember> members;  // of a uniform buffer
  std::optional<Record> record;      // of a block that is one array, or that has a fixed size

  bool is_buffer() const { return !image && !has_sampler; }
};

// Describes one member of a block of push constants, or an argument that a kernel takes by value.
struct PushConstant {
  std::string name;
  std::vector<ScalarField> scalars;
};

struct SpecializationConstant {
  uint32_t id = 0;
  std::string name;
  ScalarType type;
};

// A kernel's push constants start with this record. The arguments that it takes by value follow.
struct NdRange {
  std::array<uint64_t, 3> offset{};
  std::array<uint64_t, 3> size{};
  uint32_t dimensions = 1;
  uint32_t padding = 0;
};
static_assert(std::has_unique_object_representations_v<NdRange>, "the sweep tells dispatches apart by these bytes");

struct KernelArgument {
  enum class Kind : uint8_t { value, global, constant, local, image, sampler };
  Kind kind = Kind::value;
  std::string name;
  std::string type_name;   // as in the source, if the module says
  std::string qualifiers;  // const, restrict and volatile
  uint32_t size = 0;       // in bytes, for an argument passed by value
  uint32_t place = 0;      // a value's offset in the push constants, or the index of a resource
  ImageInfo image;
};

// Describes what an OpenCL kernel declares.
struct KernelInfo {
  using Size = std::array<uint32_t, 3>;
  std::string name;
  std::vector<KernelArgument> arguments;
  uint32_t push_constant_size = 0;
  std::optional<Size> required_size;
  std::optional<Size> hinted_size;
  std::optional<uint32_t> required_subgroup_size;
  std::string hinted_type;
};

// Holds what a shader declares to its host, such as the names and types of its bindings and constants.
struct Reflection {
  std::vector<BindingInfo> bindings;  // all that are declared, used or not
  std::vector<PushConstant> push_constants;
  std::vector<SpecializationConstant> specialization_constants;
  bool uses_addresses = false;
  // These describe the memory that device addresses point to. Each has the names of a member that holds such an address
  // and of the type that it points to, but no set or binding.
  std::vector<BindingInfo> pointees;
  bool tests_early = false;  // a fragment shader asks for depth and stencil to be tested before it runs
  std::optional<KernelInfo> kernel;
  // These say whether a kernel uses built-ins that query its workgroup or its subgroup.
  bool asks_about_workgroup = false;
  bool asks_about_subgroup = false;
};

}  // namespace lanewise
