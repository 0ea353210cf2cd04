// Before: a private variable may be written as one type and read as a type of another size, as by a union or a cast.
// After: such places are accessed only as 32-bit words. So they can be promoted, or interleaved across lanes.

#include <bit>
#include <map>

#include "ir/expression.h"
#include "ir/rewriter.h"
#include "maths/integers.h"
#include "passes/passes.h"
#include "passes/private_accesses.h"
#include "support/bits.h"

namespace lanewise {
namespace {

constexpr uint32_t kWord = 4;
constexpr uint32_t kLargestScalar = 8;

// Returns a mask for each access, by position, with a bit for each of its values that must be accessed as words.
std::vector<uint8_t> find_conflicts(const Module& module, const Function& function, bool includes_indexed) {
  std::vector<uint8_t> conflicts(function.size());
  for (const auto& [index, accesses] : private_accesses(module, function)) {
    const auto start_of = [&](const Instruction* access) {
      return fixed_offset(function, *access, module.variables[index]);
    };
    const bool is_indexed =
        !std::ranges::all_of(accesses, [&](const auto* access) { return start_of(access).has_value(); });
    if (is_indexed && !includes_indexed) continue;
    // Scalars are aligned, so only those in one 8-byte granule can overlap. An index that is not constant may reach any
    // granule, so a variable with such an index is treated as a single granule.
    std::map<uint32_t, uint32_t> sizes_by_granule;
    const auto for_each_value = [&](const std::invocable<const Instruction&, uint32_t, uint32_t&> auto& action) {
      for (const Instruction* access : accesses) {
        for (uint32_t i = 0; i < Function::access_count(*access); ++i) {
          const uint32_t offset = start_of(access).value_or(0) + (i * byte_size(function.access_type(*access)));
          action(*access, i, sizes_by_granule[is_indexed ? 0 : offset / kLargestScalar]);
        }
      }
    };
    for_each_value([&](const Instruction& access, uint32_t, uint32_t& sizes) {
      sizes |= byte_size(function.access_type(access));
    });
    for_each_value([&](const Instruction& access, uint32_t i, uint32_t& sizes) {
      if (!std::has_single_bit(sizes) && byte_size(function.access_type(access)) != kWord)
        conflicts[access.position] |= 1U << i;
    });
  }
  return conflicts;
}

class Unifier final : public Rewriter {
 public:
  Unifier(const Function& source, std::span<const uint8_t> conflicts) : Rewriter(source), conflicts_(conflicts) {}

 protected:
  void visit(const Instruction& access) override {
    if (conflicts_[access.position] == 0) {
      copy(access);
      return;
    }
    const Type type = source().access_type(access);
    for (uint32_t i = 0; i < Function::access_count(access); ++i) {
      const Expr offset = Expr(out(), map(access.offset())) + (access.attributes.displacement + (i * byte_size(type)));
      const Place place{map(access.base()), offset};
      const bool changes = (conflicts_[access.position] >> i & 1) != 0;
      if (access.op == Op::load) {
        bind(access.results[i], changes ? load_by_words(place, type) : place.load(type));
      } else {
        const Expr value(out(), map(access.data()[i]));
        changes ? store_by_words(place, value) : place.store(value);
      }
    }
  }

 private:
  // Holds an address in private memory, as a base and a byte offset.
  struct Place {
    Value base;
    Expr offset;

    Expr load(Type type = Type::i32) const { return offset.with(offset.builder().load(type, base, offset, kPrivate)); }
    void store(Value value) const { offset.builder().store(base, offset, {&value, 1}, kPrivate); }
    Place next_word() const { return {base, offset + kWord}; }
    Place word() const { return {base, offset & -4}; }
    Expr first_bit() const { return (offset & (kWord - 1)) * 8; }
  };

  static Expr load_by_words(const Place& place, Type type) {
    if (byte_size(type) > kWord) {
      const Expr low = place.load().resize_unsigned(Type::i64);
      return (low | (place.next_word().load().resize_unsigned(Type::i64) << 32U)).as(type);
    }
    const Expr bits = (place.word().load() >> place.first_bit()).resize_unsigned(integer_type(8 * byte_size(type)));
    return type == Type::i1 ? differs(bits, 0) : bits.as(type);
  }

  static void store_by_words(const Place& place, Expr value) {
    const Expr bits = value.as_integer();
    if (byte_size(value.type()) > kWord) {
      place.store(maths::low_word(bits));
      place.next_word().store(maths::high_word(bits));
      return;
    }
    const Expr field = place.offset.bits((Bits{1} << (8 * byte_size(value.type()))) - 1) << place.first_bit();
    const Expr others = place.word().load() & ~field;
    place.word().store(others | (bits.resize_unsigned(Type::i32) << place.first_bit()));
  }

  std::span<const uint8_t> conflicts_;
};

}  // namespace

void unify_accesses(Module& module, bool includes_indexed) {
  for (Function& function : module.functions) {
    const std::vector<uint8_t> conflicts = find_conflicts(module, function, includes_indexed);
    if (std::ranges::count(conflicts, 0) == std::ssize(conflicts)) continue;
    for (const auto& [index, accesses] : private_accesses(module, function)) {
      module.variables[index].size = align_up(module.variables[index].size, kWord);
    }
    function = Unifier(function, conflicts).run();
  }
}

void unify_accesses(Module& module, const Target& /*target*/) { unify_accesses(module, true); }

}  // namespace lanewise
