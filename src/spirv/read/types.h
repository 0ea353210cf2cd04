// Describes SPIR-V's types and their layouts. The IR has only scalars, so a value is the list of its scalars, which are
// called its leaves.
#pragma once

#include <functional>
#include <span>

#include "spirv/read/spirv.h"

#include "ir/reflection.h"

namespace lanewise::spirv {

inline constexpr uint64_t kMaxLeaves = 1 << 18;  // of a value; types in memory may have more
inline constexpr uint32_t kMaxTypeDepth = 255;

// Holds the decorations of a struct member that apply to everything within it.
struct MemberTraits {
  uint32_t matrix_stride = 0;
  bool row_major = false;
  bool is_volatile = false;
  bool read_only = false;
  bool is_aliased = false;  // even if it is read-only, a store through another pointer may change it
};

struct SpvType {
  enum class Kind : uint8_t {
    void_,
    scalar,
    vector,
    matrix,
    array,
    runtime_array,
    struct_,
    pointer,
    image,
    sampler,
    sampled_image,
    function
  };

  // Describes one member of a struct type, and where it lies in memory and among the struct's scalars.
  struct Member {
    const SpvType* type = nullptr;
    std::string name;
    std::optional<uint32_t> explicit_offset;
    MemberTraits traits;
    uint64_t packed_offset = 0;
    uint64_t first_leaf = 0;
  };

  Kind kind = Kind::void_;
  uint32_t id = 0;
  std::string name;
  ScalarType scalar;                 // of a scalar, vector or matrix
  const SpvType* element = nullptr;  // also a pointer's pointee, a sampled image's image, a function's result
  uint32_t count = 0;                // of elements
  uint32_t array_stride = 0;
  std::vector<Member> members;  // also a function's parameters
  spv::StorageClass storage{};
  bool is_buffer_block = false;
  bool is_of_kernel = false;  // if so, a pointer is one address, and a vector is aligned to its size
  bool is_packed = false;
  ImageInfo image;

  // complete() computes the fields below. Counts and sizes stop growing at UINT32_MAX, which is far above every limit.
  uint64_t leaves = 0;
  uint64_t packed_size = 0;
  uint32_t packed_alignment = 1;
  uint32_t depth = 1;
  bool is_sized = true;
  std::vector<Type> handles;  // the leaves of a pointer, an image or a sampler

  void complete();

  bool is_data() const { return kind >= Kind::scalar && kind <= Kind::sampled_image; }
  bool is_composite() const { return kind >= Kind::vector && kind <= Kind::struct_; }
  bool is_array() const { return kind == Kind::array || kind == Kind::runtime_array; }
  // Returns the IR type of each leaf. Fails if no value can have this type, as for a function or an unsized array.
  std::vector<Type> leaf_types() const;
};

const SpvType& scalar_type(Type type);

// A part is a member or an element of a value, at any depth.
struct Part {
  const SpvType* type = nullptr;
  uint64_t first_leaf = 0;
};
Part part_of(const SpvType& whole, std::span<const uint32_t> indices);

// Describes a type as it lies in memory. In memory that the host can see, `is_explicit` is set, and the offsets and
// strides come from decorations. Elsewhere they come from the packed sizes in SpvType.
struct Layout {
  const SpvType* type = nullptr;
  bool is_explicit = false;
  MemberTraits traits;

  // These give the layout of the elements of an array, a matrix or a vector, and the bytes from one to the next.
  Layout element() const;
  uint64_t stride() const;
  Layout member(uint32_t index) const;
  uint64_t offset_of(uint32_t member) const;
  // Returns the offset just past the last byte, counting an unsized array as empty.
  uint64_t extent() const;

  // A run is `count` scalars that lie side by side.
  struct Run {
    ScalarType scalar;
    uint32_t count = 1;
    uint64_t offset = 0;
    MemberTraits traits;
  };
  // The runs are visited in the order of the leaves.
  void for_each_run(const std::function<void(const Run&)>& action, uint64_t offset = 0) const;
};

}  // namespace lanewise::spirv
