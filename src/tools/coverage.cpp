#include "tools/coverage.h"

#include <mutex>
#include <set>

#include "tools/journal.h"

namespace lanewise::sanitizer {
namespace {

bool is_new_note(const Coverage& entry) {
  // These are never destroyed, since a queue may still be running as the program exits.
  static auto* const kMutex = new std::mutex;
  static auto* const kWritten = new std::set<std::pair<std::string, std::string>>;
  const std::scoped_lock lock(*kMutex);
  return kWritten->emplace(entry.what, entry.why_not).second;
}

}  // namespace

void note_checked(const Options& options, std::string_view what, uint64_t count) {
  if (!options.journal.empty() && count != 0) append(options.journal, Coverage{std::string(what), {}, count});
}

void note_unchecked(const Options& options, std::string_view what, std::string_view why, uint64_t count) {
  if (options.journal.empty()) return;
  const Coverage entry{std::string(what), std::string(why), count};
  if (count != 0 || is_new_note(entry)) append(options.journal, entry);
}

}  // namespace lanewise::sanitizer
