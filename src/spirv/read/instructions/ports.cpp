#include "spirv/read/instructions/ports.h"

#include <algorithm>

#include "spirv/common/built_ins.h"
#include "spirv/read/extended/extended.h"
#include "spirv/read/hints/hints.h"
#include "spirv/read/reflect.h"

namespace lanewise::spirv {
namespace {

using Decoration = spv::Decoration;
using Kind = SpvType::Kind;
using Storage = spv::StorageClass;

constexpr uint32_t kMaxLocations = 256;

const BuiltInPort* port_for(uint32_t built_in) {
  const auto* found = std::ranges::find(kBuiltInPorts, static_cast<spv::BuiltIn>(built_in), &BuiltInPort::number);
  return found != kBuiltInPorts.end() ? found : nullptr;
}

// Pairs a port with its byte offset in the input or output variable that it is a part of.
struct VariablePart {
  Port port;
  uint64_t offset;
  Type stored;  // the type in the variable; a 64-bit number takes two of the port's components

  uint32_t words_in_number() const { return bit_width(stored) == 64 ? 2 : 1; }
  uint32_t offset_of(uint32_t component) const { return static_cast<uint32_t>(offset) + (kComponentBytes * component); }
};

// Splits an input or output variable into ports, following Vulkan's rules for assigning locations.
class PortSplitter {
 public:
  PortSplitter(Context& context, Id variable)
      : annotations_(context.annotations), has_pipeline_(context.options.has_pipeline) {
    const SpvType& type = *context.get<GlobalVariable>(variable).pointer_type->element;
    const std::string name = annotations_.name({variable});
    split({&type}, 0, decorated({.name = name}, {variable}));
    if (!has_place_) fail("'{}' has no location", name);
  }

  std::vector<VariablePart> parts;

 private:
  // Applies the decorations of a variable or a member to its port, and to the next location to assign.
  Port decorated(Port port, Subject subject) {
    const auto has = [&](Decoration decoration) { return annotations_.has(subject, decoration); };
    if (annotations_.find(subject, Decoration::Index).value_or(0) != 0) port.built_in = BuiltIn::second_source;
    has_place_ |= has(Decoration::Location) || has(Decoration::BuiltIn);
    location_ = annotations_.find(subject, Decoration::Location).value_or(location_);
    port.first_component = annotations_.find(subject, Decoration::Component).value_or(port.first_component);
    if (has(Decoration::Flat)) port.interpolation = Interpolation::flat;
    if (has(Decoration::NoPerspective)) port.interpolation = Interpolation::linear;
    if (has(Decoration::Centroid)) port.sample_point = SamplePoint::centroid;
    if (has(Decoration::Sample)) port.sample_point = SamplePoint::sample;
    if (const std::optional<uint32_t> built_in = annotations_.find(subject, Decoration::BuiltIn)) {
      const BuiltInPort* known = port_for(*built_in);
      if (known == nullptr) fail("the built-in {} is not supported", name_of(static_cast<spv::BuiltIn>(*built_in)));
      port.built_in = known->built_in;
      port.name = known->name;
    }
    if (needs_pipeline(port.built_in) && !has_pipeline_) fail("'{}' needs a graphics pipeline", port.name);
    return port;
  }

  void add(Port port, ScalarType scalar, uint64_t count, uint64_t offset) {
    const bool is_wide = bit_width(scalar.type) == 64 && has_pipeline_ && port.built_in == BuiltIn::none;
    if (bit_width(scalar.type) != 32 && port.built_in != BuiltIn::front_facing && !is_wide)
      fail("'{}' holds {}; only 32-bit numbers can pass between stages", port.name, name_of(scalar.type));
    if (port.location >= kMaxLocations) fail("'{}' is past the limit of {} locations", port.name, kMaxLocations);
    port.components = static_cast<uint32_t>(count);
    port.type = scalar.type == Type::f32 ? Type::f32 : Type::i32;
    port.is_signed = scalar.is_signed;
    parts.push_back({std::move(port), offset, scalar.type});
  }

  void split_built_in(const SpvType& type, uint64_t offset, Port port) {
    const ScalarType scalar = common_scalar(type).value_or(ScalarType{Type::ptr});
    const std::string name = port.name;
    for (uint64_t first = 0; first < type.leaves; first += kPortComponents, ++port.location) {
      if (first != 0) port.name = fmt::format("{}_{}", name, port.location);
      add(port, scalar, std::min<uint64_t>(type.leaves - first, kPortComponents), offset + (kComponentBytes * first));
    }
  }

