// Writes OpenCL C's functions on images and samplers.

#include "frontend/clang/call.h"
#include "support/error.h"

namespace lanewise::clang {
namespace {

using enum spv::Op;
using C = const Call&;

// OpenCL C's numbers for channel orders and types start here, and SPIR-V's start at 0.
constexpr int kFirstChannelOrder = 0x10B0;
constexpr int kFirstChannelType = 0x10D0;

Id sampler(C call) {
  const std::optional<uint64_t> bits = call.constant(0);
  if (!bits) fail("a sampler's initialiser must be a constant");
  constexpr uint64_t kFilterLinear = 0x20;
  call.writer.out.require(spv::Capability::LiteralSampler);
  return call.writer.out.constant(OpConstantSampler, call.writer.type(call.result()),
                                  {*bits >> 1 & 7, *bits & 1, (*bits & kFilterLinear) != 0});
}

Id read(C call) {
  Writer& writer = call.writer;
  if (call.size() == 2) return call.emit(OpImageRead, {call[0], call[1]});
  const Id both =
      writer.emit(OpSampledImage, writer.out.type(OpTypeSampledImage, {writer.type(call.type(0))}), {call[0], call[1]});
  const Id level = writer.constant(llvm::ConstantFP::get(llvm::Type::getFloatTy(writer.context), 0));
  return call.emit(OpImageSampleExplicitLod, {both, call[2], spv::ImageOperandsMask::Lod, level});
}

// Queries an image's size, which is its extent on each axis and then its layers.
struct Sizes {
  Id id;
  unsigned count;

  explicit Sizes(C call) {
    Writer& writer = call.writer;
    const auto* image = llvm::cast<llvm::TargetExtType>(call.type(0));
    const bool is_buffer = image->getIntParameter(0) == static_cast<unsigned>(spv::Dim::Buffer);
    count = (is_buffer ? 1 : image->getIntParameter(0) + 1) + image->getIntParameter(2);
    llvm::Type* size = call.result()->getScalarType();
    llvm::Type* type = count == 1 ? size : llvm::FixedVectorType::get(size, count);
    id = is_buffer ? writer.emit(OpImageQuerySize, type, {call[0]})
                   : writer.emit(OpImageQuerySizeLod, type, {call[0], writer.i32(0)});
  }
};

BuiltIn extent(std::string_view name, unsigned axis) {
  return {name, [axis](C c) {
            const Sizes sizes(c);
            return sizes.count == 1 ? sizes.id
                                    : c.emit(OpCompositeExtract, {sizes.id, std::min(axis, sizes.count - 1)});
          }};
}

Id dimensions(C call) {
  const Sizes sizes(call);
  if (llvm::cast<llvm::FixedVectorType>(call.result())->getNumElements() == 2)
    return call.emit(OpVectorShuffle, {sizes.id, sizes.id, 0, 1});
  return call.emit(OpCompositeConstruct, {sizes.id, call.writer.i32(0)});
}

BuiltIn channels(std::string_view name, spv::Op op, int first) {
  return {name, [=](C c) { return c.emit(OpIAdd, {c.emit(op, {c[0]}), c.writer.i32(first)}); }};
}

}  // namespace

std::vector<BuiltIn> image_built_ins() {
  return {
      {"__translate_sampler_initializer", sampler},
      {"read_image(?:f|h|i|ui)", read},
      {"write_image(?:f|h|i|ui)", [](C c) { return c.perform(OpImageWrite, c.arguments_from(0)); }},
      extent("get_image_width", 0),
      extent("get_image_height", 1),
      extent("get_image_depth|get_image_array_size", 2),
      {"get_image_dim", dimensions},
      channels("get_image_channel_order", OpImageQueryOrder, kFirstChannelOrder),
      channels("get_image_channel_data_type", OpImageQueryFormat, kFirstChannelType),
  };
}

}  // namespace lanewise::clang
