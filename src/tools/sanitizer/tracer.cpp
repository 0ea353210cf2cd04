// Before: the checks are added, and image operations are lowered.
// After: each access to a buffer or an image is traced, and so is each access to shared memory that might race. So are
// the fences and barriers that could order them. Loops watch the clock if there is a time limit.

#include <fmt/format.h>

#include "abi/image_state.h"
#include "analysis/meetings.h"
#include "analysis/uses.h"
#include "tools/sanitizer/check.h"
#include "tools/sanitizer/races/barriers.h"
#include "tools/sanitizer/races/shared_accesses.h"
#include "tools/watchdog.h"

namespace lanewise::sanitizer {
namespace {

Finding describe_timeout(const Describer& describer, const EventGroup& group) {
  return describer.finding(Bug::timeout, group,
                           fmt::format("this loop is still running after {} s", describer.time_limit));
}

constexpr SiteKind kEndlessLoop{.describe = describe_timeout, .is_fatal = true};

// Returns the index of an item in a list, after adding it if it is new.
template <class Item, class Key>
uint32_t intern(std::vector<Item>& list, std::map<Key, uint32_t>& indices, const Key& key, const Item& item) {
  const auto [entry, is_new] = indices.try_emplace(key, static_cast<uint32_t>(list.size()));
  if (is_new) list.push_back(item);
  return entry->second;
}

class Tracer final : public Rewriter {
 public:
  Tracer(Module& module, const InstrumentRequest& request, InstrumentedLayout& plan)
      : Rewriter(module.entry()),
        p_(module, *this, out(), request, plan),
        uses_(source()),
        model_(module),
        shared_(module, model_, request.subgroup_size) {
    plan.model = model_.traits();
    plan.workgroups_are_alike = shared_.are_alike_in_all_workgroups();
  }

  std::vector<Location> places() && { return std::move(places_); }

 protected:
  void visit(const Instruction& it) override {
    if (it.op == Op::loop && p_.request.has_time_limit) loop_starts_.insert_or_assign(it.position, clock());
    if (it.op == Op::continue_ && p_.request.has_time_limit) check_time(source()[it.parent]);
    if (it.op == Op::barrier && it.attributes.scope != Scope::invocation) {
      visit_barrier(it);
    } else if (const std::optional<TracedAccess> access = describe(it)) {
      access->is_atomic ? visit_atomic(it, *access) : visit_plain(it, *access);
    } else {
      copy(it);
      if (it.op == Op::fence || it.op == Op::barrier) trace_fence(it);
    }
  }

 private:
  Expr clock() const {
    return p_.load(p_.out.emit(Op::buffer, {p_.number(0)}, {.index = p_.plan.clock_resource}), p_.number(0), 0);
  }

  // Emits code that reports the loop and ends the shader, if the time limit has passed and this loop has run for at
  // least half of the limit. The second condition avoids blaming a short loop that is nested in the endless one.
  void check_time(const Instruction& loop) {
    const Expr now = clock();
    // Nothing reads this. In a loop with no store at all, LLVM would load the clock only once, before the loop.
    if (!last_time_) last_time_ = p_.reserve(sizeof(uint32_t));
    p_.store(p_.thread(), p_.number(0), *last_time_, now);
    p_.when(kTicksInLimit <= now, [&] {
      p_.when(p_.number(kTicksInLimit / 2) <= now - loop_starts_.at(loop.position), [&] {
        out().set_location(loop.location);
        p_.emit_event(p_.add_site({.kind = &kEndlessLoop}));
        p_.flush();
        out().emit_break(out().function().root());
      });
    });
  }

  void if_may_race(const std::function<void()>& action) const {
    const Expr size(p_.out, p_.out.emit(Op::buffer_size, {p_.number(0)}, {.index = p_.plan.switch_resource}));
    p_.when(differs(size, 0), action);
  }

  bool is_uniform(const Instruction& barrier) {
    const uint32_t size = p_.request.subgroup_size;
    const uint32_t invocations = barrier.attributes.scope == Scope::subgroup ? size : p_.module.interface.invocations();
    const auto [entry, is_new] = meetings_.try_emplace(invocations);
    if (is_new) entry->second = find_meetings(source(), size, invocations);
    return entry->second[barrier.position];
  }

