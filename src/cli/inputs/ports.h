// Runs vertex and fragment shaders by themselves: the data of their inputs and outputs.
#pragma once

#include "cli/commands.h"
#include "cli/data/array.h"

namespace lanewise::cli {

using Extent = std::array<uint32_t, 2>;

// WxH
Extent parse_extent(const std::string& text);

class Ports {
 public:
  // Makes the module a compute shader. A fragment shader covers `extent`; a vertex shader has that many vertices and
  // instances.
  Ports(Module& module, const Extent& extent);

  Triple workgroups() const;
  // The last of the module's resources.
  std::vector<Array>& buffers() { return buffers_; }

  // Each fills the inputs that it can, over what is there.
  void fill_from_corners();
  void fill_from(const Ports& earlier_stage);
  bool fill(const Assignment& assignment);

  // Null if there is none. With no name, the first colour.
  const Array* output(std::string_view name) const;

 private:
  uint32_t input_count() const;

  Interface interface_;
  Extent extent_;
  std::vector<Array> buffers_;
};

// Of floats from 0 to 1, in rows of pixels.
std::string picture_to_png(const Array& pixels);

}  // namespace lanewise::cli
