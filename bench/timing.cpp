#include "timing.h"

#include <fmt/format.h>

#include <chrono>
#include <cmath>

#include "frontend/source/source.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace lanewise::bench {

Driver::Driver(const std::string& text) : name(text.substr(0, text.find('='))) {
  if (name == text) fail("'{}' is not NAME=MANIFEST[@SIZE]", text);
  manifest = text.substr(name.size() + 1);
  const size_t at = manifest.rfind('@');
  subgroup_size = parse_number<uint32_t>(manifest.substr(at + 1)).value_or(0);
  if (subgroup_size != 0) manifest.erase(at);
}

double best_milliseconds(unsigned runs, const std::function<void()>& action) {
  double best = INFINITY;
  for (unsigned run = 0; run < runs; ++run) {
    const auto start = std::chrono::steady_clock::now();
    action();
    best = std::min(best, std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

Measurement time_commands(host::Session& session, unsigned runs, const std::function<VkCommandBuffer()>& prepare) {
  VkCommandBuffer commands = nullptr;
  // A driver may leave compiling until the first use.
  const double first = best_milliseconds(1, [&] { session.run(commands = prepare()); });
  const double best = best_milliseconds(runs, [&] { session.run(commands); });
  return {best, first - best};
}

Words compile_shader(const std::string& path) {
  SourceOptions options{.path = std::filesystem::path(LANEWISE_BENCH) / path};
  if (path.ends_with(".vert")) options.stage = Stage::vertex;
  if (path.ends_with(".frag")) options.stage = Stage::fragment;
  return compile_source(read_file(options.path), options);
}

Table::Table(std::string reference, std::span<const Driver> drivers) : reference_(std::move(reference)) {
  fmt::print("{:<22}{:>12}", "best ms (compile ms)", reference_);
  for (const Driver& driver : drivers) fmt::print("{:>18}", columns_.emplace_back(Column{driver.name}).name);
}

void Table::begin_row(std::string_view name, double reference_milliseconds) {
  fmt::print("\n{:<22}{:12.2f}", name, reference_milliseconds);
  reference_milliseconds_ = reference_milliseconds;
}

void Table::add(const Measurement& measured, bool is_right) {
  const std::string times = fmt::format("{:.2f} ({:4.0f})", measured.milliseconds, measured.compile_milliseconds);
  fmt::print("{:>18}", is_right ? times : "WRONG");
  Column& column = columns_[cells_++ % columns_.size()];
  column.log_ratios += std::log(measured.milliseconds / reference_milliseconds_);
  column.log_compile_times += std::log(measured.compile_milliseconds);
  is_right_ &= is_right;
}

bool Table::finish() const {
  const size_t rows = cells_ / columns_.size();
  const auto mean = [&](double logs) { return std::exp(logs / static_cast<double>(rows)); };
  fmt::print("\n");
  for (const Column& column : columns_) {
    fmt::print("{}: {:.2f}x {} time, compile {:.0f} ms (geometric means)\n", column.name, mean(column.log_ratios),
               reference_, mean(column.log_compile_times));
  }
  return is_right_;
}

}  // namespace lanewise::bench
