#include "sanitizer/journal.h"

#include <fcntl.h>
#include <unistd.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "support/error.h"

namespace lanewise::sanitizer {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Place, file, line, text, byte, id)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Remark, place, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, bug, error, notes, count)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Comparison, verdict, text)

namespace {

using Json = nlohmann::json;

// One write, so that processes cannot mix their lines.
void append_line(const std::filesystem::path& path, const Json& entry) {
  const std::string line = entry.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
  const int file = open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  const bool is_written = file >= 0 && write(file, line.data(), line.size()) == std::ssize(line);
  if (file >= 0) close(file);
  if (!is_written) fail("{}: cannot add to the journal of findings", path.string());
}

}  // namespace

void append(const std::filesystem::path& journal, const Finding& finding) { append_line(journal, finding); }
void append(const std::filesystem::path& journal, const Comparison& comparison) { append_line(journal, comparison); }

void Journal::add(const Finding& finding) {
  const auto known = std::ranges::find(findings, finding.identity(), &Finding::identity);
  if (known != findings.end()) {
    known->count += finding.count;
  } else {
    findings.push_back(finding);
  }
}

Journal Journal::read(const std::filesystem::path& path) {
  Journal journal;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    const Json entry = Json::parse(line);
    entry.contains("bug") ? journal.add(entry) : journal.comparisons.push_back(entry);
  }
  return journal;
}

}  // namespace lanewise::sanitizer