  void split(const Layout& layout, uint64_t offset, Port port) {
    const SpvType& type = *layout.type;
    const std::string name = port.name;
    if (port.built_in != BuiltIn::none) {
      split_built_in(type, offset, port);
    } else if (type.kind == Kind::struct_) {
      for (uint32_t i = 0; i < type.members.size(); ++i) {
        port.name = name + (name.empty() ? "" : "_") + type.members[i].name;
        split(layout.member(i), offset + layout.offset_of(i), decorated(port, {type.id, i}));
      }
    } else if (type.kind == Kind::array || type.kind == Kind::matrix) {
      if (type.element->leaves == 0) fail("'{}' is empty", name);
      for (uint32_t i = 0; i < type.count; ++i) {
        port.name = fmt::format("{}_{}", name, i);
        split(layout.element(), offset + (i * layout.stride()), port);
      }
    } else {
      if (type.kind != Kind::scalar && type.kind != Kind::vector) fail("'{}' cannot pass between stages", name);
      const uint64_t words = type.leaves * (bit_width(type.scalar.type) == 64 ? 2 : 1);
      for (uint64_t first = 0; first < words; first += kPortComponents) {
        port.location = location_++;
        add(port, type.scalar, std::min<uint64_t>(words - first, kPortComponents), offset + (kComponentBytes * first));
      }
    }
  }

