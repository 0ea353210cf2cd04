// Reads and writes 64-bit little-endian ELF files. Types, flags and machines are the numbers that <elf.h> defines.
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

// The writer makes every symbol global.
struct Symbol {
  std::string name;
  uint8_t type = 0;
  uint32_t section = 0;  // an index into File::sections
  uint64_t offset = 0;   // from the start of the section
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

// Returns the file's bytes. The writer adds the table of section names, and a symbol table if there are symbols. A
// shared object also gets its segments and dynamic tables.
std::string write(const File& file);
// Returns the address that `write` will give a section of a shared object. It depends on the sizes of the sections, but
// not on their contents.
uint64_t address_of(const File& file, uint32_t section);

// Turns a name into a symbol that an assembler accepts: anything but ASCII letters and digits becomes `_`, and an empty
// name or one that starts with a digit gets a leading `_`.
std::string symbol_for(std::string_view name);

// Encodes one entry of a note section.
std::string note(std::string_view owner, uint32_t type, std::string_view description);

bool is_elf(std::string_view bytes);
// Keeps only the sections of type SHT_PROGBITS or SHT_NOTE or of a vendor's own type, and the symbols that lie in them.
File read(std::string_view bytes);

template <class T>
std::string_view bytes_of(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

}  // namespace lanewise::elf
