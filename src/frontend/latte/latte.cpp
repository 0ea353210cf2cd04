#include "frontend/latte/latte.h"

#include "frontend/latte/lifter.h"
#include "ir/validate.h"
#include "support/error.h"
#include "support/error_place.h"
#include "support/files.h"

namespace lanewise::latte {
namespace {

// Sets every variable except scratch memory to zero. The interpreter runs a module without optimising it, so a register
// that is read before it is written would otherwise hold whatever was in memory.
void clear_variables(Lifter& lifter) {
  const std::vector<Variable>& variables = lifter.machine.shader.module.variables;
  for (uint32_t variable = 0; variable < variables.size(); ++variable) {
    for (uint32_t channel = 0; channel < kChannels && variable != lifter.machine.scratch; ++channel)
      lifter.store(variable, channel, lifter.integer(0));
  }
}

Shader lift(const Binary& binary, const Unpacked& main, const Unpacked* fetcher, const Options& options) {
  Machine machine(binary, main, fetcher, options);
  const uint32_t body = lift_routines(machine);
  Builder out("main", {}, {});
  Lifter lifter(machine, out);
  clear_variables(lifter);
  load_inputs(lifter);
  out.append(Op::call, {}, {}, {.index = body});
  pass_outputs(lifter);
  out.emit_yield();
  machine.shader.module.functions.push_back(out.finish());
  machine.resources.finish();
  return std::move(machine.shader);
}

}  // namespace

Shader read(std::string_view file, const std::string& name, const Options& options) {
  const Binary binary = with_place(name, [&] { return choose_program(read_programs(file, name), options); });
  if (binary.kind != ProgramKind::vertex && binary.kind != ProgramKind::pixel)
    fail("{}: only vertex and pixel programs can be translated; `disasm --linear` lists the others", name);
  const Unpacked main = with_place(name, [&] { return Unpacked(binary); });
  std::optional<Unpacked> fetcher;
  if (!options.fetch_shader.empty()) {
    if (binary.kind != ProgramKind::vertex) fail("{}: only a vertex program has a fetch shader", name);
    const std::string code = read_file(options.fetch_shader);
    with_place(options.fetch_shader.string(), [&] { fetcher.emplace(Binary{.code = code}); });
  }
  Shader shader = with_place(name, [&] { return lift(binary, main, fetcher ? &*fetcher : nullptr, options); });
  shader.module.name = name;
  if (const std::optional<Violation> violation = validate(shader.module))
    internal_error("{}: {}", shader.module.describe(violation->location), violation->cause);
  return shader;
}

}  // namespace lanewise::latte
