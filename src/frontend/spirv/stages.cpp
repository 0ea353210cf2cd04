#include "frontend/spirv/stages.h"

#include <algorithm>

#include "frontend/spirv/memory.h"
#include "spirv/built_ins.h"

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

// A port, and where in its variable it lies.
struct Piece {
  Port port;
  uint64_t offset;
  Type stored;
};

// Cuts a variable into ports.
class Cutter {
 public:
  Cutter(Context& context, Id variable) : annotations_(context.annotations) {
    const SpvType& type = *context.get<GlobalVariable>(variable).pointer_type->element;
    const std::string name = annotations_.name({variable});
    cut({&type}, 0, decorated({.name = name}, {variable}));
    if (!has_place_) fail("'{}' has no location", name);
  }

  std::vector<Piece> pieces;

 private:
  Port decorated(Port port, Subject subject) {
    const auto has = [&](Decoration decoration) { return annotations_.has(subject, decoration); };
    if (annotations_.find(subject, Decoration::Index).value_or(0) != 0)
      fail("'{}' is a second source of blending, which is not supported", port.name);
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
    return port;
  }

  void add(Port port, ScalarType scalar, uint64_t count, uint64_t offset) {
    if (bit_width(scalar.type) != 32 && port.built_in != BuiltIn::front_facing)
      fail("'{}' holds {}; only 32-bit numbers can pass between stages", port.name, name_of(scalar.type));
    if (port.location >= kMaxLocations) fail("'{}' is past the limit of {} locations", port.name, kMaxLocations);
    port.components = static_cast<uint32_t>(count);
    port.type = is_float(scalar.type) ? Type::f32 : Type::i32;
    port.is_signed = scalar.is_signed;
    pieces.push_back({std::move(port), offset, scalar.type});
  }

  void cut_built_in(const SpvType& type, uint64_t offset, Port port) {
    const ScalarType scalar = common_scalar(type).value_or(ScalarType{Type::ptr});
    const std::string name = port.name;
    for (uint64_t first = 0; first < type.leaves; first += kPortComponents, ++port.location) {
      if (first != 0) port.name = fmt::format("{}_{}", name, port.location);
      add(port, scalar, std::min<uint64_t>(type.leaves - first, kPortComponents), offset + (4 * first));
    }
  }

  void cut(const Layout& layout, uint64_t offset, Port port) {
    const SpvType& type = *layout.type;
    const std::string name = port.name;
    if (port.built_in != BuiltIn::none) {
      cut_built_in(type, offset, port);
    } else if (type.kind == Kind::struct_) {
      for (uint32_t i = 0; i < type.members.size(); ++i) {
        port.name = name + (name.empty() ? "" : "_") + type.members[i].name;
        cut(layout.member(i), offset + layout.offset_of(i), decorated(port, {type.id, i}));
      }
    } else if (type.kind == Kind::array || type.kind == Kind::matrix) {
      if (type.element->leaves == 0) fail("'{}' is empty", name);
      for (uint32_t i = 0; i < type.count; ++i) {
        port.name = fmt::format("{}_{}", name, i);
        cut(layout.element(), offset + (i * layout.stride()), port);
      }
    } else {
      if (type.kind != Kind::scalar && type.kind != Kind::vector) fail("'{}' cannot pass between stages", name);
      port.location = location_++;
      add(port, type.scalar, type.leaves, offset);
    }
  }

  const Annotations& annotations_;
  uint32_t location_ = 0;
  bool has_place_ = false;
};

// glslang declares every built-in output, and one that is passed on but never written would be taken for real.
bool may_be_written(const Module& module, uint32_t variable, const Piece& piece) {
  if (piece.port.built_in == BuiltIn::none || piece.port.location != 0) return true;
  const bool is_array = piece.port.built_in == BuiltIn::clip_distance || piece.port.built_in == BuiltIn::cull_distance;
  return std::ranges::any_of(module.functions, [&](const Function& function) {
    return std::ranges::any_of(function, [&](const Instruction& it) {
      if (it.op != Op::store || function.variable(it.base()) != variable) return false;
      const std::optional<Bits> offset = function.constant(it.offset());
      if (!offset) return piece.port.built_in == BuiltIn::position || (is_array && piece.port.components > 1);
      const uint64_t start = *offset + it.attributes.displacement;
      return start < piece.offset + (4ULL * piece.port.components) && piece.offset < start + function.access_bytes(it);
    });
  });
}

void transfer(Context& context, Builder& out, Storage storage) {
  Module& module = context.shader.module;
  std::vector<Port>& ports = storage == Storage::Input ? module.interface.inputs : module.interface.outputs;
  for (const Id id : context.global_variables) {
    const GlobalVariable& declared = context.get<GlobalVariable>(id);
    const auto used = context.progress.indices.find(&declared);
    if (declared.pointer_type->storage != storage || used == context.progress.indices.end()) continue;
    const Value base = out.address(used->second);
    for (const Piece& piece : Cutter(context, id).pieces) {
      if (storage == Storage::Output && !may_be_written(module, used->second, piece)) continue;
      for (uint32_t i = 0; i < piece.port.components; ++i) {
        const Attributes port = {.index = PortComponent{static_cast<uint32_t>(ports.size()), i}.index()};
        const Value offset = out.i32(static_cast<uint32_t>(piece.offset) + (4 * i));
        if (storage == Storage::Output) {
          out.append(Op::output, std::array{out.load(piece.port.type, base, offset, {.space = Space::private_})}, {},
                     port);
          continue;
        }
        const Expr value(out, out.emit(Op::input, piece.port.type, {}, port));
        out.store(base, offset, std::array<Value, 1>{piece.stored == Type::i1 ? differs(value, 0) : value},
                  {.space = Space::private_});
      }
      ports.push_back(piece.port);
    }
  }
}

Expr derive(Expr value, Derivative kind) {
  return value.with(value.builder().emit(Op::derivative, {value}, {.index = static_cast<uint32_t>(kind)}));
}

Handler derivative(spv::Op op, Derivative kind) {
  return {op, [kind](Translator& t, const Words& words) {
            define_componentwise(t, words, 2, [&](const Components& c) { return derive(c[0], kind); });
          }};
}

Handler width(spv::Op op, Derivative x, Derivative y) {
  return {op, [x, y](Translator& t, const Words& words) {
            define_componentwise(t, words, 2,
                                 [&](const Components& c) { return abs(derive(c[0], x)) + abs(derive(c[0], y)); });
          }};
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
  transfer(context, out, Storage::Input);
  out.append(Op::call, {}, {}, {.index = static_cast<uint32_t>(module.functions.size() - 1)});
  transfer(context, out, Storage::Output);
  out.emit_yield();
  module.functions.push_back(out.finish());
}

std::vector<Handler> fragment_handlers() {
  using enum spv::Op;
  using enum Derivative;
  return {
      derivative(OpDPdx, x),
      derivative(OpDPdy, y),
      derivative(OpDPdxFine, fine_x),
      derivative(OpDPdyFine, fine_y),
      derivative(OpDPdxCoarse, coarse_x),
      derivative(OpDPdyCoarse, coarse_y),
      width(OpFwidth, x, y),
      width(OpFwidthFine, fine_x, fine_y),
      width(OpFwidthCoarse, coarse_x, coarse_y),
      {OpDemoteToHelperInvocation, [](Translator& t, const Words&) { t.out.append(Op::demote, {}, {}); }},
      {OpIsHelperInvocationEXT, [](Translator& t, const Words& words) { t.define(words, t.query(Op::is_helper)); }},
  };
}

}  // namespace lanewise::spirv
