#include <algorithm>

#include "ir/sampling.h"
#include "spirv/common/image_formats.h"
#include "spirv/write/families.h"
#include "spirv/write/memory.h"
#include "support/error.h"

namespace lanewise::to_spirv {
namespace {

using enum spv::Op;
using Capability = spv::Capability;
using Mask = spv::ImageOperandsMask;
using Geometry = SampleMode::Shape;

uint32_t axes_of(const ImageInfo& info) { return std::min(static_cast<uint32_t>(info.shape) + 1, 3U); }
bool has_levels(const ImageInfo& info) { return info.is_sampled && !info.is_buffer && !info.is_multisampled; }
Shape colour_of(const ImageInfo& info) { return {info.component.type, info.component.is_signed, 4}; }

spv::ImageFormat format_of(const ImageInfo& info) {
  return static_cast<spv::ImageFormat>(std::ranges::find(spirv::kImageFormats, info.format) -
                                       spirv::kImageFormats.begin());
}

void require_type(Writer& w, const ImageInfo& info) {
  using enum spv::ImageFormat;
  constexpr std::array kBasicFormats = {Unknown, Rgba32f, Rgba16f, R32f,     Rgba8,    Rgba8Snorm, Rgba32i,
                                        Rgba16i, Rgba8i,  R32i,    Rgba32ui, Rgba16ui, Rgba8ui,    R32ui};
  const auto require_if = [&](bool applies, Capability sampled, Capability storage) {
    if (applies) w.require(info.is_sampled ? sampled : storage);
  };
  require_if(info.is_buffer, Capability::SampledBuffer, Capability::ImageBuffer);
  require_if(info.shape == Geometry::line && !info.is_buffer, Capability::Sampled1D, Capability::Image1D);
  require_if(info.shape == Geometry::cube && info.is_array, Capability::SampledCubeArray, Capability::ImageCubeArray);
  require_if(info.is_multisampled, Capability::Shader, Capability::StorageImageMultisample);
  require_if(info.is_multisampled && info.is_array, Capability::Shader, Capability::ImageMSArray);
  if (std::ranges::count(kBasicFormats, format_of(info)) == 0) w.require(Capability::StorageImageExtendedFormats);
}

std::pair<Capability, Capability> indexing_of(const ImageInfo& info) {
  using enum spv::Capability;
  if (info.is_buffer) {
    return info.is_sampled
               ? std::pair(UniformTexelBufferArrayDynamicIndexing, UniformTexelBufferArrayNonUniformIndexing)
               : std::pair(StorageTexelBufferArrayDynamicIndexing, StorageTexelBufferArrayNonUniformIndexing);
  }
  return info.is_sampled ? std::pair(SampledImageArrayDynamicIndexing, SampledImageArrayNonUniformIndexing)
                         : std::pair(StorageImageArrayDynamicIndexing, StorageImageArrayNonUniformIndexing);
}

bool is_of(const Function& function, const Instruction& it, uint32_t resource) {
  const Instruction* descriptor = has(it.op, Property::image) ? function.producer(it.operands[0], Op::buffer) : nullptr;
  return descriptor != nullptr && descriptor->attributes.index == resource;
}

}  // namespace

// Returns an image's type, and whether the shader reads or writes it. A module that was parsed from the IR's text does
// not declare its images' types, so the type is then inferred from the instructions that use the image.
ImageInfo ImageWriter::info_of(uint32_t resource) const {
  const BindingInfo* binding = binding_of(w_.shader, resource);
  const std::optional<ImageInfo> declared = binding != nullptr ? binding->image : std::nullopt;
  ImageInfo info = declared.value_or(ImageInfo{.shape = Geometry::plane, .component = {Type::f32}});
  info.is_read = info.is_written = false;
  for (const Instruction& it : w_.function) {
    if (!is_of(w_.function, it, resource) || it.op == Op::image_size) continue;
    info.is_read |= it.op != Op::image_store;
    info.is_written |= it.op == Op::image_store || it.op == Op::image_texel;
    if (declared || it.op == Op::image_level) continue;
    info.component.type = it.op == Op::image_texel
                              ? Type::i32
                              : w_.function.type(it.op == Op::image_store ? it.operands.back() : it.result());
    info.is_sampled |= has(it.op, Property::indexed);
    if (has(it.op, Property::indexed)) info.shape = SampleMode::from(it.attributes.index).shape;
  }
  if (bit_width(info.component.type) != 32)
    fail("its image holds {}, and this target has only those of 32 bits", name_of(info.component.type));
  return info;
}

ImageWriter::Declared ImageWriter::declare(uint32_t resource) {
  const std::vector<Resource>& resources = w_.module.interface.resources;
  const Resource& image = resources[resource];
  Declared declared{info_of(resource)};
  const ImageInfo& info = declared.info;
  declared.is_combined = std::ranges::any_of(resources, [&](const Resource& it) {
    return it.kind == Resource::Kind::sampler && it.set == image.set && it.binding == image.binding;
  });
  require_type(w_, info);
  const auto compares = [&](const Instruction& it) {
    return is_of(w_.function, it, resource) && it.op != Op::image_size &&
           SampleMode::from(it.attributes.index).compares;
  };
  declared.type = w_.out.type(OpTypeImage, {w_.type(colour_of(info).resized(1)),
                                            info.is_buffer ? spv::Dim::Buffer : static_cast<spv::Dim>(info.shape),
                                            std::ranges::any_of(w_.function, compares), info.is_array,
                                            info.is_multisampled, info.is_sampled ? 1 : 2, format_of(info)});
  const Id held = declared.is_combined ? w_.out.type(OpTypeSampledImage, {declared.type}) : declared.type;
  declared.variable = descriptors_.declare(resource, Storage::UniformConstant, held, image.name);
  if (info.is_sampled) return declared;
  if (!info.is_read) w_.out.decorate(declared.variable, {spv::Decoration::NonReadable});
  if (!info.is_written) w_.out.decorate(declared.variable, {spv::Decoration::NonWritable});
  if (descriptors_.needs_coherence()) w_.out.decorate(declared.variable, {spv::Decoration::Coherent});
  if (info.format.empty() && info.is_read) w_.require(Capability::StorageImageReadWithoutFormat);
  if (info.format.empty() && info.is_written) w_.require(Capability::StorageImageWriteWithoutFormat);
  return declared;
}

const Instruction& ImageWriter::descriptor_of(Value handle) const {
  const Instruction* descriptor = w_.function.producer(handle, Op::buffer);
  if (descriptor == nullptr) fail("it chooses among images or samplers, which this target cannot do");
  return *descriptor;
}

ImageWriter::Handle ImageWriter::handle_of(Value image) {
  const Instruction& descriptor = descriptor_of(image);
  const uint32_t resource = descriptor.attributes.index;
  if (!images_.contains(resource)) images_.emplace(resource, declare(resource));
  const Declared& declared = images_.at(resource);
  const auto [dynamic, varying] = indexing_of(declared.info);
  return {declared, descriptors_.path_to(declared.variable, Storage::UniformConstant, descriptor.operands[0], resource,
                                         dynamic, varying)};
}

Id ImageWriter::load(const Path& path, Id type) {
  const Id loaded = w_.emit_typed(OpLoad, type, {w_.pointer_to(path, type)});
  if (path.varies) w_.out.decorate(loaded, {spv::Decoration::NonUniform});
  return loaded;
}

Id ImageWriter::load_image(const Handle& handle) {
  const Id type = handle.declared.type;
  if (!handle.declared.is_combined) return load(handle.path, type);
  const Id image = w_.emit_typed(OpImage, type, {load(handle.path, w_.out.type(OpTypeSampledImage, {type}))});
  if (handle.path.varies) w_.out.decorate(image, {spv::Decoration::NonUniform});
  return image;
}

Id ImageWriter::load_sampled_image(const Handle& handle, Value sampler) {
  const Id type = w_.out.type(OpTypeSampledImage, {handle.declared.type});
  if (handle.declared.is_combined) return load(handle.path, type);
  const Instruction& descriptor = descriptor_of(sampler);
  const uint32_t resource = descriptor.attributes.index;
  const Id sampler_type = w_.out.type(OpTypeSampler);
  Id& variable = samplers_[resource];
  if (variable == 0)
    variable = descriptors_.declare(resource, Storage::UniformConstant, sampler_type,
                                    w_.module.interface.resources[resource].name);
  const auto [dynamic, varying] = indexing_of(handle.declared.info);
  const Path path =
      descriptors_.path_to(variable, Storage::UniformConstant, descriptor.operands[0], resource, dynamic, varying);
  const Id both = w_.emit_typed(OpSampledImage, type, {load_image(handle), load(path, sampler_type)});
  if (path.varies || handle.path.varies) w_.out.decorate(both, {spv::Decoration::NonUniform});
  return both;
}

Object ImageWriter::texel_coordinates(const ImageInfo& info, std::span<const Value> operands) {
  Pack lanes(operands.begin() + 1, operands.begin() + 1 + axes_of(info));
  if (info.is_array && lanes.size() < 3) lanes.push_back(operands[3]);
  return w_.gather(lanes, Sign::signed_);
}

std::pair<Id, Shape> ImageWriter::pointer_to_texel(Value base) {
  const Instruction& texel = *w_.function.producer(base, Op::image_texel);
  const Handle handle = handle_of(texel.operands[0]);
  const Shape shape = colour_of(handle.declared.info).resized(1);
  const Id sample = handle.declared.info.is_multisampled ? w_[texel.operands[5]].id : w_.number(0);
  const Operands operands = {w_.pointer_to(handle.path, handle.declared.type),
                             texel_coordinates(handle.declared.info, texel.operands).id, sample};
  return {w_.emit_typed(OpImageTexelPointer, w_.pointer_type(Storage::Image, w_.type(shape)), operands), shape};
}

void ImageWriter::write_size(const Instruction& query) {
  constexpr uint32_t kFaces = 6;
  const Handle handle = handle_of(query.operands[0]);
  const ImageInfo& info = handle.declared.info;
  const auto what = static_cast<ImageSize>(query.attributes.index);
  const bool is_cube = info.shape == Geometry::cube;
  const uint32_t axes = is_cube ? 2 : axes_of(info);
  const uint32_t lane = what == ImageSize::slices && info.is_array ? axes : query.attributes.index;
  const uint32_t faces = is_cube && what == ImageSize::slices ? kFaces : 1;
  Object size = w_.constant({}, faces);
  w_.require(Capability::ImageQuery);
  if (what == ImageSize::levels && has_levels(info)) {
    size = w_.emit(OpImageQueryLevels, Type::i32, {load_image(handle)});
  } else if (what == ImageSize::samples && info.is_multisampled) {
    size = w_.emit(OpImageQuerySamples, Type::i32, {load_image(handle)});
  } else if (query.attributes.index < axes || (what == ImageSize::slices && info.is_array)) {
    const Shape all(Type::i32, true, axes + (info.is_array ? 1 : 0));
    const Operands level =
        has_levels(info) ? Operands{w_.gather(query.operands.last(1), Sign::signed_).id} : Operands{};
    size = w_.extract(
        w_.emit(has_levels(info) ? OpImageQuerySizeLod : OpImageQuerySize, all, {load_image(handle), level}), lane);
    if (faces != 1) size = w_.emit(OpIMul, size.shape, {size.id, w_.number(faces)});
  }
  w_.define(query.result(), size);
}

void ImageWriter::write_texel_access(const Instruction& access) {
  const Handle handle = handle_of(access.operands[0]);
  const ImageInfo& info = handle.declared.info;
  const Operands place = {load_image(handle), texel_coordinates(info, access.operands).id};
  Operands options;
  if (has_levels(info)) options = {Mask::Lod, w_.gather(access.operands.subspan(4, 1), Sign::signed_).id};
  if (info.is_multisampled) options = {Mask::Sample, w_.gather(access.operands.subspan(5, 1), Sign::signed_).id};
  if (access.op == Op::image_store) {
    w_.emit(OpImageWrite, {place, w_.gather(access.operands.last(4), sign_of(colour_of(info))).id, options});
    return;
  }
  w_.define(Pack(access.results.begin(), access.results.end()),
            w_.emit(info.is_sampled ? OpImageFetch : OpImageRead, colour_of(info), {place, options}));
}

// The optional operands must be in the order of their bits in the mask.
Operands ImageWriter::sampling_options(const Instruction& sampling, uint32_t axes) {
  const SampleOperands<Value> operands{sampling.operands};
  const auto is_zero = [&](Value value) { return w_.function.constant(value) == 0; };
  Mask mask = Mask::MaskNone;
  Operands values;
  const auto add = [&](Mask option, Object value) {
    mask = mask | option;
    values.add(value.id);
  };
  if (sampling.op == Op::image_sample_quad && !is_zero(operands.lod())) add(Mask::Bias, w_[operands.lod()]);
  if (sampling.op == Op::image_sample) add(Mask::Lod, w_[operands.lod()]);
  for (size_t axis = 0; axis < 2 && sampling.op == Op::image_sample_gradients; ++axis) {
    const Object gradient = w_.gather(operands.gradient(axis).first(axes));
    // SPIR-V allows no bias together with gradients, so the gradients are scaled instead.
    add(Mask::Grad, is_zero(operands.lod())
                        ? gradient
                        : w_.emit(axes == 1 ? OpFMul : OpVectorTimesScalar, gradient.shape,
                                  {gradient.id, w_.call(GLSLstd450Exp2, Type::f32, {w_[operands.lod()].id}).id}));
  }
  const std::span<const Value> offsets = operands.offsets().first(axes);
  if (!std::ranges::all_of(offsets, is_zero)) {
    const bool is_constant =
        std::ranges::all_of(offsets, [&](Value it) { return w_.function.constant(it).has_value(); });
    if (!is_constant) w_.require(Capability::ImageGatherExtended);
    add(is_constant ? Mask::ConstOffset : Mask::Offset, w_.gather(offsets, Sign::signed_));
  }
  return mask == Mask::MaskNone ? Operands{} : Operands{mask, values};
}

void ImageWriter::write_sampling(const Instruction& sampling) {
  const SampleOperands<Value> operands{sampling.operands};
  const SampleMode mode = SampleMode::from(sampling.attributes.index);
  const Handle handle = handle_of(operands.image());
  const ImageInfo& info = handle.declared.info;
  const Pack results(sampling.results.begin(), sampling.results.end());
  Pack point(operands.coordinates().begin(), operands.coordinates().begin() + axes_of(info));
  if (info.is_array && sampling.op != Op::image_level) point.push_back(operands.layer());
  Operands given = {load_sampled_image(handle, operands.sampler()), w_.gather(point).id};
  if (sampling.op == Op::image_level) {
    w_.require(Capability::ImageQuery);
    w_.define(results, w_.emit(OpImageQueryLod, {Type::f32, true, 2}, given));
    return;
  }
  const bool gathers = sampling.op == Op::image_gather;
  if (mode.compares || gathers) given.add(mode.compares ? w_[operands.reference()].id : w_.number(mode.component));
  given.add(sampling_options(sampling, axes_of(info)));
  constexpr std::array<std::array<spv::Op, 2>, 3> kOps = {{{OpImageSampleExplicitLod, OpImageSampleDrefExplicitLod},
                                                           {OpImageSampleImplicitLod, OpImageSampleDrefImplicitLod},
                                                           {OpImageGather, OpImageDrefGather}}};
  const spv::Op op = kOps[gathers ? 2 : (sampling.op == Op::image_sample_quad ? 1 : 0)][mode.compares ? 1 : 0];
  const Object colour = w_.emit(op, colour_of(info).resized(mode.compares && !gathers ? 1 : 4), given);
  w_.name(colour.id, "texel");
  for (size_t i = 1; i < results.size(); ++i)
    w_.define(results[i], w_.constant(Type::f32, from_double(Type::f32, i == 3 ? 1 : 0)));
  w_.define(std::span(results).first(colour.shape.size), colour);
}

void ImageWriter::write(const Instruction& instruction) {
  if (instruction.op == Op::image_texel) {
    // The texel is taken to exist, because Vulkan's robustness deals with one that does not.
    w_.define(instruction.results[2], w_.constant(Type::i1, 1));
  } else if (instruction.op == Op::image_size) {
    write_size(instruction);
  } else {
    has(instruction.op, Property::indexed) ? write_sampling(instruction) : write_texel_access(instruction);
  }
}

}  // namespace lanewise::to_spirv
