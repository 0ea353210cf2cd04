#include "table.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace lanewise::bench {
namespace {

// In pixels.
constexpr double kNamesWidth = 130;
constexpr double kPlotWidth = 600;
constexpr double kRowHeight = 20;
// The axis, in powers of two.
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

}  // namespace

Table::Table(std::string reference, std::span<const Driver> drivers)
    : reference_(std::move(reference)), drivers_(drivers) {
  fmt::print("{:<22}{:>12}", "best ms (compile ms)", reference_);
  for (const Driver& driver : drivers) fmt::print("{:>18}", driver.name);
}

void Table::begin_row(std::string name, double reference_milliseconds) {
  fmt::print("\n{:<22}{:12.2f}", name, reference_milliseconds);
  rows_.push_back({std::move(name), reference_milliseconds});
}

void Table::add(Measurement measured, bool is_right) {
  const std::string times = fmt::format("{:.2f} ({:4.0f})", measured.milliseconds, measured.compile_milliseconds);
  fmt::print("{:>18}", is_right ? times : "WRONG");
  measured.result = Words();
  rows_.back().cells.push_back(std::move(measured));
  is_right_ &= is_right;
}

double Table::geometric_mean(const std::function<double(const Row&)>& value) const {
  double logarithms = 0;
  for (const Row& row : rows_) logarithms += std::log(value(row));
  return std::exp(logarithms / static_cast<double>(rows_.size()));
}

double Table::mean_ratio(size_t driver) const {
  return geometric_mean([&](const Row& row) { return row.ratio(driver); });
}

void Table::print_means() const {
  fmt::print("\n");
  for (size_t i = 0; i < drivers_.size(); ++i) {
    const double cached = geometric_mean([&](const Row& row) { return row.cells[i].cached_milliseconds; });
    fmt::print("{}: {:.2f}x {} time, compile {:.0f} ms{} (geometric means)\n", drivers_[i].name, mean_ratio(i),
               reference_, geometric_mean([&](const Row& row) { return row.cells[i].compile_milliseconds; }),
               cached > 0 ? fmt::format(", cached {:.2f} ms", cached) : "");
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
               "time against " + reference_ + "; less is better");
  for (size_t row = 0; row <= means; ++row)
    svg += label(kNamesWidth - 12, y_of(row), "end", row < means ? rows_[row].name : "geometric mean");
  for (size_t i = 0; i < drivers_.size(); ++i) {
    const double key = kNamesWidth + (kPlotWidth * static_cast<double>(i) / static_cast<double>(drivers_.size()));
    svg += dot(key, 14, i) + label(key + 10, 14, "start", drivers_[i].name);
    for (size_t row = 0; row <= means; ++row)
      svg += dot(x_of(row < means ? rows_[row].ratio(i) : mean_ratio(i)), y_of(row), i);
  }
  return svg + "</svg>\n";
}

}  // namespace lanewise::bench