  void visit_barrier(const Instruction& it) {
    const TracedBarrier barrier{p_.add_site({.kind = &kBarrier}), it.attributes.scope, is_uniform(it),
                                model_.fence_of(it)};
    p_.plan.model.orders_single_invocations |= barrier.scope == Scope::subgroup && !barrier.is_uniform;
    const size_t index = p_.plan.barriers.size();
    p_.plan.barriers.push_back(barrier);
    const auto arrive = [&] { p_.trace(Role::arrival, index); };
    barrier.is_uniform ? if_may_race(arrive) : arrive();
    copy(it);
    if (!barrier.is_uniform) p_.trace(Role::departure, index);
  }

  void trace_fence(const Instruction& it) {
    if (!model_.is_needed(it)) return;
    if_may_race([&] { p_.trace(Role::fence, p_.plan.fences.size()); });
    p_.plan.fences.push_back(model_.fence_of(it));
  }

  // If the pointer is an image's memory, returns the image's handle. lower_images loads it from the image's state.
  std::optional<Value> image_behind(Value base) const {
    const Instruction* load = source().producer(base, Op::load);
    if (load == nullptr || load->attributes.space != Space::constant ||
        load->attributes.displacement != offsetof(ImageState, memory))
      return std::nullopt;
    if (const Instruction* descriptor = source().producer(load->base(), Op::buffer))
      return resource_of(*descriptor).kind == Resource::Kind::image ? std::optional(load->base()) : std::nullopt;
    return has_unknown_base(source(), *load) ? std::optional(load->base()) : std::nullopt;
  }
  const Resource& resource_of(const Instruction& descriptor) const {
    return p_.module.interface.resources[descriptor.attributes.index];
  }

  // Says which memory an access is to, unless it is to memory that needs no tracing.
  std::optional<TracedAccess> locate(const Instruction& it) {
    const Attributes& attributes = it.attributes;
    if (const Instruction* descriptor = source().producer(it.base(), Op::buffer)) {
      // The last resource of a stage in a draw holds its vertex buffers or its attachments.
      const uint32_t resource = descriptor->attributes.index;
      const bool is_stream = p_.request.shader.context().is_drawn && resource + 1 == p_.plan.thread_resource;
      if (resource >= p_.plan.thread_resource || resource_of(*descriptor).kind != Resource::Kind::buffer ||
          (attributes.is_trusted && !is_stream))
        return std::nullopt;
      return TracedAccess{.subject = p_.name_of(it.base()), .resource = resource, .is_fixed_function = is_stream};
    }
    if (attributes.is_trusted) return std::nullopt;
    if (const std::optional<uint32_t> variable = source().variable(it.base())) {
      if (!shared_.needs_trace(it)) return std::nullopt;
      return TracedAccess{.subject = p_.name_of(it.base()),
                          .storage = StorageClass::shared,
                          .variable_start = start_of_variable(*variable)};
    }
    if (attributes.space != Space::buffer) return std::nullopt;
    const std::optional<Value> image = image_behind(it.base());
    if (!image) return TracedAccess{.subject = "memory"};
    TracedAccess access{.subject = p_.name_of(*image), .storage = StorageClass::image};
    if (const Instruction* descriptor = source().producer(*image, Op::buffer))
      access.resource = descriptor->attributes.index;
    return access;
  }

  uint32_t start_of_variable(uint32_t variable) {
    const auto [entry, is_new] = variable_starts_.try_emplace(variable, p_.plan.shared_bytes);
    if (is_new) p_.plan.shared_bytes += align_up<uint32_t>(p_.module.variables[variable].size, kLineBytes);
    return entry->second;
  }

  std::optional<TracedAccess> describe(const Instruction& it) {
    std::optional<TracedAccess> access = has(it.op, Property::access) ? locate(it) : std::nullopt;
    if (!access) return std::nullopt;
    access->shader = &p_.request.shader;
    access->location = access->is_fixed_function ? Location() : it.location;
    access->bytes = source().access_bytes(it);
    access->value_bytes = byte_size(source().access_type(it));
    access->reads = has(it.op, Property::reads);
    access->writes = has(it.op, Property::writes);
    access->is_atomic = has(it.op, Property::atomic);
    access->is_private = it.attributes.semantics.is_private;
    access->scope = model_.scope_of(it);
    if (access->is_atomic) access->fence = model_.fence_of(it);
    access->offset = it.offset();
    access->displacement = it.attributes.displacement;
    return access;
  }

