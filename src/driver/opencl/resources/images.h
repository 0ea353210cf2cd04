// Defines the types and formats of images, and samplers.
#pragma once

#include "driver/opencl/resources/memory.h"
#include "ir/reflection.h"

namespace lanewise::opencl {

// Describes one of OpenCL's types of image. In all of them a texel has an x, a y and a slice, where a slice is a plane
// of a volume or a layer of an array.
struct ImageType {
  cl_mem_object_type type;
  SampleMode::Shape shape;
  bool is_array;
  Triple limits;  // This is the largest extent on each axis, or 1 if the type lacks that axis.

  // Returns null if this is not a type of image.
  static const ImageType* of(cl_mem_object_type type);
  bool has_rows() const { return limits[1] != 1; }
  bool has_slices() const { return limits[2] != 1; }
  bool suits(const ImageInfo& parameter) const {
    return shape == parameter.shape && is_array == parameter.is_array &&
           (type == CL_MEM_OBJECT_IMAGE1D_BUFFER) == parameter.is_buffer;
  }
};

// Returns nothing if the format is not supported, and fails if OpenCL does not define it.
std::optional<TexelFormat> texel_format_of(const cl_image_format& format);
std::vector<cl_image_format> supported_formats();

struct Sampler : Object<Sampler, cl_sampler, CL_INVALID_SAMPLER> {
  Ref<Context> context;
  std::vector<cl_sampler_properties> properties;
  cl_bool is_normalized = CL_TRUE;
  cl_addressing_mode addressing = CL_ADDRESS_CLAMP;
  cl_filter_mode filter = CL_FILTER_NEAREST;
  SamplerState state;
};

}  // namespace lanewise::opencl
