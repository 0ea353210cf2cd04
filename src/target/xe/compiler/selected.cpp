#include "target/xe/compiler/selected.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace lanewise::xe {
namespace {

std::string place_of(const View& view) {
  constexpr std::array<std::string_view, 10> kFileNames = {"null", "", "r", "", "a", "acc", "f", "ce", "sr", "cr"};
  if (view.temp == kNoTemp) return std::string(kFileNames[static_cast<size_t>(view.file)]);
  const std::string_view prefix = view.is_immediate() ? "&" : (view.file == File::indirect ? "*" : "");
  return fmt::format("{}{}{}", prefix, view.is_vector ? 'v' : 's', view.temp);
}

std::string text_of(const View& view) {
  if (view.is_constant()) return fmt::format("{:#x}:{}", view.bits, name_of(view.type));
  return fmt::format("{}{}{}{}<{}>:{}", view.is_negated ? "-" : "", view.is_absolute ? "(abs)" : "", place_of(view),
                     view.offset != 0 ? fmt::format("+{}", view.offset) : "", view.stride, name_of(view.type));
}

std::string text_of(std::span<const Draft> drafts, std::string_view separator) {
  std::vector<std::string> lines;
  for (const Draft& draft : drafts) lines.push_back(print(draft));
  return fmt::to_string(fmt::join(lines, separator));
}

}  // namespace

size_t Draft::source_count() const {
  return static_cast<size_t>(std::ranges::find_if(sources, &View::is_null) - sources.begin());
}

// A high product needs a whole register, because `mach` reads the accumulator at its result's offset within a register,
// and `mul` has written the accumulator from offset 0.
uint32_t Draft::result_alignment() const {
  if (kind == Kind::high_product) return kRegisterBytes;
  return is_ternary() ? kTernaryAlignment : 4;
}

DataType Draft::execution_type() const {
  const auto rank = [](DataType type) { return std::pair(is_float(type), size_of(type)); };
  DataType widest = sources[0].type;
  for (size_t i = 1; i < source_count() && kind != Kind::shuffle; ++i)
    widest = std::max(widest, sources[i].type, [&](DataType a, DataType b) { return rank(a) < rank(b); });
  if (size_of(widest) > 1) return widest;
  return is_signed_integer(widest) ? DataType::w : DataType::uw;
}

View Selected::view_of(Temp temp, DataType type) const {
  const bool is_vector = program.class_of(temp).bank == Bank::vector;
  return {.temp = temp,
          .file = File::general,
          .type = type,
          .stride = static_cast<uint8_t>(is_vector ? 4 / size_of(type) : 0),
          .is_vector = is_vector};
}

View Selected::vector(DataType type) { return view_of(program.add_temp({Bank::vector}).temp(), type); }

View Selected::scalar(DataType type, uint32_t alignment) {
  const auto dwords = static_cast<uint8_t>(std::max(size_of(type), alignment) / 4);
  return view_of(program.add_temp({Bank::scalar, dwords}).temp(), type);
}

View Selected::array(DataType type, uint32_t count, uint32_t stride) {
  View view = scalar(type, align_up(count * stride * size_of(type), kRegisterBytes));
  view.stride = static_cast<uint8_t>(stride);
  return view;
}

View Selected::temp(DataType type, bool is_uniform) {
  if (is_uniform) return scalar(type);
  return size_of(type) == 8 ? array(type, gpu.width) : vector(type);
}

uint32_t Selected::bytes_of(Temp temp) const {
  const machine::RegisterClass of = program.class_of(temp);
  return 4 * (of.bank == Bank::vector ? gpu.width : of.size);
}

std::string print(const Draft& draft) {
  constexpr std::array<std::string_view, 5> kKindNames = {"", "constant", "order", "shuffle", "high_product"};
  constexpr std::array<std::string_view, 7> kConditionNames = {"", ".eq", ".ne", ".gt", ".ge", ".lt", ".le"};
  const Control& control = draft.control;
  const std::string flag = fmt::format("f{}.{}", control.flag / 2, control.flag % 2);
  std::string text = control.is_unmasked ? "(W) " : "";
  if (draft.reads_flag()) text += fmt::format("({}{}) ", control.is_inverted ? "~" : "", flag);
  text += draft.kind == Draft::Kind::native ? name_of(draft.opcode) : kKindNames[static_cast<size_t>(draft.kind)];
  if (draft.function != 0) text += fmt::format(".{}", draft.function);
  text += fmt::format("{}{}{} ({}|M{}) {}", control.saturates ? ".sat" : "",
                      kConditionNames.at(static_cast<size_t>(control.condition)), draft.writes_flag() ? "." + flag : "",
                      control.size, control.first_channel, text_of(draft.result));
  for (size_t i = 0; i < draft.source_count(); ++i) text += " " + text_of(draft.sources[i]);
  return text;
}

std::string print(const Selected& selected) {
  if (!selected.bundles.empty()) {
    return print(selected.program, [&](const machine::Instruction& bundle) {
      return fmt::format("{{{}}}", text_of(selected.bundles[bundle.detail], "; "));
    });
  }
  std::string text;
  for (size_t index = 0; index < selected.blocks.size(); ++index) {
    const machine::Block& block = selected.program.blocks[index];
    text += fmt::format("block {}: from {}\n", index, block.edges.vector.predecessors);
    for (const machine::Instruction& phi : block.phis) {
      text += fmt::format("  phi {}", place_of(selected.view_of(phi.result().temp())));
      for (const machine::Operand& source : phi.sources)
        text += " " + text_of(source.is_temp() ? selected.view_of(source.temp()) : View::immediate(source.bits));
      text += '\n';
    }
    for (const Draft& draft : selected.blocks[index].drafts) text += fmt::format("  {}\n", print(draft));
  }
  return text;
}

}  // namespace lanewise::xe
