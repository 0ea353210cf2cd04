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

// Adds what SARIF has no field for to a location, as properties.
Json location_of(const sanitizer::Diagnostic& diagnostic) {
  Json location = location_of(diagnostic.place);
  if (!diagnostic.command.empty()) location["properties"]["command"] = diagnostic.command;
  if (!diagnostic.excerpt.empty()) location["properties"]["excerpt"] = diagnostic.excerpt;
  return location;
}

// A stack starts at the diagnostic's own place. Each frame but the last names the function that it lies in.
Json stack_of(const sanitizer::Diagnostic& diagnostic) {
  Json frames = Json::array({{{"location", location_of(diagnostic.place)}}});
  for (const Caller& call : diagnostic.calls) {
    frames.back()["location"]["logicalLocations"] = Json::array({{{"name", call.callee}, {"kind", "function"}}});
    frames.push_back({{"location", location_of(call.place)}});
  }
  return {{"message", {{"text", diagnostic.text}}}, {"frames", frames}};
}

Json result_of(const sanitizer::Finding& finding) {
  Json related = Json::array();
  Json stacks = Json::array();
  if (!finding.error.calls.empty()) stacks.push_back(stack_of(finding.error));
  for (const sanitizer::Diagnostic& note : finding.notes) {
    if (!note.calls.empty()) stacks.push_back(stack_of(note));
    related.push_back(location_of(note));
    related.back().update({{"id", related.size()}, {"message", {{"text", note.text}}}});
  }
  return {{"ruleId", rule_of(finding.bug)},
          {"level", finding.level()},
          {"message", {{"text", fmt::format("{}: {}", name_of(finding.bug), finding.error.text)}}},
          {"locations", Json::array({location_of(finding.error)})},
          {"relatedLocations", related},
          {"stacks", stacks},
          {"occurrenceCount", finding.count}};
}

Json result_of(const Problem& problem) {
  return {{"ruleId", kRulesOfProblems[static_cast<size_t>(problem.kind)]},
          {"level", problem.is_warning ? "warning" : "error"},
          {"message", {{"text", problem.text}}},
          {"locations", Json::array({location_of(Place{problem.file})})},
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
