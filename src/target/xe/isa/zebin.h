// Zebins: the ELF files that Intel's OpenCL and Level Zero drivers load.
#pragma once

#include "target/xe/isa/binary.h"

namespace lanewise::xe {

std::string write_zebin(const Binary& binary);
// Returns the instructions' bytes, with no ELF file around them.
std::string raw_code(const Binary& binary);

// Holds the kernels that were read from a zebin, Intel's ELF format for GPU programs.
struct Zebin {
  struct Kernel {
    std::string name;
    uint64_t file_offset = 0;
    std::vector<std::byte> code;  // with any zeros that pad it
  };

  Chip chip{};
  std::vector<Kernel> kernels;
};

// Reads a zebin from Lanewise or from ocloc. An error names the offending byte.
Zebin read_zebin(std::string_view bytes);

}  // namespace lanewise::xe
