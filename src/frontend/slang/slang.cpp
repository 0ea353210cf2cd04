// Compiles a source, corrects the SPIR-V, and reads it. That SPIR-V lacks some names, formats and locations that the
// source has, so they are then filled in from Slang's reflection.

#include "frontend/slang/slang.h"

#include <algorithm>

#include "frontend/slang/editor.h"
#include "frontend/slang/module.h"
#include "support/text.h"

namespace lanewise::slang {
namespace {

// Returns a parameter's type, or the type of its elements if it is an array.
Json element_type_of(const Json& parameter) {
  const Json type = parameter.value("type", Json::object());
  return type.value("kind", "") == "array" ? type.value("elementType", Json::object()) : type;
}

// Returns the format that a storage image's texel type implies, or an empty string. For example, RWTexture2D<float2>
// holds two 32-bit floats in each texel, although Slang leaves its format unknown.
std::string_view format_of(const Json& texel, ScalarType component) {
  static const std::map<std::pair<uint32_t, char>, std::string_view> kFormats = {
      {{1, 'f'}, "R32_SFLOAT"},          {{1, 'i'}, "R32_SINT"},          {{1, 'u'}, "R32_UINT"},
      {{2, 'f'}, "R32G32_SFLOAT"},       {{2, 'i'}, "R32G32_SINT"},       {{2, 'u'}, "R32G32_UINT"},
      {{4, 'f'}, "R32G32B32A32_SFLOAT"}, {{4, 'i'}, "R32G32B32A32_SINT"}, {{4, 'u'}, "R32G32B32A32_UINT"}};
  const char kind = is_float(component.type) ? 'f' : (component.is_signed ? 'i' : 'u');
  const auto found = kFormats.find({std::bit_ceil(texel.value("elementCount", 1U)), kind});
  return bit_width(component.type) == 32 && found != kFormats.end() ? found->second : "";
}

void describe_binding(BindingInfo& binding, const Json& parameter) {
  const Json type = element_type_of(parameter);
  if (type.value("baseShape", "") == "byteAddressBuffer") {
    binding.element = ScalarType();
    binding.record.reset();
  }
  if (binding.image && !binding.image->is_sampled && binding.image->format.empty() && type.contains("resultType")) {
    binding.image->format = format_of(type["resultType"], binding.image->component);
  }
}

// Turns Slang's name for a variable into the name that users know. Slang puts an entry point's parameters into a
// struct, and splits an append buffer into its elements and its counter.
std::string resource_name(const std::string& name, const Json& parameters) {
  constexpr std::string_view kOfEntryPoint = "entryPointParams.";
  if (name.starts_with(kOfEntryPoint)) return name.substr(kOfEntryPoint.size());
  const std::string whole = name.substr(0, name.find('.'));
  const bool is_split = std::any_of(parameters.begin(), parameters.end(), [&](const Json& it) {
    const std::string access = element_type_of(it).value("access", "");
    return it.value("name", "") == whole && (access == "append" || access == "consume");
  });
  if (!is_split) return name;
  return name.ends_with(".counter") ? whole + "@count" : whole;
}

void describe_resources(Shader& shader, const Json& parameters) {
  for (Resource& resource : shader.module.interface.resources) resource.name = resource_name(resource.name, parameters);
  for (BindingInfo& binding : shader.reflection.bindings) {
    if (binding.names.empty()) continue;
    std::string& name = binding.names[0];
    name = resource_name(name, parameters);
    for (const Json& parameter : parameters) {
      if (parameter.value("name", "") == name) describe_binding(binding, parameter);
    }
    if (name == "globalParams") binding.names.emplace_back("$Global");
  }
}

// Gives a fragment shader's outputs the locations that their SV_Target semantics name. Slang numbers them in the order
// of their declaration instead.
void place_targets(std::span<Port> outputs, const std::string& name, const Json& variable,
                   const Placements& placements) {
  for (const Json& field : variable.value("/type/fields"_json_pointer, Json::array())) {
    place_targets(outputs, name + '.' + field.value("name", ""), field, placements);
  }
  if (lower_case(variable.value("semanticName", "")) != "sv_target") return;
  if (placements.locations.contains(variable.value("name", ""))) return;
  uint32_t location = variable.value("semanticIndex", 0U);
  for (Port& port : outputs) {
    const bool is_element =
        variable.value("/type/kind"_json_pointer, "") == "array" && port.name.starts_with(name + '_');
    if (port.name == name || is_element) port.location = location++;
  }
}

// Renumbers the outputs so that the function's result comes before its `out` parameters, as in HLSL. Slang puts it
// after them.
void place_result_first(std::span<Port> outputs, std::string_view result) {
  std::vector<Port*> ports;
  for (Port& port : outputs) {
    if (port.built_in == BuiltIn::none) ports.push_back(&port);
  }
  std::ranges::sort(ports, {}, &Port::location);
  const auto first = std::ranges::find_if(ports, [&](const Port* port) { return port->name.starts_with(result); });
  if (first == ports.end()) return;
  const uint32_t start = (*first)->location;
  const uint32_t count = ports.back()->location + 1;
  for (Port* port : ports) port->location = (port->location + count - start) % count;
}

void describe_outputs(Interface& interface, const Json& entry_point, const Placements& placements, Language language) {
  const std::string result = "entryPointParam_" + entry_point.value("name", "");
  if (interface.stage == Stage::fragment) {
    place_targets(interface.outputs, result, entry_point.value("result", Json::object()), placements);
    for (const Json& parameter : entry_point.value("parameters", Json::array())) {
      place_targets(interface.outputs, parameter.value("name", ""), parameter, placements);
    }
  } else if (language == Language::hlsl && placements.locations.empty()) {
    place_result_first(interface.outputs, result);
  }
  for (Port& port : interface.outputs) {
    if (port.name.starts_with(result)) port.name.replace(0, result.size(), "@entryPointOutput");
  }
}

}  // namespace

Shader read(std::string_view contents, Language language, const SourceOptions& source,
            const spirv::ReadOptions& reading) {
  Compiled compiled = compile(checked_source(contents, source.path.string()), language, source);
  const Json parameters = compiled.reflection.value("parameters", Json::array());
  const std::vector<Token> tokens = tokenize(compiled.expanded);
  Editor editor(compiled.words);
  if (mentions(tokens, {"precise"})) forbid_contraction(editor);
  if (language == Language::hlsl) {
    zero_statics(editor);
    copy_aliased_arguments(editor);
  }
  compiled.words = editor.finish();
  const Placements placements(tokens);
  const SpirvModule module(compiled.words);
  number_bindings(module, parameters, placements, language);
  if (language == Language::hlsl) pack_vectors(module, placements);

  Shader shader = spirv::read(std::as_bytes(std::span(compiled.words)), reading);
  describe_resources(shader, parameters);
  for (const Json& entry_point : compiled.reflection.value("entryPoints", Json::array())) {
    describe_outputs(shader.module.interface, entry_point, placements, language);
  }
  return shader;
}

}  // namespace lanewise::slang
