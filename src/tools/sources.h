// Where a location is, in terms that the shader's author knows.
#pragma once

#include <map>

#include "ir/module.h"

namespace lanewise::sanitizer {

struct Place {
  std::string file;  // or the module's name, if there is no line
  uint32_t line = 0;
  std::string text;  // of the line, if it can be found
  uint32_t byte = 0;
  uint32_t id = 0;  // the instruction's result in the SPIR-V, or the pointer of a store

  // `a.comp:12`, or `a.spv: %40`
  std::string label() const;
};

class Sources {
 public:
  // It may hold the text of its files.
  void add_spirv(std::span<const std::byte> module);
  void add_text(const std::string& file, std::string text) { texts_[file] = std::move(text); }

  // Those that were given, or else the file's own. None if there is neither.
  std::vector<std::string> lines_of(const std::string& file) const;
  Place place_of(const Module& module, const Location& location) const;

 private:
  std::map<std::string, std::string> texts_;
  std::map<uint32_t, uint32_t> ids_;  // by byte
};

}  // namespace lanewise::sanitizer
