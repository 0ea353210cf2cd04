// Runs sum.comp at two subgroup sizes, with Lanewise's C++ library.

#include <lanewise/lanewise.h>

#include <iostream>
#include <numeric>

int main(int count, char** arguments) {
  std::vector<uint32_t> numbers(256);
  std::iota(numbers.begin(), numbers.end(), 0);
  try {
    for (const uint32_t size : {32, 64}) {
      const lanewise::ComputeShader shader(count > 1 ? arguments[1] : "sum.comp", {.subgroup_size = size});
      uint32_t total = 0;
      const lanewise::RunResult result = shader.run({1, 1, 1}, {{0, 0, std::as_writable_bytes(std::span(numbers))},
                                                                {0, 1, std::as_writable_bytes(std::span(&total, 1))}});
      for (const std::string& finding : result.findings) std::cerr << finding << '\n';
      std::cout << size << " lanes: " << total << '\n';
    }
  } catch (const lanewise::Error& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
