// Runs Intel's assembler and compiler, which judge our encodings and zebins. Any error or warning fails the test.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "target/xe/isa/instruction.h"

namespace lanewise::xe {

inline constexpr std::array<Chip, 2> kAllChips = {Chip::tgl, Chip::dg2};
inline constexpr std::array<Gpu, 6> kAllGpus = {
    {{Chip::tgl, 8}, {Chip::tgl, 16}, {Chip::tgl, 32}, {Chip::dg2, 8}, {Chip::dg2, 16}, {Chip::dg2, 32}}};

std::string label_of(const Gpu& gpu);

// The options are iga64's, such as "-Wall", or "-Wnone" for code that is wrong on purpose.
std::vector<std::byte> iga_assemble(std::string_view assembly, Chip chip, std::vector<std::string> options = {});
// Floats and truth tables are in hexadecimal, as we write them.
std::string iga_disassemble(std::span<const std::byte> code, Chip chip, std::vector<std::string> options = {});

// Returns IGA's summary of what a descriptor asks for, such as "load.slm.d32x2.a32 [A] (gathering load)".
std::string iga_describe(const Message& message, Chip chip);

// Returns a listing's instructions, without labels, comments or repeated spaces.
std::vector<std::string> instructions_in(std::string_view listing);

// Compiles OpenCL C to a zebin.
std::string ocloc_compile(std::string_view source, Chip chip, const std::string& options = "-cl-std=CL2.0");
// Returns what `ocloc validate` reports.
std::string ocloc_validate(std::string_view zebin);

}  // namespace lanewise::xe
