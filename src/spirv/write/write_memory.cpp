// Writes accesses, atomics and barriers. A storage buffer is declared once for each type that is read from it.

#include <algorithm>

#include "spirv/common/combiners.h"
#include "spirv/write/families.h"
#include "spirv/write/memory.h"
#include "support/bits.h"
#include "support/error.h"

namespace lanewise::to_spirv {
namespace {

using enum spv::Op;
using Capability = spv::Capability;
using Decoration = spv::Decoration;

void require_storage_of(Writer& w, Type type) {
  if (byte_size(type) == 1) w.require(Capability::StorageBuffer8BitAccess, "SPV_KHR_8bit_storage");
  if (byte_size(type) == 2) w.require(Capability::StorageBuffer16BitAccess);
}

void require_atomic(Writer& w, spv::Op op, Type type) {
  const bool is_wide = byte_size(type) == 8;
  if (type == Type::i64) w.require(Capability::Int64Atomics);
  if (op == OpAtomicFAddEXT)
    w.require(is_wide ? Capability::AtomicFloat64AddEXT : Capability::AtomicFloat32AddEXT,
              "SPV_EXT_shader_atomic_float_add");
  if (op == OpAtomicFMinEXT || op == OpAtomicFMaxEXT)
    w.require(is_wide ? Capability::AtomicFloat64MinMaxEXT : Capability::AtomicFloat32MinMaxEXT,
              "SPV_EXT_shader_atomic_float_min_max");
}

Id scope_of(Writer& w, Scope scope) {
  if (scope <= Scope::subgroup) w.require(Capability::GroupNonUniform);
  if (scope == Scope::workgroup && w.module.interface.is_graphics()) scope = Scope::device;
  return w.word(scope <= Scope::subgroup ? spv::Scope::Subgroup
                                         : (scope == Scope::workgroup ? spv::Scope::Workgroup : spv::Scope::Device));
}

// The IR does not say which memory an ordering applies to, so the semantics name every kind that the stage has.
Id semantics_of(Writer& w, Ordering ordering) {
  using enum spv::MemorySemanticsMask;
  if (ordering == Ordering::relaxed) return w.word(MaskNone);
  const auto memory = UniformMemory | ImageMemory | (w.module.interface.is_graphics() ? MaskNone : WorkgroupMemory);
  return w.word(memory | AcquireRelease);
}

std::string suffix_of(Shape shape) {
  return fmt::format("{}{}", is_float(shape.type) ? 'f' : (shape.is_signed ? 'i' : 'u'), bit_width(shape.type));
}

}  // namespace

MemoryWriter::MemoryWriter(Writer& writer, Descriptors& descriptors, ImageWriter& images)
    : w_(writer), descriptors_(descriptors), images_(images) {
  for (const Instruction& it : w_.function) {
    if (!has(it.op, Property::access) || memory_of(w_.shader, it) != Memory::storage) continue;
    Use& use = uses_[w_.function.producer(it.base(), Op::buffer)->attributes.index];
    use.shapes.insert(shape_of(it));
    use.is_written |= has(it.op, Property::writes | Property::atomic);
    use.is_volatile |= it.attributes.is_volatile;
    use.may_change |= !it.attributes.read_only;
  }
}

// Returns the type with which an access is written. GLSL takes an atomic's signedness from its variable, so umin and
// umax need an unsigned type. Shared memory is always declared unsigned.
Shape MemoryWriter::shape_of(const Instruction& access) const {
  const Op combiner = access.attributes.combiner;
  const bool is_unsigned = access.attributes.space == Space::shared || combiner == Op::umin || combiner == Op::umax;
  return {w_.function.access_type(access), !is_unsigned};
}

Id MemoryWriter::index_of(const Instruction& access) {
  if (const std::optional<Value> index = index_in(w_.shader, access)) return w_[*index].id;
  return w_.number(static_cast<uint32_t>(w_.function.constant(access.offset()).value_or(0)) /
                   w_.function.access_bytes(access));
}

Path MemoryWriter::view_of(uint32_t resource, Value element, Shape shape) {
  Id& variable = views_[{resource, shape}];
  if (variable == 0) {
    const Use& use = uses_[resource];
    const std::string& given = w_.module.interface.resources[resource].name;
    const std::string name = (given.empty() ? "buffer" : given) + (use.shapes.size() > 1 ? "_" + suffix_of(shape) : "");
    const Id block = block_of_array(w_, w_.array_type(w_.type(shape), 0, byte_size(shape.type)),
                                    fmt::format("Buffer{}", views_.size()), "at");
    const auto decorate = [&](bool applies, Decoration decoration) {
      if (applies) w_.out.decorate_member(block, 0, {decoration});
    };
    const bool is_constant = !use.is_written && (!use.may_change || w_.module.interface.is_graphics());
    decorate(is_constant, Decoration::NonWritable);
    decorate(use.is_volatile || (!is_constant && descriptors_.needs_coherence()), Decoration::Coherent);
    decorate(use.is_volatile, Decoration::Volatile);
    require_storage_of(w_, shape.type);
    variable = descriptors_.declare(resource, Storage::StorageBuffer, block, name);
    if (!is_constant) w_.out.decorate(variable, {Decoration::Aliased});
    blocks_[variable] = block;
  }
  return descriptors_.path_to(variable, Storage::StorageBuffer, element, resource,
                              Capability::StorageBufferArrayDynamicIndexing,
                              Capability::StorageBufferArrayNonUniformIndexing);
}

Id MemoryWriter::array_for(uint32_t variable, Shape shape) {
  Id& id = arrays_[variable];
  if (id != 0) return id;
  const Variable& about = w_.module.variables[variable];
  const uint32_t size = byte_size(shape.type);
  const Id type = w_.array_type(w_.type(shape), std::max(divide_up(about.size, size), 1U));
  Operands initializer;
  if (about.space == Space::constant) {
    Operands elements;
    for (uint32_t byte = 0; byte < about.size; byte += size)
      elements.add(w_.constant(shape, byte + size <= about.size ? about.read(byte, shape.type) : 0).id);
    initializer.add(w_.out.constant(OpConstantComposite, type, elements));
  }
  return id = w_.variable(about.space == Space::shared ? Storage::Workgroup : Storage::Private, type, about.name,
                          initializer);
}

Id MemoryWriter::push_constants() {
  if (push_constants_ != 0) return push_constants_;
  uint32_t size = w_.shader.reflection.push_constants.empty() ? kMaxPushConstantBytes : 0;
  for (const PushConstant& member : w_.shader.reflection.push_constants) {
    for (const auto& [type, offset] : member.scalars) size = std::max(size, offset + byte_size(type.type));
  }
  const Id block = block_of_array(w_, w_.array_type(w_.type(Type::i32), std::max(divide_up(size, 4U), 1U), 4),
                                  "PushConstants", "words");
  return push_constants_ = w_.variable(Storage::PushConstant, block, "push");
}

std::pair<Id, Shape> MemoryWriter::pointer_for(const Instruction& access) {
  const Shape shape = shape_of(access);
  const Memory memory = memory_of(w_.shader, access);
  if (memory == Memory::texel) return images_.pointer_to_texel(access.base());
  if (memory == Memory::address) {
    const Shape address(Type::i64, false);
    const Id base = w_.gather(access.operands.first(1), Sign::unsigned_).id;
    const Object offset = w_.emit(OpSConvert, Type::i64, {w_.gather(access.operands.subspan(1, 1), Sign::signed_).id});
    w_.require(Capability::PhysicalStorageBufferAddresses, "SPV_KHR_physical_storage_buffer");
    require_storage_of(w_, shape.type);
    const Id sum = w_.emit(OpIAdd, address, {base, w_.cast(offset, Sign::unsigned_).id}).id;
    return {w_.emit_typed(OpConvertUToPtr, w_.pointer_type(Storage::PhysicalStorageBuffer, w_.type(shape)), {sum}),
            shape};
  }
  Path path;
  if (const std::optional<uint32_t> variable = w_.function.variable(access.base())) {
    path = {access.attributes.space == Space::shared ? Storage::Workgroup : Storage::Private,
            array_for(*variable, shape)};
  } else {
    const Instruction* buffer = w_.function.producer(access.base(), Op::buffer);
    path = buffer != nullptr ? view_of(buffer->attributes.index, buffer->operands[0], shape)
                             : Path{Storage::PushConstant, push_constants()};
    path.indices.push_back(w_.number(0));
  }
  path.indices.push_back(index_of(access));
  return {w_.pointer_to(path, w_.type(shape)), shape};
}

void MemoryWriter::write_fence(const Attributes& attributes, Ordering ordering) {
  if (ordering != Ordering::relaxed && attributes.scope != Scope::invocation)
    w_.emit(OpMemoryBarrier, {scope_of(w_, attributes.scope), semantics_of(w_, ordering)});
}

// An atomic's ordering is written as fences around it, which GLSL can express too.
void MemoryWriter::write_atomic(const Instruction& atomic, Id pointer, Shape shape) {
  const Ordering ordering = atomic.attributes.ordering;
  if (ordering != Ordering::acquire) write_fence(atomic.attributes, ordering);
  Operands operands = {pointer, scope_of(w_, std::max(atomic.attributes.scope, Scope::workgroup)), w_.word(0)};
  spv::Op op = atomic.op == Op::atomic_load ? OpAtomicLoad : OpAtomicStore;
  if (atomic.op == Op::atomic_swap_if) {
    op = OpAtomicCompareExchange;
    operands.add(w_.word(0));
  } else if (atomic.op == Op::atomic_swap || atomic.op == Op::atomic_update) {
    op = atomic.op == Op::atomic_swap ? OpAtomicExchange : spirv::combiner_for(atomic.attributes.combiner).atomic;
    if (op == OpNop) fail("SPIR-V has no atomic {}", name_of(atomic.attributes.combiner));
  }
  for (const Value& value : std::views::reverse(atomic.data())) operands.add(w_.gather({&value, 1}, sign_of(shape)).id);
  require_atomic(w_, op, shape.type);
  atomic.results.empty() ? w_.emit(op, operands) : w_.define(atomic.result(), w_.emit(op, shape, operands));
  if (ordering != Ordering::release) write_fence(atomic.attributes, ordering);
}

void MemoryWriter::write_access(const Instruction& access) {
  const auto [pointer, shape] = pointer_for(access);
  if (has(access.op, Property::atomic)) {
    write_atomic(access, pointer, shape);
    return;
  }
  using enum spv::MemoryAccessMask;
  const auto volatility = access.attributes.is_volatile ? Volatile : MaskNone;
  Operands how;
  if (memory_of(w_.shader, access) == Memory::address) {
    how = {volatility | Aligned, byte_size(shape.type)};
  } else if (access.attributes.is_volatile) {
    how = {volatility};
  }
  if (access.op == Op::load) {
    w_.define(access.result(), w_.emit(OpLoad, shape, {pointer, how}));
  } else {
    w_.emit(OpStore, {pointer, w_.gather(access.data(), sign_of(shape)).id, how});
  }
}

void MemoryWriter::write_size(const Instruction& query) {
  const uint32_t resource = query.attributes.index;
  const std::set<Shape>& shapes = uses_[resource].shapes;
  const Shape finest =
      shapes.empty() ? Shape() : std::ranges::min(shapes, {}, [](Shape it) { return byte_size(it.type); });
  const Path path = view_of(resource, query.operands[0], finest);
  const Shape count(Type::i32, false);
  const Id length = w_.emit(OpArrayLength, count, {w_.pointer_to(path, blocks_.at(path.variable)), 0}).id;
  w_.define(query.result(), w_.emit(OpIMul, count, {length, w_.constant(count, byte_size(finest.type)).id}));
}

void MemoryWriter::write_barrier(const Instruction& barrier) {
  const Attributes& attributes = barrier.attributes;
  if (barrier.op == Op::fence || attributes.scope == Scope::invocation) {
    write_fence(attributes, attributes.ordering);
    return;
  }
  w_.emit(OpControlBarrier, {scope_of(w_, std::min(attributes.scope, Scope::workgroup)), scope_of(w_, attributes.scope),
                             semantics_of(w_, attributes.ordering)});
}

}  // namespace lanewise::to_spirv
