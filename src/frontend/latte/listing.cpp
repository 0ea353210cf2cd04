#include "frontend/latte/listing.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "frontend/latte/summary.h"
#include "frontend/latte/syntax.h"

namespace lanewise::latte {
namespace {

using Json = nlohmann::ordered_json;

// Returns the JSON as a single line of text. Line breaks in its strings are escaped, and invalid UTF-8 is replaced.
std::string text_of(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

std::string list_header(const Binary& binary) {
  std::string text = binary.kind ? fmt::format("; {} program\n", name_of(*binary.kind)) : "";
  if (!binary.header) return text;
  const auto add = [&](const std::string& place, const std::string& name) {
    text += fmt::format("; {:<12} {}\n", place, text_of(name));
  };
  for (const Header::Attribute& it : binary.header->attributes) add(fmt::format("SEM[{}]", it.location), it.name);
  for (const Header::Block& it : binary.header->blocks) add(fmt::format("CB{}", it.binding), it.name);
  for (const Header::Uniform& it : binary.header->uniforms) {
    const uint32_t vector = it.first_word / kChannels;
    const std::string place = it.binding ? fmt::format("CB{}[{}]", *it.binding, vector) : fmt::format("C{}", vector);
    add(fmt::format("{}.{}", place, kSlotNames[it.first_word % kChannels]), it.name);
  }
  for (const Header::Sampler& it : binary.header->samplers) add(fmt::format("t{}", it.location), it.name);
  return text;
}

// Indents the lines and joins them, with `number` in front of the first.
std::string numbered(std::span<const std::string> lines, uint32_t number, size_t indent) {
  std::string text;
  for (const std::string& line : lines)
    text += fmt::format("{:{}}{:<4} {}\n", "", indent, text.empty() ? fmt::to_string(number) : "", line);
  return text;
}

std::string list_clauses(const Program& program) {
  constexpr size_t kIndent = 6;
  std::string text;
  for (const auto& [start, routine] : program.routines) {
    for (const ControlFlow& it : routine) {
      text += fmt::format("{:02} {}\n", it.number, format_control_flow(it));
      for (const Group& group : it.groups) {
        std::vector<std::string> lines;
        for (const Alu& alu : group.slots) lines.push_back(format_operation({&alu, 1}, group.number));
        text += numbered(lines, group.number, kIndent);
      }
      for (const Fetch& fetch : it.fetches) text += numbered(std::array{format_fetch(fetch)}, fetch.number, kIndent);
      if (it.ends_program) text += "END_OF_PROGRAM\n";
    }
  }
  return text;
}

std::string text_of(const Step& step) {
  using enum Step::Kind;
  static const std::map<Step::Kind, std::string> kNames = {
      {push, "PUSH"},    {else_, "ELSE"},         {pop, "POP"},
      {break_, "BREAK"}, {continue_, "CONTINUE"}, {end_loop, "LOOP_END"}};
  const ControlFlow& origin = *step.origin;
  if (const auto name = kNames.find(step.kind); name != kNames.end()) return name->second;
  if (step.kind == transfer) return format_transfer(origin);
  const bool has_target = origin.opcode == Opcode::call || origin.opcode == Opcode::jump;
  return fmt::format("{}{}{}", step.kind == test ? "TEST" : name_of(origin.opcode),
                     has_target ? fmt::format(" ADDR({})", origin.address) : "", format_condition(origin));
}

std::string list_steps(const Linear& linear) {
  std::string text;
  for (const auto& [start, steps] : linear.routines) {
    if (start != 0) text += fmt::format("ROUTINE ADDR({})\n", start);
    for (const Step& step : steps) {
      const size_t indent = size_t{2} * step.depth;
      std::vector<std::string> lines;
      for (const std::span<const Alu> slots : step.operations)
        lines.push_back(format_operation(slots, step.number, step.origin->windows));
      if (step.fetch != nullptr) lines.push_back(format_fetch(*step.fetch) + format_condition(*step.origin));
      text +=
          lines.empty() ? fmt::format("{:{}}{}\n", "", indent, text_of(step)) : numbered(lines, step.number, indent);
    }
  }
  return text;
}

Json json_of(const Summary::Vectors& vectors) { return {{"direct", vectors.direct}, {"indexed", vectors.is_indexed}}; }

Json json_of(const Summary& summary) {
  Json blocks = Json::object();
  for (const auto& [block, vectors] : summary.uniform_blocks) blocks[fmt::to_string(block)] = json_of(vectors);
  std::set<uint32_t> samplers;
  for (const auto& [texture, sampler] : summary.samplings) samplers.insert(sampler);
  std::array<std::vector<std::string>, 2> forwarded;
  for (const auto& [group, slots] : summary.forwarded) {
    for (uint32_t slot = 0; slot < kChannels; ++slot) {
      if (slots[slot]) forwarded[0].push_back(fmt::format("PV{}.{}", group, kSlotNames[slot]));
    }
    if (slots[kTranscendentalSlot]) forwarded[1].push_back(fmt::format("PS{}", group));
  }
  return {{"gprs_read", json_of(summary.gprs_read)},
          {"gprs_written", json_of(summary.gprs_written)},
          {"uniform_registers", json_of(summary.uniform_registers)},
          {"uniform_blocks", blocks},
          {"samplers", samplers},
          {"textures", summary.textures},
          {"buffers", summary.buffers},
          {"pv", forwarded[0]},
          {"ps", forwarded[1]}};
}

// Writes one line for each kind of thing that the program uses.
std::string list_summary(const Json& summary, const std::string& prefix = "") {
  std::string text;
  for (const auto& [key, value] : summary.items()) {
    if (value.is_object() && !value.contains("direct")) {
      text += list_summary(value, key + " ");
      continue;
    }
    std::vector<std::string> words;
    for (const Json& item : value.is_object() ? value["direct"] : value)
      words.push_back(item.is_string() ? item.get<std::string>() : item.dump());
    if (value.is_object() && value["indexed"]) words.emplace_back("indexed");
    if (!words.empty()) text += fmt::format("; {}{}: {}\n", prefix, key, fmt::join(words, " "));
  }
  return text;
}

}  // namespace

std::string list(const Binary& binary, Listing form) {
  const Program program = decode(binary);
  if (form == Listing::clauses) return list_header(binary) + list_clauses(program);
  const Linear linear = linearize(program);
  const Json summary = json_of(summarize(linear));
  if (form == Listing::linear) return list_header(binary) + list_steps(linear) + list_summary(summary);
  Json line = {{"program", binary.kind ? Json(name_of(*binary.kind)) : Json()}};
  line.update(summary);
  return text_of(line) + '\n';
}

}  // namespace lanewise::latte
