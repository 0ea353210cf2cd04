#include "target/rdna/isa/code_object.h"

#include <elf.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "support/error.h"
#include "target/machine/object/elf.h"
#include "target/rdna/isa/metadata.h"

namespace lanewise::rdna {

namespace {

constexpr uint8_t kHsaAbi = 64;
constexpr uint8_t kCodeObjectV5 = 3;
constexpr uint32_t kMetadataNote = 32;

constexpr uint32_t kChipMask = 0xff;
constexpr uint32_t kXnackOff = 0x200;

Chip chip_of(const elf::File& file) {
  if (file.machine != EM_AMDGPU) fail("byte {}: the ELF file is not for an AMD GPU", offsetof(Elf64_Ehdr, e_machine));
  const auto* found = std::ranges::find(kChips, file.flags & kChipMask, &ChipInfo::elf_number);
  if (found == kChips.end()) {
    fail("byte {}: the code is for a GPU other than {}", offsetof(Elf64_Ehdr, e_flags),
         fmt::join(std::views::transform(kChips, &ChipInfo::name), ", "));
  }
  return static_cast<Chip>(found - kChips.begin());
}

std::map<std::string, KernelDescriptor> descriptors_of(const elf::File& file) {
  constexpr std::string_view kSuffix = ".kd";
  std::map<std::string, KernelDescriptor> descriptors;
  for (const elf::Symbol& symbol : file.symbols) {
    if (!symbol.name.ends_with(kSuffix) || symbol.size != sizeof(KernelDescriptor)) continue;
    KernelDescriptor& descriptor = descriptors[symbol.name.substr(0, symbol.name.size() - kSuffix.size())];
    std::memcpy(&descriptor, &file.sections[symbol.section].contents[symbol.offset], sizeof descriptor);
  }
  return descriptors;
}

}  // namespace

std::string raw_code(const Binary& binary) { return std::string(elf::bytes_of<uint32_t>(binary.words)); }

std::string write_code_object(const Binary& binary) {
  constexpr uint32_t kRodata = 1;
  constexpr uint32_t kText = 2;
  const Chip chip = binary.gpu.chip;
  const std::string name = elf::symbol_for(binary.name);
  elf::File file{
      .type = ET_DYN,
      .machine = EM_AMDGPU,
      .os_abi = kHsaAbi,
      .abi_version = kCodeObjectV5,
      .flags = info(chip).elf_number | (info(chip).has_xnack ? kXnackOff : 0),
      .sections = {{".note", SHT_NOTE, SHF_ALLOC, 4, elf::note("AMDGPU", kMetadataNote, metadata_as_msgpack(binary))},
                   {".rodata", SHT_PROGBITS, SHF_ALLOC, 64, std::string(sizeof(KernelDescriptor), '\0')},
                   {".text", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, 256, raw_code(binary)}},
      .symbols = {{name, STT_FUNC, kText, 0, binary.instruction_words * sizeof(uint32_t)},
                  {name + ".kd", STT_OBJECT, kRodata, 0, sizeof(KernelDescriptor)}}};
  KernelDescriptor descriptor = descriptor_of(binary);
  descriptor.kernel_code_entry_byte_offset =
      static_cast<int64_t>(elf::address_of(file, kText) - elf::address_of(file, kRodata));
  file.sections[kRodata].contents = elf::bytes_of<KernelDescriptor>({&descriptor, 1});
  return elf::write(file);
}

std::vector<uint32_t> read_raw_code(std::string_view bytes, uint64_t file_offset) {
  std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
  if (bytes.size() % sizeof(uint32_t) != 0)
    fail("byte {}: the code ends in the middle of a word", file_offset + words.size() * sizeof(uint32_t));
  std::ranges::copy(bytes, reinterpret_cast<char*>(words.data()));
  return words;
}

CodeObject read_code_object(std::string_view bytes) {
  const elf::File file = elf::read(bytes);
  CodeObject object{.chip = chip_of(file)};
  const std::map<std::string, KernelDescriptor> descriptors = descriptors_of(file);

  // For each section, this maps offsets to function names. Code before the first function has an empty name.
  std::vector<std::map<uint64_t, std::string>> starts(file.sections.size(), {{0, ""}});
  for (const elf::Symbol& symbol : file.symbols)
    if (symbol.type == STT_FUNC || descriptors.contains(symbol.name))
      starts[symbol.section][symbol.offset] = symbol.name;

  for (size_t index = 0; index < file.sections.size(); ++index) {
    const elf::Section& section = file.sections[index];
    if ((section.flags & SHF_EXECINSTR) == 0 || section.contents.empty()) continue;
    for (auto next = starts[index].begin(); next != starts[index].end();) {
      const auto& [offset, name] = *next++;
      const uint64_t end = next == starts[index].end() ? section.contents.size() : next->first;
      CodeObject::Function function{.name = name, .file_offset = section.file_offset + offset};
      function.words =
          read_raw_code(std::string_view(section.contents).substr(offset, end - offset), function.file_offset);
      if (const auto found = descriptors.find(name); found != descriptors.end()) function.descriptor = found->second;
      object.functions.push_back(std::move(function));
    }
  }
  return object;
}

}  // namespace lanewise::rdna
