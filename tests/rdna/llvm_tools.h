// Runs LLVM's AMDGPU tools, which judge our encodings, hazard fixes and code objects.
#pragma once

#include <string>
#include <vector>

#include "target/rdna/isa/gpu.h"

namespace lanewise::rdna {

inline constexpr Gpu kGfx1010{Chip::gfx1010, 32};
inline constexpr Gpu kGfx1030{Chip::gfx1030, 32};
inline constexpr Gpu kGfx1100{Chip::gfx1100, 32};
inline constexpr Gpu kGfx1100Wave64{Chip::gfx1100, 64};
inline constexpr std::array<Gpu, 6> kAllGpus = {{{Chip::gfx1010, 32},
                                                 {Chip::gfx1010, 64},
                                                 {Chip::gfx1030, 32},
                                                 {Chip::gfx1030, 64},
                                                 {Chip::gfx1100, 32},
                                                 {Chip::gfx1100, 64}}};

std::string label_of(const Gpu& gpu);

// Runs a tool and returns its output. Anything on its standard error fails the test.
std::string run_llvm(std::string_view tool, std::vector<std::string> arguments, std::string_view input);
// Does the same, with the options that select the GPU.
std::string run_llvm(std::string_view tool, const Gpu& gpu, std::vector<std::string> arguments, std::string_view input);

std::string llvm_object(std::string_view assembly, const Gpu& gpu);
std::vector<uint32_t> llvm_section(std::string_view object, const std::string& name);

}  // namespace lanewise::rdna
