// Adds the marks and hints of ir/hint.h to a module that is read for the sanitizer. The functions are grouped by the
// file that defines them. Unless a comment says otherwise, call them only if Context::wants_hints().
#pragma once

#include "ir/hint.h"
#include "spirv/read/translator.h"

namespace lanewise::spirv {

// These are in hints.cpp.
// Returns the value with a mark on it, or the value itself if the condition never holds.
Expr marked(Expr value, Mark mark, Expr condition);
Leaves add_hint(Translator& translator, Hint hint, const Leaves& operands, std::span<const Type> results = {});
// Marks the numbers among the leaves as an OpUndef's.
void mark_as_undef(Translator& translator, Leaves& leaves);
// Notes in the pointer that the next access through it must be at a multiple of this many bytes.
void expect_alignment(Pointer& pointer, uint64_t bytes);
// Translates an instruction of the set in spirv/common/hints.h.
void translate_hint(Translator& translator, const Words& words);

// These are in subscripts.cpp.
// Notes in the pointer that `index` must lie within `array`, unless a bounds check will find that out.
void note_subscript(Translator& translator, Pointer& pointer, const SpvType& array, Expr index, bool is_last_member);
void hint_subscript(Translator& translator, Expr index, Expr length);
// Adds the hints about the indices that led to a pointer, at the place where the pointer is used.
void hint_indices(Translator& translator, const Pointer& pointer);

// This is in undefined_results.cpp. It marks the result of an instruction that has just been translated, if the source
// language leaves that result undefined for some operands.
void mark_undefined_result(Translator& translator, const Words& words);

// These are in uniform_operands.cpp.
// Returns the ids that a NonUniform decoration covers. This may be called while the module is read.
std::unordered_set<Id> find_non_uniform(Context& context, std::span<const Words> module);
// Adds the hints for an instruction whose operands must be uniform, or that a whole subgroup must reach.
void hint_uniform_operands(Translator& translator, const Words& words);

}  // namespace lanewise::spirv
