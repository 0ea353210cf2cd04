// Listings in IGA's syntax. Bytes that are not an instruction give an error that names their offset.
#pragma once

#include <span>

#include "backend/xe/isa/zebin.h"

namespace lanewise::xe {

// The instructions, after comments that describe the kernel.
std::string disassemble(const Binary& binary);

// The instructions, with labels. Zeros at the end are padding.
std::string disassemble(std::span<const std::byte> code, Chip chip);

// Every kernel. Labels count bytes from the start of the first, so that none is repeated.
std::string disassemble(const Zebin& zebin);

}  // namespace lanewise::xe
