// Turns a location in the IR into a place that the shader's author knows: a line of source, or else a SPIR-V id.
#pragma once

#include <map>
#include <memory>

#include "ir/module.h"

namespace lanewise {

namespace spirv {
class Binary;
}

// Says where an instruction came from: a source line if known, else a SPIR-V id, else a byte offset in the SPIR-V.
struct Place {
  std::string file;  // the source file, or the module's name if no line is known
  uint32_t line = 0;
  std::string text;  // the text of the line, if it can be found
  uint32_t byte = 0;
  uint32_t id = 0;  // the instruction's result in the SPIR-V, or the pointer of a store

  // Returns a text such as `a.comp:12` or `a.spv: %40`.
  std::string label() const;
};

// Says that a place lies in a function, and where that function was called.
struct Caller {
  std::string callee;
  Place place;
};

// Holds the source texts and the SPIR-V that are needed to turn a Location into a Place.
class Sources {
 public:
  // Keeps the module, and notes the text of any source files that it embeds.
  void add_spirv(std::span<const std::byte> module);
  void add_text(const std::string& file, std::string text) { texts_[file] = std::move(text); }

  // Returns the lines of the text that was added under this name, or else of the file on disk, or else none.
  std::vector<std::string> lines_of(const std::string& file) const;
  Place place_of(const Module& module, const Location& location) const;
  // Returns the calls that lead to a location, from the innermost outwards. Those without a line are left out.
  std::vector<Caller> calls_to(const Module& module, Location location) const;
  // Returns the module that was added, or nothing.
  std::span<const uint32_t> spirv() const;

 private:
  Place place_at(const std::string& file, uint32_t line) const;

  std::map<std::string, std::string> texts_;
  std::shared_ptr<const spirv::Binary> binary_;
};

}  // namespace lanewise
