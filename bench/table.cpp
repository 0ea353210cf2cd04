#include "table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace lanewise::bench {
namespace {

// These sizes of the chart are in pixels.
constexpr double kNamesWidth = 130;
constexpr double kPlotWidth = 600;
constexpr double kRowHeight = 20;
// The axis runs between these two powers of two.
constexpr int kLeast = -3;
constexpr int kMost = 9;

constexpr std::array kColours = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                 "#e69f00", "#56b4e9", "#000000", "#999999"};

double x_of(double ratio) {
  return kNamesWidth + ((std::clamp<double>(std::log2(ratio), kLeast, kMost) - kLeast) * kPlotWidth / (kMost - kLeast));
}

double y_of(size_t row) { return kRowHeight * static_cast<double>(row + 2); }

std::string label(double x, double y, std::string_view anchor, std::string_view text) {
  std::string escaped;
  for (const char character : text)
    escaped += character == '<' || character == '&' ? fmt::format("&#{:d};", character) : std::string(1, character);
  return fmt::format("<text x='{:.0f}' y='{:.0f}' text-anchor='{}'>{}</text>\n", x, y + 4, anchor, escaped);
}

std::string dot(double x, double y, size_t driver) {
  return fmt::format("<circle cx='{:.0f}' cy='{:.0f}' r='5' fill='{}' fill-opacity='0.8'/>\n", x, y,
                     kColours[driver % kColours.size()]);
}

using Cells = std::vector<std::string>;

void print_row(const Cells& cells) {
  fmt::print("| {} |\n", fmt::join(cells, " | "));
  std::fflush(stdout);
}

// The first columns hold text and are aligned left. The others hold numbers and are aligned right.
void print_headings(const Cells& headings, size_t text_columns) {
  print_row(headings);
  for (size_t i = 0; i < headings.size(); ++i) fmt::print("|{}", i < text_columns ? "---" : "--:");
  fmt::print("|\n");
}

double against_first(const Table::Row& row, size_t driver) {
  return row.cells[driver].milliseconds / row.cells[0].milliseconds;
}

// The reference is native code or, where there is none, the first driver.
double against_reference(const Table::Row& row, size_t driver) {
  return row.cells[driver].milliseconds / row.native_milliseconds.value_or(row.cells[0].milliseconds);
}

}  // namespace

void Table::add(Row row) {
  if (rows_.empty()) {
    Cells headings = row.native_milliseconds ? Cells{"Kernel", "Stresses", "Native"} : Cells{"Scene", "Draws"};
    for (const Driver& driver : drivers_) headings.push_back(driver.name);
    print_headings(headings, 2);
  }
  Cells cells = {fmt::format("`{}`", row.name), row.purpose};
  if (row.native_milliseconds) cells.push_back(fmt::format("{:.2f}", *row.native_milliseconds));
  for (const Times& times : row.cells)
    cells.push_back(fmt::format("{:.2f} ({:.0f})", times.milliseconds, times.compile_milliseconds));
  print_row(cells);
  rows_.push_back(std::move(row));
}

double Table::geometric_mean(const std::function<double(const Row&)>& value) const {
  double logarithms = 0;
  for (const Row& row : rows_) logarithms += std::log(value(row));
  return std::exp(logarithms / static_cast<double>(rows_.size()));
}

void Table::print_means() const {
  const bool has_cached =
      std::ranges::any_of(rows_[0].cells, [](const Times& it) { return it.cached_milliseconds > 0; });
  Cells headings = {"Driver"};
  if (has_native()) headings.emplace_back("Time against native");
  headings.insert(headings.end(), {"Time against " + drivers_[0].name, "The same at worst", "Compile, ms"});
  if (has_cached) headings.emplace_back("From a pipeline cache, ms");
  fmt::print("\n");
  print_headings(headings, 1);
  for (size_t i = 0; i < drivers_.size(); ++i) {
    const auto over_native = [&](const Row& row) { return against_reference(row, i); };
    const auto over_first = [&](const Row& row) { return against_first(row, i); };
    const Row& worst = *std::ranges::max_element(rows_, {}, over_first);
    const double compile = geometric_mean([&](const Row& row) { return row.cells[i].compile_milliseconds; });
    const double cached = geometric_mean([&](const Row& row) { return row.cells[i].cached_milliseconds; });
    Cells cells = {drivers_[i].name};
    if (has_native()) cells.push_back(fmt::format("{:.2f}x", geometric_mean(over_native)));
    cells.push_back(fmt::format("{:.2f}x", geometric_mean(over_first)));
    cells.push_back(i == 0 ? "" : fmt::format("{:.1f}x, `{}`", over_first(worst), worst.name));
    cells.push_back(fmt::format("{:.0f}", compile));
    if (has_cached) cells.push_back(cached > 0 ? fmt::format("{:.2f}", cached) : "");
    print_row(cells);
  }
}

std::string Table::chart() const {
  const size_t means = rows_.size();
  std::string svg = fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' font-family='sans-serif' font-size='12'>\n"
      "<rect width='{0}' height='{1}' fill='white'/>\n",
      kNamesWidth + kPlotWidth + 30, y_of(means + 3));
  for (int power = kLeast; power <= kMost; ++power) {
    const double x = x_of(std::exp2(power));
    svg += fmt::format("<path d='M{} {}V{}' stroke='{}'/>\n", x, y_of(0) - 10, y_of(means) + 10,
                       power == 0 ? "#444" : "#ddd");
    svg += label(x, y_of(means + 1), "middle", fmt::format("{}x", std::exp2(power)));
  }
  svg += label(kNamesWidth + (kPlotWidth / 2), y_of(means + 2), "middle",
               "time against " + (has_native() ? "native" : drivers_[0].name) + "; less is better");
  for (size_t row = 0; row <= means; ++row)
    svg += label(kNamesWidth - 12, y_of(row), "end", row < means ? rows_[row].name : "geometric mean");
  for (size_t i = 0; i < drivers_.size(); ++i) {
    const double key = kNamesWidth + (kPlotWidth * static_cast<double>(i) / static_cast<double>(drivers_.size()));
    svg += dot(key, 14, i) + label(key + 10, 14, "start", drivers_[i].name);
    const auto ratio = [&](const Row& row) { return against_reference(row, i); };
    for (size_t row = 0; row <= means; ++row)
      svg += dot(x_of(row < means ? ratio(rows_[row]) : geometric_mean(ratio)), y_of(row), i);
  }
  return svg + "</svg>\n";
}

}  // namespace lanewise::bench
