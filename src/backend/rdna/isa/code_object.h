// AMDHSA code objects: the ELF files that ROCm loads.
#pragma once

#include <optional>

#include "backend/rdna/isa/kernel_descriptor.h"

namespace lanewise::rdna {

// A shared object, of version 5.
std::string write_code_object(const Binary& binary);
// The words alone.
std::string raw_code(const Binary& binary);

struct CodeObject {
  struct Function {
    std::string name;
    uint64_t file_offset = 0;
    std::vector<uint32_t> words;                 // up to the next function, so with any padding and constants
    std::optional<KernelDescriptor> descriptor;  // if it is a kernel
  };

  Chip chip{};
  std::vector<Function> functions;  // in the order that they lie in
};

// Linked or not. An error names the offending byte.
CodeObject read_code_object(std::string_view bytes);
std::vector<uint32_t> read_raw_code(std::string_view bytes, uint64_t file_offset = 0);

}  // namespace lanewise::rdna
