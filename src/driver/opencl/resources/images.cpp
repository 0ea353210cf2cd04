// Creates images and answers queries about them.

#include "driver/opencl/resources/images.h"

#include "driver/opencl/commands/box.h"

namespace lanewise::opencl {
namespace {

using Shape = SampleMode::Shape;

constexpr auto kImageTypes = std::to_array<ImageType>({
    {CL_MEM_OBJECT_IMAGE1D, Shape::line, false, {kMaxImageExtent, 1, 1}},
    {CL_MEM_OBJECT_IMAGE1D_BUFFER, Shape::line, false, {kMaxImageBufferTexels, 1, 1}},
    {CL_MEM_OBJECT_IMAGE1D_ARRAY, Shape::line, true, {kMaxImageExtent, 1, kMaxImageLayers}},
    {CL_MEM_OBJECT_IMAGE2D, Shape::plane, false, {kMaxImageExtent, kMaxImageExtent, 1}},
    {CL_MEM_OBJECT_IMAGE2D_ARRAY, Shape::plane, true, {kMaxImageExtent, kMaxImageExtent, kMaxImageLayers}},
    {CL_MEM_OBJECT_IMAGE3D, Shape::volume, false, {kMaxImageLayers, kMaxImageLayers, kMaxImageLayers}},
});

Triple extent_of(const cl_image_desc& description, cl_int if_empty) {
  const ImageType* type = ImageType::of(description.image_type);
  require(type != nullptr && description.num_mip_levels == 0 && description.num_samples == 0,
          CL_INVALID_IMAGE_DESCRIPTOR);
  const size_t slices = type->is_array ? description.image_array_size : description.image_depth;
  const Triple extent = {description.image_width, type->has_rows() ? description.image_height : 1,
                         type->has_slices() ? slices : 1};
  for (size_t axis = 0; axis < extent.size(); ++axis) {
    require(extent[axis] != 0, if_empty);
    require(extent[axis] <= type->limits[axis], CL_INVALID_IMAGE_SIZE);
  }
  return extent;
}

// Checks and returns the row pitch and the slice pitch of the texels in the host's memory.
std::pair<size_t, size_t> host_pitches(const cl_image_desc& description, const Triple& extent, size_t texel,
                                       cl_int if_wrong) {
  const size_t row = description.image_row_pitch != 0 ? description.image_row_pitch : extent[0] * texel;
  require(row >= extent[0] * texel && row % texel == 0 && row <= kMaxAllocation, if_wrong);
  const bool has_pitch = ImageType::of(description.image_type)->has_slices() && description.image_slice_pitch != 0;
  const size_t slice = has_pitch ? description.image_slice_pitch : row * extent[1];
  require(slice >= row * extent[1] && slice % row == 0 && (!has_pitch || slice <= kMaxAllocation), if_wrong);
  return {row, slice};
}

void view_buffer(Memory& image, cl_mem handle) {
  Ref<Memory> buffer = Memory::find(handle, CL_INVALID_IMAGE_DESCRIPTOR);
  require(image.type != CL_MEM_OBJECT_IMAGE2D || buffer->is_image(), CL_INVALID_OPERATION);
  require(image.type == CL_MEM_OBJECT_IMAGE1D_BUFFER && !buffer->is_image() && buffer->context == image.context &&
              image.size <= buffer->size,
          CL_INVALID_IMAGE_DESCRIPTOR);
  image.inherit_from(std::move(buffer));
}

// The error code is a parameter because the functions of OpenCL 1.1 return a different one for a wrong description.
template <cl_int kIfWrong>
cl_mem create(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
              const cl_image_format* format, const cl_image_desc* description, void* host) {
  const Ref<Memory> image = make_memory(context, properties, flags, host);
  require(format != nullptr, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  const std::optional<TexelFormat> texel = texel_format_of(*format);
  require(description != nullptr, CL_INVALID_IMAGE_DESCRIPTOR);
  const Triple extent = extent_of(*description, kIfWrong);
  if (!texel) throw Failure{CL_IMAGE_FORMAT_NOT_SUPPORTED};
  const bool has_texels = host != nullptr || description->buffer != nullptr;
  require(has_texels || (description->image_row_pitch == 0 && description->image_slice_pitch == 0), kIfWrong);
  const auto given = host_pitches(*description, extent, texel->bytes, kIfWrong);
  const bool uses_host = (flags & CL_MEM_USE_HOST_PTR) != 0;
  const Triple bytes = {extent[0] * texel->bytes, extent[1], extent[2]};
  const auto [row_pitch, slice_pitch] = uses_host ? given : std::pair(bytes[0], bytes[0] * bytes[1]);
  image->type = description->image_type;
  image->format = *format;
  image->size = slice_pitch * extent[2];
  require(image->size <= largest_allocation(), CL_MEM_OBJECT_ALLOCATION_FAILURE);

  if (description->buffer != nullptr || image->type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
    view_buffer(*image, description->buffer);
  } else {
    image->allocate(host);
    if ((flags & CL_MEM_COPY_HOST_PTR) != 0)
      run_command(CopyCommand{Box::on_host(host, {}, bytes, given.first, given.second), Box::in(image, {}, bytes)});
  }
  const auto word = [](size_t value) { return static_cast<uint32_t>(value); };
  image->image = {*texel, 1, 1, image->address};
  image->image.levels[0] = {word(extent[0]), word(extent[1]), word(extent[2]), 0, word(row_pitch), word(slice_pitch)};
  image->image.channel_order = format->image_channel_order - CL_R;
  image->image.channel_type = format->image_channel_data_type - CL_SNORM_INT8;
  return image->publish_new();
}

cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                    const cl_image_desc* description, void* host) {
  return create<CL_INVALID_IMAGE_DESCRIPTOR>(context, nullptr, flags, format, description, host);
}

cl_mem create_image_2d(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t row_pitch, void* host) {
  const cl_image_desc description = {CL_MEM_OBJECT_IMAGE2D, width, height, 0, 0, row_pitch};
  return create<CL_INVALID_IMAGE_SIZE>(context, nullptr, flags, format, &description, host);
}

cl_mem create_image_3d(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t depth, size_t row_pitch, size_t slice_pitch, void* host) {
  const cl_image_desc description = {
      CL_MEM_OBJECT_IMAGE3D, width, height, depth > 1 ? depth : 0, 0, row_pitch, slice_pitch};
  return create<CL_INVALID_IMAGE_SIZE>(context, nullptr, flags, format, &description, host);
}

void get_supported_formats(cl_context context, cl_mem_flags flags, cl_mem_object_type type, cl_uint capacity,
                           cl_image_format* out, cl_uint* count) {
  Context::find(context);
  check_memory_flags(flags & ~cl_mem_flags{CL_MEM_KERNEL_READ_AND_WRITE});
  require(ImageType::of(type) != nullptr && (out == nullptr || capacity != 0), CL_INVALID_VALUE);
  const std::vector<cl_image_format> formats = supported_formats();
  if (out != nullptr) std::copy_n(formats.begin(), std::min<size_t>(capacity, formats.size()), out);
  give(count, static_cast<cl_uint>(formats.size()));
}

Answer image_info(cl_mem handle, cl_image_info name) {
  const Ref<Memory> image = Memory::find(handle);
  require(image->is_image(), CL_INVALID_MEM_OBJECT);
  const ImageType& type = *ImageType::of(image->type);
  const ImageState::Level& level = image->image.levels[0];
  switch (name) {
    case CL_IMAGE_FORMAT: return std::array{image->format};
    case CL_IMAGE_ELEMENT_SIZE: return size_t{image->image.format.bytes};
    case CL_IMAGE_ROW_PITCH: return size_t{level.row_pitch};
    case CL_IMAGE_SLICE_PITCH: return size_t{type.has_slices() ? level.slice_pitch : 0};
    case CL_IMAGE_WIDTH: return size_t{level.width};
    case CL_IMAGE_HEIGHT: return size_t{type.has_rows() ? level.height : 0};
    case CL_IMAGE_DEPTH: return size_t{type.shape == Shape::volume ? level.slices : 0};
    case CL_IMAGE_ARRAY_SIZE: return size_t{type.is_array ? level.slices : 0};
    case CL_IMAGE_BUFFER: return image->parent ? image->parent->handle() : nullptr;
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES: return cl_uint{0};
    default: throw Failure{CL_INVALID_VALUE};
  }
}

}  // namespace

const ImageType* ImageType::of(cl_mem_object_type type) {
  const auto* found = std::ranges::find(kImageTypes, type, &ImageType::type);
  return found != kImageTypes.end() ? found : nullptr;
}

void add_image_functions(Table& table) {
  table.clCreateImage = kGuarded<create_image>;
  table.clCreateImageWithProperties = kGuarded<create<CL_INVALID_IMAGE_DESCRIPTOR>>;
  table.clCreateImage2D = kGuarded<create_image_2d>;
  table.clCreateImage3D = kGuarded<create_image_3d>;
  table.clGetSupportedImageFormats = kGuarded<get_supported_formats>;
  table.clGetImageInfo = kGuarded<image_info>;
}

}  // namespace lanewise::opencl
