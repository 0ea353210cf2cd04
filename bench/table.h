// Collects the benchmark's times, and presents them as Markdown tables and as a chart.
#pragma once

#include <optional>

#include "timing.h"

namespace lanewise::bench {

// A table has a row for each kernel or scene, and a column for each driver.
class Table {
 public:
  struct Row {
    std::string name;
    std::string purpose;
    std::optional<double> native_milliseconds;  // a scene has no native version
    std::vector<Times> cells;                   // one for each driver
  };

  explicit Table(std::span<const Driver> drivers) : drivers_(drivers) {}

  // Prints the row at once, so that a long run shows its progress.
  void add(Row row);
  // Prints a second table, with each driver's geometric means.
  void print_means() const;
  // Returns an SVG chart of each time over that of native code or, for scenes, over that of the first driver.
  std::string chart() const;

 private:
  bool has_native() const { return rows_.front().native_milliseconds.has_value(); }
  double geometric_mean(const std::function<double(const Row&)>& value) const;

  std::span<const Driver> drivers_;
  std::vector<Row> rows_;
};

}  // namespace lanewise::bench
