// Before: SSA.
// After: two instructions of a block are fused where one can do the work of both, and usually only if nothing else
// needs the first's result. The first is left for remove_dead_code.

#include <bit>

#include "support/bits.h"
#include "target/rdna/compiler/emitter.h"
#include "target/rdna/compiler/passes.h"

namespace lanewise::rdna {
namespace {

using enum Opcode;
using Node = machine::Instruction;

// Says where a source of the fused instruction comes from. The inner instruction is the one whose result the outer
// instruction reads.
enum class From : uint8_t { inner_first, inner_second, outer };
constexpr std::array kInOrder = {From::inner_first, From::inner_second, From::outer};
constexpr std::array kShiftFirst = {From::inner_second, From::inner_first, From::outer};

// Describes a pair of instructions, one feeding the other, that a single instruction can replace.
struct Fusion {
  Opcode outer;
  Opcode inner;
  Opcode fused;
  std::array<From, 3> order = kInOrder;
};

// The inner result may be either source of a commutative outer instruction, but only the second source of any other.
constexpr std::array kFusions = std::to_array<Fusion>({
    {v_add_nc_u32, v_mul_u32_u24, v_mad_u32_u24},
    {v_add_nc_u32, v_mul_i32_i24, v_mad_i32_i24},
    {v_add_nc_u32, v_lshlrev_b32, v_lshl_add_u32, kShiftFirst},
    {v_add_nc_u32, v_add_nc_u32, v_add3_u32},
    {v_add_nc_u32, v_xor_b32, v_xad_u32},
    {v_lshlrev_b32, v_add_nc_u32, v_add_lshl_u32},
    {v_or_b32, v_lshlrev_b32, v_lshl_or_b32, kShiftFirst},
    {v_or_b32, v_and_b32, v_and_or_b32},
    {v_or_b32, v_or_b32, v_or3_b32},
    {v_xor_b32, v_xor_b32, v_xor3_b32},
    {v_min_u32, v_min_u32, v_min3_u32},
    {v_max_u32, v_max_u32, v_max3_u32},
    {v_min_i32, v_min_i32, v_min3_i32},
    {v_max_i32, v_max_i32, v_max3_i32},
    {v_min_f32, v_min_f32, v_min3_f32},
    {v_max_f32, v_max_f32, v_max3_f32},
    {v_min_u32, v_max_u32, v_maxmin_u32},
    {v_max_u32, v_min_u32, v_minmax_u32},
    {v_min_i32, v_max_i32, v_maxmin_i32},
    {v_max_i32, v_min_i32, v_minmax_i32},
    // These rows fold a scalar instruction into a vector one. The number of vector instructions stays the same, but
    // there is one scalar instruction fewer.
    {v_add_nc_u32, s_lshl_b32, v_lshl_add_u32},
    {v_add_nc_u32, s_add_i32, v_add3_u32},
    {v_or_b32, s_lshl_b32, v_lshl_or_b32},
});

// Merges selected instructions into fewer ones, as a peephole optimiser.
class Combiner {
 public:
  explicit Combiner(Selected& selected)
      : selected_(selected),
        uses_(selected.program.temp_count()),
        definitions_(selected.program.temp_count()),
        is_needed_as_single_(selected.program.temp_count()) {
    selected.program.for_each_instruction([&](const Node& node) {
      count_uses(node.sources, 1);
      if (is(node, v_add_f32) || is(node, v_sub_f32) || is(node, v_mul_f32) || is(node, v_fma_f32)) return;
      for (const Virtual& source : node.sources) {
        if (source.is_temp()) is_needed_as_single_[source.temp()] = true;
      }
    });
  }

  void run() {
    for (machine::Block& block : selected_.program.blocks) {
      block_ = &block;
      for (Node& node : block.instructions) {
        if (node.kind != Node::Kind::native || node.results.size() != 1 || !node.result().is_temp()) continue;
        if (!selected_.detail_of(node).modifiers.dpp) improve(node);
        definitions_[node.result().temp()] = {&node, &block};
      }
    }
  }

