#include "cli/sarif.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace lanewise::cli {
namespace {

using Json = nlohmann::ordered_json;

std::string uri_of(const std::string& path) {
  constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~/";
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char character : path) {
    uri += kPlain.find(character) != std::string_view::npos ? std::string(1, character)
                                                            : fmt::format("%{:02X}", static_cast<uint8_t>(character));
  }
  return uri;
}

Json location_of(const sanitizer::Place& place) {
  const Json region = place.line != 0 ? Json{{"startLine", place.line}, {"snippet", {{"text", place.text}}}}
                                      : Json{{"byteOffset", place.byte}};
  return {{"physicalLocation", {{"artifactLocation", {{"uri", uri_of(place.file)}}}, {"region", region}}}};
}

std::string rule_of(sanitizer::Bug bug) {
  std::string id(name_of(bug));
  std::ranges::replace(id, ' ', '-');
  return id;
}

}  // namespace

std::string sarif_of(std::span<const sanitizer::Finding> findings) {
  Json results = Json::array();
  for (const sanitizer::Finding& finding : findings) {
    Json related = Json::array();
    for (const sanitizer::Remark& note : finding.notes) {
      related.push_back(location_of(note.place));
      related.back().update({{"id", related.size()}, {"message", {{"text", note.text}}}});
    }
    results.push_back({{"ruleId", rule_of(finding.bug)},
                       {"level", "error"},
                       {"message", {{"text", fmt::format("{}: {}", name_of(finding.bug), finding.error.text)}}},
                       {"locations", Json::array({location_of(finding.error.place)})},
                       {"relatedLocations", related},
                       {"occurrenceCount", finding.count}});
  }
  const Json run = {{"tool", {{"driver", {{"name", "Lanewise"}, {"version", LANEWISE_VERSION}}}}},
                    {"results", results}};
  const Json log = {{"version", "2.1.0"}, {"runs", Json::array({run})}};
  return log.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace lanewise::cli
