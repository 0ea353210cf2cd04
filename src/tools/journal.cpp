#include "tools/journal.h"

#include <fcntl.h>
#include <unistd.h>

#include <fstream>
#include <nlohmann/json.hpp>

namespace lanewise {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Place, file, line, text, byte, id)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Caller, callee, place)
}  // namespace lanewise

namespace lanewise::sanitizer {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Diagnostic, place, text, command, calls, excerpt)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, bug, error, notes, count, is_warning, origin)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DispatchOutcome, verdict, text, file)

namespace {

using Json = nlohmann::json;

// The line is appended with a single write, so that the lines of different processes cannot mix.
void append_line(const std::filesystem::path& path, const Json& entry) {
  const std::string line = entry.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
  const int file = open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  const bool is_written = file >= 0 && write(file, line.data(), line.size()) == std::ssize(line);
  if (file >= 0) close(file);
  if (!is_written) unlink(path.c_str());
}

}  // namespace

void append(const std::filesystem::path& journal, const Finding& finding) { append_line(journal, finding); }
void append(const std::filesystem::path& journal, const DispatchOutcome& comparison) {
  append_line(journal, comparison);
}

void Journal::add(const Finding& finding) {
  const auto [known, is_new] = by_identity_.try_emplace(finding.identity(), findings.size());
  if (is_new) {
    findings.push_back(finding);
  } else {
    findings[known->second].count += finding.count;
  }
}

Journal Journal::read(const std::filesystem::path& path) {
  Journal journal;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.empty()) continue;
    const Json entry = Json::parse(line, nullptr, false);
    if (entry.is_discarded()) break;
    entry.contains("bug") ? journal.add(entry) : journal.comparisons.push_back(entry);
  }
  const bool has_read_all = file.eof() && file.fail();
  journal.is_incomplete = !has_read_all;
  return journal;
}

}  // namespace lanewise::sanitizer
