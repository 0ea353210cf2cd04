// Emits arithmetic on 64-bit integers that are held as two i32. Words that are known to be zero cost nothing.
#pragma once

#include "ir/expression.h"

namespace lanewise {

struct WordPair {
  Expr low;
  Expr high;

  // Splits a value of any 64-bit type into its two words.
  static WordPair split(Expr whole);
  static WordPair zero_extended(Expr word) { return {word, word.number(0)}; }
  static WordPair sign_extended(Expr word) { return {word, sign_mask(word)}; }

  // Joins the two words into an i64.
  Expr join() const;
};

// `op` is a sum, a difference, a product, a bitwise operation, a minimum or a maximum.
WordPair combine(Op op, WordPair a, WordPair b);
WordPair shift(Op op, WordPair a, Expr count);
Expr compare(Op op, WordPair a, WordPair b);
WordPair select(Expr condition, WordPair yes, WordPair no);

// Emits a reduction or a scan that is right for any set of active lanes.
WordPair combine_across_lanes(Op op, const Attributes& attributes, WordPair value, uint32_t subgroup_size);

}  // namespace lanewise
