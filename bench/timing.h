#pragma once

#include <functional>
#include <span>

#include "host/host.h"

namespace lanewise::bench {

using host::Words;

struct Driver {
  // From NAME=MANIFEST[@SIZE].
  explicit Driver(const std::string& text);

  std::string name;
  std::string manifest;
  uint32_t subgroup_size = 0;
};

struct Measurement {
  double milliseconds = 0;
  double compile_milliseconds = 0;
  Words result;
};

double best_milliseconds(unsigned runs, const std::function<void()>& action);
// `prepare` makes the pipeline and records its use. It does not fill in the result.
Measurement time_commands(host::Session& session, unsigned runs, const std::function<VkCommandBuffer()>& prepare);
// The path is within bench/, and its extension gives the stage.
Words compile_shader(const std::string& path);

// Prints each driver's times beside a reference's, and their geometric means.
class Table {
 public:
  Table(std::string reference, std::span<const Driver> drivers);

  void begin_row(std::string_view name, double reference_milliseconds);
  // For each driver in turn.
  void add(const Measurement& measured, bool is_right);
  // Whether all were right.
  bool finish() const;

 private:
  struct Column {
    std::string name;
    double log_ratios = 0;
    double log_compile_times = 0;
  };

  std::string reference_;
  std::vector<Column> columns_;
  double reference_milliseconds_ = 0;
  size_t cells_ = 0;
  bool is_right_ = true;
};

}  // namespace lanewise::bench
