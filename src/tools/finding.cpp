#include "tools/finding.h"

#include <fmt/ranges.h>
#include <fnmatch.h>

#include <clocale>
#include <set>
#include <sstream>

#include "passes/stage_lowering.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace lanewise::sanitizer {
namespace {

constexpr size_t kLongestQuote = 200;

// Shortens a long source line for quoting, without cutting a UTF-8 character in two.
std::string_view quote_from(std::string_view line) {
  const auto is_continuation = [](char byte) { return (static_cast<uint8_t>(byte) & 0xc0) == 0x80; };
  size_t end = std::min(line.size(), kLongestQuote);
  while (end != 0 && end < line.size() && is_continuation(line[end])) --end;
  return line.substr(0, end);
}

std::string message_at(const Place& place, std::string_view level, std::string_view message) {
  std::string text = printable(fmt::format("{}: {}: {}", place.label(), level, message));
  if (place.text.empty()) return text;
  return fmt::format("{}\n{:5} | {}", text, place.line, printable(quote_from(place.text)));
}

// A note leaves out the excerpt and the command if they are the same as those of its error, which is `seen`.
std::string text_of(const Diagnostic& diagnostic, std::string_view level, const Diagnostic& seen = {}) {
  std::string text = message_at(diagnostic.place, level, diagnostic.text);
  if (diagnostic.excerpt != seen.excerpt) {
    for (const std::string& line : diagnostic.excerpt) text += "\n    " + printable(quote_from(line));
  }
  for (const Caller& call : diagnostic.calls)
    text += "\n      in " + printable(fmt::format("'{}', called from {}", call.callee, call.place.label()));
  if (!diagnostic.command.empty() && diagnostic.command != seen.command)
    text += "\n      in " + printable(diagnostic.command);
  return text;
}

// An exact match is tried first, so that a place copied from a finding matches even if its path has brackets in it. The
// pattern is matched in a UTF-8 locale, since in the program's own locale `?` and brackets might take an accented
// letter for several characters.
bool matches_pattern(const std::string& pattern, const std::string& text) {
  if (pattern == text) return true;
  static auto* const kUtf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  auto* const programs = uselocale(kUtf8);
  const bool matches = fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
  uselocale(programs);
  return matches;
}

}  // namespace

std::string label_of(const Resource& resource) {
  // The inputs of a stage are only read, and never out of bounds, so no finding names one.
  if (resource.set == kSetOfPorts)
    return resource.name.empty() ? "an output" : fmt::format("output '{}'", resource.name);
  const std::string name = resource.name.empty() ? "" : fmt::format(" '{}'", resource.name);
  return fmt::format("{}{} (set {}, binding {})", name_of(resource.kind), name, resource.set, resource.binding);
}

std::string printable(std::string_view text) {
  std::string plain(text);
  std::ranges::replace_if(plain, [](unsigned char it) { return (it < ' ' && it != '\t') || it == '\x7f'; }, '?');
  return plain;
}

// The places go in a sorted set, so that a race has the same identity whichever of its two accesses came second.
std::string Finding::identity() const {
  std::set places = {error.place.label()};
  if ((bug == Bug::data_race || bug == Bug::hazard) && !notes.empty()) places.insert(notes[0].place.label());
  return fmt::format("{} {} {} {}", level(), name_of(bug), origin, fmt::join(places, " "));
}

std::string Finding::text() const {
  // The message for an over-wide shift also says "inactive lane", because both bugs come from assuming a subgroup size.
  const std::string kind = bug == Bug::wide_shift ? "inactive lane: over-wide shift" : std::string(name_of(bug));
  const std::string repeats = count > 1 ? fmt::format(" [{} times]", count) : "";
  Diagnostic heading = error;
  heading.text = fmt::format("{}: {}{}", kind, error.text, repeats);
  std::string text = text_of(heading, level());
  for (const Diagnostic& note : notes) text += '\n' + text_of(note, "note", error);
  if (error.place.line == 0 && error.place.byte != 0)
    text += "\nnote: for lines, compile the shader with debug information (-g); spirv-dis --raw-id shows the ids";
  return text;
}

Suppressions::Suppressions(const std::filesystem::path& path) {
  std::istringstream text(read_text(path));
  uint32_t number = 0;
  for (std::string line; std::getline(text, line);) {
    ++number;
    line = std::string(trim(line));
    if (line.empty() || line.starts_with('#')) continue;
    const size_t colon = line.find(':');
    const std::string kind = lower_case(trim(line.substr(0, colon)));
    const auto* found = std::ranges::find(kBugNames, kind);
    if (colon == std::string::npos || (found == kBugNames.end() && kind != "*")) {
      fail("{}:{}: a suppression is KIND: PLACE, and the kinds are *, {}", path.string(), number,
           fmt::join(kBugNames, ", "));
    }
    rules_.push_back({kind == "*" ? std::nullopt : std::optional(static_cast<Bug>(found - kBugNames.begin())),
                      std::string(trim(line.substr(colon + 1)))});
  }
}

bool Suppressions::cover(const Finding& finding) const {
  return std::ranges::any_of(rules_, [&](const Rule& rule) {
    const auto matches = [&](const Diagnostic& it) { return matches_pattern(rule.pattern, it.place.label()); };
    const bool is_of_kind = rule.bug.value_or(finding.bug) == finding.bug ||
                            (rule.bug == Bug::inactive_lane && finding.bug == Bug::wide_shift);
    return is_of_kind && (matches(finding.error) || std::ranges::any_of(finding.notes, matches));
  });
}

}  // namespace lanewise::sanitizer
