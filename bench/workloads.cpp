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

// In [0, 1).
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
  // Rounding decides when a few points on the set's edge escape.
  return wrong <= (result == Result::step_counts ? expected.size() / 200 : 0);
}

std::vector<Workload> workloads() {
  using enum Result;
  constexpr uint32_t kLong = 2 * kMega;
  constexpr uint32_t kMatrix = 384 * 384;
  constexpr uint32_t kOddSquare = 1040 * 1040;
  constexpr uint32_t kBodies = 4 * 4096;
  return {
      {"saxpy", native::saxpy, floats, {kLong / 256, 1}, {kLong}, {Words(kLong), reals(kLong), reals(kLong, 1)}},
      {"reduce", native::reduce, integers, {1024, 1}, {4096}, {Words(1024), words(size_t{4} * kMega)}},
      {"scan", native::scan, integers, {kMega / 256, 1}, {}, {Words(kMega), words(kMega)}},
      {"sgemm", native::sgemm, floats, {24, 24}, {384}, {Words(kMatrix), reals(kMatrix), reals(kMatrix, 1)}},
      {"mandelbrot", native::mandelbrot, step_counts, {64, 64}, {1024, 256}, {Words(kMega)}},
      {"nbody", native::nbody, floats, {64, 1}, {4096}, {Words(kBodies), reals(kBodies)}},
      {"blur", native::blur, floats, {32, 128}, {1024}, {Words(kMega), reals(kMega)}},
      {"histogram", native::histogram, integers, {256, 1}, {4096}, {Words(kMega / 16), words(kMega)}},
      {"bitonic", native::bitonic, integers, {1024, 1}, {}, {Words(kMega / 4), words(kMega / 4)}},
      {"options", native::options, floats, {kLong / 128, 1}, {}, {Words(kLong), reals(kLong), reals(kLong, 1)}},
      {"spmv", native::spmv, floats, {kMega / 8 / 64, 1}, {}, sparse_matrix(kMega / 8)},
      {"hash", native::hash, integers, {kMega / 128, 1}, {64}, {Words(kMega)}},
      {"tree", native::tree, floats, {kLong / 512, 1}, {}, {Words(kLong / 512), reals(kLong)}},
      {"softmax", native::softmax, floats, {1024, 1}, {1024}, {Words(kMega), reals(kMega)}},
      {"transpose", native::transpose, integers, {65, 65}, {1040}, {Words(kOddSquare), words(kOddSquare)}},
      {"life", native::life, integers, {130, 130}, {1040}, {Words(kOddSquare), words(kOddSquare, 2)}},
      {"blocked", native::blocked, floats, {6, 6}, {384}, {Words(kMatrix), reals(kMatrix), reals(kMatrix, 1)}},
      {"nibbles",
       native::nibbles,
       floats,
       {2048, 1},
       {512},
       {Words(2048), words(kMega), reals(kMega / 4), reals(4096)}},
      {"bytes", native::bytes, integers, {kLong / 128, 1}, {}, {Words(kLong / 4), words(3 * kLong / 4), words(64)}},
      {"particles", native::particles, floats, {kLong / 8 / 64, 1}, {}, {Words(kLong), reals(kLong)}},
      {"guarded", native::guarded, floats, {63, 250}, {1000}, {Words(1'000'000), reals(1'000'000), reals(9)}},
      {"single", native::single, floats, {UINT16_MAX, 1}, {}, {Words(UINT16_MAX), reals(UINT16_MAX)}},
  };
}

}  // namespace lanewise::bench
