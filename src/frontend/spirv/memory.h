#pragma once

#include "frontend/spirv/translator.h"

namespace lanewise::spirv {

// variables.cpp
// A new variable that lives for one call of the function being translated.
Pointer add_local(Translator& translator, const SpvType& type, const std::string& name = "");
Variable make_variable(Context& context, Id id, Space space, const SpvType& type);
Pointer pointer_to_global(Translator& translator, Id variable);

// constants.cpp
// A kernel's constant at program scope, with its contents.
uint32_t add_constant(Context& context, Id variable);
// Nothing unless the variable is one of the context's tables. Those with the same contents share their memory.
std::optional<Pointer> pointer_to_table(Translator& translator, Id variable, const SpvType& type);
// The constant variable that an address is in, and how far into it.
std::optional<Variable::Reference> locate(const Function& function, Value address);

// pointers.cpp
Pointer pointer_from(Translator& translator, const SpvType& type, const Leaves& leaves);
Leaves value_of(Translator& translator, const Pointer& pointer);
// A pointer to a scalar at the same place.
Pointer as_pointer_to(Pointer pointer, Type scalar);
// Whether it is an address, to which any 64-bit distance may be added.
bool is_physical(const Translator& translator, const Pointer& pointer);
void advance_address(Translator& translator, Pointer& pointer, Expr distance);
void step_over_elements(Translator& translator, Pointer& pointer, Expr count);

// memory.cpp
bool has_explicit_layout(spv::StorageClass storage);
Space space_of(spv::StorageClass storage);
// The pointer that is an instruction's operand, with what its memory operands say.
Pointer accessed(Translator& translator, const Words& words, size_t pointer_index, size_t operands_index);
Value base_of(Translator& translator, const Pointer& pointer);
Leaves load(Translator& translator, const Pointer& pointer);
void store(Translator& translator, const Pointer& pointer, const Leaves& leaves);

// copies.cpp
void emit_counted_loop(Expr first, Expr end, uint32_t step, const std::function<void(Expr)>& body);
// `size` bytes, from and to multiples of `alignment`.
void copy_bytes(Translator& translator, const Pointer& to, const Pointer& from, Expr size, uint32_t alignment);

}  // namespace lanewise::spirv
