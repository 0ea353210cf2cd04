// Emits the operations on a block of fragments, in the order of Vulkan's "Fragment Operations" chapter.

#include <deque>

#include "graphics/raster/attachments.h"
#include "graphics/raster/coverage.h"
#include "graphics/raster/interpolation.h"
#include "graphics/raster/stages.h"

namespace lanewise::raster {
namespace {

using Updates = DepthStencil::Updates;

// Records the behaviour of a shader that the fixed functions must allow for.
struct FragmentTraits {
  FragmentTraits(const FragmentShader& shader, const FragmentState& state) {
    const Interface& interface = shader.module.interface;
    const auto has_port = [](std::span<const Port> ports, BuiltIn built_in) {
      return std::ranges::count(ports, built_in, &Port::built_in) != 0;
    };
    may_kill = state.alpha_to_coverage || has_port(interface.outputs, BuiltIn::sample_mask);
    bool has_effects = has_port(interface.outputs, BuiltIn::depth);
    for (const Instruction& it : shader.module.entry()) {
      has_effects |= is_visible_to_others(it);
      may_kill |= it.op == Op::demote || it.op == Op::unreachable;
      has_quads |= has(it.op, Property::convergent) || it.op == Op::lane_id;
    }
    counts_first = shader.tests_early;
    tests_first = shader.tests_early || (!may_kill && !has_effects && !shader.reads_attachments);
    may_cull_first = tests_first || !has_effects;
    shades_samples =
        state.samples > 1 && (state.shades_samples || has_port(interface.inputs, BuiltIn::sample_index) ||
                              has_port(interface.inputs, BuiltIn::sample_position) ||
                              std::ranges::count(interface.inputs, SamplePoint::sample, &Port::sample_point) != 0);
  }

  bool has_quads = false;       // the shader can tell how its lanes are arranged
  bool may_kill = false;        // a covered sample may be dropped because of what the shader does
  bool tests_first = false;     // depth and stencil are tested and updated before the shader runs
  bool counts_first = false;    // an occlusion query counts the samples before the shader runs
  bool may_cull_first = false;  // skipping a hidden fragment has no visible effect
  bool shades_samples = false;  // the shader runs for each sample, rather than for each pixel
};

// Holds what the inputs of a block's fragments depend on, with the lanes in the shader's order.
struct Fragments {
  Point corner;                // the pixel's top left
  Expr coverage;               // has a bit for each covered sample
  std::optional<Expr> sample;  // set if each sample is shaded separately
};

// Writes the body of the fragment kernel, which loops over the blocks of one primitive within one tile.
class FragmentStage {
 public:
  FragmentStage(KernelWriter& writer, const FragmentTraits& traits, const FragmentState& state, const Linkage& linkage,
                uint32_t lanes)
      : w_(writer),
        traits_(traits),
        state_(state),
        block_(writer, lanes, traits.has_quads),
        primitive_(w_.read(DrawBuffer::list, w_.query(Op::workgroup_id) * sizeof(uint32_t), 0)),
        is_back_(differs(w_.read(DrawBuffer::primitives, primitive_, offsetof(Primitive, is_back)), 0)),
        interpolator_(writer, linkage, primitive_),
        tests_(writer, state, is_back_) {
    for (uint32_t i = 0; i < kMaxColourTargets; ++i) {
      const auto feeds = [&](const Port& port) { return port.place() == PortPlace{.location = i}; };
      const ColourTarget& target = state.targets[i];
      if (target.format && target.write_mask != 0 && std::ranges::any_of(w_.interface().outputs, feeds))
        outputs_.emplace_back(writer, state, i, *target.format);
    }
  }

  void write() {
    if (!traits_.shades_samples) {
      Exprs indices;
      for (uint32_t i = 0; i < state_.samples; ++i) indices.push_back(w_.number(i));
      draw(indices);
      return;
    }
    const Instruction& loop = w_.out.begin_loop(std::array{w_.out.i32(0)});
    const Expr index(w_.out, loop.parameters[0]);
    draw({index});
    w_.out.begin_if(equal(index, state_.samples - 1));
    w_.out.emit_break(loop);
    w_.out.end();
    w_.out.emit_continue(std::array<Value, 1>{index + 1});
    w_.out.end();
  }

