// Translates access chains, loads and stores.

#include "spirv/read/instructions/memory.h"

#include <algorithm>

#include "ir/limits.h"
#include "spirv/read/hints/hints.h"
#include "spirv/read/instructions/built_ins.h"

namespace lanewise::spirv {
namespace {

using enum spv::Op;
using Storage = spv::StorageClass;

constexpr uint32_t kPastAnyBuffer = kMaxBufferBytes - 1;

Leaves load_handles(Translator& translator, const Pointer& pointer) {
  if (!pointer.resource) return pointer.handles;
  if (!pointer.element) fail("a whole array of images or samplers cannot be a value");
  if (translator.context.wants_hints()) hint_indices(translator, pointer);
  Leaves handles;
  for (uint32_t i = 0; i < pointer.layout.type->leaves; ++i) {
    handles.push_back(
        translator.expr(translator.out.emit(Op::buffer, {*pointer.element}, {.index = *pointer.resource + i})));
  }
  return handles;
}

// Returns an index, widened to at least 32 bits. SPIR-V reads every index as signed, but glslang means a uint8_t or
// uint16_t index as unsigned, so in a shader the sign of the index's type decides.
Expr index_operand(Translator& translator, Id id) {
  const Expr index = translator.scalar(id);
  if (!is_integer(index.type())) fail("an index is not an integer");
  if (byte_size(index.type()) >= 4) return index;
  const bool is_signed = translator.context.is_kernel || translator.type_of(id).scalar.is_signed;
  return is_signed ? index.resize_signed(Type::i32) : index.resize_unsigned(Type::i32);
}

// Moves the pointer by `index` times `stride` bytes. A real address takes a signed 64-bit distance. Any other pointer
// has an unsigned 32-bit offset, which saturates under `is_for_checking`, so that a huge or negative index stays out of
// bounds.
void advance(Translator& translator, Pointer& pointer, Expr index, uint64_t stride) {
  if (is_physical(translator, pointer)) {
    advance_address(translator, pointer, index.resize_signed(Type::i64) * static_cast<double>(stride));
    return;
  }
  const auto step = static_cast<uint32_t>(std::min<uint64_t>(stride, kPastAnyBuffer));
  const Expr offset = translator.expr(pointer.offset);
  if (!translator.context.options.is_for_checking || step == 0) {
    pointer.offset = offset + (index.resize_unsigned(Type::i32) * step);
    return;
  }
  const uint32_t past_end = kMaxBufferBytes / step;
  const Expr limited = index.apply(Op::umin, past_end).resize_unsigned(Type::i32);
  pointer.offset = (offset + (limited * step)).apply(Op::umin, kPastAnyBuffer);
}

void access_chain(Translator& translator, const Words& words) {
  Pointer pointer = translator.pointer(words[2]);
  const bool has_element = words.op == OpPtrAccessChain || words.op == OpInBoundsPtrAccessChain;
  if (has_element) step_over_elements(translator, pointer, translator.scalar(words[3]));
  Context& context = translator.context;
  bool is_last_member = false;
  for (const Id index : words.from(has_element ? 4 : 3)) {
    const Layout outer = pointer.layout;
    if (outer.type->kind == SpvType::Kind::struct_) {
      const uint32_t member = context.number(index);
      pointer.layout = outer.member(member);
      is_last_member = member + 1 == outer.type->members.size();
      advance(translator, pointer, translator.i32(1), outer.offset_of(member));
      continue;
    }
    pointer.layout = outer.element();
    if (pointer.resource && !pointer.element) {
      pointer.element = translator.scalar(index).resize_unsigned(Type::i32);
      pointer.needs_uniform_element = context.wants_hints() && !context.non_uniform.contains(words.result()) &&
                                      !context.non_uniform.contains(index);
    } else {
      const Expr subscript = index_operand(translator, index);
      if (context.wants_hints())
        note_subscript(translator, pointer, *outer.type, subscript, std::exchange(is_last_member, false));
      advance(translator, pointer, subscript, outer.stride());
    }
  }
  translator.define_pointer(words, pointer);
}

// Describes the loads or stores that move one run of adjacent scalars (a Layout::Run). The IR's accesses must be
// aligned, so the misaligned members of a packed struct are moved as several smaller integers.
struct Transfer {
  Type unit;
  uint32_t count;
  Attributes attributes;

