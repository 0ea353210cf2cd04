#include "tools/sanitizer/values/variable_shadows.h"

#include <algorithm>

#include "analysis/objects.h"
#include "image/reader.h"
#include "ir/limits.h"
#include "support/bits.h"

namespace lanewise::sanitizer {
namespace {

constexpr uint32_t kCellSize = sizeof(uint32_t);
constexpr uint32_t kDefinedCell = 1;
// A shadow of up to this many cells is cleared by separate stores and not by a loop, so that it can still be promoted
// to SSA values.
constexpr uint32_t kMostUnrolledCells = 256;

bool can_be_written(const Variable& variable) { return variable.space != Space::constant; }

// Tests whether the access goes through a pointer that may hold the address of any variable that escapes.
bool may_reach_any_variable(const Function& function, const Instruction& it) {
  if (!has(it.op, Property::access) || function.variable(it.base())) return false;
  const Space space = it.attributes.space;
  return space == Space::private_ || space == Space::shared || space == Space::generic;
}

// Returns the cell for the bytes of a value that start at `first`.
Expr cell_for(const Definedness& state, std::optional<Expr> undefined_bytes, uint32_t first, uint32_t granule) {
  if (!undefined_bytes) return state.origin + kDefinedCell;
  const Expr all = state.origin.bits(low_bits(granule));
  const Expr own = (*undefined_bytes >> first) & all;
  return select(equal(own, 0), 0, state.origin | (own ^ all)) + kDefinedCell;
}

// Returns the definedness of a value from its cells.
Definedness state_in(std::span<const Expr> cells, Type type, const VariableShadows::Contents& contents) {
  const auto granule = static_cast<uint32_t>(byte_size(type) / cells.size());
  Definedness state{cells[0].number(0), std::nullopt, contents.may_be_copy};
  Expr bytes = state.origin;
  for (uint32_t i = 0; i < cells.size(); ++i) {
    const Expr own = select(equal(cells[i], 0), contents.origin_of_unwritten, cells[i] - kDefinedCell);
    state.origin = i == 0 ? own : state.origin.apply(Op::umax, own);
    bytes = bytes | (select(equal(own, 0), 0, ~own & own.bits(low_bits(granule))) << (i * granule));
  }
  if (contents.may_be_partial) state.origin = state.origin & state.origin.bits(~origin::kDefinedBytes);
  if (is_integer(type) && (contents.may_be_partial || cells.size() > 1)) state.bits = bits_of_bytes(bytes, type);
  return state;
}

}  // namespace

VariableShadows::VariableShadows(Probes& probes)
    : p_(probes),
      zeros_(p_.source),
      escaping_(escaping_variables(p_.source)),
      escaped_group_(static_cast<Group>(p_.module.variables.size())),
      granules_(group_count()) {
  std::erase_if(escaping_, [&](uint32_t variable) { return !can_be_written(p_.module.variables[variable]); });
  find_granules();
  uint64_t private_bytes = VariableLayout(p_.module).size(Space::private_);
  for (uint32_t variable = 0; variable < escaped_group_; ++variable) {
    if (granules_[group_of_variable(variable)] != 0) add_shadow(variable, private_bytes);
  }
}

std::optional<VariableShadows::Group> VariableShadows::group_of(const Instruction& instruction) const {
  if (const std::optional<uint32_t> variable = accessed_variable(p_.source, instruction)) {
    const bool is_tracked = *variable < escaped_group_ && can_be_written(p_.module.variables[*variable]);
    return is_tracked ? std::optional(group_of_variable(*variable)) : std::nullopt;
  }
  const bool may_reach_one = !escaping_.empty() && may_reach_any_variable(p_.source, instruction);
  return may_reach_one ? std::optional(escaped_group_) : std::nullopt;
}

// A group's granule is the size of the smallest value that is loaded from it or stored to it, but at most a word.
void VariableShadows::find_granules() {
  for (const Instruction& it : p_.source) {
    const std::optional<Group> group = group_of(it);
    if (!group) continue;
    uint32_t& granule = granules_[*group];
    granule = std::min(granule != 0 ? granule : kCellSize, byte_size(p_.source.access_type(it)));
  }
}

void VariableShadows::add_shadow(uint32_t variable, uint64_t& private_bytes) {
  const Group group = group_of_variable(variable);
  const bool is_private = p_.module.variables[variable].space == Space::private_;
  Shadow shadow{group, divide_up(p_.module.variables[variable].size, granules_[group]) * kCellSize};
  if (is_private && group != escaped_group_ && private_bytes + shadow.bytes <= kMaxPrivateBytes / 2) {
    private_bytes += shadow.bytes;
    shadow.variable = p_.module.add_variable({.name = "sanitizer", .size = shadow.bytes});
  } else {
    shadow.stride = is_private ? shadow.bytes : 0;
    shadow.start = p_.reserve(shadow.bytes * (is_private ? p_.module.interface.invocations() : 1));
  }
  shadows_.emplace(variable, shadow);
}

Attributes VariableShadows::Cells::at(uint32_t cell) const {
  return {.displacement = cell * kCellSize, .space = space, .is_trusted = space == Space::buffer};
}

// Returns the cells from a byte offset in the variable on, which must be a multiple of the granule.
VariableShadows::Cells VariableShadows::cells_in(const Shadow& shadow, Expr offset) const {
  const Expr always(p_.out, p_.out.boolean(true));
  Expr cell = offset << trailing_zeros(kCellSize / granules_[shadow.group]);
  if (shadow.variable) return {p_.out.address(*shadow.variable), cell, Space::private_, always};
  if (shadow.stride != 0) cell = cell + (p_.query(Op::local_index) * shadow.stride);
  return {p_.thread(), cell + shadow.start, Space::buffer, always};
}

VariableShadows::Cells VariableShadows::cells_of(const Instruction& access) const {
  // A misaligned access is reported, but it must not read halves of two cells.
  const auto aligned = [&](Expr offset, Group group) { return offset & offset.bits(~Bits{granules_[group] - 1}); };
  if (const std::optional<uint32_t> variable = p_.source.variable(access.base())) {
    const Shadow& shadow = shadows_.at(*variable);
    const bool is_aligned =
        p_.module.interface.stage != Stage::kernel || zeros_.has_aligned_offset(access, granules_[shadow.group]);
    return cells_in(shadow, is_aligned ? p_.offset_of(access) : aligned(p_.offset_of(access), shadow.group));
  }
  const Expr address = p_.address_of(access);
  Cells found{p_.thread(), p_.number(0), Space::buffer, {p_.out, p_.out.boolean(false)}};
  for (const uint32_t variable : escaping_) {
    const uint32_t size = p_.module.variables[variable].size;
    const uint32_t bytes = p_.source.access_bytes(access);
    if (size < bytes) continue;
    const Expr offset = address - address.with(p_.out.address(variable)).as(Type::i64);
    const Expr is_inside = offset <= size - bytes;
    const Cells cells = cells_in(shadows_.at(variable), aligned(offset.resize_unsigned(Type::i32), escaped_group_));
    found.offset = select(is_inside, cells.offset, found.offset);
    found.exist = found.exist | is_inside;
  }
  return found;
}

void VariableShadows::forget(const Instruction& lifetime_start) const {
  const auto found = shadows_.find(p_.source.variable(lifetime_start.base()).value_or(escaped_group_));
  if (found == shadows_.end()) return;
  const Shadow& shadow = found->second;
  // The thread's memory is cleared for each workgroup, so it is still clear unless this has run before.
  if (!shadow.variable && !p_.source.is_in_loop(lifetime_start)) return;
  Builder& out = p_.out;
  const Cells cells = cells_in(shadow, p_.number(0));
  const std::array zero = {out.i32(0)};
  if (shadow.variable && shadow.bytes <= kMostUnrolledCells * kCellSize) {
    for (uint32_t cell = 0; cell < shadow.bytes / kCellSize; ++cell)
      out.store(cells.base, cells.offset, zero, cells.at(cell));
    return;
  }
  const Instruction& loop = out.begin_loop(zero, {}, {.unrolling = Unrolling::unwanted});
  const Expr offset(out, loop.parameters[0]);
  p_.when(equal(offset, shadow.bytes), [&] { out.emit_break(loop); });
  out.store(cells.base, cells.offset + offset, zero, cells.at(0));
  out.emit_continue(std::array<Value, 1>{offset + kCellSize});
  out.end();
}

std::vector<Definedness> VariableShadows::load(const Instruction& access, const Contents& contents) const {
  const Type type = p_.source.access_type(access);
  const size_t each = byte_size(type) / granules_[group_of(access).value_or(escaped_group_)];
  const Cells cells = cells_of(access);
  const Exprs all = image::when(cells.exist, Exprs(each * access.results.size(), p_.number(kDefinedCell)), [&] {
    Exprs loaded;
    for (uint32_t cell = 0; cell < each * access.results.size(); ++cell)
      loaded.emplace_back(p_.out, p_.out.load(Type::i32, cells.base, cells.offset, cells.at(cell)));
    return loaded;
  });
  std::vector<Definedness> states;
  for (size_t first = 0; first < all.size(); first += each)
    states.push_back(state_in(std::span(all).subspan(first, each), type, contents));
  return states;
}

void VariableShadows::store(const Instruction& access, std::span<const Definedness> states) const {
  const Type type = p_.source.access_type(access);
  const uint32_t granule = granules_[group_of(access).value_or(escaped_group_)];
  const Cells cells = cells_of(access);
  image::when(cells.exist, [&] {
    uint32_t cell = 0;
    for (const Definedness& state : states) {
      const std::optional<Expr> bytes = state.bits ? std::optional(state.bytes_as(type)) : std::nullopt;
      for (uint32_t first = 0; first < byte_size(type); first += granule) {
        const std::array<Value, 1> word = {cell_for(state, bytes, first, granule)};
        p_.out.store(cells.base, cells.offset, word, cells.at(cell++));
      }
    }
  });
}

}  // namespace lanewise::sanitizer
