// Listings in IGA's syntax. Bytes that are not an instruction give an error that names their offset.
#pragma once

#include <span>

#include "target/xe/isa/zebin.h"

namespace lanewise::xe {

// Lists the kernel's `.ze_info` as a comment, and then its instructions.
std::string disassemble(const Binary& binary);

// Lists the instructions, with labels. Zeros at the end are taken to be padding.
std::string disassemble(std::span<const std::byte> code, Chip chip);

// Lists every kernel, with labels that are unique across the whole listing.
std::string disassemble(const Zebin& zebin);

}  // namespace lanewise::xe
