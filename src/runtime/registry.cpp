#include "runtime/registry.h"

#include "target/cpu/engine.h"
#include "target/interp/interpreter.h"
#include "target/rdna/engine.h"
#include "target/xe/engine.h"

namespace lanewise {

Engines make_engines(cpu::Isa isa) {
  const std::array targets = {
      Engines{cpu::make_engine(isa)},
      Engines{interp::make_engine()},
      rdna::make_engines(),
      xe::make_engines(),
  };
  Engines all;
  for (const Engines& engines : targets) all.insert(all.end(), engines.begin(), engines.end());
  return all;
}

std::vector<std::string> engine_names() {
  std::vector<std::string> names;
  for (const auto& engine : make_engines()) names.emplace_back(engine->info().name);
  return names;
}

}  // namespace lanewise