  Transfer(const Pointer& pointer, const Layout::Run& run) : unit(run.scalar.type), count(run.count) {
    if (run.offset >= kMaxBufferBytes) fail("it reaches past the largest possible buffer");
    const Space space = space_of(pointer.storage);
    attributes = {.displacement = static_cast<uint32_t>(run.offset),
                  .space = space,
                  .is_volatile = run.traits.is_volatile && space != Space::private_ && space != Space::constant,
                  .semantics = pointer.semantics};
    const SpvType& whole = *pointer.layout.type;
    const uint64_t misalignment = run.offset | (pointer.alignment != 0 ? pointer.alignment : whole.packed_alignment);
    if (whole.is_of_kernel && misalignment % byte_size(unit) != 0) {
      unit = integer_type(8U << std::countr_zero(misalignment));
      count *= byte_size(run.scalar.type) / byte_size(unit);
    }
    if (run.offset == 0 && pointer.checked_alignment > byte_size(unit))
      attributes.alignment = pointer.checked_alignment;
  }

  void for_each_access(const std::invocable<uint32_t, uint32_t, const Attributes&> auto& access) const {
    for (uint32_t first = 0; first < count; first += kMaxAccessValues) {
      Attributes displaced = attributes;
      displaced.displacement += first * byte_size(unit);
      if (first != 0) displaced.alignment = 0;
      access(first, std::min(count - first, kMaxAccessValues), displaced);
    }
  }
};

Leaves load_built_in(Translator& translator, const Pointer& pointer, spv::BuiltIn built_in) {
  Leaves whole = read_built_in(translator, built_in);
  const SpvType& type = *pointer.layout.type;
  if (built_in == spv::BuiltIn::HelperInvocation) return whole;
  // Each component is resized to the type that the module declares, because the masks of SPV_KHR_shader_ballot, and
  // some ids, may be declared with another width than read_built_in() gives.
  for (Expr& leaf : whole) leaf = leaf.resize_unsigned(type.scalar.type);
  if (type.leaves != 1 || whole.size() == 1) return whole;
  return {choose(whole, translator.expr(pointer.offset) / byte_size(type.scalar.type))};
}

void store_value(Translator& translator, const Words& words) {
  // A variable that only ever holds one large constant is placed in constant memory with that value already in it (see
  // spirv/read/tables.h), so the store that would fill it is dropped.
  if (translator.context.tables.contains(words[0])) return;
  store(translator, accessed(translator, words, 0, 2), translator.operand(words[1]));
}

void array_length(Translator& translator, const Words& words) {
  const Pointer pointer = translator.pointer(words[2]);
  if (!pointer.resource || !pointer.element) fail("its operand is not a buffer");
  const uint64_t stride = pointer.layout.member(words[3]).stride();
  const auto start = static_cast<double>(pointer.layout.offset_of(words[3]));
  const Expr size =
      translator.expr(translator.out.emit(Op::buffer_size, {*pointer.element}, {.index = *pointer.resource}));
  const Expr length = (size.apply(Op::umax, start) - start) / static_cast<double>(stride);
  translator.define(words, length.resize_unsigned(translator.result_type(words).scalar.type));
}

}  // namespace

bool has_explicit_layout(Storage storage) {
  return storage == Storage::Uniform || storage == Storage::StorageBuffer || storage == Storage::PushConstant ||
         storage == Storage::PhysicalStorageBuffer;
}

Space space_of(Storage storage) {
  switch (storage) {
    case Storage::Function:
    case Storage::Input:
    case Storage::Output:
    case Storage::Private: return Space::private_;
    case Storage::Workgroup: return Space::shared;
    case kConstantMemory:
    case Storage::PushConstant: return Space::constant;
    case Storage::Generic: return Space::generic;
    case Storage::CrossWorkgroup:
    case Storage::Uniform:
    case Storage::UniformConstant:
    case Storage::Image:
    case Storage::PhysicalStorageBuffer:
    case Storage::StorageBuffer: return Space::buffer;
    default: fail("the storage class {} is not supported here", name_of(storage));
  }
}

Pointer accessed(Translator& translator, const Words& words, size_t pointer_index, size_t operands_index) {
  using Mask = spv::MemoryAccessMask;
  const auto has_any = [&](Mask bits) {
    return words.size() > operands_index && (words[operands_index] & static_cast<uint32_t>(bits)) != 0;
  };
  Pointer pointer = translator.pointer(words[pointer_index]);
  pointer.layout.traits.is_volatile |= has_any(Mask::Volatile | Mask::MakePointerAvailable | Mask::MakePointerVisible);
  if (has_any(Mask::Aligned)) pointer.alignment = words[operands_index + 1];
  if (const Space space = space_of(pointer.storage); space == Space::buffer || space == Space::shared) {
    const bool is_coherent = has_any(Mask::MakePointerAvailable | Mask::MakePointerVisible);
    const Id scope = is_coherent ? words[operands_index + (has_any(Mask::Aligned) ? 2 : 1)] : 0;
    pointer.semantics = semantics_of_access(translator.context, has_any(Mask::NonPrivatePointer), scope);
  }
  if (translator.context.wants_hints()) expect_alignment(pointer, pointer.alignment);
  return pointer;
}

Value base_of(Translator& translator, const Pointer& pointer) {
  if (translator.context.wants_hints()) hint_indices(translator, pointer);
  if (pointer.base) return *pointer.base;
  if (!pointer.resource || !pointer.element) fail("an input, or a whole array of buffers, cannot be used this way");
  return translator.out.emit(Op::buffer, {*pointer.element}, {.index = *pointer.resource});
}

Leaves load(Translator& translator, const Pointer& pointer) {
  if (pointer.built_in) return load_built_in(translator, pointer, *pointer.built_in);
  if (pointer.storage == Storage::UniformConstant) return load_handles(translator, pointer);
  Leaves leaves;
  leaves.reserve(pointer.layout.type->leaf_types().size());
  const std::array address = {base_of(translator, pointer), pointer.offset};
  pointer.layout.for_each_run([&](const Layout::Run& run) {
    Transfer transfer(pointer, run);
    transfer.attributes.read_only =
        run.traits.read_only && !run.traits.is_aliased && transfer.attributes.space == Space::buffer;
    Leaves units;
    transfer.for_each_access([&](uint32_t /*first*/, uint32_t count, const Attributes& attributes) {
      for (const Value value :
           translator.out.append(Op::load, address, std::vector(count, transfer.unit), attributes)) {
        units.push_back(translator.expr(value));
      }
    });
    if (transfer.unit != run.scalar.type) units = reinterpret(units, run.scalar.type);
    leaves.insert(leaves.end(), units.begin(), units.end());
  });
  return leaves;
}

void store(Translator& translator, const Pointer& pointer, const Leaves& leaves) {
  if (!std::ranges::equal(leaves, pointer.layout.type->leaf_types(), {}, &Expr::type)) {
    fail("it stores a value of another type than the pointer's");
  }
  const Value base = base_of(translator, pointer);
  if (translator.context.wants_hints() && pointer.layout.traits.is_volatile &&
      space_of(pointer.storage) == Space::private_)
    add_hint(translator, Hint::kept, leaves);
  auto next = leaves.begin();
  pointer.layout.for_each_run([&](const Layout::Run& run) {
    const Transfer transfer(pointer, run);
    Leaves units(next, next + run.count);
    next += run.count;
    if (transfer.unit != run.scalar.type) units = reinterpret(units, transfer.unit);
    transfer.for_each_access([&](uint32_t first, uint32_t count, const Attributes& attributes) {
      const std::vector<Value> values(units.begin() + first, units.begin() + first + count);
      translator.out.store(base, pointer.offset, values, attributes);
    });
  });
}

std::vector<Handler> memory_handlers() {
  return {
      {OpAccessChain, access_chain},
      {OpInBoundsAccessChain, access_chain},
      {OpPtrAccessChain, access_chain},
      {OpInBoundsPtrAccessChain, access_chain},
      {OpArrayLength, array_length},
      {OpLoad, [](Translator& t, const Words& words) { t.define(words, load(t, accessed(t, words, 2, 3))); }},
      {OpStore, store_value},
  };
}

}  // namespace lanewise::spirv
