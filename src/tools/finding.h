#pragma once

#include <filesystem>

#include "spirv/read/sources.h"

namespace lanewise::sanitizer {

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

struct Remark {
  Place place;
  std::string text;
};

struct Finding {
  Bug bug{};
  Remark error;
  std::vector<Remark> notes;
  uint64_t count = 1;
  bool is_warning = false;
  std::string origin;  // tells apart shaders whose files have one name

  std::string_view level() const { return is_warning ? "warning" : "error"; }
  // The same for its repeats.
  std::string identity() const;
  // As a compiler would say it, with no line break at the end.
  std::string text() const;
};

// "buffer 'data' (set 0, binding 1)"
std::string label_of(const Resource& resource);

// Control characters become `?`, so that a shader's text cannot drive the terminal.
std::string printable(std::string_view text);

// Lines of `KIND: PATTERN`. The pattern is a shell's, and is for any of a finding's places.
class Suppressions {
 public:
  Suppressions() = default;
  explicit Suppressions(const std::filesystem::path& path);

  bool cover(const Finding& finding) const;

 private:
  struct Rule {
    std::optional<Bug> bug;
    std::string pattern;
  };

  std::vector<Rule> rules_;
};

}  // namespace lanewise::sanitizer
