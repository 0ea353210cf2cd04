// A finding is a bug that the sanitizer found in the user's shader. This file has its text, and the suppressions with
// which a user hides it.
#pragma once

#include <filesystem>

#include "spirv/read/sources.h"

namespace lanewise::sanitizer {

// Names the kinds of fault that the checking tools report. The journal holds these as numbers, so a new one goes last.
enum class Bug : uint8_t {
  data_race,
  out_of_bounds,
  uninitialised,
  inactive_lane,
  wide_shift,
  divergent_barrier,
  timeout,
  hazard,                // Two commands touch the same bytes, and nothing orders them or makes the write visible.
  invalid_pointer,       // A pointer is null, or its memory has been freed.
  misaligned_access,     // An address is not a multiple of the alignment that its access promises.
  forbidden_access,      // Read-only memory is written, or write-only memory is read.
  async_copy,            // An asynchronous copy differs between invocations, or is never awaited.
  unwritten_descriptor,  // A shader uses a descriptor that the program never wrote.
  not_uniform,           // A value that must be the same in all lanes is not.
  undefined_arithmetic,  // The result of an operation such as a division by zero is used.
  different_results,     // A store writes different values at two subgroup sizes.
  schedule_dependence,   // A result changes, or a dispatch hangs, when invocations run in another valid order.
};
inline constexpr auto kBugNames = std::to_array<std::string_view>(
    {"data race", "out of bounds", "uninitialised", "inactive lane", "over-wide shift", "divergent barrier", "timeout",
     "hazard", "invalid pointer", "misaligned access", "forbidden access", "async copy", "unwritten descriptor",
     "not uniform", "undefined arithmetic", "different results", "schedule dependence"});
static_assert(kBugNames.size() == static_cast<size_t>(Bug::schedule_dependence) + 1);
constexpr std::string_view name_of(Bug bug) { return kBugNames[static_cast<size_t>(bug)]; }

// Holds one message of a finding, with the place that it is about. ShaderInfo::at() makes one for a place in a shader,
// and at_command() makes one for a command that has no shader.
struct Diagnostic {
  Place place;
  std::string text;
  // This says which command was running, as in "dispatch 3 of entry point 'main', ...". It may be empty.
  std::string command;
  std::vector<Caller> calls;  // These lead to the place, from the innermost outwards.
  // If the place has no source line, these are a few lines of GLSL that were recovered from the SPIR-V, each with a
  // margin in which `>` marks the place.
  std::vector<std::string> excerpt;
};

// `name` is the API's name for the command, such as "vkCmdCopyBuffer". It stands where a shader's file and line would,
// so it is also what a suppression matches and what tells findings apart.
inline Diagnostic at_command(std::string name, std::string text, std::string command = {}) {
  return {{.file = std::move(name)}, std::move(text), std::move(command)};
}

// Describes one bug that was found in a shader, with its message and the number of times that it occurred.
struct Finding {
  Bug bug{};
  Diagnostic error;
  std::vector<Diagnostic> notes;
  uint64_t count = 1;
  bool is_warning = false;
  // This identifies the shader by a hash of its source or its code, to tell apart shaders whose files have the same
  // name.
  std::string origin;

  std::string_view level() const { return is_warning ? "warning" : "error"; }
  // Returns a string that is equal for all repeats of this finding, so that they can be folded into one.
  std::string identity() const;
  // Formats the finding like a compiler's diagnostic, with no line break at the end.
  std::string text() const;
};

// Names a resource for a message, as in "buffer 'data' (set 0, binding 1)".
std::string label_of(const Resource& resource);

// Replaces control characters with `?`, so that a shader's text cannot send commands to the terminal.
std::string printable(std::string_view text);

// Holds the user's list of findings to ignore. Each line of the file is `KIND: PATTERN`, where the shell pattern may
// match any of a finding's places.
class Suppressions {
 public:
  Suppressions() = default;
  explicit Suppressions(const std::filesystem::path& path);

  bool cover(const Finding& finding) const;

 private:
  // Holds one line of the suppressions file. Without a `bug`, it applies to every kind.
  struct Rule {
    std::optional<Bug> bug;
    std::string pattern;
  };

  std::vector<Rule> rules_;
};

}  // namespace lanewise::sanitizer
