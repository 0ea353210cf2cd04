#include <elf.h>

#include <algorithm>

#include "support/bits.h"
#include "target/machine/object/elf.h"

namespace lanewise::elf {

namespace {

constexpr uint64_t kPageSize = 4096;
constexpr uint64_t kTableAlignment = 8;

template <class T>
void append(std::string& bytes, const T& value) {
  bytes += bytes_of(std::span(&value, 1));
}

uint32_t add_name(std::string& table, std::string_view name) {
  const auto offset = static_cast<uint32_t>(table.size());
  (table += name) += '\0';
  return offset;
}

uint32_t permissions_of(const Elf64_Shdr& header) {
  return PF_R | ((header.sh_flags & SHF_WRITE) != 0 ? PF_W : 0) | ((header.sh_flags & SHF_EXECINSTR) != 0 ? PF_X : 0);
}

class Writer {
 public:
  explicit Writer(const File& file) : file_(file) {
    add("", {}, "");
    for (const Section& section : file.sections)
      add(section.name, {.sh_type = section.type, .sh_flags = section.flags, .sh_addralign = section.alignment},
          section.contents);
    // The tables hold addresses, so they are made once for their sizes, and again when everything has its place.
    const size_t first_table = sections_.size();
    const size_t names_size = section_names_.size();
    add_tables();
    lay_out();
    placed_ = sections_;
    sections_.resize(first_table);
    section_names_.resize(names_size);
    add_tables();
    lay_out();
  }

  uint64_t address_of(uint32_t section) const { return placed_address(section + 1); }

  std::string bytes() const {
    const Elf64_Shdr& last = sections_.back().header;
    const uint64_t headers_offset = align_up(last.sh_offset + last.sh_size, kTableAlignment);
    std::string bytes;
    append(bytes, file_header(headers_offset));
    for (const Elf64_Phdr& segment : segments_) append(bytes, segment);
    for (const auto& [header, contents] : std::span(sections_).subspan(1)) {
      bytes.resize(header.sh_offset);
      bytes += contents;
    }
    bytes.resize(headers_offset);
    for (const Entry& section : sections_) append(bytes, section.header);
    return bytes;
  }

 private:
  // Holds one section as it will be written.
  struct Entry {
    Elf64_Shdr header;
    std::string contents;
  };

  bool is_shared() const { return file_.type == ET_DYN; }
  uint64_t placed_address(uint32_t index) const { return placed_.empty() ? 0 : placed_[index].header.sh_addr; }

  uint32_t add(std::string_view name, Elf64_Shdr header, std::string contents) {
    header.sh_name = add_name(section_names_, name);
    header.sh_size = contents.size();
    sections_.push_back({header, std::move(contents)});
    return static_cast<uint32_t>(sections_.size() - 1);
  }

  // Adds a string table and, just after it, a symbol table. Returns the symbol table's section index.
  uint32_t add_symbols(std::string_view name, std::string_view strings_name, uint32_t type, uint64_t flags) {
    std::string names(1, '\0');
    std::string table;
    append(table, Elf64_Sym{});
    for (const Symbol& symbol : file_.symbols)
      append(table, Elf64_Sym{.st_name = add_name(names, symbol.name),
                              .st_info = static_cast<uint8_t>(ELF64_ST_INFO(STB_GLOBAL, symbol.type)),
                              .st_other = static_cast<uint8_t>(is_shared() ? STV_PROTECTED : STV_DEFAULT),
                              .st_shndx = static_cast<uint16_t>(symbol.section + 1),
                              .st_value = address_of(symbol.section) + symbol.offset,
                              .st_size = symbol.size});
    const uint32_t strings = add(strings_name, {.sh_type = SHT_STRTAB, .sh_flags = flags, .sh_addralign = 1}, names);
    return add(name, table_header(type, flags, strings, sizeof(Elf64_Sym)), table);
  }

  static Elf64_Shdr table_header(uint32_t type, uint64_t flags, uint32_t link, uint64_t entry_size) {
    const uint32_t first_global = type == SHT_SYMTAB || type == SHT_DYNSYM ? 1 : 0;
    return {.sh_type = type,
            .sh_flags = flags,
            .sh_link = link,
            .sh_info = first_global,
            .sh_addralign = kTableAlignment,
            .sh_entsize = entry_size};
  }

  void add_dynamic_tables() {
    const uint32_t symbols = add_symbols(".dynsym", ".dynstr", SHT_DYNSYM, SHF_ALLOC);
    const uint32_t strings = symbols - 1;
    // The hash table has one bucket, whose chain runs from the last symbol to the first.
    const auto count = static_cast<uint32_t>(file_.symbols.size());
    std::vector<uint32_t> chains = {1, count + 1, count, STN_UNDEF};
    for (uint32_t previous = 0; previous < count; ++previous) chains.push_back(previous);
    const uint32_t hash = add(".hash", table_header(SHT_HASH, SHF_ALLOC, symbols, sizeof(uint32_t)),
                              std::string(bytes_of<uint32_t>(chains)));
    const std::vector<Elf64_Dyn> entries = {
        {DT_SYMTAB, {placed_address(symbols)}}, {DT_SYMENT, {sizeof(Elf64_Sym)}},
        {DT_STRTAB, {placed_address(strings)}}, {DT_STRSZ, {sections_[strings].header.sh_size}},
        {DT_HASH, {placed_address(hash)}},      {DT_NULL, {0}}};
    add(".dynamic", table_header(SHT_DYNAMIC, SHF_ALLOC | SHF_WRITE, strings, sizeof(Elf64_Dyn)),
        std::string(bytes_of<Elf64_Dyn>(entries)));
  }

