// Declares the translation of variables, pointers and memory accesses, grouped by the file that defines each function.
#pragma once

#include "spirv/read/translator.h"

namespace lanewise::spirv {

// These are in variables.cpp.
// add_local() makes a variable that lives for one call of the function being translated.
Pointer add_local(Translator& translator, const SpvType& type, const std::string& name = "");
Variable make_variable(Context& context, Id id, Space space, const SpvType& type);
Pointer pointer_to_global(Translator& translator, Id variable);

// These are in constants.cpp.
// add_constant() adds a kernel's program-scope constant to the module, with its contents, and returns its index.
uint32_t add_constant(Context& context, Id variable);
// If the variable only ever holds one large constant (see spirv/read/tables.h), this returns a pointer to that constant
// in constant memory. Otherwise it returns nothing. Variables that hold the same constant share the memory.
std::optional<Pointer> pointer_to_table(Translator& translator, Id variable, const SpvType& type);
// Finds the constant variable that an address is in, and the offset into it.
std::optional<Variable::Reference> locate(const Function& function, Value address);

// These are in pointers.cpp.
Pointer pointer_from(Translator& translator, const SpvType& type, const Leaves& leaves);
Leaves value_of(Translator& translator, const Pointer& pointer);
// Returns a pointer to a scalar at the same place.
Pointer as_pointer_to(Pointer pointer, Type scalar);
// Returns whether the pointer is a real address, to which any 64-bit distance may be added.
bool is_physical(const Translator& translator, const Pointer& pointer);
void advance_address(Translator& translator, Pointer& pointer, Expr distance);
void step_over_elements(Translator& translator, Pointer& pointer, Expr count);

// This is in atomics.cpp. `scope` is the one in which the access makes itself available or visible, or 0 if it does
// not.
Semantics semantics_of_access(Context& context, bool is_non_private, Id scope);

// These are in memory.cpp.
bool has_explicit_layout(spv::StorageClass storage);
Space space_of(spv::StorageClass storage);
// Returns an instruction's pointer operand, with the volatility and the alignment that its memory operands give.
Pointer accessed(Translator& translator, const Words& words, size_t pointer_index, size_t operands_index);
Value base_of(Translator& translator, const Pointer& pointer);
Leaves load(Translator& translator, const Pointer& pointer);
void store(Translator& translator, const Pointer& pointer, const Leaves& leaves);

// These are in copies.cpp.
void emit_counted_loop(Expr first, Expr end, uint32_t step, const std::function<void(Expr)>& body);
// Copies `size` bytes. Both addresses must be multiples of `alignment`.
void copy_bytes(Translator& translator, const Pointer& to, const Pointer& from, Expr size, uint32_t alignment);

}  // namespace lanewise::spirv
