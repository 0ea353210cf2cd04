#include "spirv/write/writer.h"

#include <algorithm>
#include <cctype>

#include "support/bits.h"
#include "support/error.h"

namespace lanewise::to_spirv {
namespace {

using enum spv::Op;
using Capability = spv::Capability;

constexpr std::string_view kAddresses = "SPV_KHR_physical_storage_buffer";

const std::map<Type, Capability> kTypeCapabilities = {
    {Type::i8, Capability::Int8},     {Type::i16, Capability::Int16},   {Type::i64, Capability::Int64},
    {Type::f16, Capability::Float16}, {Type::f64, Capability::Float64},
};

}  // namespace

std::string identifier(std::string_view name) {
  constexpr size_t kLongest = 200;
  std::string word;
  for (const char character : name.substr(0, kLongest)) {
    const bool is_plain =
        std::isalnum(static_cast<unsigned char>(character)) != 0 && static_cast<unsigned char>(character) < 0x80;
    if (is_plain || (!word.empty() && !word.ends_with('_'))) word += is_plain ? character : '_';
  }
  if (word.ends_with('_')) word.pop_back();
  return word;
}

Writer::Writer(const Shader& for_shader, Audience for_audience)
    : shader(for_shader),
      module(shader.module),
      function(module.entry()),
      audience(for_audience),
      formulas(shader, audience),
      vectors(shader, formulas),
      homes_(function) {
  out.require(Capability::Shader);
}

// Declarations.

void Writer::require(Capability capability, std::string_view extension) {
  out.require(capability);
  if (!extension.empty()) extensions_.insert(extension);
}

Id Writer::instruction_set(const std::string& name) {
  const auto [entry, is_new] = instruction_sets_.try_emplace(name);
  if (is_new) entry->second = out.new_id();
  return entry->second;
}

Id Writer::type(Shape shape) {
  if (shape.size > 1) return out.type(OpTypeVector, {type(shape.resized(1)), shape.size});
  if (const auto needed = kTypeCapabilities.find(shape.type); needed != kTypeCapabilities.end())
    require(needed->second);
  if (shape.type == Type::i1) return out.type(OpTypeBool);
  const unsigned width = bit_width(shape.type);
  return is_float(shape.type) ? out.type(OpTypeFloat, {width}) : out.type(OpTypeInt, {width, shape.is_signed});
}

Id Writer::array_type(Id element, uint32_t count, uint32_t stride) {
  const auto [entry, is_new] = arrays_.try_emplace({element, count, stride});
  if (!is_new) return entry->second;
  const Operands size = count != 0 ? Operands{number(count)} : Operands{};
  entry->second = out.new_id();
  out.add(Section::globals, count != 0 ? OpTypeArray : OpTypeRuntimeArray, {entry->second, element, size});
  if (stride != 0) out.decorate(entry->second, {spv::Decoration::ArrayStride, stride});
  return entry->second;
}

Id Writer::variable(Storage storage, Id pointee, std::string_view name, const Operands& initializer) {
  const Id pointer = pointer_type(storage, pointee);
  const Id id = out.new_id();
  out.add(Section::globals, OpVariable, {pointer, id, storage, initializer});
  this->name(id, name);
  if (storage == Storage::Input || storage == Storage::Output) interface.push_back(id);
  return id;
}

void Writer::name(Id id, std::string_view name) { out.add(Section::names, OpName, {id, identifier(name)}); }

void Writer::name_member(Id structure, uint32_t member, std::string_view name) {
  out.add(Section::names, OpMemberName, {structure, member, identifier(name)});
}

Object Writer::constant(Shape shape, Bits bits) {
  if (shape.size > 1) {
    Operands lanes;
    for (uint32_t i = 0; i < shape.size; ++i) lanes.add(constant(shape.resized(1), bits).id);
    return {out.constant(OpConstantComposite, type(shape), lanes), shape};
  }
  if (shape.type == Type::i1) return {out.constant(bits != 0 ? OpConstantTrue : OpConstantFalse, type(shape)), shape};
  const unsigned width = bit_width(shape.type);
  if (is_integer(shape.type) && shape.is_signed) bits = static_cast<Bits>(sign_extend(bits, width));
  return {out.constant(OpConstant, type(shape), width == 64 ? Operands{bits, bits >> 32} : Operands{bits}), shape};
}

// Instructions.

void Writer::emit(spv::Op op, const Operands& operands) {
  out.add(section_, op, operands);
  ++instruction_count_;
}

Id Writer::emit_typed(spv::Op op, Id type, const Operands& operands) {
  const Id id = out.new_id();
  emit(op, {type, id, operands});
  return id;
}

Object Writer::call(GLSLstd450 extended, Shape shape, const Operands& operands) {
  return emit(OpExtInst, shape, {instruction_set("GLSL.std.450"), extended, operands});
}

Id Writer::pointer_to(const Path& path, Id pointee) {
  if (path.indices.empty()) return path.variable;
  Operands operands = {path.variable};
  for (const Id index : path.indices) operands.add(index);
  const Id pointer = emit_typed(OpAccessChain, pointer_type(path.storage, pointee), operands);
  if (path.varies) out.decorate(pointer, {spv::Decoration::NonUniform});
  return pointer;
}

Object Writer::extract(Object vector, uint32_t lane) {
  return vector.shape.size == 1 ? vector : emit(OpCompositeExtract, vector.shape.resized(1), {vector.id, lane});
}

Object Writer::cast(Object object, Sign sign) {
  const Shape wanted(object.shape.type, sign == Sign::signed_, object.shape.size);
  return sign == Sign::either || wanted == object.shape ? object : emit(OpBitcast, wanted, {object.id});
}

Id Writer::begin_entry_point(Id label) {
  section_ = Section::locals;
  const Id nothing = out.type(OpTypeVoid);
  const Id main =
      emit_typed(OpFunction, nothing, {spv::FunctionControlMask::MaskNone, out.type(OpTypeFunction, {nothing})});
  emit(OpLabel, {label});
  section_ = Section::functions;
  return main;
}

void Writer::write_helper(const std::function<void()>& write) {
  const Section outer = std::exchange(section_, Section::imports);
  write();
  section_ = outer;
}

// Values.

void Writer::define(std::span<const Value> lanes, Object object) {
  for (uint32_t lane = 0; lane < lanes.size(); ++lane) homes_[lanes[lane]] = {object, lane};
}

Id Writer::keep_in_variable(std::span<const Value> lanes, Shape shape) {
  const Path path = {Storage::Function, out.new_id()};
  out.add(Section::locals, OpVariable, {pointer_type(path.storage, type(shape)), path.variable, path.storage});
  for (uint32_t lane = 0; lane < lanes.size(); ++lane) homes_[lanes[lane]] = {{0, shape}, lane, path};
  return path.variable;
}

Sign Writer::sign_of(std::span<const Value> values) const {
  const auto found = std::ranges::find_if(
      values, [&](Value it) { return !function.constant(it) && is_integer(homes_[it].vector.shape.type); });
  return found != values.end() ? to_spirv::sign_of(homes_[*found].vector.shape) : Sign::signed_;
}

Object Writer::load(const Home& home) {
  const Shape shape = home.vector.shape;
  if (home.path.variable != 0) return emit(OpLoad, shape, {pointer_to(home.path, type(shape))});
  if (home.vector.id == 0) fail("it chooses among pointers, images or samplers, which this target cannot do");
  return home.vector;
}

// Returns the values in `lanes` as one SPIR-V scalar or vector. They must all be the same constant, or all be
// components of one vector.
Object Writer::piece_of(std::span<const Value> lanes, Sign sign) {
  const Shape shape(function.type(lanes[0]), sign == Sign::signed_, lanes.size());
  if (const std::optional<Bits> bits = function.constant(lanes[0])) return constant(shape, *bits);
  Object piece = load(homes_[lanes[0]]);
  Operands chosen;
  bool is_whole = lanes.size() == piece.shape.size;
  for (uint32_t i = 0; i < lanes.size(); ++i) {
    chosen.add(homes_[lanes[i]].lane);
    is_whole &= homes_[lanes[i]].lane == i;
  }
  if (lanes.size() == 1) {
    piece = extract(piece, homes_[lanes[0]].lane);
  } else if (!is_whole) {
    piece = emit(OpVectorShuffle, piece.shape.resized(lanes.size()), {piece.id, piece.id, chosen});
  }
  // A uniform may be declared as a float and read as an integer.
  return piece.shape == shape ? piece : emit(OpBitcast, shape, {piece.id});
}

Object Writer::gather(std::span<const Value> lanes, Sign sign) {
  if (sign == Sign::either) sign = sign_of(lanes);
  const Shape shape(function.type(lanes[0]), sign == Sign::signed_, lanes.size());
  const bool is_constant = std::ranges::all_of(lanes, [&](Value it) { return function.constant(it).has_value(); });
  const bool repeats = is_one_value(lanes);
  Operands parts;
  Object piece;
  for (std::span<const Value> rest = lanes; !rest.empty(); rest = rest.subspan(piece.shape.size)) {
    const Home& home = homes_[rest[0]];
    const auto is_apart = [&](Value it) {
      return repeats || home.vector.shape.size == 1 || !homes_[it].is_beside(home);
    };
    if (piece.id == 0 || !repeats)
      piece = piece_of({rest.begin(), std::ranges::find_if(rest.subspan(1), is_apart)}, sign);
    parts.add(piece.id);
  }
  if (piece.shape.size == lanes.size()) return piece;
  return is_constant ? Object{out.constant(OpConstantComposite, type(shape), parts), shape}
                     : emit(OpCompositeConstruct, shape, parts);
}

Compiled Writer::finish() {
  if (instruction_sets_.contains("NonSemantic.DebugPrintf")) extensions_.insert("SPV_KHR_non_semantic_info");
  for (const std::string_view extension : extensions_) out.add(Section::preamble, OpExtension, {extension});
  for (const auto& [name, id] : instruction_sets_) out.add(Section::preamble, OpExtInstImport, {id, name});
  const auto addressing =
      extensions_.contains(kAddresses) ? spv::AddressingModel::PhysicalStorageBuffer64 : spv::AddressingModel::Logical;
  out.add(Section::preamble, OpMemoryModel, {addressing, spv::MemoryModel::GLSL450});
  return {out.finish(), instruction_count_};
}

}  // namespace lanewise::to_spirv
