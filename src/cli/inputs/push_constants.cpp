#include "cli/inputs/push_constants.h"

#include <algorithm>
#include <cstring>
#include <set>

#include "cli/data/array.h"
#include "ir/limits.h"
#include "support/error.h"
#include "support/error_place.h"

namespace lanewise::cli {
namespace {

void set_push_constant(std::span<std::byte> bytes, const PushConstant& constant, std::string_view text) {
  const std::vector<std::string_view> values = split_values(text);
  if (values.size() != constant.scalars.size())
    fail("it has {} values, not {}", constant.scalars.size(), values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    const auto& [type, offset] = constant.scalars[i];
    const Bits bits = parse_value(type, values[i]);
    std::memcpy(&bytes[offset], &bits, byte_size(type.type));
  }
}

// Returns the last stage's push constants, followed by those that only the first stage declares.
std::vector<PushConstant> declared_by(std::span<const Shader> stages) {
  std::vector<PushConstant> constants = stages.back().reflection.push_constants;
  for (const PushConstant& constant : stages.front().reflection.push_constants) {
    if (stages.size() > 1 && std::ranges::count(constants, constant.name, &PushConstant::name) == 0)
      constants.push_back(constant);
  }
  return constants;
}

bool reads_push_constants(const Shader& stage) {
  return std::ranges::any_of(stage.module.functions, [](const Function& function) {
    return std::ranges::find(function, Op::push_constants, &Instruction::op) != function.end();
  });
}

}  // namespace

std::string name_of(const PushConstant& constant) {
  return constant.name.empty() && !constant.scalars.empty() ? std::to_string(constant.scalars[0].offset)
                                                            : constant.name;
}

std::vector<std::byte> make_push_constants(std::span<const Shader> stages, std::span<const std::string> assignments) {
  const std::string& shader_name = stages.back().module.name;
  const std::vector<PushConstant> constants = declared_by(stages);
  std::vector<std::byte> bytes(kMaxArgumentBytes);
  std::set<const PushConstant*> given;
  for (const std::string& text : assignments) {
    const Assignment assignment(text, "--push");
    const auto found = std::ranges::find_if(constants, [&](const PushConstant& constant) {
      return assignment.name == constant.name || assignment.name == name_of(PushConstant{"", constant.scalars});
    });
    with_place(fmt::format("{}: push constant '{}'", shader_name, assignment.name), [&] {
      if (found == constants.end()) fail("there is none of that name or offset");
      if (!given.insert(&*found).second) fail("it is given twice");
      set_push_constant(bytes, *found, assignment.value);
    });
  }
  for (const PushConstant& constant : constants) {
    if (given.contains(&constant) || std::ranges::none_of(stages, reads_push_constants)) continue;
    fail("{0}: push constant '{1}' is missing; give it with --push {1}=VALUE", shader_name, name_of(constant));
  }
  return bytes;
}

}  // namespace lanewise::cli
