// A Program is the compiled shader behind the Python class `Shader`.
#pragma once

#include "cli/checking/report.h"
#include "cli/data/array.h"
#include "python/options.h"
#include "python/stop_checks.h"
#include "runtime/variants.h"

namespace lanewise::python {

// Describes the memory of one NumPy array, which the caller keeps alive during the run.
struct LentArray {
  std::string name;   // as the command's --buffer takes it
  cli::Array layout;  // an image's element type and shape, with no bytes
  std::span<std::byte> memory;
};

// Holds what one dispatch printed and found.
struct Outcome {
  std::string printed;
  cli::Report report;
};

// Several threads may run a program at once.
class Program {
 public:
  // The options must have the shader's path and its contents.
  explicit Program(Options options);

  const Shader& shader() const { return shader_; }
  uint32_t subgroup_size() const { return target_.subgroup_size; }

  // `arguments` gives the workgroups, push constants, uniforms and samplers.
  Outcome run(const Options& arguments, std::span<const LentArray> arrays, StopFlag& stop);

 private:
  // Holds the properties of a dispatch that the shader must be compiled for, besides its images' formats.
  struct Shape {
    std::vector<uint32_t> descriptor_counts;
    bool has_wide_ids = false;

    bool operator==(const Shape&) const = default;
  };

  std::shared_ptr<Variants> variants_for(const Interface& bound, const cli::Triple& workgroups);

  Options options_;
  Settings settings_;
  Shader shader_;
  Target target_;
  ShaderContext context_;
  VariantCache<Shape, Variants> variants_;
};

}  // namespace lanewise::python
