// Lets a vector in a buffer follow the member before it, unless it would then cross a boundary of 16 bytes:
//
//   cbuffer C { float a; float3 b; };     b at byte 16  ->  b at byte 4
//
// HLSL's constant buffers are packed so, and Vulkan allows it, but Slang keeps to plain std140 and std430. The sizes of
// structs, and so the strides of arrays, stay as Slang made them, because its code holds them as constants.

#include <algorithm>

#include "frontend/slang/module.h"
#include "support/bits.h"

namespace lanewise::slang {
namespace {

using enum spv::Op;
using spirv::Id;
using spv::Decoration;

constexpr uint64_t kRowBytes = 16;

// Gives the size and alignment of a type, in bytes.
struct Extent {
  uint64_t size = 0;
  uint64_t alignment = 1;
};

// Identifies a struct's member, because a matrix's stride and order are decorations of the member and not of the type.
struct Member {
  spirv::Subject subject;
  uint64_t least_alignment = 1;  // An array in this member is aligned at least to this.
};

class Packer {
 public:
  Packer(const SpirvModule& module, const Placements& placements) : module_(module), placements_(placements) {
    for (const spirv::Words& it : module.instructions()) {
      if (it.op != OpVariable || it.as<spv::StorageClass>(2) != spv::StorageClass::PushConstant) continue;
      push_constants_ = module.definition(it.result_type())[2];
    }
  }

  // Lowers the offsets of one struct's members where they can be packed more tightly. The structs that it contains come
  // earlier in the module, so their extents are already known.
  void pack(const spirv::Words& type) {
    const Id id = type[0];
    const std::string name = module_.name({id});
    const bool is_std140 = name.find("_std140") != std::string::npos;
    // Plain global variables and push constants are not in a buffer that the source declares, so they keep Slang's
    // layout.
    const bool may_move =
        (is_std140 || name.ends_with("_std430")) && !name.starts_with("GlobalParams_") && id != push_constants_;
    Extent whole{0, is_std140 ? kRowBytes : 1};
    uint64_t end = 0;
    for (uint32_t index = 0; index + 1 < type.size(); ++index) {
      uint32_t* offset = module_.decoration(Decoration::Offset, {id, index});
      if (offset == nullptr) return;
      const Id member = type[index + 1];
      const Extent extent = extent_of(member, {{id, index}, is_std140 ? kRowBytes : 1});
      whole = {std::max(whole.size, *offset + extent.size), std::max(whole.alignment, extent.alignment)};
      if (may_move && !placements_.offsets.contains(module_.name({id, index}))) {
        *offset = static_cast<uint32_t>(std::min<uint64_t>(*offset, first_offset(member, extent, end)));
      }
      end = std::max(end, *offset + extent.size);
    }
    structs_[id] = {align_up(whole.size, whole.alignment), whole.alignment};
  }

 private:
  // Returns the lowest offset at which a member of this type may start, if the member before it ends at `end`.
  uint64_t first_offset(Id id, const Extent& extent, uint64_t end) const {
    const spirv::Words& type = module_.definition(id);
    if (type.op == OpTypeVector && extent.size / type[2] <= sizeof(float)) {
      const uint64_t offset = align_up(end, extent.size / type[2]);
      return (offset % kRowBytes) + extent.size <= kRowBytes ? offset : align_up(offset, kRowBytes);
    }
    return align_up(end, extent.alignment);
  }

  uint64_t number(Decoration kind, spirv::Subject subject) const {
    const uint32_t* word = module_.decoration(kind, subject);
    return word != nullptr ? *word : kRowBytes;
  }

  Extent extent_of(Id id, const Member& member) const {
    const spirv::Words& type = module_.definition(id);
    switch (type.op) {
      case OpTypeInt:
      case OpTypeFloat: return {type[1] / 8, type[1] / 8};
      case OpTypeVector: {
        const uint64_t component = extent_of(type[1], member).size;
        return {component * type[2], component * std::bit_ceil(type[2])};
      }
      case OpTypeMatrix: {
        const uint64_t stride = number(Decoration::MatrixStride, member.subject);
        const bool is_row_major = module_.decoration(Decoration::RowMajor, member.subject) != nullptr;
        return {stride * (is_row_major ? module_.definition(type[1])[2] : type[2]), stride};
      }
      case OpTypeArray:
      case OpTypeRuntimeArray: {
        const uint64_t count = type.op == OpTypeArray ? module_.definition(type[2])[2] : 0;
        return {count * number(Decoration::ArrayStride, {id}),
                std::max(extent_of(type[1], member).alignment, member.least_alignment)};
      }
      case OpTypeStruct: return structs_.contains(id) ? structs_.at(id) : Extent();
      default: return {sizeof(uint64_t), sizeof(uint64_t)};
    }
  }

  const SpirvModule& module_;
  const Placements& placements_;
  Id push_constants_ = 0;  // This is the type of the push constants' block.
  std::map<Id, Extent> structs_;
};

}  // namespace

void pack_vectors(const SpirvModule& module, const Placements& placements) {
  Packer packer(module, placements);
  for (const spirv::Words& instruction : module.instructions()) {
    if (instruction.op == OpTypeStruct) packer.pack(instruction);
  }
}

}  // namespace lanewise::slang