 private:
  // Refers to the instruction that defines a temporary, and to its block.
  struct Definition {
    const Node* node = nullptr;
    const machine::Block* block = nullptr;
  };

  void count_uses(std::span<const Virtual> sources, int change) {
    for (const Virtual& source : sources) {
      if (source.is_temp()) uses_[source.temp()] += change;
    }
  }

  const Node* producer(const Virtual& source, Opcode opcode) const {
    if (!source.is_temp()) return nullptr;
    const auto [node, block] = definitions_[source.temp()];
    return block == block_ && is(*node, opcode) && !selected_.detail_of(*node).modifiers.dpp ? node : nullptr;
  }
  const Node* sole_producer(const Virtual& source, Opcode opcode) const {
    return source.is_temp() && uses_[source.temp()] == 1 ? producer(source, opcode) : nullptr;
  }

  bool has_modifiers(const Node& node) const { return selected_.detail_of(node).modifiers != Modifiers{}; }

  bool replace(Node& node, Opcode opcode, std::span<const Virtual> sources, const Modifiers& modifiers = {}) {
    if (!exists_on(opcode, selected_.gpu.chip) || !fits_constant_bus(opcode, sources, selected_.gpu)) return false;
    count_uses(sources, 1);
    for (const Virtual& source : node.sources) release(source);
    node.sources = selected_.program.make(node.kind, {}, sources).sources;
    node.opcode = static_cast<uint16_t>(opcode);
    if (has_modifiers(node) || modifiers != Modifiers{}) node.detail = selected_.add({modifiers});
    return true;
  }

  // Drops one use of a source. If that leaves its definition dead, the definition's sources lose a use too; going one
  // level deep is enough for the counts that the rules ask about.
  void release(const Virtual& source) {
    if (!source.is_temp() || --uses_[source.temp()] != 0) return;
    if (const Node* dead = definitions_[source.temp()].node) count_uses(dead->sources, -1);
  }

  bool fuse(Node& node, const Fusion& fusion) {
    for (size_t side = has(fusion.outer, Trait::commutative) ? 0 : 1; side < 2; ++side) {
      const Node* inner = sole_producer(node.sources[side], fusion.inner);
      if (inner == nullptr || has_modifiers(*inner) || has_modifiers(node)) continue;
      const std::array all = {inner->sources[0], inner->sources[1], node.sources[1 - side]};
      std::array<Virtual, 3> sources;
      std::ranges::transform(fusion.order, sources.begin(), [&](From from) { return all[static_cast<size_t>(from)]; });
      if (replace(node, fusion.fused, sources)) return true;
    }
    return false;
  }

  // Matches x << k | y >> (32 - k), which is a rotation if x and y are the same.
  bool funnel_shift(Node& node) {
    for (size_t side = 0; side < 2; ++side) {
      const Node* up = producer(node.sources[side], v_lshlrev_b32);
      const Node* down = producer(node.sources[1 - side], v_lshrrev_b32);
      if (up == nullptr || down == nullptr || !up->sources[0].is_constant()) continue;
      if (is_constant(down->sources[0], 32 - (up->sources[0].bits % 32)) && up->sources[0].bits % 32 != 0)
        return replace(node, v_alignbit_b32, std::array{up->sources[1], down->sources[1], down->sources[0]});
    }
    return false;
  }

  // Matches (x >> k) & mask.
  bool extract_field(Node& node) {
    const Virtual& mask = node.sources[1];
    const Node* shift = producer(node.sources[0], v_lshrrev_b32);
    if (shift == nullptr || !mask.is_constant() || !is_low_mask(mask.bits) || mask.bits >= low_bits(32)) return false;
    const auto width = static_cast<uint64_t>(std::bit_width(mask.bits));
    return replace(node, v_bfe_u32, std::array{shift->sources[1], shift->sources[0], constant(width)});
  }

