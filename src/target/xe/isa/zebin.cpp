#include "target/xe/isa/zebin.h"

#include <elf.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

#include "support/bits.h"
#include "support/error.h"
#include "target/machine/object/elf.h"
#include "target/xe/isa/ze_info.h"

namespace lanewise::xe {
namespace {

constexpr uint8_t kAbiVersion = 1;
constexpr uint32_t kZeInfoSection = 0xff000011;
constexpr std::string_view kCodePrefix = ".text.";
// IGC adds this kernel, which does nothing, to a program that has global symbols.
constexpr std::string_view kSymbolHolder = "Intel_Symbol_Table_Void_Program";

constexpr std::string_view kNotesName = ".note.intelgt.compat";
constexpr std::string_view kNoteOwner = "IntelGT";
constexpr uint32_t kProductFamilyNote = 1;
constexpr uint32_t kVersionNote = 4;

// The code is padded to a whole cache line and then by kPrefetchBytes, because the hardware fetches instructions by
// cache lines and ahead of need.
constexpr size_t kCacheLine = 64;
constexpr size_t kPrefetchBytes = 128;

std::string notes_for(Chip chip) {
  const uint32_t family = info(chip).product_family;
  return elf::note(kNoteOwner, kProductFamilyNote, elf::bytes_of<uint32_t>({&family, 1})) +
         elf::note(kNoteOwner, kVersionNote, std::string(kZeInfoVersion) + '\0');
}

Chip chip_in(const elf::Section& notes) {
  const std::string_view bytes = notes.contents;
  for (size_t offset = 0; offset + sizeof(Elf64_Nhdr) <= bytes.size();) {
    Elf64_Nhdr header;
    std::memcpy(&header, bytes.data() + offset, sizeof(header));
    const size_t description = offset + sizeof(header) + align_up<size_t>(header.n_namesz, 4);
    if (description + header.n_descsz > bytes.size()) {
      fail("byte {}: a note runs past the end of its section", notes.file_offset + offset);
    }
    if (header.n_type == kProductFamilyNote && header.n_descsz == sizeof(uint32_t)) {
      uint32_t family = 0;
      std::memcpy(&family, bytes.data() + description, sizeof(family));
      const auto* const found = std::ranges::find(kChips, family, &ChipInfo::product_family);
      if (found != kChips.end()) return static_cast<Chip>(found - kChips.begin());
      fail("byte {}: product family {} is none of {}", notes.file_offset + description, family,
           fmt::join(std::views::transform(kChips, &ChipInfo::name), ", "));
    }
    offset = description + align_up<size_t>(header.n_descsz, 4);
  }
  fail("byte {}: no note names the chip", notes.file_offset);
}

}  // namespace

std::string raw_code(const Binary& binary) { return std::string(elf::bytes_of<std::byte>(binary.code)); }

std::string write_zebin(const Binary& binary) {
  std::string code = raw_code(binary);
  code.resize(align_up(code.size(), kCacheLine) + kPrefetchBytes);
  elf::File file{.type = ET_REL, .machine = EM_INTELGT, .abi_version = kAbiVersion};
  file.sections = {{std::string(kCodePrefix) + elf::symbol_for(binary.name), SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR,
                    kCacheLine, code},
                   {".ze_info", kZeInfoSection, 0, 1, ze_info(binary)},
                   {std::string(kNotesName), SHT_NOTE, 0, 4, notes_for(binary.gpu.chip)}};
  if (!binary.constants.empty()) {
    file.sections.push_back(
        {".data.const", SHT_PROGBITS, SHF_ALLOC, kCacheLine, std::string(elf::bytes_of<std::byte>(binary.constants))});
  }
  return elf::write(file);
}

Zebin read_zebin(std::string_view bytes) {
  if (!elf::is_elf(bytes)) fail("byte 0: this is not an ELF file");
  const elf::File file = elf::read(bytes);
  if (file.machine != EM_INTELGT) {
    fail("byte {}: this is not a zebin, which ocloc writes when given `--format zebin`",
         offsetof(Elf64_Ehdr, e_machine));
  }
  const auto notes = std::ranges::find(file.sections, kNotesName, &elf::Section::name);
  if (notes == file.sections.end()) {
    fail("byte {}: there is no section {} to name the chip", offsetof(Elf64_Ehdr, e_shoff), kNotesName);
  }
  Zebin zebin{.chip = chip_in(*notes)};
  for (const elf::Section& section : file.sections) {
    if (!section.name.starts_with(kCodePrefix) || section.name.ends_with(kSymbolHolder)) continue;
    const auto code = std::as_bytes(std::span(section.contents));
    zebin.kernels.push_back({section.name.substr(kCodePrefix.size()), section.file_offset, {code.begin(), code.end()}});
  }
  return zebin;
}

}  // namespace lanewise::xe