  const Annotations& annotations_;
  bool has_pipeline_;
  uint32_t location_ = 0;
  bool has_place_ = false;
};

// Returns whether the shader may write this part of an output variable. glslang declares every built-in output, and one
// that is never written must not be passed on, or it would be taken for a real value.
bool may_be_written(const Context& context, uint32_t variable, const VariablePart& part) {
  if (part.port.built_in == BuiltIn::none || part.port.location != 0) return true;
  if (needs_pipeline(part.port.built_in)) return true;
  // A store at an unknown offset can reach only a built-in that has several components and that the module uses.
  const auto is_used = [&](BuiltIn built_in, spv::Capability capability) {
    return part.port.built_in == built_in && std::ranges::count(context.capabilities, capability) != 0;
  };
  const bool may_be_indexed = part.port.built_in == BuiltIn::position ||
                              is_used(BuiltIn::clip_distance, spv::Capability::ClipDistance) ||
                              is_used(BuiltIn::cull_distance, spv::Capability::CullDistance);
  return std::ranges::any_of(context.shader.module.functions, [&](const Function& function) {
    return std::ranges::any_of(function, [&](const Instruction& it) {
      if (it.op != Op::store || function.variable(it.base()) != variable) return false;
      const std::optional<Bits> offset = function.constant(it.offset());
      if (!offset) return may_be_indexed;
      const uint64_t start = *offset + it.attributes.displacement;
      return start < part.offset + (uint64_t{kComponentBytes} * part.port.components) &&
             part.offset < start + function.access_bytes(it);
    });
  });
}

// Returns the id of each used variable of this storage class, with its index in the module.
std::vector<std::pair<Id, uint32_t>> used_variables(Context& context, Storage storage) {
  std::vector<std::pair<Id, uint32_t>> all;
  for (const Id id : context.global_variables) {
    const GlobalVariable& declared = context.get<GlobalVariable>(id);
    const auto used = context.progress.indices.find(&declared);
    if (declared.pointer_type->storage == storage && used != context.progress.indices.end())
      all.emplace_back(id, used->second);
  }
  return all;
}

// Writes an input variable's value at `base`. Its ports are added on first use.
void fill_from_inputs(Context& context, Id id, Builder& out, Value base,
                      const std::function<Value(Type, const Attributes&)>& read) {
  std::vector<Port>& ports = context.shader.module.interface.inputs;
  const auto [first, is_new] = context.progress.first_ports.try_emplace(id, ports.size());
  uint32_t port = first->second;
  for (const VariablePart& part : PortSplitter(context, id).parts) {
    if (is_new) ports.push_back(part.port);
    const auto word = [&](uint32_t i) {
      return Expr(out, read(part.port.type, {.index = PortComponent{port, i}.index()}));
    };
    for (uint32_t i = 0; i < part.port.components; i += part.words_in_number()) {
      Expr value = word(i);
      if (part.stored == Type::i1) value = differs(value, 0);
      if (part.words_in_number() == 2)
        value = (value.resize_unsigned(Type::i64) | (word(i + 1).resize_unsigned(Type::i64) << 32U)).as(part.stored);
      out.store(base, out.i32(part.offset_of(i)), std::array<Value, 1>{value}, kPrivate);
    }
    ++port;
  }
}

// Adds the ports of an output variable, and emits an `output` for each of their components.
void emit_outputs(Context& context, Id id, uint32_t variable, Builder& out) {
  Module& module = context.shader.module;
  std::vector<Port>& ports = module.interface.outputs;
  const bool marks_varyings =
      context.options.is_for_sanitizer && context.options.has_pipeline && !module.interface.is_rasterized();
  for (const VariablePart& part : PortSplitter(context, id).parts) {
    if (!may_be_written(context, variable, part)) continue;
    for (uint32_t i = 0; i < part.port.components; ++i) {
      const uint32_t half = i % part.words_in_number();
      Expr value(out, out.load(part.stored, out.address(variable), out.i32(part.offset_of(i - half)), kPrivate));
      if (part.words_in_number() == 2) value = (value.as_integer() >> (32 * half)).resize_unsigned(Type::i32);
      if (marks_varyings && part.port.built_in == BuiltIn::none)
        value = marked(value, Mark::varying, value.with(out.boolean(true)));
      out.append(Op::output, std::array<Value, 1>{value}, {},
                 {.index = PortComponent{static_cast<uint32_t>(ports.size()), i}.index()});
    }
    ports.push_back(part.port);
  }
}

// Translates an InterpolateAt instruction. Its operand may point to a part of an input that is chosen at run time, so
// the whole input is interpolated into a new variable, and the operand is read from there.
void interpolate(Translator& translator, const Words& words, Expr place, const Leaves& offset = {}) {
  Context& context = translator.context;
  if (!context.options.has_pipeline) fail("interpolation at a chosen place needs a graphics pipeline");
  Builder& out = translator.out;
  Pointer pointer = translator.pointer(words[kFirst]);
  const Components steps{offset.empty() ? Leaves(2, translator.i32(0).as(Type::f32)) : offset};
  for (const auto& [id, variable] : used_variables(context, Storage::Input)) {
    if (pointer.base != out.address(variable)) continue;
    Module& module = context.shader.module;
    pointer.base = out.address(module.add_variable(module.variables[variable]));
    fill_from_inputs(context, id, out, *pointer.base, [&](Type type, const Attributes& port) {
      if (type != Type::f32) return out.emit(Op::input, type, {}, port);
      return out.emit(Op::input_at, {place, steps[0], steps[1]}, port);
    });
    translator.define(words, load(translator, pointer));
    return;
  }
  fail("only an input can be interpolated");
}

}  // namespace

bool is_port(Context& context, Id variable) {
  const Storage storage = context.get<GlobalVariable>(variable).pointer_type->storage;
  if (!context.shader.module.interface.is_graphics()) return false;
  const std::optional<uint32_t> built_in = context.annotations.find({variable}, Decoration::BuiltIn);
  return storage == Storage::Output || (storage == Storage::Input && (!built_in || port_for(*built_in) != nullptr));
}

void wrap_entry_point(Context& context) {
  Module& module = context.shader.module;
  Builder out(module.entry().name(), {}, {});
  for (const auto& [id, variable] : used_variables(context, Storage::Input)) {
    fill_from_inputs(context, id, out, out.address(variable),
                     [&](Type type, const Attributes& port) { return out.emit(Op::input, type, {}, port); });
  }
  out.append(Op::call, {}, {}, {.index = static_cast<uint32_t>(module.functions.size() - 1)});
  for (const auto& [id, variable] : used_variables(context, Storage::Output)) emit_outputs(context, id, variable, out);
  out.emit_yield();
  module.functions.push_back(out.finish());
}

Leaves texel_of_fragment(Translator& translator) {
  Interface& interface = translator.context.shader.module.interface;
  const auto read = [&](const Port& port, uint32_t component) {
    const PortComponent at{interface.find_or_add_input(port), component};
    return translator.expr(translator.out.emit(Op::input, port.type, {}, {.index = at.index()}));
  };
  const Port position{"gl_FragCoord", BuiltIn::position};
  return {read(position, 0).convert(Op::f_to_s, Type::i32), read(position, 1).convert(Op::f_to_s, Type::i32),
          read({.name = "gl_ViewIndex", .built_in = BuiltIn::view_index, .components = 1, .type = Type::i32}, 0)};
}

void interpolate_at_centroid(Translator& translator, const Words& words) {
  interpolate(translator, words, translator.i32(kAtCentroid));
}

void interpolate_at_sample(Translator& translator, const Words& words) {
  interpolate(translator, words, translator.scalar(words[kFirst + 1]).resize_unsigned(Type::i32));
}

void interpolate_at_offset(Translator& translator, const Words& words) {
  interpolate(translator, words, translator.i32(kAtCenter),
              convert_all(translator.operand(words[kFirst + 1]), Type::f32));
}

}  // namespace lanewise::spirv
