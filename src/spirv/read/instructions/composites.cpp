// Translates the instructions that build and take apart composites, and linear algebra. Most of them only rearrange
// lists of leaves.

#include <algorithm>

#include "spirv/read/translator.h"

namespace lanewise::spirv {
namespace {

using enum spv::Op;

void undefined(Translator& translator, const Words& words) {
  const SpvType& result = translator.result_type(words);
  if (!result.is_sized) return;  // an OpUndef of an unsized type is valid, though nothing can use it
  Leaves zeros;
  for (const Type type : result.leaf_types()) zeros.push_back(translator.expr(translator.out.constant(type, 0)));
  translator.define(words, zeros);
}

void copy_object(Translator& translator, const Words& words) {
  if (translator.is_pointer(words[2])) {
    translator.define_pointer(words, translator.pointer(words[2]));
  } else {
    translator.define(words, translator.operand(words[2]));
  }
}

void construct(Translator& translator, const Words& words) {
  Leaves leaves;
  for (const Id id : words.from(2)) {
    std::ranges::copy(translator.operand(id), std::back_inserter(leaves));
    if (leaves.size() > kMaxLeaves) break;
  }
  translator.define(words, leaves);
}

void replicate(Translator& translator, const Words& words) {
  const Leaves part = translator.operand(words[2]);
  const size_t count = translator.result_type(words).leaf_types().size();
  Leaves leaves;
  while (leaves.size() < count && !part.empty()) leaves.insert(leaves.end(), part.begin(), part.end());
  translator.define(words, leaves);
}

void extract(Translator& translator, const Words& words) {
  const Leaves whole = translator.operand(words[2]);
  const Part part = part_of(translator.type_of(words[2]), words.from(3));
  const std::span<const Expr> leaves = std::span(whole).subspan(part.first_leaf, part.type->leaves);
  translator.define(words, Leaves(leaves.begin(), leaves.end()));
}

void insert(Translator& translator, const Words& words) {
  const Leaves inserted = translator.operand(words[2]);
  Leaves whole = translator.operand(words[3]);
  const Part part = part_of(translator.type_of(words[3]), words.from(4));
  if (inserted.size() != part.type->leaves) fail("the object and its place have different types");
  std::ranges::copy(inserted, std::span(whole).subspan(part.first_leaf).begin());
  translator.define(words, whole);
}

void insert_dynamic(Translator& translator, const Words& words) {
  Leaves vector = translator.operand(words[2]);
  for (uint32_t i = 0; i < vector.size(); ++i) {
    vector[i] = select(equal(translator.scalar(words[4]), i), translator.scalar(words[3]), vector[i]);
  }
  translator.define(words, vector);
}

void shuffle(Translator& translator, const Words& words) {
  constexpr uint32_t kUndefined = ~0U;
  const Leaves both = translator.operands(words.from(2, 2).first(2));
  Leaves chosen;
  for (const uint32_t component : words.from(4)) {
    const uint32_t index = component == kUndefined ? 0 : component;
    if (index >= both.size()) fail("component {} is past the {} of its vectors", index, both.size());
    chosen.push_back(both[index]);
  }
  translator.define(words, chosen);
}

Handler across_components(spv::Op op, Op combiner) {
  return {op, [combiner](Translator& translator, const Words& words) {
            Expr result = translator.boolean(combiner == Op::iand);
            for (const Expr leaf : translator.operand(words[2])) result = result.apply(combiner, leaf);
            translator.define(words, result);
          }};
}

// Translates a product of vectors or matrices as a matrix product. A vector is taken as one column, or as one row if
// its side is transposed.
Handler product(spv::Op op, bool transposes_left, bool transposes_right) {
  return {op, [=](Translator& translator, const Words& words) {
            const maths::Matrix left = translator.matrix(words[2]);
            const maths::Matrix right = translator.matrix(words[3]);
            const maths::Matrix result =
                (transposes_left ? left.transposed() : left) * (transposes_right ? right.transposed() : right);
            translator.define(words, result.elements());
          }};
}

}  // namespace

std::vector<Handler> composite_handlers() {
  return {
      {OpUndef, undefined},
      {OpCopyObject, copy_object},
      {OpCopyLogical, copy_object},
      {OpExpectKHR, copy_object},
      {OpCompositeConstruct, construct},
      {OpCompositeConstructReplicateEXT, replicate},
      {OpCompositeExtract, extract},
      {OpCompositeInsert, insert},
      {OpVectorExtractDynamic,
       [](Translator& t, const Words& words) { t.define(words, choose(t.operand(words[2]), t.scalar(words[3]))); }},
      {OpVectorInsertDynamic, insert_dynamic},
      {OpVectorShuffle, shuffle},
      across_components(OpAll, Op::iand),
      across_components(OpAny, Op::ior),
      {OpTranspose,
       [](Translator& t, const Words& words) { t.define(words, t.matrix(words[2]).transposed().elements()); }},
      product(OpDot, true, false),
      product(OpVectorTimesMatrix, true, false),
      product(OpMatrixTimesVector, false, false),
      product(OpMatrixTimesMatrix, false, false),
      product(OpOuterProduct, false, true),
  };
}

}  // namespace lanewise::spirv
