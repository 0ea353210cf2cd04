// Checks the rules of the IR, with one function for each rule. Builder already guarantees that regions nest properly
// and end in terminators, so that is not checked here.

#include "ir/validate.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "ir/evaluate.h"
#include "ir/image.h"
#include "ir/limits.h"

namespace lanewise {
namespace {

using Problem = std::optional<std::string>;

// Refers to the instruction that a validation rule checks, and to its surroundings.
struct Subject {
  const Module& module;
  size_t function_index;
  const Function& function;
  const Instruction& instruction;
};

std::string list(std::span<const Type> types) {
  std::vector<std::string_view> names;
  for (const Type type : types) names.push_back(name_of(type));
  return fmt::format("({})", fmt::join(names, " "));
}

Problem expect_types(std::span<const Type> actual, std::span<const Type> expected) {
  if (std::ranges::equal(actual, expected)) return std::nullopt;
  return fmt::format("has {} where {} is needed", list(actual), list(expected));
}

Problem operands_are_in_scope(const Subject& s) {
  for (size_t i = 0; i < s.instruction.operands.size(); ++i) {
    const Value operand = s.instruction.operands[i];
    if (!s.function.is_in_scope(operand, s.instruction.position)) return fmt::format("operand {} is out of scope", i);
    const std::optional<uint32_t> variable = s.function.variable(operand);
    if (variable && *variable >= s.module.variables.size()) return "names an unknown variable";
  }
  return std::nullopt;
}

Problem index_is_in_range(const Subject& s) {
  const uint32_t index = s.instruction.attributes.index;
  const auto below = [&](size_t limit) -> Problem {
    if (index < limit) return std::nullopt;
    return fmt::format("has index {}, which is not below {}", index, limit);
  };
  switch (s.instruction.op) {
    case Op::call:
    case Op::call_pure: return below(s.function_index);
    case Op::points_into: return below(static_cast<size_t>(Space::generic));
    case Op::local_id:
    case Op::workgroup_id:
    case Op::workgroup_count: return below(3);
    case Op::buffer:
    case Op::buffer_size: return below(s.module.interface.resources.size());
    case Op::print: return below(s.module.interface.messages.size());
    case Op::image_size: return below(static_cast<size_t>(ImageSize::channel_type) + 1);
    case Op::input:
    case Op::input_at: return below(s.module.interface.inputs.size() * kPortComponents);
    case Op::output: return below(s.module.interface.outputs.size() * kPortComponents);
    case Op::derivative: return below(static_cast<size_t>(Derivative::coarse_y) + 1);
    case Op::image_sample:
    case Op::image_sample_quad:
    case Op::image_sample_gradients:
    case Op::image_level:
    case Op::image_gather: return below(SampleMode::kCount);
    case Op::ballot: return below(kMaxSubgroupSize / 32);
    case Op::reduce_cluster: return std::has_single_bit(index) ? Problem() : "has a size that is not a power of two";
    default: return std::nullopt;
  }
}

Problem image_types_match(Op op, std::span<const Type> operands, std::span<const Type> results) {
  using enum Type;
  const std::span<const Type> with_colour = op == Op::image_store ? operands : results;
  const std::vector colour(4, !with_colour.empty() && with_colour.back() == i32 ? i32 : f32);
  std::vector wanted_operands = {ptr, i32, i32, i32, i32, i32};
  std::vector wanted_results = op == Op::image_texel ? std::vector{ptr, i32, i1} : colour;
  if (op == Op::image_store) {
    wanted_operands.insert(wanted_operands.end(), colour.begin(), colour.end());
    wanted_results.clear();
  }
  if (has(op, Property::indexed)) wanted_operands = {ptr, ptr, f32, f32, f32, f32, f32, f32, i32, i32, i32};
  if (op == Op::image_sample_gradients) wanted_operands.insert(wanted_operands.end(), 6, f32);
  if (op == Op::image_level) {
    wanted_operands.resize(5);
    wanted_results = {f32, f32};
  }
  if (Problem problem = expect_types(operands, wanted_operands)) return problem;
  return expect_types(results, wanted_results);
}

Problem types_match(const Subject& s) {
  const auto& [module, function_index, function, instruction] = s;
  if (!info(instruction.op).signature.is_special()) return check_types(function, instruction);
  const std::vector<Type> operands = function.types(instruction.operands);
  if (has(instruction.op, Property::image))
    return image_types_match(instruction.op, operands, function.types(instruction.results));
  switch (instruction.op) {
    case Op::if_: return expect_types(operands, std::array{Type::i1});
    case Op::break_: return expect_types(operands, function.types(function[instruction.target].results));
    case Op::continue_:
      if (function[instruction.parent].op != Op::loop) return "does not end a loop's body";
      return expect_types(operands, function.types(function[instruction.parent].parameters));
    case Op::print:
      if (!instruction.results.empty()) return "has a result";
      return expect_types(operands, module.interface.messages[instruction.attributes.index].operands);
    case Op::trace:
      if (operands.size() < 2 || operands.size() > 2 + kMaxAccessValues) return "has the wrong number of operands";
      return expect_types(std::span(operands).first(2), std::array{Type::ptr, Type::i32});
    case Op::call:
    case Op::call_pure: {
      const Function& callee = module.functions[instruction.attributes.index];
      if (Problem problem = expect_types(operands, callee.types(callee.root().parameters))) return problem;
      return expect_types(function.types(instruction.results), callee.types(callee.root().results));
    }
    default: return std::nullopt;
  }
}

Problem break_leaves_an_enclosing_construct(const Subject& s) {
  if (s.instruction.op != Op::break_) return std::nullopt;
  if (s.function[s.instruction.target].contents().contains(s.instruction.position)) return std::nullopt;
  return "names a construct that does not enclose it";
}

Problem access_suits_its_space(const Subject& s) {
  const Instruction& access = s.instruction;
  if (!has(access.op, Property::access)) return std::nullopt;
  const Space space = access.attributes.space;
  if (Function::access_count(access) > kMaxAccessValues) return "moves too many values";
  if (access.attributes.displacement >= kMaxBufferBytes) return "has a displacement past any buffer's end";
  if (space == Space::constant && has(access.op, Property::writes)) return "writes constant memory";
  if (const std::optional<uint32_t> variable = s.function.variable(access.base())) {
    if (space != Space::generic && s.module.variables[*variable].space != space)
      return "is not in its variable's space";
  }
  if (has(access.op, Property::atomic)) {
    const Type type = s.function.access_type(access);
    if (space == Space::private_) return "is in private memory";
    if (bit_width(type) < 32 || type == Type::ptr) return fmt::format("is not defined on {}", name_of(type));
  }
  return std::nullopt;
}

Problem suits_the_stage(const Subject& s) {
  const Instruction& it = s.instruction;
  const Interface& interface = s.module.interface;
  // Operations that take gradients across a quad are allowed in compute shaders too, because they remain when a
  // fragment shader is lowered to one.
  const bool samples_by_quad = it.op == Op::image_sample_quad || it.op == Op::image_level;
  const bool needs_fragments =
      it.op == Op::derivative || it.op == Op::demote || it.op == Op::is_helper || it.op == Op::input_at;
  if (!interface.is_rasterized() && (needs_fragments || (samples_by_quad && interface.stage != Stage::compute)))
    return "is only for fragment shaders";
  if (!interface.is_graphics()) return std::nullopt;
  const bool is_shared = has(it.op, Property::access) && it.attributes.space == Space::shared;
  const bool waits = it.op == Op::barrier && it.attributes.scope > Scope::subgroup;
  constexpr std::array kOfWorkgroups = {Op::local_index, Op::local_id, Op::subgroup_id, Op::workgroup_id,
                                        Op::workgroup_count};
  if (is_shared || waits || std::ranges::count(kOfWorkgroups, it.op) != 0)
    return "needs a workgroup, which this stage lacks";
  const bool is_input = it.op == Op::input || it.op == Op::input_at;
  if (!is_input && it.op != Op::output) return std::nullopt;
  const PortComponent at = PortComponent::from(it.attributes.index);
  const Port& port = (is_input ? interface.inputs : interface.outputs)[at.port];
  if (at.component >= port.components) return fmt::format("names a component that '{}' lacks", port.name);
  return expect_types(std::array{s.function.type(is_input ? it.result() : it.operands[0])}, std::array{port.type});
}

bool widths_suit_conversion(Op op, Type from, Type to) {
  switch (op) {
    case Op::zext:
    case Op::sext: return bit_width(from) < bit_width(to);
    case Op::itrunc: return bit_width(from) > bit_width(to);
    case Op::fconvert: return from != to;
    case Op::bitcast: return bit_width(from) == bit_width(to);
    default: return true;
  }
}

// The order matters, because each rule assumes that the instruction has passed the rules before it.
constexpr std::array kRules = {operands_are_in_scope, index_is_in_range,      break_leaves_an_enclosing_construct,
                               types_match,           access_suits_its_space, suits_the_stage};

Problem check_ports(const Interface& interface, std::span<const Port> ports, BuiltInSet allowed,
                    std::string_view kind) {
  for (const Port& port : ports) {
    if (!interface.is_graphics() || (port.built_in != BuiltIn::none && !allowed.contains(port.built_in)))
      return fmt::format("this stage cannot have the {} '{}'", kind, port.name);
    const bool fits = port.components != 0 && uint64_t{port.first_component} + port.components <= kPortComponents;
    if (!fits || (port.type != Type::f32 && port.type != Type::i32))
      return fmt::format("'{}' is not up to four f32 or i32 at one location", port.name);
  }
  return std::nullopt;
}

Problem check_interface(const Module& module) {
  if (module.functions.empty()) return "there is no function";
  const auto [x, y, z] = module.interface.workgroup_size;
  const auto [smallest, largest] = std::minmax({x, y, z});
  if (smallest == 0 || largest > kMaxInvocations || module.interface.invocations() > kMaxInvocations) {
    return fmt::format("the workgroup is {}x{}x{}; it must have 1 to {} invocations", x, y, z, kMaxInvocations);
  }
  const StageInfo& stage = kStageInfo[module.interface.stage];
  if (Problem problem = check_ports(module.interface, module.interface.inputs, stage.inputs, "input")) return problem;
  if (Problem problem = check_ports(module.interface, module.interface.outputs, stage.outputs, "output"))
    return problem;
  for (const Variable& variable : module.variables) {
    if (variable.space == Space::buffer) return fmt::format("variable '{}' is in buffer space", variable.name);
    if (variable.contents.size() != (variable.space == Space::constant ? variable.size : 0)) {
      return fmt::format("the contents of '{}' do not suit its size and space", variable.name);
    }
    if (!std::has_single_bit(variable.alignment) || variable.alignment > kMaxAlignment) {
      return fmt::format("the alignment of '{}' is not a power of two up to {}", variable.name, kMaxAlignment);
    }
    uint64_t end = 0;
    for (const auto& [offset, other] : variable.references) {
      const bool is_constant = other < module.variables.size() && module.variables[other].space == Space::constant;
      if (!is_constant || std::exchange(end, uint64_t{offset} + sizeof(Bits)) > offset ||
          end > variable.contents.size()) {
        return fmt::format("'{}' holds an address that is misplaced, or not that of a constant", variable.name);
      }
    }
  }
  return std::nullopt;
}

}  // namespace

Problem check_types(const Function& function, const Instruction& instruction) {
  const Signature& signature = info(instruction.op).signature;
  const std::vector<Type> operands = function.types(instruction.operands);
  const std::vector<Type> results = function.types(instruction.results);
  if (!signature.accepts(operands, results)) {
    return fmt::format("has {} -> {} where {} is needed", list(operands), list(results), signature.text);
  }
  if (has(instruction.op, Property::arithmetic) && !widths_suit_conversion(instruction.op, operands[0], results[0])) {
    return fmt::format("cannot turn {} into {}", name_of(operands[0]), name_of(results[0]));
  }
  if (has(instruction.op, Property::combines) && !identity_of(instruction.attributes.combiner, results[0])) {
    return fmt::format("cannot combine {} by {}", name_of(results[0]), name_of(instruction.attributes.combiner));
  }
  return std::nullopt;
}

std::optional<Violation> validate(const Module& module) {
  if (const Problem problem = check_interface(module)) return Violation{.cause = *problem};
  for (size_t index = 0; index < module.functions.size(); ++index) {
    const Function& function = module.functions[index];
    for (const Instruction& instruction : function) {
      for (const auto rule : kRules) {
        if (const Problem problem = rule({module, index, function, instruction})) {
          return Violation{instruction.location,
                           fmt::format("in '{}', {} {}", function.name(), name_of(instruction.op), *problem)};
        }
      }
    }
  }
  return std::nullopt;
}

}  // namespace lanewise
