// Has the helpers that several subcommands share.

#include "cli/commands.h"

#include <algorithm>
#include <cstdio>
#include <iostream>

#include "cli/data/array.h"
#include "frontend/latte/container.h"
#include "support/error.h"
#include "support/error_place.h"

namespace lanewise::cli {
namespace {

int report(Exit status, const char* prefix, const std::exception& error) noexcept {
  std::fprintf(stderr, "lanewise: %s%s\n", prefix, error.what());
  return static_cast<int>(status);
}

}  // namespace

int status_of(const std::function<Exit()>& command) noexcept {
  try {
    return static_cast<int>(command());
  } catch (const InputError& error) {
    return report(Exit::bad_input, "", error);
  } catch (const InternalError& error) {
    return report(Exit::failed, "internal error: ", error);
  } catch (const std::exception& error) {
    return report(Exit::failed, "", error);
  }
}

Triple parse_triple(const std::string& text, std::string_view option) {
  const std::vector<std::string_view> fields = split(text, ',');
  Triple triple = {1, 1, 1};
  if (fields.empty() || fields.size() > triple.size()) fail("{} is '{}'; it must be X, X,Y or X,Y,Z", option, text);
  with_place(option, [&] {
    for (size_t i = 0; i < fields.size(); ++i) triple[i] = static_cast<uint32_t>(parse_value({Type::i32}, fields[i]));
  });
  return triple;
}

NdRange range_of(const RunOptions& options, const Triple& workgroups, const Triple& workgroup_size) {
  NdRange range{.dimensions = static_cast<uint32_t>(split(options.workgroups, ',').size())};
  for (uint32_t axis = 0; axis < 3; ++axis) {
    range.size[axis] = uint64_t{workgroups[axis]} * workgroup_size[axis];
    if (workgroup_size[axis] != 1) range.dimensions = std::max(range.dimensions, axis + 1);
  }
  return range;
}

Assignment::Assignment(const std::string& text, std::string_view option) {
  const size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos) fail("{} '{}' is not NAME=VALUE", option, text);
  name = text.substr(0, equals);
  value = text.substr(equals + 1);
}

void write_standard_output(std::string_view text) {
  if (!(std::cout << text << std::flush)) fail("cannot write to the standard output");
}

std::optional<latte::ProgramKind> latte_kind_of(std::string_view stage) {
  const auto* found = std::ranges::find(latte::kProgramKindNames, stage == "fragment" ? "pixel" : stage);
  if (found == latte::kProgramKindNames.end()) return std::nullopt;
  return static_cast<latte::ProgramKind>(found - latte::kProgramKindNames.begin());
}

}  // namespace lanewise::cli
