#include <fmt/format.h>

#include <cmath>
#include <unordered_map>

#include "ir/text.h"
#include "support/bits.h"

namespace lanewise {
namespace {

// Escapes control characters, so that the result is one line whatever the text holds.
std::string quote(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    result += byte < ' ' || c == '"' || c == '\\' ? fmt::format("\\{:02x}", byte) : std::string(1, c);
  }
  return result + '"';
}

std::string format_constant(Type type, Bits bits) {
  if (type == Type::i1) return bits != 0 ? "true" : "false";
  std::string text;
  if (!is_float(type)) {
    text = fmt::to_string(sign_extend(bits, bit_width(type)));
  } else if (std::isfinite(to_double(type, bits))) {
    text = format_float(type, bits);
    if (text.find_first_of(".e") == std::string::npos) text += ".0";
  } else {
    return fmt::format("{:#x}:{}", bits, name_of(type));
  }
  return type == Type::i32 || type == Type::f32 ? text : fmt::format("{}:{}", text, name_of(type));
}

std::string format_modifiers(const Instruction& instruction) {
  const Attributes& attributes = instruction.attributes;
  std::string text;
  const auto add = [&](bool present, std::string_view word) {
    if (present) text += fmt::format(".{}", word);
  };
  add(has(instruction.op, Property::combines), name_of(attributes.combiner));
  add(has(instruction.op, Property::access), kSpaceNames[static_cast<size_t>(attributes.space)]);
  add(has(instruction.op, Property::atomic), kScopeNames[static_cast<size_t>(attributes.scope)]);
  add(has(instruction.op, Property::atomic), kOrderingNames[static_cast<size_t>(attributes.ordering)]);
  add(attributes.unrolling != Unrolling::unspecified, kUnrollingNames[static_cast<size_t>(attributes.unrolling)]);
  if (attributes.alignment != 0) text += fmt::format(".align{}", attributes.alignment);
  add(attributes.exact, "exact");
  add(attributes.is_volatile, "volatile");
  add(attributes.read_only, "read_only");
  add(attributes.is_trusted, "trusted");
  return text;
}

// Numbers things in the order in which they are first printed, so that equal programs print alike.
class Numbering {
 public:
  size_t operator()(uint32_t key) {
    const auto [entry, is_new] = numbers_.try_emplace(key, keys_.size());
    if (is_new) keys_.push_back(key);
    return entry->second;
  }
  const std::vector<uint32_t>& keys() const { return keys_; }

 private:
  std::unordered_map<uint32_t, size_t> numbers_;
  std::vector<uint32_t> keys_;
};

class FunctionPrinter {
 public:
  FunctionPrinter(const Function& function, Numbering& variables) : function_(function), variables_(variables) {}

  std::string print() {
    const Instruction& root = function_.root();
    text_ = fmt::format("\nfunction {} ({})", quote(function_.name()), list(root.parameters, &FunctionPrinter::define));
    if (!root.results.empty()) text_ += " -> " + list(root.results, &FunctionPrinter::type);
    text_ += " {\n";
    print_region(root.body(), 1);
    return text_ + "}\n";
  }

 private:
  std::string type(Value value) { return std::string(name_of(function_.type(value))); }
  std::string define(Value value) { return fmt::format("%{}: {}", values_(index_of(value)), type(value)); }

  std::string use(Value value) {
    if (const auto bits = function_.constant(value)) return format_constant(function_.type(value), *bits);
    if (const auto variable = function_.variable(value)) return fmt::format("@{}", variables_(*variable));
    return fmt::format("%{}", values_(index_of(value)));
  }

  template <class Values>
  std::string list(const Values& values, std::string (FunctionPrinter::*format)(Value)) {
    std::string text;
    for (const Value value : values) text += (text.empty() ? "" : ", ") + (this->*format)(value);
    return text;
  }

  bool is_yield(const Instruction& jump) const {
    return jump.op == Op::break_ && jump.target == jump.parent && jump.target != 0;
  }

  std::string head(const Instruction& instruction) {
    if (instruction.op == Op::break_) {
      if (instruction.target == 0) return "return";
      return is_yield(instruction) ? "yield" : fmt::format("break ^{}", labels_(instruction.target));
    }
    std::string text = fmt::format("{}{}", name_of(instruction.op), format_modifiers(instruction));
    if (has(instruction.op, Property::indexed)) text += fmt::format(" #{}", instruction.attributes.index);
    if (!has(instruction.op, Property::construct)) return text;
    for (const Instruction* jump : function_.breaks_to(instruction)) {
      if (!is_yield(*jump)) return fmt::format("{} ^{}", text, labels_(instruction.position));
    }
    return text;
  }

