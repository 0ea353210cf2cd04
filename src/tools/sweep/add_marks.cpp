// This is the second step in preparing a shader for being replayed. Each access sets a mark for every byte that it
// touches. The marks go in two planes, which are arrays with a byte for each byte of a region.

#include "analysis/uses.h"
#include "support/bits.h"
#include "tools/sweep/instrument.h"

namespace lanewise::sweep {
namespace {

constexpr std::byte kReadMark{1};

class MarkAdder final : public ReplayRewriter {
 public:
  MarkAdder(const Module& module, ReadPlane read_plane, ReplayLayout& layout)
      : ReplayRewriter(module.entry(), layout),
        interface_(module.interface),
        read_plane_(read_plane),
        uses_(source()) {}

 protected:
  void visit(const Instruction& it) override {
    Instruction plain = it;
    if (!has(it.op, Property::indexed)) plain.attributes.index = 0;
    if (has(it.op, Property::access) && has_unknown_base(it)) {
      access_by_address(it, [&] { copy(plain); });
      return;
    }
    if (has(it.op, Property::access)) mark_access(it);
    if (has(it.op, Property::image)) mark_image(it);
    if (it.op == Op::buffer || it.op == Op::buffer_size || it.op == Op::push_constants) note_use(it);
    copy(plain);
  }

 private:
  // Identifies the memory that an access goes to, which is either one descriptor or the push constants.
  struct Place {
    uint32_t resource;
    Expr element;
  };
  // Holds the bases to which an access's offset is added to give its marks.
  struct Planes {
    Expr reads;
    Expr writes;
  };

  std::optional<Place> place_of(Value base) {
    if (source().producer(base, Op::push_constants) != nullptr) return Place{layout().state_resource, number(0)};
    const Instruction* descriptor = source().producer(base, Op::buffer);
    if (descriptor == nullptr || descriptor->attributes.index == layout().state_resource) return std::nullopt;
    return Place{descriptor->attributes.index, mapped(descriptor->operands[0])};
  }

  Expr region_of(const Place& place) { return place.element + layout().first_regions[place.resource]; }
  Expr usages() { return resource(layout().state_resource + 1, number(0)); }
  void set_usage(const Place& place, uint32_t field) {
    store(usages(), (region_of(place) * sizeof(Usage)) + field, number(1));
  }

  // This also has the host copy the region, if the instruction is the first to write it.
  Planes planes_for(const Instruction& it, const Place& place) {
    if (!marks_of(it).empty()) {
      const Expr region = region_of(place);
      when(equal(load(usages(), (region * sizeof(Usage)) + offsetof(Usage, is_written)), 0),
           [&] { emit_event(EventKind::first_write, 0, region); });
    }
    const uint32_t first = layout().state_resource + 2 + (2 * place.resource);
    return {resource(first, place.element), resource(first + 1, place.element)};
  }

  Planes planes_at(Expr base, Expr distance) {
    const Expr reads = base.as(Type::i64) + distance;
    return {reads.as(Type::ptr), (reads + get(offsetof(StateHeader, plane_bytes), Type::i64)).as(Type::ptr)};
  }

  std::span<const std::byte> marks_of(const Instruction& it) {
    const bool is_numbered = it.op == Op::image_texel || has(it.op, Property::writes);
    return is_numbered ? layout().stores[it.attributes.index].marks : std::span<const std::byte>();
  }

  // Returns an integer as wide as `type` that has the mark in each of its bytes.
  Value repeated(std::byte mark, Type type) {
    constexpr Bits kOneInEachByte = 0x0101'0101'0101'0101;
    return out().constant(integer_type(8 * byte_size(type)), static_cast<Bits>(mark) * kOneInEachByte);
  }

