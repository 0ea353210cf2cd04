#include "runtime/commands.h"

#include <chrono>

#include "runtime/host.h"
#include "support/fill.h"

namespace lanewise {

uint64_t device_timestamp() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void run_command(const DispatchCommand& dispatch, uint32_t threads, const std::atomic<bool>* cancelled) {
  std::vector<DescriptorSnapshot> snapshots;
  const std::vector<const Descriptor*> resources = dispatch.resources.resolve(snapshots);
  const auto count = dispatch.indirect_count != nullptr
                         ? read_indirect<std::array<uint32_t, 3>>(dispatch.indirect_count)
                         : dispatch.workgroup_count;
  StandardStreams streams;
  dispatch.shader->kernel_for(resources)->run(
      {resources, dispatch.push_constants, count, dispatch.first_workgroup, &streams, threads, cancelled});
}

// The rows may coincide, because an OpenCL program can read a buffer into the very host memory that the buffer uses.
void run_command(const CopyCommand& copy) {
  const auto [bytes, rows, slices] = copy.from.extent;
  for (size_t z = 0; z < slices; ++z) {
    for (size_t y = 0; y < rows; ++y) std::memmove(copy.to.row(y, z).data(), copy.from.row(y, z).data(), bytes);
  }
}

void run_command(const FillCommand& fill) {
  for (size_t z = 0; z < fill.to.extent[2]; ++z) {
    for (size_t y = 0; y < fill.to.extent[1]; ++y) fill_with_pattern(fill.to.row(y, z), fill.pattern);
  }
}

}  // namespace lanewise