  // Folds a right shift by a constant into the bit-field extraction that reads its result.
  bool extract_shifted_field(Node& node) {
    const Node* shift = producer(node.sources[0], v_lshrrev_b32);
    if (shift == nullptr || !shift->sources[0].is_constant() || !node.sources[1].is_constant()) return false;
    const uint64_t first = (shift->sources[0].bits % 32) + node.sources[1].bits;
    return first + node.sources[2].bits <= 32 &&
           replace(node, opcode_of(node), std::array{shift->sources[1], constant(first), node.sources[2]});
  }

  // Identifies a value as one byte of a dword, counted from the lowest.
  struct Byte {
    Virtual word;
    uint64_t index;
  };

  std::optional<Byte> as_byte(const Virtual& source) const {
    if (const Node* low = producer(source, v_and_b32); low != nullptr && is_constant(low->sources[1], 0xff))
      return Byte{low->sources[0], 0};
    if (const Node* top = producer(source, v_lshrrev_b32); top != nullptr && is_constant(top->sources[0], 24))
      return Byte{top->sources[1], 3};
    const Node* field = producer(source, v_bfe_u32);
    if (field == nullptr || !is_constant(field->sources[2], 8) || !field->sources[1].is_constant()) return std::nullopt;
    const uint64_t first = field->sources[1].bits % 32;
    return first % 8 == 0 ? std::optional(Byte{field->sources[0], first / 8}) : std::nullopt;
  }

  bool convert_byte(Node& node) {
    constexpr std::array kByIndex = {v_cvt_f32_ubyte0, v_cvt_f32_ubyte1, v_cvt_f32_ubyte2, v_cvt_f32_ubyte3};
    const std::optional<Byte> byte = as_byte(node.sources[0]);
    return byte && replace(node, kByIndex[byte->index], {&byte->word, 1});
  }

  bool shift_and_add_scalars(Node& node) {
    constexpr std::array kByCount = {s_lshl1_add_u32, s_lshl2_add_u32, s_lshl3_add_u32, s_lshl4_add_u32};
    for (size_t side = 0; side < 2; ++side) {
      const Node* shift = sole_producer(node.sources[side], s_lshl_b32);
      if (shift == nullptr || !shift->sources[1].is_constant() || shift->sources[1].bits - 1 >= kByCount.size())
        continue;
      if (replace(node, kByCount[shift->sources[1].bits - 1], std::array{shift->sources[0], node.sources[1 - side]}))
        return true;
    }
    return false;
  }

  // Turns x + (condition ? 1 : 0) into an addition with the lane mask as its carry.
  bool add_carry(Node& node) {
    for (size_t side = 0; side < 2; ++side) {
      const Node* boolean = sole_producer(node.sources[side], v_cndmask_b32);
      if (boolean == nullptr || !is_constant(boolean->sources[0], 0) || !is_constant(boolean->sources[1], 1)) continue;
      if (!replace(node, v_add_co_ci_u32, std::array{constant(0), node.sources[1 - side], boolean->sources[2]}))
        continue;
      node.results = selected_.program.make(node.kind, std::array{node.result(), physical(Register::null)}, {}).results;
      return true;
    }
    return false;
  }

  // Folds an addition into an instruction that adds its last source to its result, if that source is 0.
  bool accumulate(Node& node) {
    for (const Opcode opcode : {v_dot4_i32_i8, v_dot4_u32_u8, v_dot4_i32_iu8, v_bcnt_u32_b32}) {
      for (size_t side = 0; side < 2; ++side) {
        const Node* inner = sole_producer(node.sources[side], opcode);
        if (inner == nullptr || !is_constant(inner->sources.back(), 0)) continue;
        std::vector<Virtual> sources(inner->sources.begin(), inner->sources.end());
        sources.back() = node.sources[1 - side];
        if (replace(node, opcode, sources, Modifiers(selected_.detail_of(*inner).modifiers))) return true;
      }
    }
    return false;
  }

