// Creates samplers and answers queries about them.

#include "driver/opencl/resources/images.h"

namespace lanewise::opencl {
namespace {

cl_sampler create_with_properties(cl_context context, const cl_sampler_properties* properties) {
  const Ref<Sampler> sampler = Sampler::make();
  sampler->context = Context::find(context);
  sampler->properties = read_properties(properties, CL_INVALID_VALUE, [&](auto name, auto value) {
    const auto in_range = [&](cl_uint first, cl_uint last) {
      require(value >= first && value <= last, CL_INVALID_VALUE);
      return static_cast<cl_uint>(value);
    };
    switch (name) {
      case CL_SAMPLER_NORMALIZED_COORDS: sampler->is_normalized = in_range(CL_FALSE, CL_TRUE); break;
      case CL_SAMPLER_ADDRESSING_MODE:
        sampler->addressing = in_range(CL_ADDRESS_NONE, CL_ADDRESS_MIRRORED_REPEAT);
        break;
      case CL_SAMPLER_FILTER_MODE: sampler->filter = in_range(CL_FILTER_NEAREST, CL_FILTER_LINEAR); break;
      default: throw Failure{CL_INVALID_VALUE};
    }
  });
  require(sampler->is_normalized == CL_TRUE || sampler->addressing < CL_ADDRESS_REPEAT, CL_INVALID_VALUE);
  sampler->state = SamplerState::simple(kWrapsOfOpenCl[sampler->addressing - CL_ADDRESS_NONE],
                                        sampler->filter == CL_FILTER_LINEAR, sampler->is_normalized == CL_TRUE);
  return sampler->publish();
}

cl_sampler create(cl_context context, cl_bool is_normalized, cl_addressing_mode addressing, cl_filter_mode filter) {
  const auto properties =
      std::to_array<cl_sampler_properties>({CL_SAMPLER_NORMALIZED_COORDS, is_normalized, CL_SAMPLER_ADDRESSING_MODE,
                                            addressing, CL_SAMPLER_FILTER_MODE, filter, 0});
  cl_sampler sampler = create_with_properties(context, properties.data());
  Sampler::find(sampler)->properties.clear();
  return sampler;
}

Answer sampler_info(cl_sampler handle, cl_sampler_info name) {
  const Ref<Sampler> sampler = Sampler::find(handle);
  switch (name) {
    case CL_SAMPLER_REFERENCE_COUNT: return sampler->references();
    case CL_SAMPLER_CONTEXT: return sampler->context->handle();
    case CL_SAMPLER_NORMALIZED_COORDS: return sampler->is_normalized;
    case CL_SAMPLER_ADDRESSING_MODE: return sampler->addressing;
    case CL_SAMPLER_FILTER_MODE: return sampler->filter;
    case CL_SAMPLER_PROPERTIES: return sampler->properties;
    default: throw Failure{CL_INVALID_VALUE};
  }
}

}  // namespace

void add_sampler_functions(Table& table) {
  table.clCreateSampler = kGuarded<create>;
  table.clCreateSamplerWithProperties = kGuarded<create_with_properties>;
  table.clGetSamplerInfo = kGuarded<sampler_info>;
}

}  // namespace lanewise::opencl
