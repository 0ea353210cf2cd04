#include "tools/sanitizer/instrumented_dispatch.h"

#include <cstring>

#include "runtime/allocations.h"
#include "support/error.h"
#include "support/pages.h"
#include "tools/sanitizer/races/watch_list.h"

namespace lanewise::sanitizer {
namespace {

std::shared_ptr<Touches> empty_touches(const InstrumentedLayout& plan) {
  auto touches = std::make_shared<Touches>();
  touches->places = plan.places;
  for (const Touches::Way& way : plan.ways) touches->parts.emplace_back().way = way;
  return touches;
}

// A variant that looks for unwritten bytes may also leave some in memory that had none, by copying them.
std::vector<bool> ways_that_mark_written(const InstrumentedLayout& plan, const DispatchMemory& memory) {
  const auto is_tracked = [&](std::span<const std::byte> bytes) {
    return plan.follows_unwritten_bytes ? written_bits_at(start_of(bytes)) != nullptr : has_unwritten(bytes);
  };
  std::vector<bool> marks;
  for (const Touches::Way& way : plan.ways)
    marks.push_back(way.writes && std::ranges::any_of(memory.extents(way.resource), is_tracked));
  return marks;
}

std::vector<Descriptor> bitmaps_of(uint32_t resource, const DispatchMemory& memory) {
  std::vector<Descriptor> descriptors;
  for (const std::span<std::byte> bytes : memory.extents(resource)) {
    Descriptor& twin = descriptors.emplace_back();
    if (const std::shared_ptr<WrittenBits> bits = memory.written_bits_of(bytes))
      twin = {std::bit_cast<std::byte*>(bits->distance()), is_all_unwritten(bytes) ? 1U : 0U};
  }
  return descriptors;
}

std::byte* memory_of_this_thread(const InstrumentedLayout& plan) {
  thread_local Pages memory;
  if (memory.size() <= plan.thread_bytes) memory = Pages(plan.thread_bytes + 1);
  std::memset(memory.data(), 0, plan.kept_bytes);
  return memory.data();
}

}  // namespace

// Holds the state of one thread for the whole dispatch.
struct InstrumentedDispatch::Worker {
  Worker(const CheckedDispatch& checked, const Arguments& dispatch_arguments)
      : given(dispatch_arguments),
        plan(checked.describer.plan),
        memory{memory_of_this_thread(plan), plan.thread_bytes},
        reader(checked, memory.address),
        arguments(given) {}

  // An exception cannot unwind through generated code, so it is kept until the dispatch has ended.
  void guarded(const std::invocable auto& action) noexcept {
    try {
      action();
    } catch (...) {
      failure = std::current_exception();
      reader.abandon();
    }
    buffer.used = 0;
  }

