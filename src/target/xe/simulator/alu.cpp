// Runs an ALU instruction: its operands, modifiers, flags and accumulator.

#include <algorithm>

#include "target/xe/simulator/lanes.h"
#include "target/xe/simulator/legality.h"
#include "target/xe/simulator/semantics.h"
#include "target/xe/simulator/thread.h"

namespace lanewise::xe::sim {
namespace {

bool writes_flag(const Step& step) {
  return step.control().condition != Condition::none && step.opcode() != Opcode::sel && step.opcode() != Opcode::csel;
}

// The place of an indirect operand is known only at run time, from a0.
uint32_t indirect_byte(const Thread& thread, const Operand& operand, const Region& region, uint32_t channel) {
  const uint32_t row = operand.has_address_for_each_row ? channel / operand.strides.width : 0;
  const int32_t byte =
      thread.read<uint16_t>(kAddress + operand.byte + 2 * row) + operand.displacement + region.offsets[channel];
  require(byte >= 0 && byte < static_cast<int32_t>(kGeneralBytes),
          "channel {}'s address {:#x} is outside the registers", channel, byte);
  require(byte % size_of(region.type) == 0, "channel {}'s address {:#x} is not aligned to its type", channel, byte);
  return static_cast<uint32_t>(byte);
}

// Returns whether an indirect source with a single address is read while no channel is on. A broadcast from the first
// active channel then has no valid address, as in Mesa's code too, so the read gives junk instead of a fault.
bool is_idle_read(const Thread& thread, const Operand& source) {
  return thread.active == 0 && !source.has_address_for_each_row;
}

// The hardware follows the addresses of channels that are off too, so all must be valid.
void add_indirect(const Thread& thread, const Step& step, const Operand& operand, const Region& region,
                  Footprint& footprint) {
  if (operand.file != File::indirect || (&operand != &step.instruction.result && is_idle_read(thread, operand))) return;
  const uint32_t enabled = thread.execution_mask(step);
  for (uint32_t channel = 0; channel < region.channels; ++channel) {
    const uint32_t byte = indirect_byte(thread, operand, region, channel);
    if (bit(enabled, channel)) footprint.add(byte, size_of(region.type));
  }
}

// Executes one ALU instruction for all its channels.
template <class T>
class Evaluation {
 public:
  // The arrays in `work_` are left uninitialised, because this is the simulator's hottest path.
  Evaluation(Thread& thread, const Step& step) : thread_(thread), step_(step), mode_{thread.read<uint32_t>(kControl)} {
    work_.step = &step;
    work_.predicate = thread.predicate(step);
    enabled_ = thread.execution_mask(step) & (step.opcode() == Opcode::sel ? ~0U : work_.predicate);
  }

  void run() {
    if (enabled_ == 0) return;
    require(mode_.is_ieee(), "the simulator does not model cr0's alternative float mode");
    const RoundingScope scope(is_float(step_.result.type) ? mode_.rounding() : Rounding::nearest);
    for (uint32_t i = 0; i < step_.source_count; ++i) fetch(i);
    if (step_.opcode() == Opcode::cmp) return compare();
    if (step_.operation->has(Operation::reads_accumulator)) fetch_accumulator();
    if constexpr (kIsFloat) {
      step_.operation->on_floats(work_);
      Lanes<int64_t> bits;
      convert(work_.result, step_.result, step_.control().saturates, mode_, bits);
      commit(bits);
    } else {
      step_.operation->on_integers(work_);
      if (!step_.moves_bits) convert(work_.result, step_.result, step_.control().saturates, mode_);
      commit(work_.result);
    }
  }

 private:
  static constexpr bool kIsFloat = std::is_floating_point_v<T>;

  void load(const std::byte* first, const Region& region, Lanes<T>& values) const {
    if constexpr (kIsFloat) {
      load_floats(first, region, mode_, values);
    } else {
      load_integers(first, region, values);
    }
  }

  void fetch_indirect(const Operand& operand, Region region, Lanes<T>& values) const {
    if (is_idle_read(thread_, operand)) return values.fill(static_cast<T>(kJunk));
    std::array<uint32_t, kMaxChannels> gathered{};
    for (uint32_t i = 0; i < region.channels; ++i) {
      gathered[i] = thread_.read<uint32_t>(indirect_byte(thread_, operand, region, i));
      region.offsets[i] = static_cast<uint8_t>(4 * i);
    }
    region.shape = Region::Shape::other;
    load(std::as_bytes(std::span(gathered)).data(), region, values);
  }

