// Holds the data of a graphics stage's inputs and outputs, when `lanewise run` runs the stage without a pipeline.
#pragma once

#include "cli/commands.h"
#include "cli/data/array.h"

namespace lanewise::cli {

// An extent is a width and a height, or a number of vertices and a number of instances.
using Extent = std::array<uint32_t, 2>;

// Parses the value of --size, which has the form WxH.
Extent parse_extent(const std::string& text);

// Owns a buffer for each port (an input or an output) of one graphics stage, in the layout that lower_ports expects.
class Ports {
 public:
  // Lowers the module to a compute shader that runs once for each pixel of `extent`, or for each vertex of each
  // instance.
  Ports(Module& module, const Extent& extent);

  Triple workgroups() const;
  // These buffers are to be bound after the shader's own resources.
  std::vector<Array>& buffers() { return buffers_; }

  // Fills each float input with default values, chosen so that four vertices make a rectangle that covers the picture.
  void fill_from_corners();
  // Overwrites the inputs that the earlier stage has an output for.
  void fill_from(const Ports& earlier_stage);
  // Overwrites the input that the assignment names. Returns false if there is no such input.
  bool fill(const Assignment& assignment);

  // Returns the output of this name, or null if there is none. An empty name stands for the colour at location 0.
  const Array* output(std::string_view name) const;

 private:
  // Returns how many vertices or corners each input's buffer holds.
  uint32_t input_count() const;
  const Array& output_buffer(size_t port) const { return buffers_[interface_.inputs.size() + port]; }

  Interface interface_;
  Extent extent_;
  std::vector<Array> buffers_;
};

// Encodes rows of pixels, whose channels are floats from 0 to 1, as a PNG file.
std::string picture_to_png(const Array& pixels);

}  // namespace lanewise::cli
