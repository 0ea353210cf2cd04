#include "tools/sweep/replay.h"

#include <cstring>
#include <deque>

#include "support/pages.h"

namespace lanewise::sweep {
namespace {

using Clock = std::chrono::steady_clock;

// A difference nearly always starts among a workgroup's first values, so later ones are not worth their memory.
constexpr size_t kMostTracedValues = 1 << 21;

// Wraps a variant's kernel for one replay. It binds the state and the planes, runs the workgroups in the schedule's
// order, and handles the shader's events.
class ReplayKernel final : public Kernel {
 public:
  // Gathers what a replay works with.
  struct Setup {
    const ReplayedShader::Variant& variant;
    const Dispatch& dispatch;
    const Regions& regions;
    Planes& planes;
    const Limits& limits;
    const Inquiry& inquiry;
    schedules::WorkgroupOrder order;
  };

  ReplayKernel(const Setup& setup, Replay& replay)
      : Kernel(setup.variant.kernel->interface(), needs_of(*setup.variant.kernel)),
        session_(std::make_unique<Session>(setup, replay)) {}

  // Any exception that an event caused is returned and not thrown, because the caller must first undo the writes.
  std::exception_ptr run_all() const {
    Dispatch own = session_->dispatch;
    own.resources = session_->resources;
    own.threads = 1;
    own.cancelled = &session_->is_over;
    try {
      run(own);
    } catch (const std::exception&) {
      return std::current_exception();
    }
    return session_->failure;
  }

  AtomicHistory atomics() const { return session_->atomics(); }

 protected:
  void run_row(const Arguments& given, std::byte* scratch, const Row& row) const override {
    Arguments arguments = given;
    arguments.print = on_print;
    arguments.print_context = session_.get();
    const Kernel& kernel = *session_->variant.kernel;
    for (uint32_t i = row.x_begin; i < row.x_end && session_->start_workgroup(); ++i) {
      // Clearing the shared memory makes a replay repeatable, even if the shader reads what nothing wrote.
      std::memset(scratch, 0, needs_of(kernel).scratch_size);
      const auto [x, y, z] = session_->workgroup;
      run_row_of(kernel, arguments, scratch, {x, x + 1, y, z});
      session_->end_workgroup();
    }
  }

 private:
  // Holds all that changes during the replay.
  struct Session : Setup {
    Session(const Setup& setup, Replay& outcome);

    StateHeader& header() { return *reinterpret_cast<StateHeader*>(state.data()); }
    void add_resource(std::vector<Descriptor> descriptors) {
      resources.push_back(added.emplace_back(std::move(descriptors)).data());
    }
    bool start_workgroup();
    void end_workgroup();
    void stop(Replay::Ending ending);
    void check_time();
    void handle(std::span<const Bits, kEventOperands.size()> event);
    void find_memory(EventKind kind, uint32_t flags, const Execution& at, ByteRange wanted);
    void note_writer(const Execution& at, ByteRange marks);
    AtomicHistory atomics();

    Replay& replay;
    Pages state{variant.layout.state_bytes};
    std::deque<std::vector<Descriptor>> added;
    std::vector<const Descriptor*> resources;
    std::map<uint64_t, MemoryPlace> watched;  // by the address of their marks
    Clock::time_point start = Clock::now();
    uint32_t turn = 0;
    WorkgroupId workgroup{};
    size_t traced_values = 0;
    std::atomic<bool> is_over = false;
    std::exception_ptr failure;
  };

  static void on_print(const Arguments& arguments, uint32_t message, const Bits* operands) noexcept {
    auto& session = *static_cast<Session*>(arguments.print_context);
    if (message != session.variant.layout.event_message) {
      session.replay.has_printed = true;
      return;
    }
    try {
      session.handle(std::span<const Bits, kEventOperands.size()>(operands, kEventOperands.size()));
    } catch (...) {
      session.failure = std::current_exception();
      session.stop(Replay::Ending::stopped);
    }
  }

