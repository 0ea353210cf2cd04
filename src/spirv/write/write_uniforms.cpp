// Writes loads from uniform buffers. A buffer is declared with its named members and, if some load cannot use one of
// those, a second time as a plain array of vectors.

#include <algorithm>

#include "spirv/write/families.h"
#include "spirv/write/memory.h"
#include "support/bits.h"
#include "support/error.h"

namespace lanewise::to_spirv {
namespace {

using enum spv::Op;
using Decoration = spv::Decoration;

constexpr uint32_t kMostNamedBytes = 64 << 10;

uint32_t vectors_in_element(const BlockMember& member) { return member.is_row_major ? member.rows : member.columns; }
bool is_made_of_vectors(const BlockMember& member) { return member.count != 0 || member.columns > 1; }

// Returns the offset at which the next member may start.
uint64_t end_of(const BlockMember& member) {
  if (!is_made_of_vectors(member)) return uint64_t{member.offset} + (4ULL * member.rows);
  return member.offset + (uint64_t{std::max(member.count, 1U)} * vectors_in_element(member) * kUniformVectorBytes);
}

bool suits_std140(const BlockMember& member) {
  const uint32_t alignment = is_made_of_vectors(member) ? kUniformVectorBytes : 4 * std::bit_ceil(member.rows);
  return bit_width(member.scalar.type) == 32 && member.offset % alignment == 0 && end_of(member) <= kMostNamedBytes &&
         (member.columns == 1 || member.matrix_stride == kUniformVectorBytes) &&
         (member.count == 0 || member.array_stride == vectors_in_element(member) * kUniformVectorBytes);
}

Shape column_of(const BlockMember& member) { return {member.scalar.type, member.scalar.is_signed, member.rows}; }

// Returns the part of the members' names up to the first dot, if it is the same in all of them.
std::string instance_name(std::span<const BlockMember> members) {
  const std::string prefix = members[0].name.substr(0, members[0].name.find('.') + 1);
  return std::ranges::all_of(members, [&](const BlockMember& it) { return it.name.starts_with(prefix); }) ? prefix : "";
}

}  // namespace

UniformWriter::Block& UniformWriter::block_of(uint32_t resource) {
  const auto [entry, is_new] = blocks_.try_emplace(resource);
  Block& block = entry->second;
  if (!is_new) return block;
  std::multimap<uint32_t, const BlockMember*> by_offset;
  for (const BlockMember& member : binding_of(w_.shader, resource)->members) by_offset.emplace(member.offset, &member);
  for (const auto& [offset, member] : by_offset) {
    if (!suits_std140(*member) || (!block.members.empty() && offset < end_of(block.members.back()))) continue;
    for (uint32_t i = 0; i < member->scalar_count(); ++i)
      block.cells[member->offset_of(i)] = {static_cast<uint32_t>(block.members.size()), i};
    block.members.push_back(*member);
  }
  return block;
}

Id UniformWriter::declare_members(uint32_t resource, const Block& block) {
  const Id structure = w_.out.new_id();
  const std::string instance = instance_name(block.members);
  Operands types = {structure};
  for (uint32_t i = 0; i < block.members.size(); ++i) {
    const BlockMember& member = block.members[i];
    Id type = w_.type(column_of(member));
    w_.out.decorate_member(structure, i, {Decoration::Offset, member.offset});
    if (member.columns > 1) {
      type = w_.out.type(OpTypeMatrix, {type, member.columns});
      w_.out.decorate_member(structure, i, {member.is_row_major ? Decoration::RowMajor : Decoration::ColMajor});
      w_.out.decorate_member(structure, i, {Decoration::MatrixStride, member.matrix_stride});
    }
    types.add(member.count != 0 ? w_.array_type(type, member.count, member.array_stride) : type);
    w_.name_member(structure, i, member.name.substr(instance.size()));
  }
  w_.out.add(Section::globals, OpTypeStruct, types);
  w_.out.decorate(structure, {Decoration::Block});
  const std::vector<std::string>& names = binding_of(w_.shader, resource)->names;
  const std::string name = names.empty() ? "" : names.back();
  w_.name(structure, name);
  return descriptors_.declare(resource, Storage::Uniform, structure, instance.empty() ? "u" + name : instance);
}

Path UniformWriter::path_to(Id variable, const Instruction& buffer) {
  return descriptors_.path_to(variable, Storage::Uniform, buffer.operands[0], buffer.attributes.index,
                              spv::Capability::UniformBufferArrayDynamicIndexing,
                              spv::Capability::UniformBufferArrayNonUniformIndexing);
}

Id UniformWriter::sum(std::optional<Value> index, uint32_t constant) {
  if (!index) return w_.number(constant);
  const auto [entry, is_new] = sums_.try_emplace({*index, constant});
  if (!is_new) return entry->second;
  const Object given = w_[*index];
  return entry->second = constant == 0
                             ? given.id
                             : w_.emit(OpIAdd, given.shape, {given.id, w_.constant(given.shape, constant).id}).id;
}

// An index could lead from one array into another, so an indexed load uses a member's name only if the block has just
// one array.
std::optional<Home> UniformWriter::named_home(const Instruction& buffer, uint32_t byte, std::optional<Value> index) {
  Block& block = block_of(buffer.attributes.index);
  const auto cell = block.cells.find(byte);
  if (cell == block.cells.end()) return std::nullopt;
  const auto [place, scalar] = cell->second;
  const BlockMember& member = block.members[place];
  const std::vector<BlockMember>& all = binding_of(w_.shader, buffer.attributes.index)->members;
  if (index && (member.count == 0 || member.columns > 1 || std::ranges::count_if(all, is_made_of_vectors) != 1))
    return std::nullopt;
  if (block.variable == 0) block.variable = declare_members(buffer.attributes.index, block);
  Path path = path_to(block.variable, buffer);
  path.indices.push_back(w_.number(place));
  if (member.count != 0) path.indices.push_back(sum(index, scalar / member.rows / member.columns));
  if (member.columns > 1) path.indices.push_back(w_.number(scalar / member.rows % member.columns));
  return Home{{0, column_of(member)}, scalar % member.rows, path};
}

Home UniformWriter::raw_home(const Instruction& buffer, uint32_t byte, std::optional<Value> index, Type type) {
  const uint32_t resource = buffer.attributes.index;
  const Shape shape(type, true, 4);
  Id& variable = block_of(resource).views[type];
  if (variable == 0) {
    const BindingInfo& binding = *binding_of(w_.shader, resource);
    const std::string name = fmt::format("{}_{}", binding.names.empty() ? "block" : binding.names.back(),
                                         type == Type::f32 ? "floats" : "ints");
    const Id array = w_.array_type(w_.type(shape), std::max(divide_up(binding.fixed_size, kUniformVectorBytes), 1U),
                                   kUniformVectorBytes);
    variable = descriptors_.declare(resource, Storage::Uniform, block_of_array(w_, array, name, "at"), "u" + name);
  }
  Path path = path_to(variable, buffer);
  path.indices.insert(path.indices.end(), {w_.number(0), sum(index, byte / kUniformVectorBytes)});
  return {{0, shape}, byte / 4 % 4, path};
}

void UniformWriter::write(const Instruction& load) {
  if (load.op != Op::load) fail("it writes to a uniform buffer");
  const Instruction& buffer = *w_.function.producer(load.base(), Op::buffer);
  const std::optional<Value> index = index_in(w_.shader, load);
  auto byte = static_cast<uint32_t>(w_.function.constant(load.offset()).value_or(0)) + load.attributes.displacement;
  sums_.clear();
  for (const Value result : load.results) {
    const std::optional<Home> named = named_home(buffer, byte, index);
    w_.define(result, named ? *named : raw_home(buffer, byte, index, w_.function.type(result)));
    byte += 4;
  }
}

}  // namespace lanewise::to_spirv
