// Declares the plain C++ version of each kernel, which gives the expected result and the time to compare with.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace lanewise::bench::native {

struct Inputs {
  std::vector<void*> buffers;
  std::vector<uint32_t> push;
  uint32_t groups = 0;  // the number of workgroups along x

  template <class T>
  T* buffer(size_t binding) const {
    return static_cast<T*>(buffers[binding]);
  }
};

void saxpy(const Inputs& in);
void reduce(const Inputs& in);
void scan(const Inputs& in);
void sgemm(const Inputs& in);
void mandelbrot(const Inputs& in);
void nbody(const Inputs& in);
void blur(const Inputs& in);
void histogram(const Inputs& in);
void bitonic(const Inputs& in);
void options(const Inputs& in);
void spmv(const Inputs& in);
void hash(const Inputs& in);

void tree(const Inputs& in);
void softmax(const Inputs& in);
void transpose(const Inputs& in);
void life(const Inputs& in);
void blocked(const Inputs& in);
void nibbles(const Inputs& in);
void bytes(const Inputs& in);
void particles(const Inputs& in);
void guarded(const Inputs& in);
void single(const Inputs& in);

}  // namespace lanewise::bench::native
