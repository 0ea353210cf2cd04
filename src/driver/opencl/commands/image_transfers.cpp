// Enqueues the commands that read, write, copy, fill and map images.

#include <cstring>

#include "driver/opencl/commands/box.h"
#include "driver/opencl/resources/images.h"
#include "image/image.h"

namespace lanewise::opencl {
namespace {

Box texels_of(const Submission& submission, cl_mem handle, const size_t* given_origin, const size_t* given_region) {
  Ref<Memory> image = find_memory(submission, handle);
  require(image->is_image(), CL_INVALID_MEM_OBJECT);
  Triple origin = triple_of(given_origin);
  Triple region = triple_of(given_region);
  if (image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY) {
    std::swap(origin[1], origin[2]);
    std::swap(region[1], region[2]);
  }
  const ImageState::Level level = image->image.levels[0];
  const Triple extent = {level.width, level.height, level.slices};
  for (size_t axis = 0; axis < extent.size(); ++axis) {
    require(region[axis] != 0 && origin[axis] <= extent[axis] && region[axis] <= extent[axis] - origin[axis],
            CL_INVALID_VALUE);
  }
  origin[0] *= image->image.format.bytes;
  region[0] *= image->image.format.bytes;
  return Box::in(std::move(image), origin, region, level.row_pitch, level.slice_pitch);
}

// Makes the layers of a 1D array the rows of its box, because OpenCL lets them be copied to and from the rows of a 2D
// image.
Box with_layers_as_rows(Box box) {
  if (box.owner->type == CL_MEM_OBJECT_IMAGE1D_ARRAY) {
    std::swap(box.extent[1], box.extent[2]);
    box.row_pitch = box.slice_pitch;
  }
  return box;
}

template <cl_command_type kType, class Pointer>
void transfer(cl_command_queue queue, cl_mem image, cl_bool blocks, const size_t* origin, const size_t* region,
              size_t row_pitch, size_t slice_pitch, Pointer* pointer, cl_uint count, const cl_event* wait_list,
              cl_event* event) {
  const Submission submission(queue, count, wait_list, event);
  const Box device = texels_of(submission, image, origin, region);
  require(slice_pitch == 0 || ImageType::of(device.owner->type)->has_slices(), CL_INVALID_VALUE);
  const Box host = Box::on_host(pointer, {}, device.extent, row_pitch, slice_pitch);
  submit_transfer(submission, kType, device, host, blocks);
}

void copy_image(cl_command_queue queue, cl_mem source, cl_mem destination, const size_t* from_origin,
                const size_t* to_origin, const size_t* region, cl_uint count, const cl_event* wait_list,
                cl_event* event) {
  const Submission submission(queue, count, wait_list, event);
  const Box from = texels_of(submission, source, from_origin, region);
  const Box to = texels_of(submission, destination, to_origin, region);
  require(from.owner->image.format == to.owner->image.format, CL_IMAGE_FORMAT_MISMATCH);
  submit_copy(submission, CL_COMMAND_COPY_IMAGE, with_layers_as_rows(from), with_layers_as_rows(to));
}

Box bytes_for(const Box& texels, const Submission& submission, cl_mem handle, size_t offset) {
  Ref<Memory> buffer = find_buffer(submission, handle);
  require(buffer != texels.owner->parent, CL_INVALID_MEM_OBJECT);
  return Box::in(std::move(buffer), {offset}, texels.extent);
}

void copy_to_buffer(cl_command_queue queue, cl_mem image, cl_mem buffer, const size_t* origin, const size_t* region,
                    size_t offset, cl_uint count, const cl_event* wait_list, cl_event* event) {
  const Submission submission(queue, count, wait_list, event);
  const Box texels = texels_of(submission, image, origin, region);
  submit_copy(submission, CL_COMMAND_COPY_IMAGE_TO_BUFFER, texels, bytes_for(texels, submission, buffer, offset));
}

void copy_from_buffer(cl_command_queue queue, cl_mem buffer, cl_mem image, size_t offset, const size_t* origin,
                      const size_t* region, cl_uint count, const cl_event* wait_list, cl_event* event) {
  const Submission submission(queue, count, wait_list, event);
  const Box texels = texels_of(submission, image, origin, region);
  submit_copy(submission, CL_COMMAND_COPY_BUFFER_TO_IMAGE, bytes_for(texels, submission, buffer, offset), texels);
}

void fill_image(cl_command_queue queue, cl_mem image, const void* given, const size_t* origin, const size_t* region,
                cl_uint count, const cl_event* wait_list, cl_event* event) {
  const Submission submission(queue, count, wait_list, event);
  const Box texels = texels_of(submission, image, origin, region);
  require(given != nullptr, CL_INVALID_VALUE);
  std::array<uint32_t, 4> colour{};
  std::memcpy(colour.data(), given, sizeof(colour));
  const TexelFormat& format = texels.owner->image.format;
  const std::array<uint32_t, 4> texel = image::encode_texel(format, colour);
  submit_fill(submission, CL_COMMAND_FILL_IMAGE, texels, std::as_bytes(std::span(texel)).first(format.bytes));
}

void* map_image(cl_command_queue queue, cl_mem image, cl_bool blocks, cl_map_flags flags, const size_t* origin,
                const size_t* region, size_t* row_pitch, size_t* slice_pitch, cl_uint count, const cl_event* wait_list,
                cl_event* event) {
  const Submission submission(queue, count, wait_list, event);
  const Box texels = texels_of(submission, image, origin, region);
  const bool has_slices = ImageType::of(texels.owner->type)->has_slices();
  require(row_pitch != nullptr && (slice_pitch != nullptr || !has_slices), CL_INVALID_VALUE);
  give(row_pitch, texels.row_pitch);
  give(slice_pitch, has_slices ? texels.slice_pitch : 0);
  return submit_map(submission, CL_COMMAND_MAP_IMAGE, texels, flags, blocks);
}

}  // namespace

void add_image_transfers(Table& table) {
  table.clEnqueueReadImage = kGuarded<transfer<CL_COMMAND_READ_IMAGE, void>>;
  table.clEnqueueWriteImage = kGuarded<transfer<CL_COMMAND_WRITE_IMAGE, const void>>;
  table.clEnqueueCopyImage = kGuarded<copy_image>;
  table.clEnqueueCopyImageToBuffer = kGuarded<copy_to_buffer>;
  table.clEnqueueCopyBufferToImage = kGuarded<copy_from_buffer>;
  table.clEnqueueFillImage = kGuarded<fill_image>;
  table.clEnqueueMapImage = kGuarded<map_image>;
}

}  // namespace lanewise::opencl
