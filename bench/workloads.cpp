#include "workloads.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>

namespace lanewise::bench {
namespace {

constexpr uint32_t kMega = 1 << 20;

Words words(size_t count, uint64_t limit = uint64_t{1} << 32, uint32_t seed = 0) {
  std::mt19937 random(seed);
  Words values(count);
  for (uint32_t& value : values) value = static_cast<uint32_t>(random() % limit);
  return values;
}

// Returns the bits of random floats in [0, 1).
Words reals(size_t count, uint32_t seed = 0) {
  Words values = words(count, 1 << 24, seed);
  for (uint32_t& value : values) value = std::bit_cast<uint32_t>(static_cast<float>(value) * 0x1p-24F);
  return values;
}

std::vector<Words> sparse_matrix(uint32_t rows) {
  Words starts = {0};
  for (const uint32_t length : words(rows, 25)) starts.push_back(starts.back() + length + 4);
  return {Words(rows), starts, words(starts.back(), rows), reals(starts.back()), reals(rows)};
}

}  // namespace

bool Workload::agrees(std::span<const uint32_t> actual, std::span<const uint32_t> expected) const {
  const auto number = [](uint32_t bits) { return double{std::bit_cast<float>(bits)}; };
  double largest = 0;
  for (const uint32_t bits : expected) largest = std::max(largest, std::abs(number(bits)));
  size_t wrong = 0;
  for (size_t i = 0; i < expected.size(); ++i) {
    const double allowed = (1e-3 * std::abs(number(expected[i]))) + (1e-4 * largest);
    const bool is_close = result == Result::floats && std::abs(number(actual[i]) - number(expected[i])) <= allowed;
    wrong += actual[i] == expected[i] || is_close ? 0 : 1;
  }
  // A few points on the edge of the Mandelbrot set may differ, because rounding decides when they escape.
  return wrong <= (result == Result::step_counts ? expected.size() / 200 : 0);
}

std::vector<Workload> workloads() {
  using enum Result;
  constexpr uint32_t kLong = 2 * kMega;
  constexpr uint32_t kMatrix = 384 * 384;
  constexpr uint32_t kOddSquare = 1040 * 1040;
  constexpr uint32_t kBodies = 4 * 4096;
  // clang-format off
  return {
      {"saxpy", "streaming", native::saxpy, floats,
       {kLong / 256, 1}, {kLong}, {Words(kLong), reals(kLong), reals(kLong, 1)}},
      {"reduce", "a strided loop and a reduction", native::reduce, integers,
       {1024, 1}, {4096}, {Words(1024), words(size_t{4} * kMega)}},
      {"scan", "prefix sums", native::scan, integers,
       {kMega / 256, 1}, {}, {Words(kMega), words(kMega)}},
      {"sgemm", "barriers in a loop", native::sgemm, floats,
       {24, 24}, {384}, {Words(kMatrix), reals(kMatrix), reals(kMatrix, 1)}},
      {"mandelbrot", "a divergent loop", native::mandelbrot, step_counts,
       {64, 64}, {1024, 256}, {Words(kMega)}},
      {"nbody", "uniform loads", native::nbody, floats,
       {64, 1}, {4096}, {Words(kBodies), reals(kBodies)}},
      {"blur", "clamped indices", native::blur, floats,
       {32, 128}, {1024}, {Words(kMega), reals(kMega)}},
      {"histogram", "shared atomics", native::histogram, integers,
       {256, 1}, {4096}, {Words(kMega / 16), words(kMega)}},
      {"bitonic", "exchanges between lanes", native::bitonic, integers,
       {1024, 1}, {}, {Words(kMega / 4), words(kMega / 4)}},
      {"options", "`exp`, `log` and `sqrt`", native::options, floats,
       {kLong / 128, 1}, {}, {Words(kLong), reals(kLong), reals(kLong, 1)}},
      {"spmv", "gathers", native::spmv, floats,
       {kMega / 8 / 64, 1}, {}, sparse_matrix(kMega / 8)},
      {"hash", "one long dependency chain", native::hash, integers,
       {kMega / 128, 1}, {64}, {Words(kMega)}},
      {"tree", "a tree of barriers", native::tree, floats,
       {kLong / 512, 1}, {}, {Words(kLong / 512), reals(kLong)}},
      {"softmax", "small workgroups, two trees", native::softmax, floats,
       {1024, 1}, {1024}, {Words(kMega), reals(kMega)}},
      {"transpose", "a tile read by columns", native::transpose, integers,
       {65, 65}, {1040}, {Words(kOddSquare), words(kOddSquare)}},
      {"life", "8x8 workgroups, remainders", native::life, integers,
       {130, 130}, {1040}, {Words(kOddSquare), words(kOddSquare, 2)}},
      {"blocked", "sums blocked in registers", native::blocked, floats,
       {6, 6}, {384}, {Words(kMatrix), reals(kMatrix), reals(kMatrix, 1)}},
      {"nibbles", "4-bit weights", native::nibbles, floats,
       {2048, 1}, {512}, {Words(2048), words(kMega), reals(kMega / 4), reals(4096)}},
      {"bytes", "8-bit data, a table", native::bytes, integers,
       {kLong / 128, 1}, {}, {Words(kLong / 4), words(3 * kLong / 4), words(64)}},
      {"particles", "an array of structures", native::particles, floats,
       {kLong / 8 / 64, 1}, {}, {Words(kLong), reals(kLong)}},
      {"guarded", "a test before each load", native::guarded, floats,
       {63, 250}, {1000}, {Words(1'000'000), reals(1'000'000), reals(9)}},
      {"single", "workgroups of one", native::single, floats,
       {UINT16_MAX, 1}, {}, {Words(UINT16_MAX), reals(UINT16_MAX)}},
  };
  // clang-format on
}

}  // namespace lanewise::bench
