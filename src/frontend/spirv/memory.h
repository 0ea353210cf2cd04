#pragma once

#include "frontend/spirv/translator.h"

namespace lanewise::spirv {

// A new variable that lives for one call of the function being translated.
Pointer add_local(Translator& translator, const SpvType& type, const std::string& name = "");
// Between pointers and values.
Pointer pointer_from(Translator& translator, const SpvType& type, const Leaves& leaves);
Leaves value_of(Translator& translator, const Pointer& pointer);
void step_over_elements(Translator& translator, Pointer& pointer, Expr count);
Pointer pointer_to_global(Translator& translator, Id variable);

Value base_of(Translator& translator, const Pointer& pointer);
bool has_explicit_layout(spv::StorageClass storage);
Space space_of(spv::StorageClass storage);

Leaves load(Translator& translator, const Pointer& pointer);
void store(Translator& translator, const Pointer& pointer, const Leaves& leaves);
// The whole of an input variable.
Leaves read_built_in(Translator& translator, spv::BuiltIn built_in);
// One word of the ballot of all lanes below `lane`.
Expr lanes_below(Expr lane, uint32_t word);
// The leaf with this index; the last if there is none.
Expr pick(std::span<const Expr> leaves, Expr index);

}  // namespace lanewise::spirv
