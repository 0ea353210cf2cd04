// Zebins: the ELF files that Intel's OpenCL and Level Zero drivers load.
#pragma once

#include "backend/xe/isa/binary.h"

namespace lanewise::xe {

std::string write_zebin(const Binary& binary);
// The instructions alone.
std::string raw_code(const Binary& binary);

struct Zebin {
  struct Kernel {
    std::string name;
    uint64_t file_offset = 0;
    std::vector<std::byte> code;  // with any zeros that pad it
  };

  Chip chip{};
  std::vector<Kernel> kernels;
};

// Whether it is an ELF file for Intel's GPUs.
bool is_zebin(std::string_view bytes);
// Ours or ocloc's. An error names the offending byte.
Zebin read_zebin(std::string_view bytes);

}  // namespace lanewise::xe
