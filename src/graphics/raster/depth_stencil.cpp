// Emits the depth bounds test, the stencil test and the depth test, and the writes to their attachments.

#include "graphics/raster/attachments.h"

namespace lanewise::raster {
namespace {

constexpr uint32_t kLargestStencil = 0xff;
constexpr TexelFormat kStencilFormat = {1, {{{Encoding::uint, 0, 8}}}};

Expr compare(Comparison comparison, Expr a, Expr b) {
  const Expr never = a.with(a.builder().boolean(false));
  const Exprs outcomes = {never, a < b, equal(a, b), a <= b, b < a, differs(a, b), b <= a, ~never};
  return outcomes.at(static_cast<size_t>(comparison));
}

Expr apply(StencilOp op, Expr old, Expr reference) {
  const Exprs outcomes = {
      old,  old.number(0), reference, (old + 1).apply(Op::umin, kLargestStencil), old.apply(Op::umax, 1) - 1,
      ~old, old + 1,       old - 1};
  return outcomes.at(static_cast<size_t>(op));
}

Expr stencil_number(KernelWriter& writer, Expr is_back, size_t offset) {
  const Expr face = is_back.convert(Op::zext, Type::i32) * sizeof(StencilNumbers);
  return writer.read(DrawBuffer::constants, face, offsetof(DrawConstants, stencil) + offset) & kLargestStencil;
}

}  // namespace

DepthStencil::DepthStencil(KernelWriter& writer, const FragmentState& state, Expr is_back)
    : state_(state),
      is_back_(is_back),
      compare_mask_(stencil_number(writer, is_back, offsetof(StencilNumbers, compare_mask))),
      write_mask_(stencil_number(writer, is_back, offsetof(StencilNumbers, write_mask))),
      reference_(stencil_number(writer, is_back, offsetof(StencilNumbers, reference))) {
  if (state.depth_format) depth_.emplace(writer, kDepthAttachment, *state.depth_format, state.samples);
  if (state.tests_stencil) stencil_.emplace(writer, kStencilAttachment, kStencilFormat, state.samples);
  for (size_t i = 0; i < 2; ++i) {
    limits_.push_back(writer.constant(offsetof(DrawConstants, depth_limits), Type::f32, i));
    bounds_.push_back(writer.constant(offsetof(DrawConstants, depth_bounds), Type::f32, i));
  }
}

Expr DepthStencil::by_face(const std::function<Expr(const StencilOps&)>& value) const {
  const auto& [front, back] = state_.stencil;
  const Expr of_front = value(front);
  return front == back ? of_front : select(is_back_, value(back), of_front);
}

Expr DepthStencil::test_stencil(const Attachment& stencil, const Sample& sample, Expr passes_depth) const {
  const Expr old = stencil.load(sample)[0];
  const Expr passes = by_face(
      [&](const StencilOps& ops) { return compare(ops.comparison, reference_ & compare_mask_, old & compare_mask_); });
  const Expr updated = by_face([&](const StencilOps& ops) {
    const Expr on_success = apply(ops.on_success, old, reference_);
    const Expr if_passes = select(passes_depth, on_success, apply(ops.on_depth_failure, old, reference_));
    return select(passes, if_passes, apply(ops.on_failure, old, reference_));
  });
  stencil.store(sample, {old ^ ((old ^ updated) & write_mask_)});
  return passes & passes_depth;
}

Expr DepthStencil::test_live(const Sample& sample, Updates updates) const {
  const Expr always = is_back_.bits(1);
  if (!depth_) return stencil_ ? test_stencil(*stencil_, sample, always) : always;
  const image::KnownTexels& texels = depth_->texels;
  const Exprs old = depth_->load(sample);
  const Expr stored = texels->decode(old, Type::f32)[0];
  const Expr raised = select(limits_[0] < sample.depth, sample.depth, limits_[0]);
  const Expr depth = select(raised < limits_[1], raised, limits_[1]);
  const Exprs words = texels->encode({&depth, 1});
  const image::Texels::ChannelState channel = texels->channel(0);
  const bool is_float = known(image::is(channel.encoding, Encoding::sfloat)) == 1;
  const Expr is_in_bounds = state_.tests_depth_bounds ? (bounds_[0] <= stored) & (stored <= bounds_[1]) : always;
  return when(is_in_bounds, ~always, [&] {
    Expr passes = always;
    if (state_.tests_depth) {
      passes = is_float ? compare(state_.depth_comparison, depth, stored)
                        : compare(state_.depth_comparison, words[0], old[0] & ((old[0].number(1) << channel.bits) - 1));
    }
    if (stencil_) passes = test_stencil(*stencil_, sample, passes);
    if (updates == Updates::yes && state_.writes_depth) when(passes, [&] { depth_->store(sample, words); });
    return passes;
  });
}

Expr DepthStencil::test(const Sample& sample, Updates updates) const {
  if (!is_in_use() || (stencil_ && updates == Updates::no)) return sample.is_live;
  return when(sample.is_live, is_back_.bits(0), [&] { return test_live(sample, updates); });
}

}  // namespace lanewise::raster
