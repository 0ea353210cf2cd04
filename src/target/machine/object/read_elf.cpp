#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/ELF.h>

#include <map>

#include "support/error.h"
#include "target/machine/object/elf.h"

namespace lanewise::elf {

namespace {

namespace ELF = llvm::ELF;
using Object = llvm::object::ELF64LEFile;

class Reader {
 public:
  explicit Reader(std::string_view bytes) : bytes_(bytes), object_(checked(Object::create(bytes), bytes.data())) {}

  File read() {
    const Object::Elf_Ehdr& header = object_.getHeader();
    if (header.getFileClass() != ELF::ELFCLASS64 || header.getDataEncoding() != ELF::ELFDATA2LSB)
      fail("byte {}: only 64-bit little-endian ELF files are supported", static_cast<int>(ELF::EI_CLASS));
    file_ = {.type = header.e_type,
             .machine = header.e_machine,
             .os_abi = header.e_ident[ELF::EI_OSABI],
             .abi_version = header.e_ident[ELF::EI_ABIVERSION],
             .flags = header.e_flags};
    const auto sections = checked(object_.sections(), &header.e_shoff);
    const Object::Elf_Shdr* symbols = nullptr;
    for (const Object::Elf_Shdr& section : sections) {
      if (section.sh_type == ELF::SHT_PROGBITS || section.sh_type == ELF::SHT_NOTE ||
          section.sh_type >= ELF::SHT_LOUSER)
        read_section(section, static_cast<size_t>(&section - sections.data()));
      if (section.sh_type == ELF::SHT_SYMTAB || (section.sh_type == ELF::SHT_DYNSYM && symbols == nullptr))
        symbols = &section;
    }
    if (symbols != nullptr) read_symbols(*symbols);
    return std::move(file_);
  }

 private:
  // Describes a section that the reader keeps: its index in File::sections, and its address.
  struct Kept {
    uint32_t index;
    uint64_t address;
  };

  ptrdiff_t offset_of(const void* place) const { return static_cast<const char*>(place) - bytes_.data(); }

  template <class T>
  T checked(llvm::Expected<T> value, const void* place) const {
    if (!value) fail("byte {}: {}", offset_of(place), llvm::toString(value.takeError()));
    return std::move(*value);
  }

  // The total that is copied is limited, because many headers could name the same bytes and so make a small file take
  // any amount of memory.
  std::string copy(llvm::StringRef text, const void* place) {
    copied_ += text.size();
    if (copied_ > 4 * bytes_.size()) fail("byte {}: sections or names overlap", offset_of(place));
    return text.str();
  }

  void read_section(const Object::Elf_Shdr& section, size_t number) {
    kept_[number] = {static_cast<uint32_t>(file_.sections.size()), section.sh_addr};
    file_.sections.push_back(
        {.name = copy(checked(object_.getSectionName(section), &section), &section),
         .type = section.sh_type,
         .flags = section.sh_flags,
         .alignment = section.sh_addralign,
         .contents = copy(llvm::toStringRef(checked(object_.getSectionContents(section), &section)), &section),
         .file_offset = section.sh_offset});
  }

  void read_symbols(const Object::Elf_Shdr& table) {
    const llvm::StringRef names = checked(object_.getStringTableForSymtab(table), &table);
    for (const Object::Elf_Sym& symbol : checked(object_.symbols(&table), &table)) {
      const auto kept = kept_.find(symbol.st_shndx);
      if (kept == kept_.end()) continue;
      const uint64_t offset = symbol.st_value - kept->second.address;
      const uint64_t room = file_.sections[kept->second.index].contents.size();
      if (offset > room || symbol.st_size > room - offset)
        fail("byte {}: a symbol lies outside its section", offset_of(&symbol));
      file_.symbols.push_back({copy(checked(symbol.getName(names), &symbol), &symbol), symbol.getType(),
                               kept->second.index, offset, symbol.st_size});
    }
  }

  std::string_view bytes_;
  Object object_;
  File file_;
  std::map<size_t, Kept> kept_;  // the key is the section's number in the input file
  size_t copied_ = 0;
};

}  // namespace

bool is_elf(std::string_view bytes) { return bytes.starts_with(ELF::ElfMagic); }

File read(std::string_view bytes) { return Reader(bytes).read(); }

}  // namespace lanewise::elf
