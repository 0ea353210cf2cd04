#pragma once

#include "timing.h"

namespace lanewise::bench {

// Each driver's times beside a reference's. It prints them as they come.
class Table {
 public:
  Table(std::string reference, std::span<const Driver> drivers);

  void begin_row(std::string name, double reference_milliseconds);
  // For each driver in turn.
  void add(Measurement measured, bool is_right);
  bool is_right() const { return is_right_; }
  void print_means() const;
  // As SVG.
  std::string chart() const;

 private:
  struct Row {
    std::string name;
    double reference_milliseconds;
    std::vector<Measurement> cells;

    double ratio(size_t driver) const { return cells[driver].milliseconds / reference_milliseconds; }
  };

  double geometric_mean(const std::function<double(const Row&)>& value) const;
  double mean_ratio(size_t driver) const;

  std::string reference_;
  std::span<const Driver> drivers_;
  std::vector<Row> rows_;
  bool is_right_ = true;
};

}  // namespace lanewise::bench
