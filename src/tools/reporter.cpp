#include "tools/reporter.h"

#include <mutex>
#include <set>

#include "runtime/host.h"
#include "tools/finding_sink.h"
#include "tools/journal.h"

namespace lanewise::sanitizer {
namespace {

bool is_first_in_process(const Finding& finding) {
  struct Seen {
    std::mutex mutex;
    std::set<std::string> identities;
  };
  // This is never destroyed, since a queue may still be running as the program exits.
  static auto* const kSeen = new Seen;
  const std::scoped_lock lock(kSeen->mutex);
  return kSeen->identities.insert(finding.identity()).second;
}

}  // namespace

Reporter::Reporter(const Options& options)
    : suppressions_(options.suppressions.empty() ? Suppressions() : Suppressions(options.suppressions)),
      journal_(options.journal),
      prints_(options.sweep == Sweep::none) {}

void Reporter::report(const Finding& finding) const {
  StandardStreams streams;
  report(finding, &streams);
}

void Reporter::report(const Finding& finding, Sink* sink) const {
  if (is_suppressed(finding)) return;
  if (!journal_.empty()) append(journal_, finding);
  if (auto* collector = dynamic_cast<FindingSink*>(sink)) {
    collector->collect(finding);
  } else if (prints_ && sink != nullptr && is_first_in_process(finding)) {
    sink->diagnose(finding.text());
  }
}

}  // namespace lanewise::sanitizer
