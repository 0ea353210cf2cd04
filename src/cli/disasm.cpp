// Implements `lanewise disasm`, which lists AMD, Intel and Wii U machine code.

#include <elf.h>

#include "cli/commands.h"
#include "frontend/latte/listing.h"
#include "runtime/registry.h"
#include "support/error.h"
#include "support/error_place.h"
#include "support/files.h"
#include "target/machine/object/elf.h"

namespace lanewise::cli {
namespace {

// Returns the subgroup size that the options give, and fails if the engine does not support it.
uint32_t subgroup_size_on(const Engine& engine, const DisasmOptions& options) {
  const Capabilities& capabilities = engine.info().capabilities;
  const uint32_t size = options.subgroup_size.value_or(kDefaultSubgroupSize);
  if (size < capabilities.min_subgroup_size || size > capabilities.max_subgroup_size)
    fail("the subgroup size is {}, but for this GPU it must be {}", size, list_subgroup_sizes(capabilities));
  return size;
}

std::string list_object_file(std::string_view bytes, const DisasmOptions& options) {
  const uint16_t machine = elf::read(bytes).machine;
  for (const auto& engine : make_engines()) {
    if (machine == EM_NONE || engine->info().elf_machine != machine) continue;
    subgroup_size_on(*engine, options);
    ListingHints hints{.subgroup_size = options.subgroup_size};
    if (!options.target.empty()) hints.chip = options.target;
    return engine->list_object_file(bytes, hints);
  }
  fail("byte {}: the ELF file is not for an AMD GPU or an Intel one", offsetof(Elf64_Ehdr, e_machine));
}

std::string list_raw_code(std::string_view bytes, const DisasmOptions& options) {
  if (options.target.empty())
    fail("byte 0: this is not a code object; for raw code, give --target, or for Latte's, --stage");
  const std::shared_ptr<const Engine> engine = parse_engine(options.target, "--target");
  return engine->list_raw_code(bytes, subgroup_size_on(*engine, options));
}

bool asks_for_latte(const DisasmOptions& options) {
  return options.target == "latte" || !options.stage.empty() || options.program || options.is_linear ||
         options.is_summary;
}

// Lists every program in the file, unless the options choose one.
std::string list_latte(std::string_view bytes, const DisasmOptions& options) {
  using latte::Listing;
  if (elf::is_elf(bytes)) fail("byte 0: this is an ELF file, and those options are for Latte's code");
  if (options.subgroup_size || (!options.target.empty() && options.target != "latte"))
    fail("Latte's code takes no other target, and no subgroup size");
  std::vector<latte::Binary> programs = latte::read_programs(bytes, options.input);
  if (!options.stage.empty() || options.program)
    programs = {latte::choose_program(programs, {latte_kind_of(options.stage), options.program.value_or(0)})};
  const Listing form = options.is_summary ? Listing::summary : (options.is_linear ? Listing::linear : Listing::clauses);
  std::string listing;
  for (const latte::Binary& program : programs)
    listing += (listing.empty() || options.is_summary ? "" : "\n") + list(program, form);
  return listing;
}

}  // namespace

Exit disasm(const DisasmOptions& options) {
  const std::string bytes = read_file(options.input);
  const std::string listing = with_place(options.input, [&] {
    if (bytes.empty()) fail("byte 0: the file is empty");
    const bool is_latte =
        latte::is_container(bytes) || extension_of(options.input) == ".gsh" || asks_for_latte(options);
    return (is_latte ? list_latte : (elf::is_elf(bytes) ? list_object_file : list_raw_code))(bytes, options);
  });
  write_standard_output(listing);
  return Exit::success;
}

}  // namespace lanewise::cli
