// A check lives in a file of its own. It hooks into the walk over the shader by deriving from Check, and says what its
// events mean by defining a SiteKind for each kind of them. The list in instrument.cpp is all else that knows of it.
#pragma once

#include "tools/sanitizer/describe.h"
#include "tools/sanitizer/probes.h"

namespace lanewise::sanitizer {

class DispatchMemory;

// Adds code around the instructions of a shader that flatten() has prepared.
class Check {
 public:
  virtual ~Check() = default;

  // Emits code at the top of the shader.
  virtual void start() {}
  // This is called for every instruction, including constructs and terminators.
  virtual void before(const Instruction& /*instruction*/) {}
  // Returns true if the check has emitted something in place of the instruction, and has bound its results.
  virtual bool replace(const Instruction& /*instruction*/) { return false; }
  // This is called once the instruction's results are bound, unless the place after it cannot be reached.
  virtual void after(const Instruction& /*instruction*/) {}
  // Emits code at the top of a loop's body.
  virtual void enter_loop(const Instruction& /*loop*/) {}
};

// Holds what the host may use to answer an event while the shader waits.
struct EventContext {
  std::byte* thread_memory;
  const DispatchMemory& memory;
};

// Says how far an access has strayed. One that is out of its buffer is out of its array too, so only the farthest
// counts.
enum class Stray : uint8_t { none, from_array, from_object, from_any_memory };

// Says what the host does with the events of some sites.
struct SiteKind {
  // This is called for each group of events, after the dispatch. It is null if the sites send none that are findings.
  Finding (*describe)(const Describer& describer, const EventGroup& group) = nullptr;
  // The first operand is another site, and events are grouped by both.
  bool names_other_site = false;
  // If this is not null, it sees each event first, on the shader's thread. It returns whether the event is a finding.
  bool (*answer)(const Event& event, const Site& site, const EventContext& context) = nullptr;
  // The shader was abandoned at this site, so whatever it reports afterwards means nothing.
  bool is_fatal = false;
  Stray stray = Stray::none;
};

std::unique_ptr<Check> make_bounds_check(Probes& probes);

}  // namespace lanewise::sanitizer
