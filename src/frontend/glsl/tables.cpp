#include "frontend/glsl/tables.h"

#include <bit>
#include <glslang/SPIRV/spirv.hpp>
#include <set>
#include <unordered_map>

namespace lanewise {
namespace {

constexpr int kLeastScalars = 4096;
// A blanked table starts with this plus its index, which is a plain number as a float too.
constexpr uint32_t kFirstMark = 0x4c570000;
constexpr size_t kHeaderWords = 5;
constexpr size_t kBoundWord = 3;

uint32_t exchange_bits(glslang::TConstUnion& scalar, uint32_t bits) {
  const glslang::TConstUnion before = scalar;
  if (before.getType() == glslang::EbtInt) {
    scalar.setIConst(static_cast<int>(bits));
    return before.getIConst();
  }
  if (before.getType() == glslang::EbtUint) {
    scalar.setUConst(bits);
    return before.getUConst();
  }
  scalar.setDConst(std::bit_cast<float>(bits));
  return std::bit_cast<uint32_t>(static_cast<float>(before.getDConst()));
}

class Taker final : public glslang::TIntermTraverser {
 public:
  void visitSymbol(glslang::TIntermSymbol* node) override { take(node->getType(), node->getConstArray()); }
  void visitConstantUnion(glslang::TIntermConstantUnion* node) override {
    take(node->getType(), node->getConstArray());
  }

  Tables tables;

 private:
  // Copies of a TConstUnionArray share its scalars, and so do all the uses of a table.
  void take(const glslang::TType& type, glslang::TConstUnionArray scalars) {
    const glslang::TBasicType basic = type.getBasicType();
    if (basic != glslang::EbtFloat && basic != glslang::EbtInt && basic != glslang::EbtUint) return;
    if (scalars.size() < kLeastScalars || scalars.size() != type.computeNumComponents()) return;
    if (!taken_.insert(&scalars[0]).second) return;
    const auto mark = static_cast<uint32_t>(kFirstMark + tables.size());
    std::vector<uint32_t>& table = tables.emplace_back();
    for (int i = 0; i < scalars.size(); ++i) table.push_back(exchange_bits(scalars[i], i == 0 ? mark : 0));
  }

  std::set<const glslang::TConstUnion*> taken_;
};

class Restorer {
 public:
  Restorer(std::span<const uint32_t> header, const Tables& tables)
      : words(header.begin(), header.end()), tables_(tables) {}

  // Takes the first instruction, and returns its length.
  size_t add(std::span<const uint32_t> rest) {
    const uint32_t op = rest[0] & spv::OpCodeMask;
    size_t length = rest[0] >> spv::WordCountShift;
    if (op == spv::OpTypeInt || op == spv::OpTypeFloat) shapes_[rest[1]] = {.scalars = 1};
    if (op == spv::OpTypeVector || op == spv::OpTypeMatrix || op == spv::OpTypeArray) {
      const uint32_t count = op == spv::OpTypeArray ? first_scalars_[rest[3]] : rest[3];
      shapes_[rest[1]] = {rest[2], count, count * shapes_[rest[2]].scalars};
    }
    if (op == spv::OpConstant) first_scalars_[rest[2]] = rest[3];
    if (op == spv::OpConstantComposite && shapes_[rest[1]].count != 0) {
      // The stated length has only 16 bits.
      length = 3 + shapes_[rest[1]].count;
      const uint32_t index = (first_scalars_[rest[2]] = first_scalars_[rest[3]]) - kFirstMark;
      if (index < tables_.size() && tables_[index].size() == shapes_[rest[1]].scalars) {
        add_constant(rest[1], rest[2], tables_[index]);
        return length;
      }
    }
    words.insert(words.end(), rest.begin(), rest.first(length).end());
    return length;
  }

  std::vector<uint32_t> words;

 private:
  struct Shape {
    uint32_t element = 0;
    uint32_t count = 0;
    uint64_t scalars = 0;
  };

  void add_constant(uint32_t type, uint32_t id, std::span<const uint32_t> scalars) {
    const Shape shape = shapes_[type];
    std::vector<uint32_t> operands;
    for (uint32_t i = 0; i < shape.count; ++i) {
      const size_t each = scalars.size() / shape.count;
      add_constant(shape.element, operands.emplace_back(words[kBoundWord]++), scalars.subspan(i * each, each));
    }
    if (shape.count == 0) operands = {scalars[0]};
    const auto length = static_cast<uint32_t>(3 + operands.size());
    words.insert(
        words.end(),
        {(length << spv::WordCountShift) | (shape.count == 0 ? spv::OpConstant : spv::OpConstantComposite), type, id});
    words.insert(words.end(), operands.begin(), operands.end());
  }

  const Tables& tables_;
  std::unordered_map<uint32_t, Shape> shapes_;
  std::unordered_map<uint32_t, uint32_t> first_scalars_;  // of constants
};

}  // namespace

Tables take_tables(glslang::TIntermediate& tree) {
  Taker taker;
  if (tree.getTreeRoot() != nullptr) tree.getTreeRoot()->traverse(&taker);
  return std::move(taker.tables);
}

std::vector<uint32_t> restore_tables(std::span<const uint32_t> module, const Tables& tables) {
  Restorer restorer(module.first(kHeaderWords), tables);
  module = module.subspan(kHeaderWords);
  while (!tables.empty() && !module.empty() && (module[0] & spv::OpCodeMask) != spv::OpFunction) {
    module = module.subspan(restorer.add(module));
  }
  restorer.words.insert(restorer.words.end(), module.begin(), module.end());
  return std::move(restorer.words);
}

}  // namespace lanewise
