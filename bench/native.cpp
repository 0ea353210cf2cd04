// These are the first twelve kernels, as a competent C++ programmer would write them. native_styles.cpp has the others.

#include "native.h"

#include <algorithm>
#include <cmath>

// NOLINTBEGIN(*-avoid-c-arrays, *-implicit-*, *-narrowing-conversions): ordinary numerical code
namespace lanewise::bench::native {

void saxpy(const Inputs& in) {
  auto* __restrict result = in.buffer<float>(0);
  const auto* __restrict x = in.buffer<float>(1);
  const auto* __restrict y = in.buffer<float>(2);
  const size_t n = in.push[0];
#pragma omp parallel for simd
  for (size_t i = 0; i < n; ++i) result[i] = 2.5F * x[i] + y[i];
}

void reduce(const Inputs& in) {
  auto* __restrict result = in.buffer<uint32_t>(0);
  const auto* __restrict x = in.buffer<uint32_t>(1);
  const size_t per_group = in.push[0];
#pragma omp parallel for
  for (size_t g = 0; g < in.groups; ++g) {
    uint32_t sum = 0;
    for (size_t i = 0; i < per_group; ++i) sum += x[g * per_group + i];
    result[g] = sum;
  }
}

void scan(const Inputs& in) {
  auto* __restrict result = in.buffer<uint32_t>(0);
  const auto* __restrict x = in.buffer<uint32_t>(1);
#pragma omp parallel for
  for (size_t g = 0; g < in.groups; ++g) {
    uint32_t sum = 0;
    for (size_t i = g * 256; i < g * 256 + 256; ++i) result[i] = sum += x[i];
  }
}

void sgemm(const Inputs& in) {
  auto* __restrict c = in.buffer<float>(0);
  const auto* __restrict a = in.buffer<float>(1);
  const auto* __restrict b = in.buffer<float>(2);
  const size_t n = in.push[0];
#pragma omp parallel for
  for (size_t row = 0; row < n; ++row)
    for (size_t column = 0; column < n; column += 64) {
      float sum[64] = {};
      for (size_t k = 0; k < n; ++k)
#pragma omp simd
        for (size_t j = 0; j < 64; ++j) sum[j] += a[row * n + k] * b[k * n + column + j];
      std::copy_n(sum, 64, c + row * n + column);
    }
}

void mandelbrot(const Inputs& in) {
  auto* __restrict result = in.buffer<uint32_t>(0);
  const uint32_t n = in.push[0], limit = in.push[1];
#pragma omp parallel for schedule(dynamic)
  for (uint32_t y = 0; y < n; ++y)
    for (uint32_t x = 0; x < n; x += 32) {
      float re[32] = {}, im[32] = {};
      uint32_t steps[32] = {};
      for (uint32_t step = 0, running = 1; step < limit && running; ++step) {
        running = 0;
#pragma omp simd reduction(| : running)
        for (int j = 0; j < 32; ++j) {
          const bool inside = re[j] * re[j] + im[j] * im[j] <= 4;
          const float next = re[j] * re[j] - im[j] * im[j] + (float(int(x) + j) * (3.F / n) - 2);
          im[j] = inside ? 2 * re[j] * im[j] + (y * (3.F / n) - 1.5F) : im[j];
          re[j] = inside ? next : re[j];
          steps[j] += inside;
          running |= inside;
        }
      }
      std::copy_n(steps, 32, result + y * n + x);
    }
}

void nbody(const Inputs& in) {
  auto* __restrict result = in.buffer<float>(0);
  const auto* __restrict bodies = in.buffer<float>(1);
  const size_t n = in.push[0];
#pragma omp parallel for
  for (size_t base = 0; base < n; base += 16) {
    float self[3][16], force[3][16] = {};
    for (int i = 0; i < 16; ++i)
      for (int k = 0; k < 3; ++k) self[k][i] = bodies[(base + i) * 4 + k];
    for (const float* other = bodies; other < bodies + n * 4; other += 4)
#pragma omp simd
      for (int i = 0; i < 16; ++i) {
        const float x = other[0] - self[0][i], y = other[1] - self[1][i], z = other[2] - self[2][i];
        const float inverse = 1 / std::sqrt(x * x + y * y + z * z + 0.01F);
        const float pull = other[3] * inverse * inverse * inverse;
        force[0][i] += x * pull, force[1][i] += y * pull, force[2][i] += z * pull;
      }
    for (int i = 0; i < 16; ++i)
      for (int k = 0; k < 3; ++k) result[(base + i) * 4 + k] = force[k][i];
  }
}

void blur(const Inputs& in) {
  auto* __restrict result = in.buffer<float>(0);
  const auto* __restrict pixels = in.buffer<float>(1);
  const long n = in.push[0];
#pragma omp parallel for
  for (long y = 0; y < n; ++y) {
    const float* rows[5];
    for (long k = 0; k < 5; ++k) rows[k] = pixels + std::clamp(y + k - 2, 0L, n - 1) * n;
    const auto column = [&](long x) { return rows[0][x] + rows[1][x] + rows[2][x] + rows[3][x] + rows[4][x]; };
#pragma omp simd
    for (long x = 2; x < n - 2; ++x)
      result[y * n + x] = (column(x - 2) + column(x - 1) + column(x) + column(x + 1) + column(x + 2)) / 25;
    for (long x : {0L, 1L, n - 2, n - 1}) {
      float sum = 0;
      for (long dx = -2; dx <= 2; ++dx) sum += column(std::clamp(x + dx, 0L, n - 1));
      result[y * n + x] = sum / 25;
    }
  }
}

void histogram(const Inputs& in) {
  auto* __restrict result = in.buffer<uint32_t>(0);
  const auto* __restrict x = in.buffer<uint8_t>(1);
  const size_t bytes = in.push[0] * 4;
#pragma omp parallel for
  for (size_t g = 0; g < in.groups; ++g) {
    uint32_t bins[256] = {};
    for (size_t i = 0; i < bytes; ++i) ++bins[x[g * bytes + i]];
    std::copy_n(bins, 256, result + g * 256);
  }
}

void bitonic(const Inputs& in) {
  auto* __restrict result = in.buffer<uint32_t>(0);
  const auto* __restrict x = in.buffer<uint32_t>(1);
#pragma omp parallel for
  for (size_t g = 0; g < in.groups; ++g) {
    std::copy_n(x + g * 256, 256, result + g * 256);
    std::sort(result + g * 256, result + g * 256 + 256);
  }
}

inline float normal(float d) {
  const float k = 1 / (1 + 0.2316419F * std::abs(d));
  const float tail = 0.39894228F * std::exp(-0.5F * d * d) * k *
                     (0.31938153F + k * (-0.356563782F + k * (1.781477937F + k * (-1.821255978F + k * 1.330274429F))));
  return d > 0 ? 1 - tail : tail;
}

void options(const Inputs& in) {
  auto* __restrict result = in.buffer<float>(0);
  const auto* __restrict spot = in.buffer<float>(1);
  const auto* __restrict years = in.buffer<float>(2);
#pragma omp parallel for simd
  for (size_t i = 0; i < size_t(in.groups) * 128; ++i) {
    const float s = 50 + 100 * spot[i], t = 0.25F + years[i], spread = 0.3F * std::sqrt(t);
    const float d = (std::log(s / 100) + 0.065F * t) / spread;
    result[i] = s * normal(d) - 100 * std::exp(-0.02F * t) * normal(d - spread);
  }
}

void spmv(const Inputs& in) {
  auto* __restrict result = in.buffer<float>(0);
  const auto* __restrict starts = in.buffer<uint32_t>(1);
  const auto* __restrict columns = in.buffer<uint32_t>(2);
  const auto* __restrict values = in.buffer<float>(3);
  const auto* __restrict x = in.buffer<float>(4);
#pragma omp parallel for
  for (size_t row = 0; row < size_t(in.groups) * 64; ++row) {
    float sum = 0;
    for (size_t k = starts[row]; k < starts[row + 1]; ++k) sum += values[k] * x[columns[k]];
    result[row] = sum;
  }
}

void hash(const Inputs& in) {
  auto* __restrict result = in.buffer<uint32_t>(0);
  const auto rotate = [](uint32_t v, int by) { return v << by | v >> (32 - by); };
#pragma omp parallel for
  for (uint32_t base = 0; base < in.groups * 128; base += 64) {
    uint32_t a[64], b[64], c[64], d[64];
    for (uint32_t i = 0; i < 64; ++i) a[i] = base + i, b[i] = 0x9e3779b9U, c[i] = 0x85ebca6bU, d[i] = 0xc2b2ae35U;
    for (uint32_t r = 0; r < in.push[0]; ++r)
#pragma omp simd
      for (int i = 0; i < 64; ++i) {
        a[i] += b[i], d[i] = rotate(d[i] ^ a[i], 16), c[i] += d[i], b[i] = rotate(b[i] ^ c[i], 12);
        a[i] += b[i], d[i] = rotate(d[i] ^ a[i], 8), c[i] += d[i], b[i] = rotate(b[i] ^ c[i], 7);
      }
    for (int i = 0; i < 64; ++i) result[base + i] = a[i] ^ b[i] ^ c[i] ^ d[i];
  }
}

}  // namespace lanewise::bench::native
// NOLINTEND(*-avoid-c-arrays, *-implicit-*, *-narrowing-conversions)
