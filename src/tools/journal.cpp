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
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Coverage, what, why_not, count)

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
void append(const std::filesystem::path& journal, const Coverage& entry) { append_line(journal, entry); }

void Journal::add(const Coverage& entry) {
  const auto has_same_words = [&](const Coverage& it) { return it.what == entry.what && it.why_not == entry.why_not; };
  if (const auto known = std::ranges::find_if(coverage, has_same_words); known != coverage.end()) {
    known->count += entry.count;
  } else {
    coverage.push_back(entry);
  }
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
  uint64_t dispatches = 0;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.empty()) continue;
    const Json entry = Json::parse(line, nullptr, false);
    if (entry.is_discarded()) break;
    if (entry.contains("bug")) {
      journal.add(entry.get<Finding>());
      journal.dispatches_before.resize(journal.findings.size(), dispatches);
    } else if (entry.contains("what")) {
      journal.add(entry.get<Coverage>());
    } else if (journal.comparisons.emplace_back(entry.get<DispatchOutcome>()).verdict ==
               DispatchOutcome::Verdict::checked) {
      ++dispatches;
    }
  }
  const bool has_read_all = file.eof() && file.fail();
  journal.is_incomplete = !has_read_all;
  return journal;
}

uint64_t JournalReader::dispatches() {
  std::ifstream file(path_);
  file.seekg(bytes_read_);
  for (std::string line; std::getline(file, line) && !file.eof(); bytes_read_ += std::ssize(line) + 1) {
    const Json entry = Json::parse(line, nullptr, false);
    if (entry.contains("verdict") && entry.get<DispatchOutcome>().verdict == DispatchOutcome::Verdict::checked)
      ++dispatches_;
  }
  return dispatches_;
}

}  // namespace lanewise::sanitizer
