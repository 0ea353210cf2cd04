// Before: calls are inlined. There may be image operations.
// After: image operations are arithmetic and memory accesses, specialised on the formats and samplers that the target
// knows.

#include <cstring>

#include "image/detail.h"
#include "ir/rewriter.h"
#include "ir/sampling.h"
#include "passes/passes.h"

namespace lanewise {
namespace {

class ImageLowerer final : public Rewriter {
 public:
  ImageLowerer(const Function& source, const Module& module, const Target& target)
      : Rewriter(source), module_(module), target_(target) {}

 protected:
  void visit(const Instruction& instruction) override {
    if (!has(instruction.op, Property::image)) {
      copy(instruction);
      return;
    }
    Exprs operands;
    for (const Value operand : instruction.operands) operands.emplace_back(out(), map(operand));
    const std::vector<uint32_t> state = known_state(instruction.operands[0]);
    bind_all(instruction.results, lower(instruction, {operands[0], state}, operands));
  }

 private:
  std::vector<uint32_t> known_state(Value handle) const {
    if (const std::optional<uint32_t> constant = source().variable(handle)) {
      const std::vector<uint8_t>& contents = module_.variables[*constant].contents;
      if (contents.size() != sizeof(SamplerState)) return {};
      std::vector<uint32_t> words(SamplerState::kDecidingWords);
      std::memcpy(words.data(), contents.data(), std::span(words).size_bytes());
      return words;
    }
    const Instruction* descriptor = source().producer(handle, Op::buffer);
    if (descriptor == nullptr || descriptor->attributes.index >= target_.known_states.size()) return {};
    return target_.known_states[descriptor->attributes.index];
  }

  static Expr size_of(const image::Image& image, ImageSize what, Expr level) {
    if (what == ImageSize::channel_order) return image.field(offsetof(ImageState, channel_order));
    if (what == ImageSize::channel_type) return image.field(offsetof(ImageState, channel_type));
    if (what == ImageSize::levels) return image.level_count();
    return what == ImageSize::samples ? image.samples() : image.level(level).extent[static_cast<size_t>(what)];
  }

  Exprs lower(const Instruction& instruction, const image::Image& image, std::span<const Expr> operands) const {
    const auto place = [&] { return image.place(image.level(operands[4]), operands.subspan(1, 3), operands[5]); };
    const Attributes of_texel{.is_volatile = instruction.attributes.is_volatile,
                              .semantics = instruction.attributes.semantics};
    switch (instruction.op) {
      case Op::image_size: return {size_of(image, static_cast<ImageSize>(instruction.attributes.index), operands[1])};
      case Op::image_load: return image.read(place(), source().type(instruction.result()), of_texel);
      case Op::image_store: image.write(place(), operands.subspan(6), of_texel); return {};
      case Op::image_texel: {
        const auto [is_inside, offset] = place();
        return {image.memory(), offset, is_inside};
      }
      default: return sample(instruction, image, {operands});
    }
  }

  static image::Gradients gradients_of(const Instruction& instruction, SampleOperands<Expr> operands) {
    if (instruction.op != Op::image_sample_gradients) return image::gradients_across_quad(operands.coordinates());
    const auto given = [&](size_t axis) {
      return Exprs(operands.gradient(axis).begin(), operands.gradient(axis).end());
    };
    return {given(0), given(1)};
  }

  Exprs sample(const Instruction& instruction, const image::Image& image, SampleOperands<Expr> operands) const {
    const std::vector<uint32_t> state = known_state(instruction.operands[1]);
    const image::StateReader sampler(operands.sampler(), state);
    const SampleMode::Shape shape = SampleMode::from(instruction.attributes.index).shape;
    if (instruction.op == Op::image_level) {
      const Expr lod = lod_from(image, shape, operands.coordinates(), gradients_of(instruction, operands));
      const auto [biased, limited, level] = detail_of(image, sampler, lod);
      const Expr blends = differs(sampler.field(offsetof(SamplerState, blends_levels)), 0);
      return {select(blends, level, (level + 0.5).apply(Op::ceil) - 1), biased};
    }
    image::SampleRequest request{instruction.attributes.index,
                                 source().type(instruction.result()),
                                 operands.coordinates(),
                                 operands.layer(),
                                 operands.lod(),
                                 operands.reference(),
                                 operands.offsets(),
                                 module_.interface.stage == Stage::kernel};
    if (instruction.op == Op::image_gather) return image::gather(image, sampler, request);
    if (instruction.op == Op::image_sample) return image::sample(image, sampler, request);
    const image::Gradients gradients = gradients_of(instruction, operands);
    if (request.type == Type::f32 && known(1 < sampler.field(offsetof(SamplerState, minifies_linearly))) != 0)
      return sample_anisotropically(image, sampler, request, gradients);
    request.lod = lod_from(image, shape, request.coordinates, gradients) + request.lod;
    return image::sample(image, sampler, request);
  }

  const Module& module_;
  const Target& target_;
};

}  // namespace

void lower_images(Module& module, const Target& target) {
  if (module.interface.has_images()) rewrite_functions<ImageLowerer>(module, module, target);
}

}  // namespace lanewise