 private:
  using Samples = std::vector<Sample>;

  static Expr to_float(Expr integer) { return integer.convert(Op::s_to_f, Type::f32); }
  static Expr any_live(const Samples& samples) {
    Expr any = samples[0].is_live;
    for (const Sample& sample : std::span(samples).subspan(1)) any = any | sample.is_live;
    return any;
  }

  Expr place_of(Expr sample, size_t axis) const {
    return to_float(sample_place(sample, axis, state_.samples)) * (1.0 / kSubpixels);
  }
  Point at_sample(const Point& corner, Expr sample) const {
    return {corner[0] + place_of(sample, 0), corner[1] + place_of(sample, 1)};
  }

  void draw(const Exprs& indices) {
    Coverage(w_, block_, state_, primitive_, indices).for_each_block([&](Expr x, Expr y, const Exprs& is_covered) {
      Samples samples;
      for (size_t i = 0; i < indices.size(); ++i)
        samples.push_back({x + block_.column(), y + block_.row(), indices[i], is_covered[i], w_.real(0)});
      when(any_live(samples).apply(Op::vote_any), [&] { draw_block(x, y, samples); });
    });
  }

  void draw_block(Expr x, Expr y, Samples samples) {
    const auto corner = [&](Expr column, Expr row) {
      return Point{to_float(x) + to_float(column), to_float(y) + to_float(row)};
    };
    Expr coverage = w_.number(0);
    for (Sample& sample : samples) {
      coverage = coverage | select(sample.is_live, w_.number(1) << sample.index, 0);
      sample.depth = interpolator_.depth(at_sample(corner(block_.column(), block_.row()), sample.index));
      if (traits_.may_cull_first)
        sample.is_live = tests_.test(sample, traits_.tests_first ? Updates::yes : Updates::no);
    }
    when(tests_.is_in_use() ? any_live(samples).apply(Op::vote_any) : w_.boolean(true), [&] {
      const Fragments fragments{corner(block_.shaders_column(), block_.shaders_row()), block_.to_shader(coverage),
                                traits_.shades_samples ? std::optional(samples[0].index) : std::nullopt};
      if (state_.counts_samples && traits_.counts_first) count(samples);
      shade(fragments, samples);
      if (!traits_.tests_first) test_late(samples);
      if (state_.counts_samples && !traits_.counts_first) count(samples);
      for (const ColourOutput& output : outputs_) {
        const Exprs first = colour({.location = output.index()});
        const Exprs second = colour({BuiltIn::second_source});
        for (const Sample& sample : samples) output.write(sample, first, second);
      }
    });
  }

  // The centroid is the pixel's centre if all samples are covered or none is, and otherwise the first covered sample.
  Point centroid(const Fragments& fragments) const {
    const Point centre = {fragments.corner[0] + 0.5, fragments.corner[1] + 0.5};
    if (state_.samples == 1) return centre;
    const Expr is_even = equal(fragments.coverage, (1U << state_.samples) - 1) | equal(fragments.coverage, 0);
    const Point first = at_sample(fragments.corner, fragments.coverage.apply(Op::trailing_zeros));
    return {select(is_even, centre[0], first[0]), select(is_even, centre[1], first[1])};
  }

  // Returns the point on the screen at which an input is interpolated.
  Point point_for(const Port& port, const Fragments& fragments, std::span<const Expr> operands) const {
    if (operands.empty()) {
      if (fragments.sample) return at_sample(fragments.corner, *fragments.sample);
      if (port.sample_point == SamplePoint::centroid) return centroid(fragments);
      return {fragments.corner[0] + 0.5, fragments.corner[1] + 0.5};
    }
    if (known(operands[0]) == kAtCentroid) return centroid(fragments);
    if (known(operands[0]) != kAtCenter) return at_sample(fragments.corner, operands[0]);
    return {fragments.corner[0] + 0.5 + operands[1], fragments.corner[1] + 0.5 + operands[2]};
  }

