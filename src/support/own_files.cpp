#include "support/own_files.h"

#include <dlfcn.h>
#include <link.h>

#include <span>

#include "support/error.h"

namespace lanewise {
namespace {

Dl_info core_library() {
  static constexpr char kAnyOfItsData = 0;
  Dl_info library{};
  dladdr(&kAnyOfItsData, &library);
  return library;
}

}  // namespace

// The path is never destroyed, because a host may compile on one thread while it exits on another.
const std::filesystem::path& private_folder() {
  static const auto* const kFolder =
      new std::filesystem::path(std::filesystem::weakly_canonical(core_library().dli_fname).parent_path());
  return *kFolder;
}

// The linker puts a hash of the whole library in an ELF note. Notes are small, so the segment that holds it is taken
// whole. The only other segment of notes has the processor's properties, which are aligned to 8 bytes.
std::string_view build_id() {
  const auto* base = static_cast<const char*>(core_library().dli_fbase);
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(base);
  const std::span segments(reinterpret_cast<const Elf64_Phdr*>(base + header->e_phoff), header->e_phnum);
  for (const Elf64_Phdr& segment : segments) {
    if (segment.p_type == PT_NOTE && segment.p_align == alignof(Elf64_Nhdr))
      return {base + segment.p_vaddr, segment.p_memsz};
  }
  internal_error("the core library was linked without a build id");
}

}  // namespace lanewise
