#include "tools/sanitizer/marks.h"

#include "support/bits.h"

namespace lanewise::sanitizer {
namespace {

// Returns an integer as wide as `type` that has the mark in each of its bytes.
Value marks_for(Builder& out, Type type, uint8_t mark) {
  constexpr Bits kOneInEachByte = 0x0101010101010101;
  const unsigned width = 8 * byte_size(type);
  return out.constant(integer_type(width), (mark * kOneInEachByte) & low_bits(width));
}

// Returns the type as which a stored value should be compared. Shaders store floats as words, and keep integers in the
// spare component of a vector of floats, so this looks through bitcasts to the type that the value was made as.
Type meaning_of(const Function& function, Value value) {
  Value origin = value;
  while (const Instruction* cast = function.producer(origin, Op::bitcast)) origin = cast->operands[0];
  const bool is_copied = function.producer(origin, Op::load) != nullptr && is_float(function.type(value));
  const Type type = function.type(is_copied || function.constant(origin) ? value : origin);
  return is_float(type) ? type : integer_type(8 * byte_size(type));
}

}  // namespace

std::optional<AccessMarker::Place> AccessMarker::place_of(Value base) const {
  if (const Instruction* descriptor = p_.source.producer(base, Op::buffer))
    return Place{descriptor->attributes.index, p_.map(descriptor->operands[0])};
  if (p_.source.producer(base, Op::push_constants) == nullptr) return std::nullopt;
  return Place{static_cast<uint32_t>(p_.plan.first_regions.size() - 1), p_.number(0)};
}

Expr AccessMarker::region_of(const Place& place) const { return place.element + p_.plan.first_regions[place.resource]; }

Value AccessMarker::usages() const {
  return p_.out.emit(Op::buffer, {p_.number(0)}, {.index = p_.plan.usage_resource});
}

Value AccessMarker::plane(const Place& place, bool of_writes) const {
  const uint32_t index = p_.plan.usage_resource + 1 + (2 * place.resource) + (of_writes ? 1 : 0);
  return p_.out.emit(Op::buffer, {place.element}, {.index = index});
}

void AccessMarker::set_usage(const Place& place, uint32_t field) const {
  p_.store(usages(), region_of(place) * sizeof(Usage), field, p_.number(1));
}

void AccessMarker::announce_write(const Place& place) {
  const Expr region = region_of(place);
  p_.when(equal(p_.load(usages(), region * sizeof(Usage), offsetof(Usage, is_written)), 0),
          [&] { p_.emit_event(p_.add_site({.kind = Site::Kind::first_write}), {region}); });
}

// A component that is loaded and then ignored is not an input of the dispatch, so it gets no mark.
void AccessMarker::mark_reads(const Instruction& access, Value base, Expr offset) const {
  if (!has(access.op, Property::reads)) return;
  const Type type = p_.source.access_type(access);
  const auto matters = [&](Value result) { return access.op != Op::load || !uses_.of(result).empty(); };
  const Value marks = marks_for(p_.out, type, 1);
  if (std::ranges::all_of(access.results, matters)) {
    p_.out.store(base, offset, std::vector(access.results.size(), marks), {});
    return;
  }
  for (uint32_t i = 0; i < access.results.size(); ++i) {
    if (matters(access.results[i])) p_.store(base, offset, i * byte_size(type), marks);
  }
}

void AccessMarker::mark_writes(const Instruction& access, Value base, Expr offset) {
  if (!has(access.op, Property::writes)) return;
  std::vector<Value> marks;
  for (const Value value : access.data().last(Function::access_count(access))) {
    const Type type = meaning_of(p_.source, value);
    marks.push_back(marks_for(p_.out, type, mark::of(type, stored_values_++)));
  }
  p_.out.store(base, offset, marks, {});
}

void AccessMarker::access(const Instruction& access) {
  const std::optional<Place> place = p_.request.marks ? place_of(access.base()) : std::nullopt;
  if (!place) return;
  Expr offset = p_.offset_of(access);
  // Accesses to a kernel's push constants have no bounds checks, so the offset is clamped to keep the store of the mark
  // inside the array of marks.
  if (p_.source.producer(access.base(), Op::push_constants) != nullptr)
    offset = offset.apply(Op::umin, kMaxArgumentBytes - p_.source.access_bytes(access));
  if (has(access.op, Property::writes)) announce_write(*place);
  mark_reads(access, plane(*place, false), offset);
  mark_writes(access, plane(*place, true), offset);
}

void AccessMarker::access_by_address(const Instruction& access, Expr distance) {
  if (!p_.request.marks) return;
  const Expr reads = p_.map(access.base()).as(Type::i64) + distance;
  const Expr writes = reads + p_.load(p_.thread(), p_.number(0), offsetof(ThreadHeader, mark_plane_bytes), Type::i64);
  mark_reads(access, reads.as(Type::ptr), p_.offset_of(access));
  mark_writes(access, writes.as(Type::ptr), p_.offset_of(access));
}

void AccessMarker::image_operation(const Instruction& it) {
  const std::optional<Place> place = place_of(it.operands[0]);
  if (!place) {
    p_.plan.has_untraced_images = true;
  } else if (it.op == Op::image_load || it.op == Op::image_store || it.op == Op::image_texel) {
    const ValueRange texel = p_.find_texel(it.operands.first(kTexelOperands));
    const Expr offset(p_.out, texel[1]);
    p_.when({p_.out, texel[2]}, [&] {
      if (it.op != Op::image_store) p_.store(plane(*place, false), offset, 0, marks_for(p_.out, Type::i8, 1));
      if (it.op == Op::image_load) return;
      announce_write(*place);
      p_.store(plane(*place, true), offset, 0, marks_for(p_.out, Type::i8, 1));
    });
  } else if (it.op != Op::image_size && it.op != Op::image_level) {
    set_usage(*place, offsetof(Usage, is_read_whole));
  }
}

void AccessMarker::other(const Instruction& it) {
  if (!p_.request.marks) return;
  if (has(it.op, Property::image)) image_operation(it);
  if (it.op == Op::buffer || it.op == Op::buffer_size) {
    const Place place{it.attributes.index, p_.map(it.operands[0])};
    if (p_.module.interface.resources[place.resource].count > 1) set_usage(place, offsetof(Usage, is_named));
  }
  if (it.op == Op::push_constants) {
    const auto is_access = [&](Position user) { return has(p_.source[user].op, Property::access); };
    const std::optional<Place> place = place_of(it.result());
    if (place && !std::ranges::all_of(uses_.of(it.result()), is_access))
      set_usage(*place, offsetof(Usage, is_read_whole));
  }
}

}  // namespace lanewise::sanitizer
