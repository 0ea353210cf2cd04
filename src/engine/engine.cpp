#include "engine/engine.h"

#include "support/error.h"

namespace lanewise {

CompiledCode Engine::compile(Module& /*module*/, const CompileRequest& /*request*/, std::string_view form) const {
  internal_error("{} has no output form '{}'", info_.name, form);
}

std::string Engine::list_object_file(std::string_view /*bytes*/, const ListingHints& /*hints*/) const {
  internal_error("{} cannot list an object file", info_.name);
}

std::string Engine::list_raw_code(std::string_view /*bytes*/, uint32_t /*subgroup_size*/) const {
  internal_error("{} cannot list raw code", info_.name);
}

}  // namespace lanewise
