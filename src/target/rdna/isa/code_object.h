// AMDHSA code objects: the ELF files that ROCm loads.
#pragma once

#include <optional>

#include "target/rdna/isa/kernel_descriptor.h"

namespace lanewise::rdna {

// Writes a shared object in version 5 of the code object format.
std::string write_code_object(const Binary& binary);
// Returns the bytes of `binary.words`, with no ELF file around them.
std::string raw_code(const Binary& binary);

// Holds the functions that were read from an AMDGPU ELF file.
struct CodeObject {
  struct Function {
    std::string name;
    uint64_t file_offset = 0;
    std::vector<uint32_t> words;  // everything up to the next function, including any padding and constants
    std::optional<KernelDescriptor> descriptor;  // if it is a kernel
  };

  Chip chip{};
  std::vector<Function> functions;  // in the order of their places in the file
};

// The file may be linked or relocatable. An error names the offending byte.
CodeObject read_code_object(std::string_view bytes);
std::vector<uint32_t> read_raw_code(std::string_view bytes, uint64_t file_offset = 0);

}  // namespace lanewise::rdna