  void fetch(uint32_t index) {
    const Operand& operand = step_.source(index);
    const Region& region = step_.sources[index];
    Lanes<T>& lanes = work_.sources[index];
    if (operand.file == File::immediate) return load(&step_.immediates[region.first], region, lanes);
    if (operand.file == File::channel_enable) thread_.write(kChannelEnable, thread_.channel_enables(step_));
    operand.file == File::indirect ? fetch_indirect(operand, region, lanes)
                                   : load(&thread_.registers[region.first], region, lanes);

    const std::span values(lanes.data(), region.channels);
    if (operand.is_absolute)
      for (T& value : values) value = std::abs(value);
    if (!operand.is_negated) return;
    for (T& value : values) value = -value;
    if (step_.operation->has(Operation::is_logical))
      for (T& value : values) --value;
  }

  int32_t& high_half(const Region& accumulator, uint32_t channel) const {
    return thread_.accumulator_highs[(accumulator.byte_of(channel) - kAccumulators) / 4];
  }

  void fetch_accumulator() {
    const Region& region = step_.accumulator;
    load(&thread_.registers[region.first], region, work_.accumulator);
    if constexpr (!kIsFloat) {
      if (size_of(region.type) != 4) return;
      for (uint32_t i = 0; i < region.channels; ++i)
        work_.accumulator[i] = int64_t{high_half(region, i)} << 32 | static_cast<uint32_t>(work_.accumulator[i]);
    }
  }

  void store(const Region& region, const Lanes<int64_t>& values) const {
    store_integers(&thread_.registers[region.first], region, values, enabled_);
    if (region.first < kAccumulators || region.first >= kFlags) return;
    for_each_lane(enabled_, [&](uint32_t i) { high_half(region, i) = static_cast<int32_t>(values[i] >> 32); });
  }

  void store_result(const Lanes<int64_t>& values) const {
    const Operand& operand = step_.instruction.result;
    if (operand.file == File::null) return;
    if (operand.file != File::indirect) return store(step_.result, values);
    store_integers(&thread_.registers[indirect_byte(thread_, operand, step_.result, 0)], step_.result, values,
                   enabled_);
  }

  template <class Test>
  void set_flags(Test test) const {
    uint32_t outcomes = 0;
    for (uint32_t i = 0; i < step_.channels(); ++i) outcomes |= (test(i) ? 1U : 0U) << i;
    thread_.write(kFlags, assign_flags(step_.control(), thread_.read<uint64_t>(kFlags), outcomes, enabled_));
  }

  void compare() const {
    Lanes<int64_t> masks;
    set_flags([&](uint32_t i) {
      masks[i] = holds(step_.control().condition, work_.sources[0][i], work_.sources[1][i]) ? -1 : 0;
      return masks[i] != 0;
    });
    store_result(masks);
  }

  // Tests the condition modifier on the value as it is stored, after conversion to the result's type.
  bool meets_condition(int64_t bits) const {
    const Condition condition = step_.control().condition;
    const DataType type = step_.result.type;
    if (is_float(type)) {
      const double value = float_value(bits, type);
      return condition == Condition::ov ? std::isinf(value) : holds(condition, value, 0.0);
    }
    const int64_t value = integer_value(bits, type);
    return condition == Condition::ov ? value != bits : holds(condition, value, int64_t{0});
  }

  void commit(const Lanes<int64_t>& bits) const {
    if (writes_flag(step_)) set_flags([&](uint32_t i) { return meets_condition(bits[i]); });
    store_result(bits);
    if (!step_.control().writes_accumulator) return;
    if constexpr (!kIsFloat) {
      if (step_.operation->has(Operation::sets_accumulator)) return store(step_.accumulator, work_.accumulator);
    }
    store(step_.accumulator, bits);
  }

