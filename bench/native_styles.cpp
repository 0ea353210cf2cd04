// These are the C++ versions of the last ten kernels, whose shaders are in styles that the first twelve do not cover.

#include <algorithm>
#include <cmath>

#include "native.h"

// NOLINTBEGIN(*-avoid-c-arrays, *-implicit-*, *-narrowing-conversions): ordinary numerical code
namespace lanewise::bench::native {

void tree(const Inputs& in) {
  auto* __restrict result = in.buffer<float>(0);
  const auto* __restrict x = in.buffer<float>(1);
#pragma omp parallel for
  for (size_t g = 0; g < in.groups; ++g) {
    float sum = 0;
    for (size_t i = 0; i < 512; ++i) sum += x[g * 512 + i];
    result[g] = sum;
  }
}

void softmax(const Inputs& in) {
  const size_t length = in.push[0];
#pragma omp parallel for
  for (size_t row = 0; row < in.groups; ++row) {
    auto* __restrict result = in.buffer<float>(0) + row * length;
    const auto* __restrict x = in.buffer<float>(1) + row * length;
    float largest = -1e30F;
    float sum = 0;
    for (size_t i = 0; i < length; ++i) largest = std::max(largest, x[i]);
    for (size_t i = 0; i < length; ++i) sum += result[i] = std::exp(x[i] - largest);
    for (size_t i = 0; i < length; ++i) result[i] /= sum;
  }
}

void transpose(const Inputs& in) {
  auto* __restrict result = in.buffer<uint32_t>(0);
  const auto* __restrict x = in.buffer<uint32_t>(1);
  const size_t n = in.push[0];
#pragma omp parallel for
  for (size_t top = 0; top < n; top += 16)
    for (size_t left = 0; left < n; left += 16)
      for (size_t i = left; i < left + 16; ++i)
        for (size_t j = top; j < top + 16; ++j) result[i * n + j] = x[j * n + i];
}

void life(const Inputs& in) {
  auto* __restrict result = in.buffer<uint32_t>(0);
  const auto* __restrict cells = in.buffer<uint32_t>(1);
  const size_t n = in.push[0];
#pragma omp parallel for
  for (size_t y = 0; y < n; ++y) {
    const uint32_t* rows[] = {cells + (y + n - 1) % n * n, cells + y * n, cells + (y + 1) % n * n};
    const auto step = [&](size_t left, size_t x, size_t right) {
      uint32_t around = 0;
      for (const uint32_t* row : rows) around += row[left] + row[x] + row[right];
      result[y * n + x] = around == 3 || (around == 4 && rows[1][x] != 0);
    };
    step(n - 1, 0, 1);
#pragma omp simd
    for (size_t x = 1; x < n - 1; ++x) step(x - 1, x, x + 1);
    step(n - 2, n - 1, 0);
  }
}

void blocked(const Inputs& in) {
  auto* __restrict c = in.buffer<float>(0);
  const auto* __restrict a = in.buffer<float>(1);
  const auto* __restrict b = in.buffer<float>(2);
  const size_t n = in.push[0];
#pragma omp parallel for
  for (size_t row = 0; row < n; row += 4)
    for (size_t column = 0; column < n; column += 64) {
      float sums[4][64] = {};
      for (size_t k = 0; k < n; ++k)
        for (size_t i = 0; i < 4; ++i)
          for (size_t j = 0; j < 64; ++j) sums[i][j] += a[(row + i) * n + k] * b[k * n + column + j];
      for (size_t i = 0; i < 4; ++i) std::copy_n(sums[i], 64, c + (row + i) * n + column);
    }
}

void nibbles(const Inputs& in) {
  auto* __restrict result = in.buffer<float>(0);
  const auto* __restrict weights = in.buffer<uint32_t>(1);
  const auto* __restrict scales = in.buffer<float>(2);
  const auto* __restrict x = in.buffer<float>(3);
  const size_t words = in.push[0];
#pragma omp parallel for
  for (size_t row = 0; row < in.groups; ++row) {
    float sums[8] = {};
    for (size_t i = 0; i < words; ++i) {
      const size_t at = row * words + i;
#pragma omp simd
      for (uint32_t k = 0; k < 8; ++k)
        sums[k] += scales[at / 4] * (static_cast<int>((weights[at] >> (4 * k)) & 15) - 8) * x[8 * i + k];
    }
    result[row] = 0;
    for (const float sum : sums) result[row] += sum;
  }
}

void bytes(const Inputs& in) {
  auto* __restrict result = in.buffer<uint8_t>(0);
  const auto* __restrict colours = in.buffer<uint8_t>(1);
  const auto* __restrict curve = in.buffer<uint8_t>(2);
#pragma omp parallel for
  for (size_t i = 0; i < in.groups * size_t{128}; ++i)
    result[i] = curve[(77 * colours[3 * i] + 150 * colours[3 * i + 1] + 29 * colours[3 * i + 2]) >> 8];
}

void particles(const Inputs& in) {
  struct Particle {
    float position[3], mass, velocity[3], age;
  };
  auto* __restrict result = in.buffer<Particle>(0);
  const auto* __restrict before = in.buffer<Particle>(1);
#pragma omp parallel for simd
  for (size_t i = 0; i < in.groups * size_t{64}; ++i) {
    const Particle& p = before[i];
    float squared = 0.1F;
    for (const float x : p.position) squared += (0.5F - x) * (0.5F - x);
    const float pull = 0.01F / (std::sqrt(squared) * (p.mass + 1));
    for (size_t k = 0; k < 3; ++k) {
      const float velocity = p.velocity[k] + (0.5F - p.position[k]) * pull;
      result[i].position[k] = p.position[k] + velocity * 0.01F;
      result[i].velocity[k] = p.age > 0.9F ? 0 : velocity;
    }
    result[i].mass = p.mass;
    result[i].age = p.age + 0.01F;
  }
}

void guarded(const Inputs& in) {
  auto* __restrict result = in.buffer<float>(0);
  const auto* __restrict pixels = in.buffer<float>(1);
  const auto* __restrict weights = in.buffer<float>(2);
  const int n = in.push[0];
#pragma omp parallel for
  for (int y = 0; y < n; ++y) {
    std::fill_n(result + y * n, n, 0);
    for (int k = y == 0 ? 3 : 0; k < (y == n - 1 ? 6 : 9); ++k) {
      const int dx = k % 3 - 1;
      const float* row = pixels + (y + k / 3 - 1) * n;
      for (int x = std::max(0, -dx); x < std::min(n, n - dx); ++x) result[y * n + x] += weights[k] * row[x + dx];
    }
  }
}

void single(const Inputs& in) {
  auto* __restrict result = in.buffer<float>(0);
  const auto* __restrict x = in.buffer<float>(1);
  const size_t n = in.groups;
#pragma omp parallel for simd
  for (size_t i = 0; i < n; ++i) result[i] = x[i] / (1 + std::exp(-x[i]));
}

}  // namespace lanewise::bench::native
// NOLINTEND(*-avoid-c-arrays, *-implicit-*, *-narrowing-conversions)
