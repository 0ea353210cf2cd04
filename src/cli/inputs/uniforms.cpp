#include "cli/inputs/uniforms.h"

#include <algorithm>
#include <cstring>
#include <map>

#include "support/error.h"

namespace lanewise::cli {
namespace {

std::string_view without_index(std::string_view name) {
  return name.ends_with(']') ? name.substr(0, name.rfind('[')) : name;
}

void write(Array& array, const BlockMember& member, uint32_t scalar, Bits bits) {
  const size_t offset = member.offset_of(scalar);
  if (offset + byte_size(member.scalar.type) > array.bytes.size()) fail("it lies outside its buffer");
  std::memcpy(&array.bytes[offset], &bits, byte_size(member.scalar.type));
}

}  // namespace

Array initial_uniforms(const BindingInfo& block) {
  Array array{std::string(block.fixed_size, '\0'), block.element};
  for (const BlockMember& member : block.members) {
    for (uint32_t i = 0; i < member.initial.size(); ++i) write(array, member, i, member.initial[i]);
  }
  return array;
}

// One stage may declare the uniform as `colour`, and another inside a named block, as `block.colour`. Both must be set,
// so a name with one extra prefix ranks the same as an exact match. A name with more prefixes, such as
// `block.light.colour`, is returned only if no name with fewer matches.
std::vector<Uniform> find_uniforms(std::span<const BindingInfo> blocks, std::string_view name) {
  std::map<std::ptrdiff_t, std::vector<Uniform>> by_depth;
  for (const BindingInfo& block : blocks) {
    std::map<std::ptrdiff_t, const BlockMember*> own;
    for (const BlockMember& member : block.members) {
      const std::string wanted(member.count != 0 ? without_index(name) : name);
      if (member.name != wanted && !member.name.ends_with('.' + wanted)) continue;
      own.try_emplace(std::ranges::count(member.name, '.') - std::ranges::count(wanted, '.'), &member);
    }
    if (!own.empty())
      by_depth[std::max<std::ptrdiff_t>(own.begin()->first, 1)].push_back({&block, own.begin()->second});
  }
  return by_depth.empty() ? std::vector<Uniform>() : by_depth.begin()->second;
}

void set_uniform(Array& bytes, const BlockMember& member, const Assignment& assignment) {
  const std::string_view name = assignment.name;
  const std::string_view index = member.count != 0 ? name.substr(without_index(name).size()) : "";
  const uint64_t element = index.empty() ? 0 : parse_value({Type::i32}, index.substr(1, index.size() - 2));
  const std::vector<std::string_view> values = split_values(assignment.value);
  const uint32_t each = member.rows * member.columns;
  if (values.empty() || values.size() % each != 0 || (member.count == 0 && values.size() != each))
    fail("it has {} values{}, not {}", each, member.count != 0 ? " in each element" : "", values.size());
  if ((element * each) + values.size() > member.scalar_count()) fail("it has only {} elements", member.count);
  for (uint32_t i = 0; i < values.size(); ++i)
    write(bytes, member, static_cast<uint32_t>(element * each) + i, parse_value(member.scalar, values[i]));
}

}  // namespace lanewise::cli
