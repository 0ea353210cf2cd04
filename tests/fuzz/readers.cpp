#include "fuzz/readers.h"

#include <elf.h>

#include <map>

#include "cli/data/array_files.h"
#include "frontend/latte/latte.h"
#include "frontend/latte/listing.h"
#include "ir/text.h"
#include "ir/validate.h"
#include "spirv/read/reader.h"
#include "support/error.h"
#include "target/machine/object/elf.h"
#include "target/rdna/isa/disassemble.h"
#include "target/xe/isa/disassemble.h"

namespace lanewise::fuzz {
namespace {

void require_valid(const Module& module) {
  if (const std::optional<Violation> violation = validate(module))
    internal_error("the reader made invalid IR: {}", violation->cause);
}

void read_spirv(std::string_view input) {
  require_valid(spirv::read(std::as_bytes(std::span(input)), {.name = "input", .has_pipeline = true}).module);
}

void read_latte(std::string_view input) {
  for (const latte::Binary& program : latte::read_programs(input)) list(program, latte::Listing::clauses);
  const auto kind = input.size() / 8 % 2 == 0 ? latte::ProgramKind::pixel : latte::ProgramKind::vertex;
  require_valid(latte::read(input, "input", {kind}).module);
  for (const latte::Binary& program : latte::read_programs(input)) list(program, latte::Listing::linear);
}

void read_ir(std::string_view input) {
  const std::string printed = print_module(parse_module(input, "input"));
  try {
    if (print_module(parse_module(printed, "input")) != printed) fail("it prints differently");
  } catch (const InputError& error) {
    internal_error("the printed module does not read back: {}", error.what());
  }
}

void read_npy(std::string_view input) {
  const cli::Array array = cli::from_npy(std::string(input));
  cli::to_text(array, ' ');
  cli::to_npy(array);
}

// If the input is raw code, its first byte chooses the GPU.
void read_machine_code(std::string_view input) {
  if (input.empty()) fail("the input is empty");
  const size_t choice = static_cast<uint8_t>(input[0]);
  if (elf::is_elf(input) && elf::read(input).machine == EM_AMDGPU) {
    rdna::disassemble(rdna::read_code_object(input), 32);
  } else if (elf::is_elf(input)) {
    xe::disassemble(xe::read_zebin(input));
  } else if (choice < 6) {
    rdna::disassemble(rdna::read_raw_code(input.substr(1)), {static_cast<rdna::Chip>(choice / 2), 32U << (choice % 2)});
  } else {
    xe::disassemble(std::as_bytes(std::span(input.substr(1))), static_cast<xe::Chip>(choice % 2));
  }
}

}  // namespace

bool try_to_read(std::string_view reader, std::string_view input) {
  static const std::map<std::string_view, void (*)(std::string_view)> kReaders = {
      {"spirv", read_spirv}, {"latte", read_latte}, {"ir", read_ir}, {"npy", read_npy}, {"machine", read_machine_code}};
  try {
    kReaders.at(reader)(input);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace lanewise::fuzz
