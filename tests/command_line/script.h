// Reads the scripts that the two scripted clients run. Each line is a step: a verb, and then words, some of which have
// the form KEY=VALUE.
#pragma once

#include <fstream>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

namespace lanewise::test {

inline std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) {
    if (!part.empty()) parts.push_back(part);
  }
  return parts;
}

struct Step {
  explicit Step(std::string whole_line) : line(std::move(whole_line)) {
    for (const std::string& word : split(line, ' ')) {
      const size_t equals = word.find('=');
      if (equals == std::string::npos) {
        words.push_back(word);
      } else {
        options.emplace_back(word.substr(0, equals), word.substr(equals + 1));
      }
    }
  }

  const std::string& operator[](size_t index) const { return words.at(index); }
  uint64_t number(size_t index) const { return std::stoull(words.at(index)); }
  std::optional<std::string> option(std::string_view key) const {
    for (const auto& [name, value] : options) {
      if (name == key) return value;
    }
    return std::nullopt;
  }
  uint64_t number(std::string_view key, uint64_t otherwise) const {
    const std::optional<std::string> value = option(key);
    return value ? std::stoull(*value) : otherwise;
  }

  std::string line;
  std::vector<std::string> words;  // The first is the verb.
  std::vector<std::pair<std::string, std::string>> options;
};

// Names a buffer of kBufferBytes as NAME, or a part of it as NAME:OFFSET:SIZE.
struct Slice {
  static constexpr size_t kBufferBytes = 1024;

  explicit Slice(const std::string& text) {
    const std::vector<std::string> parts = split(text, ':');
    name = parts.at(0);
    if (parts.size() == 1) return;
    offset = std::stoul(parts.at(1));
    size = std::stoul(parts.at(2));
  }

  std::string name;
  size_t offset = 0;
  size_t size = kBufferBytes;
};

inline std::vector<Step> read_script(const char* path) {
  std::vector<Step> steps;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (!Step(line).words.empty()) steps.emplace_back(line);
  }
  return steps;
}

inline std::string read_source(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

}  // namespace lanewise::test