  // A component that is loaded and then ignored is not an input of the dispatch, so it gets no mark.
  void mark_reads(const Instruction& access, Expr plane, Expr offset) {
    if (read_plane_ != ReadPlane::marked || !has(access.op, Property::reads)) return;
    const Type type = source().access_type(access);
    const auto matters = [&](Value result) { return access.op != Op::load || !uses_.of(result).empty(); };
    const Value marks = repeated(kReadMark, type);
    if (std::ranges::all_of(access.results, matters)) {
      out().store(plane, offset, std::vector(access.results.size(), marks), kTrusted);
      return;
    }
    for (uint32_t i = 0; i < access.results.size(); ++i) {
      if (matters(access.results[i])) store(plane, offset + (i * byte_size(type)), marks);
    }
  }

  void mark_writes(const Instruction& it, const Planes& planes, Expr offset) {
    std::vector<Value> marks;
    for (const std::byte mark : marks_of(it)) marks.push_back(repeated(mark, mark::type_in(mark)));
    if (marks.empty()) return;
    out().store(planes.writes, offset, marks, kTrusted);
    if (read_plane_ != ReadPlane::watched) return;
    const Type type = out().type(marks[0]);
    Expr watched = load(planes.reads, offset, type);
    for (uint32_t i = 1; i < marks.size(); ++i)
      watched = watched | load(planes.reads, offset + (i * byte_size(type)), type);
    when(differs(watched, 0), [&] {
      emit_event(EventKind::watched, layout().stores[it.attributes.index].position,
                 planes.reads.as(Type::i64) + offset.resize_signed(Type::i64),
                 static_cast<uint32_t>(marks.size()) * byte_size(type));
    });
  }

  Expr offset_of(const Instruction& access) { return mapped(access.offset()) + access.attributes.displacement; }

  void mark_access(const Instruction& access) {
    const std::optional<Place> place = place_of(access.base());
    if (!place) return;
    Expr offset = offset_of(access);
    // Accesses to a kernel's push constants have no bounds checks, so the offset is clamped to keep the store of the
    // mark inside its plane.
    if (source().producer(access.base(), Op::push_constants) != nullptr)
      offset = offset.apply(Op::umin, kMaxArgumentBytes - source().access_bytes(access));
    const Planes planes = planes_for(access, *place);
    mark_reads(access, planes.reads, offset);
    mark_writes(access, planes, offset);
  }

  bool has_unknown_base(const Instruction& it) const {
    const auto comes_from = [&](Op op) { return source().producer(it.base(), op) != nullptr; };
    return it.attributes.space != Space::shared && it.attributes.space != Space::private_ &&
           !source().variable(it.base()) && !comes_from(Op::buffer) && !comes_from(Op::image_texel) &&
           !comes_from(Op::push_constants);
  }

  // Returns RangeCache::distance for the region that holds the address, or 0 if none does. The host is asked only when
  // `may_be_found` holds and the address is outside the region that this instruction used last.
  Expr find(EventKind kind, Expr address, uint32_t bytes, uint32_t flags, Value may_be_found) {
    const uint32_t cache = layout().reserve(sizeof(RangeCache));
    const Expr offset = address - get(cache + offsetof(RangeCache, start), Type::i64);
    const Expr size = get(cache + offsetof(RangeCache, size), Type::i64);
    const Expr is_cached = (offset < size) & (offset + bytes <= size);
    const Expr known = select(is_cached, get(cache + offsetof(RangeCache, distance), Type::i64), 0);
    out().begin_if(~is_cached & known.with(may_be_found), std::array{Type::i64});
    emit_event(kind, cache, address, bytes, flags);
    const Expr slot = (query(Op::local_index) * sizeof(uint64_t)) + layout().answers;
    out().emit_yield(std::array<Value, 1>{load(state(), slot, Type::i64)});
    out().begin_else();
    out().emit_yield(std::array<Value, 1>{known});
    return {out(), out().end()[0]};
  }

