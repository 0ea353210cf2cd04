// lanewise disasm

#include <algorithm>

#include "backend/object/elf.h"
#include "backend/rdna/isa/disassemble.h"
#include "cli/commands.h"
#include "support/error.h"
#include "support/files.h"

namespace lanewise::cli {
namespace {

std::string list_code_object(std::string_view bytes, const DisasmOptions& options) {
  const rdna::CodeObject object = rdna::read_code_object(bytes);
  if (!options.target.empty() && options.target != name_of(object.chip))
    fail("the code object is for {}, not {}", name_of(object.chip), options.target);
  // A function that is not a kernel does not state its wave size, but has that of the kernels that call it.
  std::optional<uint32_t> wave_size = options.subgroup_size;
  for (const rdna::CodeObject::Function& function : object.functions) {
    if (!function.descriptor) continue;
    if (options.subgroup_size && options.subgroup_size != function.descriptor->wave_size())
      fail("the code object has a subgroup size of {}, not {}", function.descriptor->wave_size(),
           *options.subgroup_size);
    wave_size = function.descriptor->wave_size();
  }
  return rdna::disassemble(object, wave_size.value_or(rdna::Gpu().wave_size));
}

std::string list_raw_code(std::string_view bytes, const DisasmOptions& options) {
  if (options.target.empty()) fail("byte 0: this is not a code object; for raw code, give --target");
  rdna::Gpu gpu{
      static_cast<rdna::Chip>(std::ranges::find(rdna::kChipNames, options.target) - rdna::kChipNames.begin())};
  gpu.wave_size = options.subgroup_size.value_or(gpu.wave_size);
  return rdna::disassemble(rdna::read_raw_code(bytes), gpu);
}

}  // namespace

Exit disasm(const DisasmOptions& options) {
  const std::string bytes = read_file(options.input);
  std::string listing;
  try {
    if (bytes.empty()) fail("byte 0: the file is empty");
    listing = elf::is_elf(bytes) ? list_code_object(bytes, options) : list_raw_code(bytes, options);
  } catch (const InputError& error) {
    fail("{}: {}", options.input, error.what());
  }
  write_standard_output(listing);
  return Exit::success;
}

}  // namespace lanewise::cli