  std::string operands(const Instruction& instruction) {
    if (instruction.operands.empty()) return "";
    if (instruction.op != Op::loop) return " " + list(instruction.operands, &FunctionPrinter::use);
    std::string text;
    for (size_t i = 0; i < instruction.operands.size(); ++i) {
      text += i == 0 ? " (" : ", ";
      text += define(instruction.parameters[i]) + " = ";
      text += use(instruction.operands[i]);
    }
    return text + ")";
  }

  void print_instruction(const Instruction& instruction, size_t depth) {
    const std::string indent(2 * depth, ' ');
    text_ += indent;
    if (!instruction.results.empty()) text_ += list(instruction.results, &FunctionPrinter::define) + " = ";
    text_ += head(instruction);
    text_ += operands(instruction);
    if (instruction.attributes.displacement != 0) text_ += fmt::format(" + {}", instruction.attributes.displacement);
    if (const Location& at = instruction.location; at.line != 0) text_ += fmt::format(" at {}:{}", at.file, at.line);
    if (!has(instruction.op, Property::construct)) {
      text_ += '\n';
      return;
    }
    text_ += " {\n";
    print_region(instruction.body(), depth + 1);
    if (instruction.op == Op::if_) {
      const Instruction& first = function_[instruction.else_begin];
      if (!first.breaks_to(instruction) || !first.operands.empty()) {
        text_ += indent + "} else {\n";
        print_region(instruction.else_body(), depth + 1);
      }
    }
    text_ += indent + "}\n";
  }

  void print_region(Region region, size_t depth) {
    for (const Instruction& instruction : function_.children(region)) print_instruction(instruction, depth);
  }

  const Function& function_;
  Numbering& variables_;
  Numbering values_;
  Numbering labels_;
  std::string text_;
};

std::string print_port(std::string_view direction, const Port& port) {
  return fmt::format("{} {} {} {} component {} count {} {}{} {} {}\n", direction, quote(port.name),
                     kBuiltInNames[static_cast<size_t>(port.built_in)], port.location, port.first_component,
                     port.components, port.is_signed ? "signed " : "", name_of(port.type),
                     kInterpolationNames[static_cast<size_t>(port.interpolation)],
                     kSamplePointNames[static_cast<size_t>(port.sample_point)]);
}

std::string print_interface(const Interface& interface) {
  const auto [x, y, z] = interface.workgroup_size;
  const std::string origin = interface.lowered_from ? fmt::format(" from {}", name_of(*interface.lowered_from)) : "";
  std::string text = fmt::format("stage {} {} {} {}{}\n", name_of(interface.stage), x, y, z, origin);
  for (const Resource& resource : interface.resources) {
    text += fmt::format("resource {} set {} binding {} count {} {}\n", quote(resource.name), resource.set,
                        resource.binding, resource.count, name_of(resource.kind));
  }
  for (const Port& port : interface.inputs) text += print_port("input", port);
  for (const Port& port : interface.outputs) text += print_port("output", port);
  for (const Message& message : interface.messages) {
    text += fmt::format("{} {}", kMessageKindNames[static_cast<size_t>(message.kind)], quote(message.format));
    for (const Type type : message.operands) text += fmt::format(" {}", name_of(type));
    text += '\n';
  }
  return text;
}

std::string print_variable(size_t number, const Variable& variable, Numbering& variables) {
  std::string text =
      fmt::format("variable @{} {} {} {}", number, quote(variable.name),
                  variable.is_local ? "local" : kSpaceNames[static_cast<size_t>(variable.space)], variable.size);
  if (variable.alignment != kVariableAlignment) text += fmt::format(" align {}", variable.alignment);
  for (const auto& [offset, other] : variable.references) text += fmt::format(" at {} @{}", offset, variables(other));
  for (const uint8_t byte : variable.contents) text += fmt::format(" {}", byte);
  return text + '\n';
}

}  // namespace

std::string print_module(const Module& module) {
  Numbering variables;
  std::string functions;
  for (const Function& function : module.functions) functions += FunctionPrinter(function, variables).print();

  std::string text = print_interface(module.interface);
  for (const std::string& file : module.files) text += fmt::format("file {}\n", quote(file));
  for (size_t i = 0; i < variables.keys().size(); ++i)
    text += print_variable(i, module.variables[variables.keys()[i]], variables);
  return text + functions;
}

}  // namespace lanewise
