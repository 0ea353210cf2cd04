// Describes an OpenCL kernel, and builds the entry point that fetches its arguments and calls it. Buffers, images and
// samplers become resources, values become push constants, and local memory becomes a variable whose size is known
// when the kernel is launched.

#include <algorithm>
#include <sstream>

#include "ir/limits.h"
#include "spirv/read/functions.h"
#include "spirv/read/instructions/built_ins.h"
#include "spirv/read/instructions/memory.h"
#include "spirv/read/reflect.h"
#include "support/bits.h"

namespace lanewise::spirv {
namespace {

using Kind = KernelArgument::Kind;
using Storage = spv::StorageClass;

constexpr uint32_t kLargestTypeAlignment = 128;

// Describes one parameter of an OpenCL kernel.
struct Parameter {
  Id id;
  const SpvType& type;
  bool is_struct;  // a struct is passed by value, although its SPIR-V type is a pointer

  const SpvType& value_type() const { return is_struct ? *type.element : type; }
};

std::vector<Parameter> parameters_of(Context& context, Id function) {
  std::vector<Parameter> parameters;
  for (const Words& words : context.get<FunctionBody>(function).instructions) {
    if (words.op == spv::Op::OpLabel) break;
    if (words.op != spv::Op::OpFunctionParameter) continue;
    const SpvType& type = context.type(words.result_type());
    const bool is_pointer = type.kind == SpvType::Kind::pointer;
    if (!type.is_data() || (is_pointer && type.element == nullptr)) fail("a parameter's type is not data");
    parameters.push_back({words.result(), type, is_pointer && type.storage == Storage::Function});
  }
  return parameters;
}

Kind kind_of(const Parameter& parameter) {
  const SpvType& type = parameter.type;
  if (type.kind == SpvType::Kind::image) return Kind::image;
  if (type.kind == SpvType::Kind::sampler) return Kind::sampler;
  if (type.kind != SpvType::Kind::pointer || parameter.is_struct) return Kind::value;
  if (type.storage == Storage::Workgroup) return Kind::local;
  if (type.storage == kConstantMemory) return Kind::constant;
  if (type.storage != Storage::CrossWorkgroup) fail("a kernel cannot take a pointer to {}", name_of(type.storage));
  return Kind::global;
}

// Decodes the operand of VecTypeHint, which has the kind of scalar in its low half and the count in its high half.
std::string hinted_type(uint32_t code, bool is_unsigned) {
  constexpr uint32_t kIntegers = 4;
  constexpr auto kNames = std::to_array<std::string_view>({"char", "short", "int", "long", "half", "float", "double"});
  const uint32_t scalar = (code & 0xffff) % kNames.size();
  const std::string name = fmt::format("{}{}", is_unsigned && scalar < kIntegers ? "u" : "", kNames[scalar]);
  return code >> 16 > 1 ? name + std::to_string(code >> 16) : name;
}

void apply_mode(Context& context, const Words& words, KernelInfo& kernel) {
  using enum spv::ExecutionMode;
  const auto mode = words.as<spv::ExecutionMode>(1);
  const auto size = [&] {
    const auto operand = [&](size_t i) {
      return words.op == spv::Op::OpExecutionModeId ? context.number(words[i]) : words[i];
    };
    return KernelInfo::Size{operand(2), operand(3), operand(4)};
  };
  switch (mode) {
    case LocalSize:
    case LocalSizeId: kernel.required_size = size(); break;
    case LocalSizeHint:
    case LocalSizeHintId: kernel.hinted_size = size(); break;
    case VecTypeHint:
      kernel.hinted_type =
          hinted_type(words[2], context.argument_notes.contains("kernel_arg_type_hint." + kernel.name));
      break;
    case SubgroupSize: kernel.required_subgroup_size = words[2]; break;
    case ContractionOff:
    case SignedZeroInfNanPreserve:
    case DenormPreserve:
    case RoundingModeRTE: break;
    default: fail("the execution mode {} is not supported", name_of(mode));
  }
}

// Fills one field of every argument from a note in Context::argument_notes, whose entries each end with a comma.
void apply_notes(Context& context, const std::string& key, std::string KernelArgument::* field, KernelInfo& kernel) {
  const auto found = context.argument_notes.find(fmt::format("{}.{}", key, kernel.name));
  std::istringstream fields(found != context.argument_notes.end() ? found->second : "");
  for (KernelArgument& argument : kernel.arguments) std::getline(fields, argument.*field, ',');
}

// SPIR-V's integers have no sign in a kernel, so the sign is taken from the name of the type in the source.
ScalarType with_sign(ScalarType scalar, const KernelArgument& argument) {
  scalar.is_signed = is_integer(scalar.type) && !argument.type_name.empty() && !argument.type_name.starts_with('u');
  return scalar;
}

void describe_elements(BindingInfo& buffer, const SpvType& element, const KernelArgument& argument) {
  if (const std::optional<ScalarType> scalar = common_scalar(element)) buffer.element = with_sign(*scalar, argument);
  buffer.record = record_of({&element}, element.packed_size);
  if (!buffer.record) return;
  for (ScalarField& scalar : buffer.record->scalars) scalar.type = with_sign(scalar.type, argument);
}

Expr bind_resource(Translator& translator, const Parameter& parameter, const KernelArgument& argument,
                   uint32_t binding) {
  Shader& shader = translator.context.shader;
  Resource resource{argument.name, 0, binding};
  BindingInfo info{0, binding, {argument.name}};
  std::erase(info.names, "");
  if (argument.kind == Kind::image) {
    resource.kind = Resource::Kind::image;
    info.image = argument.image;
  } else if (argument.kind == Kind::sampler) {
    resource.kind = Resource::Kind::sampler;
    info.has_sampler = true;
  } else {
    describe_elements(info, *parameter.type.element, argument);
  }
  shader.module.interface.resources.push_back(resource);
  shader.reflection.bindings.push_back(info);
  return translator.expr(translator.out.emit(Op::buffer, {translator.i32(0)}, {.index = argument.place}));
}

Leaves fetch_value(Translator& translator, const Parameter& parameter, const KernelArgument& argument, uint32_t index) {
  const Layout layout{&parameter.value_type()};
  const std::string name = argument.name.empty() ? std::to_string(index) : argument.name;
  PushConstant constant = reflect_push_constant(name, layout, argument.place);
  for (ScalarField& scalar : constant.scalars) scalar.type = with_sign(scalar.type, argument);
  translator.context.shader.reflection.push_constants.push_back(std::move(constant));
  const Pointer given{Storage::PushConstant, layout, translator.i32(argument.place),
                      translator.query(Op::push_constants)};
  if (!parameter.is_struct) return load(translator, given);
  const Pointer copy = add_local(translator, *layout.type, argument.name);
  copy_bytes(translator, copy, given, translator.i32(argument.size), layout.type->packed_alignment);
  return value_of(translator, copy);
}

// Emits an early return for the invocations beyond the global size, which were launched only to fill the last
// workgroups.
void skip_padding(Translator& translator) {
  const Leaves ids = read_built_in(translator, spv::BuiltIn::GlobalInvocationId);
  const Leaves offsets = read_built_in(translator, spv::BuiltIn::GlobalOffset);
  const Leaves sizes = read_built_in(translator, spv::BuiltIn::GlobalSize);
  Expr is_padding = translator.boolean(false);
  for (size_t axis = 0; axis < 3; ++axis) {
    if (translator.context.shader.module.interface.workgroup_size[axis] == 1) continue;
    is_padding = is_padding | (sizes[axis] <= ids[axis] - offsets[axis]);
  }
  translator.out.begin_if(is_padding);
  translator.out.emit_break(translator.out.function().root());
  translator.out.end();
}

}  // namespace

KernelInfo describe_kernel(Context& context, const Words& entry_point) {
  KernelInfo kernel{.name = entry_point.text(2)};
  uint64_t end = sizeof(NdRange);
  uint32_t resources = 0;
  for (const Parameter& parameter : parameters_of(context, entry_point[1])) {
    KernelArgument argument{
        .kind = kind_of(parameter), .name = context.annotations.name({parameter.id}), .image = parameter.type.image};
    if (argument.kind == Kind::value) {
      const SpvType& type = parameter.value_type();
      end = align_up<uint64_t>(end, std::min<uint32_t>(type.packed_alignment, sizeof(Bits)));
      argument.place = static_cast<uint32_t>(end);
      argument.size = static_cast<uint32_t>(type.packed_size);
      end += type.packed_size;
      if (end > kMaxArgumentBytes)
        fail("the arguments of '{}' exceed the limit of {} bytes", kernel.name, kMaxArgumentBytes - sizeof(NdRange));
    } else if (argument.kind != Kind::local) {
      argument.place = resources++;
    }
    kernel.arguments.push_back(std::move(argument));
  }
  kernel.push_constant_size = static_cast<uint32_t>(end);
  apply_notes(context, "kernel_arg_type", &KernelArgument::type_name, kernel);
  apply_notes(context, "kernel_arg_type_qual", &KernelArgument::qualifiers, kernel);
  for (const Words* mode : context.modes) {
    context.current = mode;
    if ((*mode)[0] == entry_point[1]) apply_mode(context, *mode, kernel);
  }
  return kernel;
}

void translate_kernel(Context& context, Id function, const KernelInfo& kernel) {
  const KernelShape& shape = context.progress.shape;
  Module& module = context.shader.module;
  module.interface.stage = Stage::kernel;
  module.interface.workgroup_size = kernel.required_size.value_or(shape.workgroup_size);
  context.progress.forbids_contraction = std::ranges::any_of(context.modes, [&](const Words* mode) {
    return (*mode)[0] == function && mode->as<spv::ExecutionMode>(1) == spv::ExecutionMode::ContractionOff;
  });
  const uint32_t body = translate_function(context, function);

  Builder out(kernel.name, {}, {});
  Translator translator(context, out);
  if (shape.is_padded) skip_padding(translator);
  Leaves arguments;
  const std::vector<Parameter> parameters = parameters_of(context, function);
  for (uint32_t i = 0; i < parameters.size(); ++i) {
    const KernelArgument& argument = kernel.arguments[i];
    if (argument.kind == Kind::value) {
      std::ranges::copy(fetch_value(translator, parameters[i], argument, i), std::back_inserter(arguments));
    } else if (argument.kind == Kind::local) {
      const uint32_t size = i < shape.local_sizes.size() ? shape.local_sizes[i] : 0;
      const uint32_t alignment = std::clamp(std::bit_floor(size), kVariableAlignment, kLargestTypeAlignment);
      arguments.push_back(translator.expr(
          out.address(module.add_variable({argument.name, Space::shared, size, false, {}, alignment}))));
    } else {
      arguments.push_back(bind_resource(translator, parameters[i], argument, i));
    }
  }
  translator.call(Op::call, body, arguments);
  out.emit_yield();
  module.functions.push_back(out.finish());
  context.shader.reflection.kernel = kernel;
}

}  // namespace lanewise::spirv