  const Node* high_half(const Virtual& source) const {
    const Node* shift = producer(source, v_lshrrev_b32);
    return shift != nullptr && is_constant(shift->sources[0], 16) ? shift : nullptr;
  }

  bool select_halves(Node& node) {
    std::array sources = {node.sources[0], node.sources[1], node.sources[2]};
    Modifiers modifiers = selected_.detail_of(node).modifiers;
    for (size_t i = 0; i < sources.size(); ++i) {
      if (const Node* high = high_half(sources[i])) {
        sources[i] = high->sources[1];
        modifiers.op_sel |= 1 << i;
      }
    }
    return modifiers.op_sel != 0 && replace(node, opcode_of(node), sources, modifiers);
  }

  // v_fma_mix converts its own sources from f16. It computes a + b as a * 1 + b, and a * b as a * b + -0.
  bool mix_precisions(Node& node) {
    const Opcode opcode = opcode_of(node);
    const Virtual one = constant(from_double(Type::f32, 1));
    std::array sources = {node.sources[0], node.sources[1], opcode == v_fma_f32 ? node.sources[2] : constant(0)};
    Modifiers modifiers = selected_.detail_of(node).modifiers;
    if (opcode == v_mul_f32) modifiers.neg |= 4;
    if (opcode == v_add_f32 || opcode == v_sub_f32) {
      sources = {sources[0], one, sources[1]};
      const auto spread = [](uint8_t bits) { return static_cast<uint8_t>((bits & 1) | ((bits & 2) << 1)); };
      modifiers.neg = spread(modifiers.neg) ^ (opcode == v_sub_f32 ? 4 : 0);
      modifiers.abs = spread(modifiers.abs);
    }
    bool saves = false;
    for (size_t i = 0; i < sources.size(); ++i) {
      const Node* widened = producer(sources[i], v_cvt_f32_f16);
      if (widened == nullptr || has_modifiers(*widened) || widened->sources[0].is_constant()) continue;
      saves |= !is_needed_as_single_[sources[i].temp()];
      sources[i] = widened->sources[0];
      modifiers.op_sel_hi |= 1 << i;
      const Node* high = high_half(sources[i]);
      if (high == nullptr) continue;
      sources[i] = high->sources[1];
      modifiers.op_sel |= 1 << i;
    }
    // The rewrite is skipped if it needs a literal, because LLVM's assembly syntax cannot express a 32-bit literal for
    // v_fma_mix.
    const bool has_literal = std::ranges::any_of(sources, [&](const Virtual& source) {
      return source.is_constant() && !is_inline_constant(source.bits, DataType::f32, selected_.gpu);
    });
    return saves && !has_literal && replace(node, v_fma_mix_f32, sources, modifiers);
  }

  bool improve(Node& node) {
    const Opcode opcode = opcode_of(node);
    if (opcode == v_or_b32 && funnel_shift(node)) return true;
    for (const Fusion& fusion : kFusions) {
      if (fusion.outer == opcode && fuse(node, fusion)) return true;
    }
    switch (opcode) {
      case v_and_b32: return extract_field(node);
      case v_bfe_i32: return extract_shifted_field(node);
      case v_cvt_f32_u32:
      case v_cvt_f32_i32: return convert_byte(node);
      case s_add_i32: return shift_and_add_scalars(node);
      case v_add_nc_u32: return add_carry(node) || accumulate(node);
      case v_fma_f16: return select_halves(node);
      case v_add_f32:
      case v_sub_f32:
      case v_mul_f32:
      case v_fma_f32: return mix_precisions(node);
      default: return false;
    }
  }

  Selected& selected_;
  std::vector<int> uses_;
  std::vector<Definition> definitions_;
  std::vector<bool> is_needed_as_single_;  // used by an instruction that cannot become a v_fma_mix
  const machine::Block* block_ = nullptr;
};

}  // namespace

void combine(Selected& selected) { Combiner(selected).run(); }

}  // namespace lanewise::rdna