  void add_tables() {
    if (is_shared()) add_dynamic_tables();
    if (!file_.symbols.empty()) add_symbols(".symtab", ".strtab", SHT_SYMTAB, 0);
    add(".shstrtab", {.sh_type = SHT_STRTAB, .sh_addralign = 1}, "");
    sections_.back().contents = section_names_;
    sections_.back().header.sh_size = section_names_.size();
  }

  // Gives each section its file offset. The offsets depend on the number of segment headers before them, which is known
  // only after make_segments(), so this takes two rounds.
  void lay_out() {
    for (int round = 0; round < 2; ++round) {
      uint64_t offset = sizeof(Elf64_Ehdr) + segments_.size() * sizeof(Elf64_Phdr);
      for (Entry& section : std::span(sections_).subspan(1)) {
        section.header.sh_offset = align_up(offset, section.header.sh_addralign);
        offset = section.header.sh_offset + section.header.sh_size;
      }
      if (is_shared()) make_segments();
    }
  }

  // Starts a new loadable segment wherever the sections' permissions change. Each segment's addresses are shifted up by
  // one more page than the previous segment's, so that no two segments share a page.
  void make_segments() {
    segments_ = {{.p_type = PT_LOAD, .p_flags = PF_R, .p_align = kPageSize}};
    std::vector<Elf64_Phdr> others;
    for (Entry& section : sections_) {
      Elf64_Shdr& header = section.header;
      if ((header.sh_flags & SHF_ALLOC) == 0) continue;
      const bool continues = permissions_of(header) == segments_.back().p_flags;
      header.sh_addr = header.sh_offset + (segments_.size() - (continues ? 1 : 0)) * kPageSize;
      if (!continues) segments_.push_back(segment_of(header, PT_LOAD, kPageSize));
      Elf64_Phdr& load = segments_.back();
      load.p_filesz = load.p_memsz = header.sh_offset + header.sh_size - load.p_offset;
      if (header.sh_type == SHT_DYNAMIC || header.sh_type == SHT_NOTE)
        others.push_back(segment_of(header, header.sh_type == SHT_NOTE ? PT_NOTE : PT_DYNAMIC, header.sh_addralign));
    }
    segments_.insert(segments_.end(), others.begin(), others.end());
  }

  static Elf64_Phdr segment_of(const Elf64_Shdr& header, uint32_t type, uint64_t alignment) {
    return {.p_type = type,
            .p_flags = permissions_of(header),
            .p_offset = header.sh_offset,
            .p_vaddr = header.sh_addr,
            .p_paddr = header.sh_addr,
            .p_filesz = header.sh_size,
            .p_memsz = header.sh_size,
            .p_align = alignment};
  }

  Elf64_Ehdr file_header(uint64_t headers_offset) const {
    return {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT, file_.os_abi,
                        file_.abi_version},
            .e_type = file_.type,
            .e_machine = file_.machine,
            .e_version = EV_CURRENT,
            .e_phoff = segments_.empty() ? 0 : sizeof(Elf64_Ehdr),
            .e_shoff = headers_offset,
            .e_flags = file_.flags,
            .e_ehsize = sizeof(Elf64_Ehdr),
            .e_phentsize = sizeof(Elf64_Phdr),
            .e_phnum = static_cast<uint16_t>(segments_.size()),
            .e_shentsize = sizeof(Elf64_Shdr),
            .e_shnum = static_cast<uint16_t>(sections_.size()),
            .e_shstrndx = static_cast<uint16_t>(sections_.size() - 1)};
  }

  const File& file_;
  std::vector<Entry> sections_;
  std::vector<Entry> placed_;
  std::vector<Elf64_Phdr> segments_;
  std::string section_names_;
};

}  // namespace

std::string write(const File& file) { return Writer(file).bytes(); }

uint64_t address_of(const File& file, uint32_t section) { return Writer(file).address_of(section); }

std::string symbol_for(std::string_view name) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  std::string symbol = name.empty() || is_digit(name.front()) ? "_" : "";
  for (const char c : name) symbol += is_digit(c) || is_letter(c) ? c : '_';
  return symbol;
}

std::string note(std::string_view owner, uint32_t type, std::string_view description) {
  std::string bytes;
  append(bytes, Elf64_Nhdr{static_cast<uint32_t>(owner.size() + 1), static_cast<uint32_t>(description.size()), type});
  add_name(bytes, owner);
  bytes.resize(align_up(bytes.size(), sizeof(uint32_t)));
  bytes += description;
  bytes.resize(align_up(bytes.size(), sizeof(uint32_t)));
  return bytes;
}

}  // namespace lanewise::elf
