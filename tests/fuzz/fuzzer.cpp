#include <cstddef>
#include <cstdint>

#include "fuzz/readers.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  lanewise::fuzz::try_to_read(LANEWISE_READER, {reinterpret_cast<const char*>(data), size});
  return 0;
}
