#include "sanitizer/finding.h"

#include <fmt/ranges.h>
#include <fnmatch.h>

#include <set>
#include <sstream>

#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace lanewise::sanitizer {
namespace {

constexpr size_t kLongestQuote = 200;

std::string text_of(const Remark& remark, std::string_view level) {
  std::string text = printable(fmt::format("{}: {}: {}", remark.place.label(), level, remark.text));
  if (remark.place.text.empty()) return text;
  return fmt::format("{}\n{:5} | {}", text, remark.place.line, printable(remark.place.text.substr(0, kLongestQuote)));
}

std::string trimmed(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r";
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return std::string(text.substr(0, text.find_last_not_of(kBlanks) + 1));
}

}  // namespace

std::string label_of(const Resource& resource) {
  const std::string name = resource.name.empty() ? "" : fmt::format(" '{}'", resource.name);
  return fmt::format("{}{} (set {}, binding {})", name_of(resource.kind), name, resource.set, resource.binding);
}

std::string printable(std::string_view text) {
  std::string plain(text);
  std::ranges::replace_if(plain, [](unsigned char it) { return (it < ' ' && it != '\t') || it == '\x7f'; }, '?');
  return plain;
}

// A race is one bug, whichever side came second.
std::string Finding::identity() const {
  std::set places = {error.place.label()};
  if (bug == Bug::data_race && !notes.empty()) places.insert(notes[0].place.label());
  return fmt::format("{} {}", name_of(bug), fmt::join(places, " "));
}

std::string Finding::text() const {
  // The kind's name covers such a shift too, as both come from assuming a subgroup's size.
  const std::string kind = bug == Bug::wide_shift ? "inactive lane: over-wide shift" : std::string(name_of(bug));
  const std::string repeats = count > 1 ? fmt::format(" [{} times]", count) : "";
  std::string text = text_of({error.place, fmt::format("{}: {}{}", kind, error.text, repeats)}, "error");
  for (const Remark& note : notes) text += '\n' + text_of(note, "note");
  if (error.place.line == 0)
    text += "\nnote: for lines, compile the shader with debug information (-g); spirv-dis --raw-id shows the ids";
  return text;
}

Suppressions::Suppressions(const std::filesystem::path& path) {
  std::istringstream text(std::string(without_byte_order_mark(read_file(path))));
  uint32_t number = 0;
  for (std::string line; std::getline(text, line);) {
    ++number;
    line = trimmed(line);
    if (line.empty() || line.starts_with('#')) continue;
    const size_t colon = line.find(':');
    const std::string kind = lower_case(trimmed(line.substr(0, colon)));
    const auto* found = std::ranges::find(kBugNames, kind);
    if (colon == std::string::npos || (found == kBugNames.end() && kind != "*")) {
      fail("{}:{}: a suppression is KIND: PLACE, and the kinds are *, {}", path.string(), number,
           fmt::join(kBugNames, ", "));
    }
    rules_.push_back({kind == "*" ? std::nullopt : std::optional(static_cast<Bug>(found - kBugNames.begin())),
                      trimmed(line.substr(colon + 1))});
  }
}

bool Suppressions::cover(const Finding& finding) const {
  return std::ranges::any_of(rules_, [&](const Rule& rule) {
    const auto matches = [&](const Remark& it) {
      return fnmatch(rule.pattern.c_str(), it.place.label().c_str(), 0) == 0;
    };
    const bool is_of_kind = rule.bug.value_or(finding.bug) == finding.bug ||
                            (rule.bug == Bug::inactive_lane && finding.bug == Bug::wide_shift);
    return is_of_kind && (matches(finding.error) || std::ranges::any_of(finding.notes, matches));
  });
}

}  // namespace lanewise::sanitizer
