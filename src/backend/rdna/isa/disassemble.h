// Listings in LLVM's syntax. Words that are not an instruction give an error that names their byte.
#pragma once

#include <span>

#include "backend/rdna/isa/code_object.h"

namespace lanewise::rdna {

// A whole file, with the kernel's descriptor and metadata.
std::string disassemble(const Binary& binary);

// The instructions, with labels. What follows the first s_code_end is data.
std::string disassemble(std::span<const uint32_t> words, const Gpu& gpu);

// Every function. `wave_size` is for those that have no descriptor.
std::string disassemble(const CodeObject& object, uint32_t wave_size);

}  // namespace lanewise::rdna