  Thread& thread_;
  const Step& step_;
  FloatMode mode_;
  uint32_t enabled_;
  Work<T> work_;
};

template <class T>
void evaluate(Thread& thread, const Step& step) {
  Evaluation<T>(thread, step).run();
}

// Expands an 8-bit float of a `vf` immediate: a sign, three bits of exponent and four of fraction, with no subnormals.
float restricted_float(uint32_t bits) {
  const uint32_t magnitude = field(bits, 0, 7) == 0 ? 0 : (field(bits, 0, 7) << 19) + ((127 - 3) << 23);
  return std::bit_cast<float>(field(bits, 7, 1) << 31 | magnitude);
}

// Only a ternary instruction has two immediates, and those are words, so they cannot overlap here.
Region place_immediate(Step& step, uint32_t index) {
  const Operand& operand = step.source(index);
  const uint32_t first = 4 * index;
  const auto put = [&]<class T>(uint32_t element, T value) {
    std::memcpy(&step.immediates[first + element * sizeof value], &value, sizeof value);
  };
  Operand unpacked = {.type = operand.type};
  if (operand.type == DataType::vf) {
    unpacked = {.type = DataType::f, .strides = {0, 4, 1}};
    for (uint32_t i = 0; i < 4; ++i) put(i, restricted_float(field(operand.bits, 8 * i, 8)));
  } else if (operand.type == DataType::v || operand.type == DataType::uv) {
    unpacked = {.type = operand.type == DataType::v ? DataType::w : DataType::uw, .strides = {0, 8, 1}};
    // The immediate's elements go to the words of the result, so dwords take every other one.
    if (size_of(step.instruction.result.type) == 4) unpacked.strides = {0, 4, 2};
    for (uint32_t i = 0; i < 8; ++i) {
      const uint32_t nibble = field(operand.bits, 4 * i, 4);
      put(i, static_cast<int16_t>(operand.type == DataType::v ? sign_extend(nibble, 4) : nibble));
    }
  } else {
    put(0, operand.bits);
  }
  Region region = source_region(unpacked, step.channels());
  region.first = static_cast<uint16_t>(first);
  return region;
}

void place_operands(Step& step) {
  const Instruction& instruction = step.instruction;
  const bool is_unary_maths =
      step.opcode() == Opcode::math && static_cast<MathFunction>(instruction.function) <= MathFunction::cos;
  step.source_count = is_unary_maths ? 1 : info(step.opcode()).sources;
  for (uint32_t i = 0; i < step.source_count; ++i) {
    const Operand& source = step.source(i);
    step.sources[i] =
        source.file == File::immediate ? place_immediate(step, i) : source_region(source, step.channels());
  }
  step.result = result_region(instruction.result, step.channels());
  // An implicit accumulator operand has the same stride as the result, and the same offset within its register.
  step.accumulator = step.result;
  step.accumulator.first = static_cast<uint16_t>(kAccumulators + step.result.first % kRegisterBytes);
}

// Tells whether the step only copies bits. Floats that are copied so are not flushed, and their NaNs stay as they are.
bool moves_bits(const Step& step) {
  const Control& control = step.control();
  if ((step.opcode() != Opcode::mov && step.opcode() != Opcode::sel) || control.saturates) return false;
  if (step.opcode() == Opcode::sel && control.condition != Condition::none) return false;
  for (uint32_t i = 0; i < step.source_count; ++i)
    if (step.sources[i].type != step.result.type || step.source(i).is_negated || step.source(i).is_absolute)
      return false;
  return true;
}

void add_operand(Step& step, const Operand& operand, const Region& region, Footprint& footprint) {
  if (operand.file == File::indirect) {
    const uint32_t addresses = operand.has_address_for_each_row ? step.channels() / operand.strides.width : 1;
    require(operand.byte + 2 * addresses <= kRegisterBytes, "its addresses run past the end of a0");
    step.effects.reads.add(kAddress + operand.byte, 2 * addresses);
    step.has_more_effects = true;
  } else if (operand.file != File::null && operand.file != File::immediate) {
    footprint.add(region);
  }
}

void add_effects(Step& step) {
  auto& [reads, writes] = step.effects;
  for (uint32_t i = 0; i < step.source_count; ++i) add_operand(step, step.source(i), step.sources[i], reads);
  add_operand(step, step.instruction.result, step.result, writes);
  if (step.operation->has(Operation::reads_accumulator)) reads.add(step.accumulator);
  if (step.control().writes_accumulator) writes.add(step.accumulator);
  if (writes_flag(step)) add_condition(step.control(), writes);
  if (!step.moves_bits && (is_float(step.sources[0].type) || is_float(step.result.type))) reads.add(kControl, 4);
}

}  // namespace

void prepare_alu(Step& step, Chip chip, Rules rules) {
  step.operation = &operation_of(step.instruction);
  place_operands(step);
  step.moves_bits = moves_bits(step);
  check_legality(step, chip, rules);
  add_effects(step);
  step.execute = is_float(step.sources[0].type) && !step.moves_bits ? evaluate<double> : evaluate<int64_t>;
}

void add_indirect_effects(const Thread& thread, const Step& step, Effects& effects) {
  if ((step.opcode() == Opcode::sel ? thread.execution_mask(step) : thread.enabled(step)) == 0) return;
  for (uint32_t i = 0; i < step.source_count; ++i)
    add_indirect(thread, step, step.source(i), step.sources[i], effects.reads);
  add_indirect(thread, step, step.instruction.result, step.result, effects.writes);
}

}  // namespace lanewise::xe::sim
