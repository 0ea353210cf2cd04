// Gives a shader on the command line the buffers that it reaches through device addresses.
#pragma once

#include <functional>
#include <map>

#include "abi/arguments.h"
#include "cli/commands.h"
#include "cli/data/array.h"
#include "runtime/allocations.h"
#include "support/pages.h"

namespace lanewise::cli {

// Owns each `--buffer` that is for no binding. Such a buffer has the name of a push constant or a uniform that holds an
// address, or else some value refers to it as `@NAME` or `@NAME+BYTES`.
class AddressedBuffers {
 public:
  AddressedBuffers(std::span<const Shader> stages, RunOptions options);

  // Returns the options without these buffers, and with their addresses written as numbers.
  const RunOptions& options() const { return options_; }
  bool contains(const std::string& name) const { return buffers_.contains(name); }
  // Adds the buffers to the shader's resources, so that the bounds checks know of them.
  void bind(Interface& interface, std::vector<const Descriptor*>& resources) const;
  // Returns a function that serializes the buffer once the shader has run.
  std::function<std::string()> output(const std::string& name, const std::string& path) const;

 private:
  struct Buffer {
    std::string source;
    Array array;
    // The array's own bytes would not have the alignment that a driver gives a buffer.
    Pages memory;
    Descriptor descriptor;
    Allocation allocation{this};
    Allocation addressable{this};
  };

  void take_buffers();
  Array contents_of(const std::string& name, const Buffer& buffer) const;
  std::string with_addresses(std::string_view text, bool as_two_words) const;

  std::span<const Shader> stages_;
  RunOptions options_;
  std::map<std::string, Buffer> buffers_;
};

}  // namespace lanewise::cli