  const Arguments& given;
  const InstrumentedLayout& plan;
  Descriptor memory;
  Descriptor race_switch;
  TraceReader reader;
  std::vector<const Descriptor*> resources;
  std::exception_ptr failure;
  Arguments arguments;
  TraceBuffer buffer;
};

InstrumentedDispatch::InstrumentedDispatch(const Interface& original, const Kernel& instrumented,
                                           const Describer& describer, const DispatchMemory& memory, RaceScope& races)
    : Kernel(original, needs_of(instrumented)),
      instrumented_(instrumented),
      describer_(describer),
      memory_(memory),
      watchdog_(describer.time_limit),
      clock_(watchdog_.descriptor()),
      touches_(empty_touches(describer.plan)),
      collector_(describer),
      checked_{describer,
               memory,
               collector_,
               races,
               *touches_,
               ways_that_mark_written(describer.plan, memory),
               choose_watched_accesses(describer, memory, races)} {
  for (const auto& [resource, twin] : describer.plan.bitmaps) bitmaps_.push_back(bitmaps_of(resource, memory));
}

InstrumentedDispatch::~InstrumentedDispatch() = default;

void InstrumentedDispatch::run(const Dispatch& dispatch) const {
  Kernel::run(dispatch);
  for (const auto& [thread, worker] : workers_) {
    if (worker->failure) std::rethrow_exception(worker->failure);
  }
}

InstrumentedDispatch::Worker& InstrumentedDispatch::worker_of_this_thread(const Arguments& given) const {
  const std::scoped_lock lock(mutex_);
  std::unique_ptr<Worker>& worker = workers_[std::this_thread::get_id()];
  if (worker != nullptr) return *worker;
  worker = std::make_unique<Worker>(checked_, given);
  std::vector<const Descriptor*>& resources = worker->resources;
  resources.assign(describer_.dispatch.resources.begin(), describer_.dispatch.resources.end());
  resources.insert(resources.end(), {&worker->memory, &clock_, &worker->race_switch});
  for (const std::vector<Descriptor>& twin : bitmaps_) resources.push_back(twin.data());
  worker->arguments.resources = resources.data();
  worker->arguments.print = on_print;
  worker->arguments.print_context = worker.get();
  worker->arguments.trace = &worker->buffer;
  return *worker;
}

void InstrumentedDispatch::run_row(const Arguments& given, std::byte* scratch, const Row& row) const {
  const InstrumentedLayout& plan = describer_.plan;
  Worker& worker = worker_of_this_thread(given);
  for (uint32_t x = row.x_begin; x < row.x_end && !worker.failure; ++x) {
    if (watchdog_.has_run_out()) {
      was_cut_short_ = true;
      break;
    }
    std::memset(worker.memory.address + plan.kept_bytes, 0, plan.thread_bytes - plan.kept_bytes);
    worker.reader.start_workgroup({x, row.y, row.z});
    worker.race_switch.size = worker.reader.looks_for_races() ? 1 : 0;
    run_row_of(instrumented_, worker.arguments, scratch, {x, x + 1, row.y, row.z});
    worker.guarded([&] { worker.reader.end_workgroup(worker.buffer); });
  }
  worker.guarded([&] { worker.reader.catch_up(); });
}

void InstrumentedDispatch::on_print(const Arguments& arguments, uint32_t message, const Bits* operands) noexcept {
  Worker& worker = *static_cast<Worker*>(arguments.print_context);
  if (message == TraceBuffer::kIsFull || message == worker.plan.flush_message) {
    worker.guarded([&] { worker.reader.read(worker.buffer); });
  } else {
    worker.given.print(worker.given, message, operands);
  }
}

// A pointer to freed memory has been caught in the shader, so these accesses were through stale descriptors.
std::vector<Finding> InstrumentedDispatch::find_touches_of_freed_memory() const {
  std::vector<Finding> findings;
  for (const Touches::Part& part : touches_->parts) {
    const auto is_freed = [](std::span<const std::byte> bytes) { return name_of_freed(bytes).has_value(); };
    if (std::ranges::none_of(memory_.extents(part.way.resource), is_freed)) continue;
    const std::vector<std::span<std::byte>> runs = part.bytes.runs();
    const auto run = std::ranges::find_if(runs, is_freed);
    if (run == runs.end()) continue;
    const std::string subject = part.way.resource ? label_of(interface().resources[*part.way.resource]) : "a buffer";
    const std::string text = fmt::format("a {} of {} is in {}", read_or_write(part.way.writes), subject,
                                         name_of_freed(*run).value_or("freed memory"));
    findings.push_back(describer_.info.finding(Bug::invalid_pointer, touches_->location_of(part, run->data()), text,
                                               describer_.command));
  }
  return findings;
}

std::vector<Finding> InstrumentedDispatch::findings() const {
  std::vector<Finding> findings = find_touches_of_freed_memory();
  std::ranges::move(collector_.findings(memory_), std::back_inserter(findings));
  if (was_cut_short_ && !collector_.is_stuck()) {
    const std::string text = fmt::format("the dispatch took over {} s, though no one loop did", describer_.time_limit);
    findings.push_back(describer_.info.finding(Bug::timeout, {}, text, describer_.command));
  }
  return findings;
}

}  // namespace lanewise::sanitizer