  Expr input(const InputRead& read, const Fragments& fragments) const {
    const Port& port = read.port;
    const uint32_t component = read.component();
    if (const std::optional<Expr> constant = w_.built_in_constant(port.built_in)) return *constant;
    const Point point = point_for(port, fragments, read.operands);
    const Expr sample = fragments.sample.value_or(w_.number(0));
    switch (port.built_in) {
      case BuiltIn::position:
        return Exprs{point[0], point[1], interpolator_.depth(point), interpolator_.inverse_w(point)}[component];
      case BuiltIn::front_facing: return (~is_back_).convert(Op::zext, Type::i32);
      case BuiltIn::point_coordinate: return interpolator_.linear_weight(component % 2, point);
      case BuiltIn::sample_index: return sample;
      case BuiltIn::sample_position: return place_of(sample, component % 2);
      case BuiltIn::sample_mask: return fragments.coverage;
      default: return interpolator_.input(port, component, point);
    }
  }

  // Runs the shader, then drops the samples that it discards or masks out, or that alpha-to-coverage removes.
  void shade(const Fragments& fragments, Samples& samples) {
    const Expr is_live = block_.to_shader(any_live(samples));
    const Expr is_still_live = w_.run_shader(block_.with_helpers(is_live), is_live,
                                             [&](const InputRead& read) { return input(read, fragments); });
    const Expr survives = traits_.may_kill ? block_.from_shader(is_still_live) : w_.boolean(true);
    const Expr mask = block_.from_shader(w_.output_or({BuiltIn::sample_mask}, 0, w_.number(~0U)));
    const Expr alpha =
        state_.alpha_to_coverage ? block_.from_shader(w_.output_or({.location = 0}, kAlpha, w_.real(1))) : w_.real(1);
    for (Sample& sample : samples) {
      sample.is_live = sample.is_live & survives & differs((mask >> sample.index) & 1, 0);
      if (state_.alpha_to_coverage)
        sample.is_live = sample.is_live & (to_float(sample.index) + 0.5 <= alpha * state_.samples);
    }
  }

  void test_late(Samples& samples) const {
    const std::optional<PortComponent> depth = find_component(w_.interface().outputs, {BuiltIn::depth}, 0);
    for (Sample& sample : samples) {
      if (depth) sample.depth = block_.from_shader(w_.output(*depth).as(Type::f32));
      sample.is_live = tests_.test(sample, Updates::yes);
    }
  }

  // Adds the live samples to the count for an occlusion query.
  void count(const Samples& samples) const {
    Expr own = w_.number(0);
    for (const Sample& sample : samples) own = own + sample.is_live.convert(Op::zext, Type::i32);
    const Expr passed = own.with(w_.out.emit(Op::reduce, {own}, {.combiner = Op::iadd}));
    const Expr offset = w_.number(offsetof(DispatchState, passed_samples));
    when(equal(w_.query(Op::local_index), 0), [&] {
      const Expr before(w_.out, w_.out.load(Type::i32, w_.buffer(DrawBuffer::dispatch), offset, kTrusted));
      w_.out.store(w_.buffer(DrawBuffer::dispatch), offset, std::array<Value, 1>{before + passed}, kTrusted);
    });
  }

  // Returns the bits of an output colour. A component that the shader lacks is 0, or 1 if it is the alpha.
  Exprs colour(PortPlace place) const {
    const std::optional<TexelFormat>& format = state_.targets[place.location].format;
    const Expr one = format && format->is_integer() ? w_.number(1) : w_.real(1).as(Type::i32);
    Exprs bits;
    for (uint32_t i = 0; i < kPortComponents; ++i) {
      const Expr absent = i == kAlpha ? one : w_.number(0);
      const bool is_forced = i == kAlpha && state_.alpha_to_one;
      bits.push_back(is_forced ? one : block_.from_shader(w_.output_or(place, i, absent)));
    }
    return bits;
  }

  KernelWriter& w_;
  const FragmentTraits& traits_;
  const FragmentState& state_;
  Block block_;
  Expr primitive_;
  Expr is_back_;
  Interpolator interpolator_;
  DepthStencil tests_;
  std::deque<ColourOutput> outputs_;
};

}  // namespace

Module fragment_kernel(const FragmentShader& shader, const FragmentState& state, const Linkage& linkage,
                       uint32_t lanes) {
  const FragmentTraits traits(shader, state);
  KernelWriter writer(shader.module, kMaxAttachments);
  FragmentStage(writer, traits, state, linkage, lanes).write();
  return writer.finish(lanes);
}

}  // namespace lanewise::raster
