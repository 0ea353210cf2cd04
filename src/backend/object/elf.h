// 64-bit little-endian ELF files. Types, flags and machines are <elf.h>'s numbers.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace lanewise::elf {

struct Section {
  std::string name;
  uint32_t type = 0;
  uint64_t flags = 0;
  uint64_t alignment = 1;
  std::string contents;
  uint64_t file_offset = 0;  // only the reader sets it
};

// The writer makes each one global.
struct Symbol {
  std::string name;
  uint8_t type = 0;
  uint32_t section = 0;  // in File::sections
  uint64_t offset = 0;   // in the section
  uint64_t size = 0;
};

struct File {
  uint16_t type = 0;
  uint16_t machine = 0;
  uint8_t os_abi = 0;
  uint8_t abi_version = 0;
  uint32_t flags = 0;
  std::vector<Section> sections;
  std::vector<Symbol> symbols;
};

// Adds the tables of names and of any symbols; and to a shared object, its segments and dynamic tables.
std::string write(const File& file);
// Where a shared object's section will be. It depends on the sizes of the sections, but not on what is in them.
uint64_t address_of(const File& file, uint32_t section);

// The name with `_` for whatever an assembler would not take.
std::string symbol_for(std::string_view name);

// One entry of a note section.
std::string note(std::string_view owner, uint32_t type, std::string_view description);

bool is_elf(std::string_view bytes);
// Keeps the sections of type SHT_PROGBITS or SHT_NOTE or of a vendor's own, and every symbol that lies in one.
File read(std::string_view bytes);

template <class T>
std::string_view bytes_of(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

}  // namespace lanewise::elf
