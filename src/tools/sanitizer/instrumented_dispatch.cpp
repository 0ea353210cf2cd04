#include "tools/sanitizer/instrumented_dispatch.h"

#include <condition_variable>
#include <cstring>

#include "support/pages.h"

namespace lanewise::sanitizer {

// Holds the context that on_print() needs when the shader prints, which is also how the shader sends an event.
struct InstrumentedDispatch::Listener {
  const InstrumentedDispatch& instrumented;
  const Arguments& given;
  Workgroup workgroup;
};

InstrumentedDispatch::InstrumentedDispatch(const Kernel& instrumented, const EventCollector::CheckedDispatch& checked,
                                           const ShadowLayout& layout, const ShadowMemory& shadow)
    : Kernel(checked.module.interface, needs_of(instrumented)),
      instrumented_(instrumented),
      checked_(checked),
      watchdog_(checked.time_limit),
      collector_(checked),
      resources_(checked.dispatch.resources.begin(), checked.dispatch.resources.end()) {
  resources_.push_back(nullptr);  // Each thread puts its own memory here.
  add_resource({watchdog_.descriptor()});
  for (size_t resource = 0; resource < checked.dispatch.resources.size(); ++resource) {
    for (size_t plane = 0; plane < kPlanes && layout.granules()[resource] != 0; ++plane) {
      std::vector<Descriptor> descriptors;
      for (const uint64_t start : layout.starts(resource)) descriptors.push_back({shadow.plane(plane) + start});
      add_resource(std::move(descriptors));
    }
  }
}

void InstrumentedDispatch::add_resource(std::vector<Descriptor> descriptors) {
  resources_.push_back(added_.emplace_back(std::move(descriptors)).data());
}

void InstrumentedDispatch::run_row(const Arguments& given, std::byte* scratch, const Row& row) const {
  const InstrumentedLayout& plan = checked_.plan;
  thread_local Pages memory;
  if (memory.size() < plan.thread_bytes) memory = Pages(plan.thread_bytes);
  std::memset(memory.data(), 0, plan.kept_bytes);
  const Descriptor own = {memory.data(), plan.thread_bytes};
  std::vector<const Descriptor*> resources = resources_;
  resources[plan.thread_resource] = &own;
  Listener listener{*this, given};
  Arguments arguments = given;
  arguments.resources = resources.data();
  arguments.print = on_print;
  arguments.print_context = &listener;
  for (uint32_t x = row.x_begin; x < row.x_end; ++x) {
    if (watchdog_.has_run_out()) {
      was_cut_short_ = true;
      return;
    }
    listener.workgroup = {{x, row.y, row.z}, stamp_of(x, row), memory.data(), resources};
    const ThreadHeader header = {listener.workgroup.stamp, checked_.first_stamp};
    std::memcpy(memory.data(), &header, sizeof(header));
    std::memset(memory.data() + plan.kept_bytes, 0, plan.thread_bytes - plan.kept_bytes);
    run_row_of(instrumented_, arguments, scratch, {x, x + 1, row.y, row.z});
  }
}

void InstrumentedDispatch::on_print(const Arguments& arguments, uint32_t message, const Bits* operands) noexcept {
  auto& [instrumented, given, workgroup] = *static_cast<Listener*>(arguments.print_context);
  if (message != instrumented.checked_.plan.event_message) {
    given.print(given, message, operands);
    return;
  }
  const auto word = [&](size_t index) { return static_cast<uint32_t>(operands[index]); };
  const Event event{.site = word(0) & ~(kHelperFlag | kDefinedFlag),
                    .invocation = word(1),
                    .operands = {word(2), word(3), word(4)},
                    .is_of_helper = (word(0) & kHelperFlag) != 0,
                    .is_defined = (word(0) & kDefinedFlag) != 0};
  instrumented.collector_.note(event, workgroup);
}

uint32_t InstrumentedDispatch::stamp_of(uint32_t x, const Row& row) const {
  const auto [width, height, depth] = checked_.dispatch.workgroup_count;
  const auto [first_x, first_y, first_z] = checked_.dispatch.first_workgroup;
  return checked_.first_stamp + ((((row.z - first_z) * height) + row.y - first_y) * width) + x - first_x;
}

}  // namespace lanewise::sanitizer
