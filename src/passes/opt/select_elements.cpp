// Before: a short private array may have an index that is not a constant.
// After: such an array is one SSA value for each element. A load selects among the elements, and a store updates each
// with a select. On a GPU that is far quicker than memory.

#include <algorithm>
#include <set>

#include "analysis/objects.h"
#include "analysis/uniformity.h"
#include "ir/expression.h"
#include "ir/rewriter.h"
#include "passes/passes.h"
#include "passes/private_accesses.h"
#include "support/bits.h"

namespace lanewise {
namespace {

constexpr uint32_t kMostElements = 16;
// This limits the selects that are added for one array.
constexpr uint32_t kMostSelects = 512;

bool is_short_and_indexed(const Function& function, const Variable& array,
                          std::span<const Instruction* const> accesses) {
  const uint32_t size = byte_size(function.access_type(*accesses[0]));
  uint32_t selects = 0;
  for (const Instruction* access : accesses) {
    if (byte_size(function.access_type(*access)) != size || access->attributes.displacement % size != 0) return false;
    if (!fixed_offset(function, *access, array)) selects += Function::access_count(*access) * array.size / size;
  }
  return selects > 0 && selects <= kMostSelects && array.size / size <= kMostElements;
}

class ElementSelector final : public Rewriter {
 public:
  ElementSelector(const Module& module, const std::set<uint32_t>& arrays)
      : Rewriter(module.entry()), module_(module), arrays_(arrays) {}

 protected:
  void visit(const Instruction& instruction) override {
    const std::optional<uint32_t> index = accessed_variable(source(), instruction);
    if (!index || !arrays_.contains(*index) || fixed_offset(source(), instruction, module_.variables[*index])) {
      copy(instruction);
      return;
    }
    for (uint32_t part = 0; part < Function::access_count(instruction); ++part)
      access_part(instruction, part, module_.variables[*index].size);
  }

 private:
  void access_part(const Instruction& access, uint32_t part, uint32_t array_size) {
    const Type type = source().access_type(access);
    const uint32_t size = byte_size(type);
    const Expr offset(out(), map(access.offset()));
    const double added = access.attributes.displacement + (part * size);
    Expr loaded(out(), out().constant(type, 0));
    for (uint32_t place = 0; place + size <= array_size; place += size) {
      const Expr is_here = equal(offset, place - added);
      const Expr element(out(), out().load(type, map(access.base()), out().i32(place), kPrivate));
      if (access.op == Op::load) {
        loaded = place == 0 ? element : select(is_here, element, loaded);
      } else {
        const Value stored = select(is_here, element.with(map(access.data()[part])), element);
        out().store(map(access.base()), out().i32(place), {&stored, 1}, kPrivate);
      }
    }
    if (access.op == Op::load) bind(access.results[part], loaded);
  }

  const Module& module_;
  const std::set<uint32_t>& arrays_;
};

}  // namespace

void select_elements(Module& module, const Target& target) {
  const Function& function = module.entry();
  std::optional<Uniformity> uniformity;
  std::set<uint32_t> arrays;
  for (const auto& [index, accesses] : private_accesses(module, function)) {
    if (!is_short_and_indexed(function, module.variables[index], accesses)) continue;
    if (!uniformity) uniformity.emplace(function, target.subgroup_size, target.subgroup_size);
    const auto is_aligned = [&](const Instruction* access) {
      return uniformity->pattern(access->offset()).within(1).alignment >=
             trailing_zeros(byte_size(function.access_type(*access)));
    };
    if (std::ranges::all_of(accesses, is_aligned)) arrays.insert(index);
  }
  if (arrays.empty()) return;
  module.functions.back() = ElementSelector(module, arrays).run();
  promote_variables(module, target);
}

}  // namespace lanewise
