// A finding is a bug that the sanitizer found in the user's shader. This file has its text, and the suppressions with
// which a user hides it.
#pragma once

#include <filesystem>

#include "spirv/read/sources.h"

namespace lanewise::sanitizer {

// Names the kinds of fault that the sanitizer reports in a shader.
enum class Bug : uint8_t {
  data_race,
  out_of_bounds,
  uninitialised,
  inactive_lane,
  wide_shift,
  divergent_barrier,
  timeout
};
inline constexpr auto kBugNames =
    std::to_array<std::string_view>({"data race", "out of bounds", "uninitialised", "inactive lane", "over-wide shift",
                                     "divergent barrier", "timeout"});
constexpr std::string_view name_of(Bug bug) { return kBugNames[static_cast<size_t>(bug)]; }

// Holds one message of a finding, with the place in the source that it is about.
struct Diagnostic {
  Place place;
  std::string text;
};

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
