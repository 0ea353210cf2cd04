#include "cli/profile_listing.h"

#include <fmt/ranges.h>

#include <numeric>

#include "tools/finding.h"

namespace lanewise::cli {
namespace {

using profiler::LineProfile;

constexpr std::string_view kPage = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><title>Lanewise profile</title><style>
:root {{ color-scheme: light dark; font-family: system-ui, sans-serif; }}
table {{ border-collapse: collapse; font: 14px ui-monospace, monospace; }}
th, td {{ padding: 1px 10px; text-align: right; white-space: pre; }}
th:nth-child(n+4), td:nth-child(n+4) {{ text-align: left; }}
td:first-child {{ background: linear-gradient(to left, #e8833a80 var(--heat), transparent var(--heat)); }}
td:nth-child(3) {{ color: gray; }}
td:last-child {{ font-family: system-ui, sans-serif; }}
</style></head><body>
<p>Executions are by subgroups. Active is the share of their lanes that ran the line.</p>
{}</body></html>
)";

// A row is one line of source with its profile, ready to print.
struct Row {
  uint32_t number;
  std::string text;
  std::string executions;
  std::string active;
  std::vector<std::string> accesses;
  double heat = 0;
};

std::vector<std::string> accesses_of(const LineProfile& line) {
  std::vector<std::string> texts;
  for (const auto& [access, counts] : line.accesses) {
    const uint64_t total = std::accumulate(counts.begin(), counts.end(), uint64_t{0});
    std::vector<std::string> kinds;
    for (size_t i = 0; i < counts.size(); ++i) {
      const std::string share = counts[i] != total ? fmt::format("{}% ", 100 * counts[i] / total) : "";
      if (counts[i] != 0) kinds.push_back(share + std::string(profiler::kPatternNames[i]));
    }
    if (total != 0) texts.push_back(fmt::format("{}: {}", access, fmt::join(kinds, ", ")));
  }
  return texts;
}

std::vector<Row> rows_of(const std::map<uint32_t, LineProfile>& lines, const std::vector<std::string>& source) {
  std::map<uint32_t, Row> rows;
  for (uint32_t number = 1; number <= source.size(); ++number) rows[number] = {number, source[number - 1]};
  uint64_t most = 1;
  for (const auto& [number, line] : lines) most = std::max(most, line.executions);
  for (const auto& [number, line] : lines) {
    rows[number] = {number,
                    rows[number].text,
                    fmt::to_string(line.executions),
                    line.executions != 0 ? fmt::format("{:.0f}%", 100 * line.active_share) : "",
                    accesses_of(line),
                    static_cast<double>(line.executions) / static_cast<double>(most)};
  }
  std::vector<Row> in_order;
  for (auto& [number, row] : rows) in_order.push_back(std::move(row));
  return in_order;
}

std::string escaped(std::string_view text) {
  static const std::map<char, std::string> kEntities = {{'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}};
  std::string html;
  for (const char character : sanitizer::printable(text))
    html += kEntities.contains(character) ? kEntities.at(character) : std::string(1, character);
  return html;
}

}  // namespace

std::string profile_as_text(const profiler::SourceProfile& lines, const Sources& sources) {
  constexpr std::string_view kRow = "{:>12} {:>6} {:>5} | {}\n";
  std::string text;
  for (const auto& [file, profile] : lines) {
    text += fmt::format(kRow, "executions", "active", "line", sanitizer::printable(file));
    for (const Row& row : rows_of(profile, sources.lines_of(file))) {
      text += fmt::format(kRow, row.executions, row.active, row.number, sanitizer::printable(row.text));
      for (const std::string& access : row.accesses)
        text += fmt::format(kRow, "", "", "", "    ^ " + sanitizer::printable(access));
    }
  }
  return text;
}

std::string profile_as_html(const profiler::SourceProfile& lines, const Sources& sources) {
  std::string body;
  for (const auto& [file, profile] : lines) {
    body +=
        fmt::format("<h2>{}</h2>\n<table>\n<tr><th>Executions<th>Active<th>Line<th>Source<th>Memory\n", escaped(file));
    for (const Row& row : rows_of(profile, sources.lines_of(file))) {
      body += fmt::format("<tr><td style=\"--heat: {:.0f}%\">{}<td>{}<td>{}<td>{}<td>{}\n", 100 * row.heat,
                          row.executions, row.active, row.number, escaped(row.text),
                          escaped(fmt::format("{}", fmt::join(row.accesses, "; "))));
    }
    body += "</table>\n";
  }
  return fmt::format(kPage, body);
}

}  // namespace lanewise::cli
