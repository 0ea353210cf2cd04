#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace lanewise::cpu {

// Each instruction set includes those before it.
enum class Isa : uint8_t { sse42, avx2, avx512 };
inline constexpr std::array<std::string_view, 3> kIsaNames = {"sse4.2", "avx2", "avx512"};

// Returns the best instruction set that this processor supports.
Isa host_isa();

// Returns how many 32-bit lanes fit in one register.
constexpr uint32_t native_lanes(Isa isa) { return 4U << static_cast<unsigned>(isa); }
constexpr uint32_t register_count(Isa isa) { return isa == Isa::avx512 ? 32 : 16; }

}  // namespace lanewise::cpu