  std::unique_ptr<Session> session_;
};

// The state's descriptor has no size, so that the bounds checks never take a stray pointer into it for a valid one.
ReplayKernel::Session::Session(const Setup& setup, Replay& outcome) : Setup(setup), replay(outcome) {
  for (const std::vector<Descriptor>& descriptors : regions.descriptors()) resources.push_back(descriptors.data());
  add_resource({{state.data()}});
  add_resource({{std::as_writable_bytes(planes.usages()).data()}});
  const std::vector<uint32_t>& firsts = variant.layout.first_regions;
  for (size_t resource = 0; resource < firsts.size(); ++resource) {
    const uint32_t end = resource + 1 < firsts.size() ? firsts[resource + 1] : firsts[resource] + 1;
    for (const uint64_t plane : {uint64_t{0}, planes.plane_bytes()}) {
      std::vector<Descriptor> descriptors;
      for (uint32_t region = firsts[resource]; region < end; ++region)
        descriptors.push_back({planes.marks_of(region) + plane});
      add_resource(std::move(descriptors));
    }
  }
  header().plane_bytes = planes.plane_bytes();
  for (const MemoryPlace& place : inquiry.watched)
    watched.emplace(std::bit_cast<uint64_t>(planes.marks_of(place.region)) + place.offset, place);
}

bool ReplayKernel::Session::start_workgroup() {
  check_time();
  if (is_over) return false;
  uint32_t index = order.in_turn(turn++);
  for (size_t axis = 0; axis < workgroup.size(); ++axis) {
    workgroup[axis] = dispatch.first_workgroup[axis] + (index % dispatch.workgroup_count[axis]);
    index /= dispatch.workgroup_count[axis];
  }
  header().is_traced = inquiry.traced == workgroup ? 1 : 0;
  header().idle_iterations = 0;
  return true;
}

void ReplayKernel::Session::end_workgroup() {
  replay.most_idle_iterations = std::max(replay.most_idle_iterations, header().idle_iterations);
  if (header().is_traced != 0) stop(Replay::Ending::stopped);
}

void ReplayKernel::Session::stop(Replay::Ending ending) {
  if (!is_over.exchange(true)) replay.ending = ending;
  header().must_stop = 1;
}

void ReplayKernel::Session::check_time() {
  const bool is_late = limits.time && Clock::now() - start > *limits.time;
  if (is_late || (dispatch.cancelled != nullptr && *dispatch.cancelled)) stop(Replay::Ending::stopped);
}

void ReplayKernel::Session::handle(std::span<const Bits, kEventOperands.size()> event) {
  const auto kind = static_cast<EventKind>(event[0] & UINT8_MAX);
  const Execution at{static_cast<Position>(event[1]), static_cast<uint32_t>(event[2]), workgroup};
  const Bits value = event[3];
  switch (kind) {
    case EventKind::first_write: planes.will_access(value, kWillWrite); break;
    case EventKind::watched: note_writer(at, {value, event[4]}); break;
    case EventKind::traced:
      if (traced_values++ < kMostTracedValues) replay.trace[{at.position, at.invocation}].push_back(value);
      break;
    case EventKind::long_loop:
      if (!is_over && header().idle_iterations > limits.idle_iterations) {
        replay.stuck_at = {header().idle_loop, at.invocation, workgroup};
        stop(Replay::Ending::stuck);
      }
      check_time();
      break;
    default: find_memory(kind, static_cast<uint32_t>(event[0]), at, {value, event[4]});
  }
}

void ReplayKernel::Session::find_memory(EventKind kind, uint32_t flags, const Execution& at, ByteRange wanted) {
  const auto bytes = static_cast<uint32_t>(wanted.size);
  const auto is_named = [&](size_t index) { return planes.usages()[index].is_named != 0; };
  const std::optional<size_t> region =
      kind == EventKind::find_image
          ? regions.find_image(wanted.offset)
          : (kind == EventKind::find_buffer ? regions.find_buffer(wanted.offset, bytes, is_named)
                                            : regions.find_addressable(wanted.offset, bytes));
  RangeCache cache{};
  if (region) {
    planes.will_access(*region, flags);
    const std::span<const std::byte> memory = regions[*region].bytes;
    const ByteRange known = kind == EventKind::find_image ? wanted : ByteRange{start_of(memory), memory.size()};
    cache = {known.offset, known.size, std::bit_cast<uint64_t>(planes.marks_of(*region)) - start_of(memory)};
    std::memcpy(state.data() + at.position, &cache, sizeof(cache));
  }
  std::memcpy(state.data() + variant.layout.answers + (at.invocation * sizeof(cache.distance)), &cache.distance,
              sizeof(cache.distance));
}

void ReplayKernel::Session::note_writer(const Execution& at, ByteRange marks) {
  for (const auto& [address, place] :
       std::ranges::subrange(watched.lower_bound(marks.offset), watched.lower_bound(marks.end()))) {
    replay.last_writers[place] = at;
  }
}

AtomicHistory ReplayKernel::Session::atomics() {
  const auto came_out_both_ways = [&](uint32_t offset) {
    std::array<uint32_t, 2> outcomes{};
    std::memcpy(outcomes.data(), state.data() + offset, sizeof(outcomes));
    return outcomes[0] != 0 && outcomes[1] != 0;
  };
  return {header().tickets, std::ranges::any_of(variant.layout.decisions, came_out_both_ways) ? 1U : 0U};
}

}  // namespace

Replay Replayer::run(const Conditions& conditions, const Limits& limits, const Inquiry& inquiry) {
  // A schedule needs no reads, but one of the workgroups can use the code that has been compiled already.
  const bool has_usual_code =
      !conditions.schedule || conditions.schedule->freedom() == schedules::Freedom::workgroup_order;
  const ReadPlane usual = needs_reads_ && has_usual_code ? ReadPlane::marked : ReadPlane::unused;
  const ReadPlane read_plane = inquiry.tracing != Tracing::none ? ReadPlane::watched : usual;
  const auto variant = shader_.variant({conditions, read_plane, inquiry.tracing});
  Planes planes(regions_, originals_, marks_);
  const auto [x, y, z] = dispatch_.workgroup_count;
  Replay replay;
  const Clock::time_point start = Clock::now();
  const ReplayKernel kernel({*variant, dispatch_, regions_, planes, limits, inquiry, {conditions.schedule, x * y * z}},
                            replay);
  const auto set_watches = [&](std::byte mark) {
    for (const auto& [region, offset] : inquiry.watched) planes.marks_of(region)[offset] = mark;
  };
  set_watches(std::byte{1});
  const std::exception_ptr failure = kernel.run_all();
  replay.time = Clock::now() - start;
  set_watches(std::byte{0});
  replay.footprint = planes.take_footprint(read_plane == ReadPlane::marked);
  replay.footprint.atomics = kernel.atomics();
  for (const auto& [region, accesses] : replay.footprint.regions) originals_.restore(region, accesses.writes);
  if (failure) std::rethrow_exception(failure);
  return replay;
}

void Replayer::write(const Footprint& footprint) const {
  for (const auto& [region, accesses] : footprint.regions)
    scatter(accesses.values, accesses.writes, regions_[region].bytes);
}

// Without atomics, a shader that has no race writes the same places in any order.
void Replayer::settle(const Footprint& own, const Footprint& wanted) {
  if (shader_.has_atomics()) {
    Footprint real;
    for (const auto& [region, accesses] : own.regions)
      real.regions[region] = {.writes = accesses.writes, .values = gather(regions_[region].bytes, accesses.writes)};
    for (const auto& [region, accesses] : own.regions) originals_.restore(region, accesses.writes);
    const bool wrote_elsewhere = !originals_.are_in_place();
    write(real);
    if (wrote_elsewhere) return;
  }
  write(wanted);
}

}  // namespace lanewise::sweep