  void trace(const Instruction& it, TracedAccess access, std::span<const Value> values = {}) {
    const Value base = access.is_shared() ? out().constant(Type::ptr, access.variable_start) : map(it.base());
    std::vector<Value> operands = {base, p_.map(it.offset()) + access.displacement};
    for (const Value value : values) {
      const Expr stored = p_.map(value);
      operands.push_back(stored.type() == Type::i1 ? stored.convert(Op::zext, Type::i8) : stored.as_integer());
    }
    if (!access.is_shared()) {
      // All the accesses on one line count as one place, since that is all that a message tells apart.
      const auto [file, line, offset, inlined_at] = access.location;
      access.place =
          intern(places_, place_indices_, std::array{file, line, line == 0 ? offset : 0, inlined_at}, access.location);
      const Touches::Way way{access.resource, access.writes, access.is_atomic};
      access.way = intern(p_.plan.ways, way_indices_, way, way);
    }
    const auto emit = [&] { p_.trace(Role::access, p_.plan.accesses.size(), operands); };
    if (access.is_shared()) {
      shared_.are_alike_in_all_workgroups() ? if_may_race(emit) : emit();
    } else {
      // A helper invocation writes nothing, and the fixed functions know nothing of helpers.
      access.writes || access.is_fixed_function ? emit() : p_.unless_helper(emit);
    }
    p_.plan.accesses.push_back(std::move(access));
  }

  // The components of a load that nothing uses are left out, as another compiler need not load them. A load that is
  // still here though none is used has been kept because the source demands it.
  void visit_plain(const Instruction& it, TracedAccess access) {
    copy(it);
    if (access.writes) {
      trace(it, access, access.is_fixed_function ? std::span<const Value>() : it.data());
      return;
    }
    uint64_t used = 0;
    for (size_t i = 0; i < it.results.size(); ++i) used |= uses_.of(it.results[i]).empty() ? 0 : uint64_t{1} << i;
    if (it.attributes.is_volatile || used == 0) used = low_bits(it.results.size());
    for_each_run_of_bits(used, [&](unsigned first, unsigned count) {
      access.displacement = it.attributes.displacement + (first * access.value_bytes);
      access.bytes = count * access.value_bytes;
      trace(it, access);
    });
  }

  // To match an acquire with the release that it reads, the host must see the atomics of all threads in the order in
  // which they happen. So it holds a lock from just before each atomic until it has read the atomic's record.
  void visit_atomic(const Instruction& it, TracedAccess access) {
    const bool needs_lock = p_.plan.model.synchronizes && !access.is_shared();
    if (needs_lock) {
      p_.trace(Role::lock);
      p_.flush();
    }
    copy(it);
    if (it.op == Op::atomic_swap_if) {
      out().begin_if(equal(p_.map(it.result()), p_.map(it.data()[0])));
      trace(it, access);
      out().emit_yield();
      out().begin_else();
      access.writes = false;
      trace(it, access);
      out().emit_yield();
      out().end();
    } else {
      trace(it, access);
    }
    if (needs_lock) p_.flush();
  }

  Probes p_;
  Uses uses_;
  MemoryModel model_;
  SharedAccesses shared_;
  std::map<uint32_t, std::vector<bool>> meetings_;  // by the number of invocations that are to meet
  std::map<uint32_t, uint32_t> variable_starts_;
  std::map<Position, Expr> loop_starts_;
  std::optional<uint32_t> last_time_;  // This is an offset in the thread's memory.
  std::vector<Location> places_;
  std::map<std::array<uint32_t, 4>, uint32_t> place_indices_;
  std::map<Touches::Way, uint32_t> way_indices_;
};

}  // namespace

void add_traces(Module& module, const InstrumentRequest& request, InstrumentedLayout& plan) {
  Tracer tracer(module, request, plan);
  Function traced = tracer.run();
  plan.places = std::make_shared<const std::vector<Location>>(std::move(tracer).places());
  plan.function = std::exchange(module.functions.back(), std::move(traced));
}

}  // namespace lanewise::sanitizer
