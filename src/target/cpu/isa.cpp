#include "target/cpu/isa.h"

#include "support/error.h"

namespace lanewise::cpu {

Isa host_isa() {
  if (__builtin_cpu_supports("x86-64-v4")) return Isa::avx512;
  if (__builtin_cpu_supports("x86-64-v3")) return Isa::avx2;
  if (!__builtin_cpu_supports("x86-64-v2")) fail("this processor lacks SSE4.2, which the CPU target needs");
  return Isa::sse42;
}

}  // namespace lanewise::cpu
