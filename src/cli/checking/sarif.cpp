#include "cli/checking/sarif.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace lanewise::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr auto kRulesOfProblems = std::to_array<std::string_view>(
    {"different-results", "nothing-compared", "nothing-checked", "program-failed", "incomplete"});

std::string uri_of(const std::string& path) {
  constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~/";
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char character : path) {
    uri += kPlain.find(character) != std::string_view::npos ? std::string(1, character)
                                                            : fmt::format("%{:02X}", static_cast<uint8_t>(character));
  }
  return uri;
}

Json location_of(const Place& place) {
  const Json region = place.line != 0 ? Json{{"startLine", place.line}, {"snippet", {{"text", place.text}}}}
                                      : Json{{"byteOffset", place.byte}};
  return {{"physicalLocation", {{"artifactLocation", {{"uri", uri_of(place.file)}}}, {"region", region}}}};
}

std::string rule_of(sanitizer::Bug bug) {
  std::string id(name_of(bug));
  std::ranges::replace(id, ' ', '-');
  return id;
}

Json result_of(const sanitizer::Finding& finding) {
  Json related = Json::array();
  for (const sanitizer::Diagnostic& note : finding.notes) {
    related.push_back(location_of(note.place));
    related.back().update({{"id", related.size()}, {"message", {{"text", note.text}}}});
  }
  return {{"ruleId", rule_of(finding.bug)},
          {"level", finding.level()},
          {"message", {{"text", fmt::format("{}: {}", name_of(finding.bug), finding.error.text)}}},
          {"locations", Json::array({location_of(finding.error.place)})},
          {"relatedLocations", related},
          {"occurrenceCount", finding.count}};
}

Json result_of(const Problem& problem) {
  return {{"ruleId", kRulesOfProblems[static_cast<size_t>(problem.kind)]},
          {"level", problem.is_warning ? "warning" : "error"},
          {"message", {{"text", problem.text}}},
          {"locations", Json::array({location_of({problem.file})})},
          {"relatedLocations", Json::array()}};
}

}  // namespace

std::string sarif_of(const Report& report) {
  Json results = Json::array();
  for (const sanitizer::Finding& finding : report.findings) results.push_back(result_of(finding));
  for (const Problem& problem : report.problems) results.push_back(result_of(problem));
  const bool is_complete = std::ranges::count(report.problems, Problem::Kind::incomplete, &Problem::kind) == 0;
  const Json run = {{"tool", {{"driver", {{"name", "Lanewise"}, {"version", LANEWISE_VERSION}}}}},
                    {"invocations", Json::array({{{"executionSuccessful", is_complete}}})},
                    {"results", results}};
  const Json log = {{"version", "2.1.0"}, {"runs", Json::array({run})}};
  return log.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace lanewise::cli
