// Listings in LLVM's syntax. Words that are not an instruction give an error that names their byte.
#pragma once

#include <span>

#include "target/rdna/isa/code_object.h"

namespace lanewise::rdna {

// Lists a whole assembly file, with the kernel's descriptor and metadata.
std::string disassemble(const Binary& binary);

// Lists the instructions, with labels. Everything from the first s_code_end on is listed as data.
std::string disassemble(std::span<const uint32_t> words, const Gpu& gpu);

// Lists every function. `wave_size` is used for those that have no kernel descriptor.
std::string disassemble(const CodeObject& object, uint32_t wave_size);

}  // namespace lanewise::rdna