  // The bounds checks have dealt with every pointer but a device address.
  void access_by_address(const Instruction& access, const std::function<void()>& perform) {
    const bool is_device_address =
        interface_.stage != Stage::kernel && source().producer(access.base(), Op::bitcast) != nullptr;
    const Expr base = mapped(access.base());
    const Expr offset = offset_of(access);
    const Value is_of_buffer =
        access.attributes.space == Space::generic
            ? out().emit(Op::points_into, {base}, {.index = static_cast<uint32_t>(Space::buffer)})
            : out().boolean(true);
    const Expr distance = find(is_device_address ? EventKind::find_device_address : EventKind::find_buffer,
                               base.as(Type::i64) + offset.resize_signed(Type::i64), source().access_bytes(access),
                               marks_of(access).empty() ? 0 : kWillWrite, is_of_buffer);
    when(differs(distance, 0), [&] {
      const Planes planes = planes_at(base, distance);
      mark_reads(access, planes.reads, offset);
      mark_writes(access, planes, offset);
    });
    is_device_address ? guard(differs(distance, 0), access, perform) : perform();
  }

  // Only the first byte of a texel is marked, since the texel's size may not be known here.
  void mark_image(const Instruction& it) {
    if (it.op == Op::image_size || it.op == Op::image_level) return;
    const std::optional<Place> place = place_of(it.operands[0]);
    const auto find_image = [&](uint32_t flags) {
      return find(EventKind::find_image, mapped(it.operands[0]).as(Type::i64), 1, flags, out().boolean(true));
    };
    if (it.op != Op::image_load && it.op != Op::image_store && it.op != Op::image_texel) {
      place ? set_usage(*place, offsetof(Usage, is_read_whole)) : void(find_image(kWillReadAll));
      return;
    }
    const ValueRange texel = out().append(Op::image_texel, map_all(it.operands.first(kTexelOperands)),
                                          std::array{Type::ptr, Type::i32, Type::i1});
    const Expr offset(out(), texel[1]);
    when(texel[2], [&] {
      const Planes planes = place ? planes_for(it, *place)
                                  : planes_at({out(), texel[0]}, find_image(marks_of(it).empty() ? 0 : kWillWrite));
      if (it.op != Op::image_store && read_plane_ == ReadPlane::marked)
        store(planes.reads, offset, repeated(kReadMark, Type::i8));
      mark_writes(it, planes, offset);
    });
  }

  // Notes which elements of an array of descriptors are used, and whether the push constants are read through a pointer
  // that cannot be followed.
  void note_use(const Instruction& it) {
    const uint32_t index = it.attributes.index;
    if (it.op != Op::push_constants) {
      if (interface_.resources[index].count > 1) set_usage({index, mapped(it.operands[0])}, offsetof(Usage, is_named));
      return;
    }
    const auto is_access = [&](Position user) { return has(source()[user].op, Property::access); };
    if (!std::ranges::all_of(uses_.of(it.result()), is_access))
      set_usage({layout().state_resource, number(0)}, offsetof(Usage, is_read_whole));
  }

  const Interface& interface_;
  ReadPlane read_plane_;
  Uses uses_;
};

}  // namespace

// The push constants count as the resource after the shader's own, which is where the state has its one descriptor.
void add_marks(Module& module, ReadPlane read_plane, ReplayLayout& layout) {
  std::vector<Resource>& resources = module.interface.resources;
  const auto add_resource = [&](uint32_t count) {
    resources.push_back({"marks", UINT32_MAX, static_cast<uint32_t>(resources.size()), count});
  };
  add_resource(1);
  uint32_t regions = 0;
  for (uint32_t resource = 0; resource <= layout.state_resource; ++resource) {
    const uint32_t count = resources[resource].count;
    layout.first_regions.push_back(std::exchange(regions, regions + count));
    add_resource(count);
    add_resource(count);
  }
  layout.answers = layout.reserve(sizeof(uint64_t) * module.interface.invocations());
  module.functions.back() = MarkAdder(module, read_plane, layout).run();
}

}  // namespace lanewise::sweep
