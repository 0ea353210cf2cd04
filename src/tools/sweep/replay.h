// A replay runs a dispatch on one thread, notes what it did, and then undoes it.
#pragma once

#include <chrono>

#include "tools/sweep/planes.h"
#include "tools/sweep/replayed_shader.h"

namespace lanewise::sweep {

using WorkgroupId = std::array<uint32_t, 3>;
using Seconds = std::chrono::duration<double>;

// Identifies the first byte of a value or a texel.
struct MemoryPlace {
  size_t region = 0;
  uint64_t offset = 0;

  auto operator<=>(const MemoryPlace&) const = default;
};

// Identifies one invocation at one instruction of ReplayedShader::module().
struct Execution {
  Position position = 0;
  uint32_t invocation = 0;
  WorkgroupId workgroup{};
};

// Says when a replay is given up.
struct Limits {
  std::optional<Seconds> time;
  uint32_t idle_iterations = UINT32_MAX;  // in one workgroup (see StateHeader)
};

// Asks a replay which stores write some places, or which values one workgroup computes.
struct Inquiry {
  Tracing tracing = Tracing::none;
  std::vector<MemoryPlace> watched;
  std::optional<WorkgroupId> traced;
};

// Holds the outcome of a replay.
struct Replay {
  enum class Ending : uint8_t { finished, stopped, stuck };

  Ending ending = Ending::finished;
  Execution stuck_at;  // The position is that of a loop.
  Footprint footprint;
  bool has_printed = false;
  Seconds time{};
  uint32_t most_idle_iterations = 0;
  std::map<MemoryPlace, Execution> last_writers;  // These are for the watched places.
  // This has the results of each traced instruction, by its position and the invocation.
  std::map<std::pair<Position, uint32_t>, std::vector<Bits>> trace;
};

// Replays one dispatch as often as is wanted. Between replays, memory holds what it held before the dispatch.
class Replayer {
 public:
  // `marks` is memory for Planes. The footprints have the reads only if `needs_reads` is set.
  Replayer(const ReplayedShader& shader, const Dispatch& dispatch, ReservedMemory& marks, bool needs_reads)
      : shader_(shader), dispatch_(dispatch), marks_(marks), needs_reads_(needs_reads) {}

  const ReplayedShader& shader() const { return shader_; }
  const Regions& regions() const { return regions_; }
  Replay run(const Conditions& conditions, const Limits& limits, const Inquiry& inquiry = {});

  // Call this after the dispatch has run for real. It makes the memory hold `wanted`, unless the real run wrote other
  // places than the replay `own` did, in which case a mixture of the two might make no sense.
  void settle(const Footprint& own, const Footprint& wanted);

 private:
  void write(const Footprint& footprint) const;

  const ReplayedShader& shader_;
  const Dispatch& dispatch_;
  ReservedMemory& marks_;
  bool needs_reads_;
  Regions regions_{shader_.module().interface, dispatch_};
  Originals originals_{regions_};
};

}  // namespace lanewise::sweep
