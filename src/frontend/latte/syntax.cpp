#include "frontend/latte/syntax.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "frontend/latte/data_formats.h"

namespace lanewise::latte {
namespace {

template <class Enum, size_t kCount>
std::string_view pick(Enum choice, const std::array<const char*, kCount>& names) {
  return names.at(static_cast<size_t>(choice));
}

std::string_view when(bool condition, std::string_view text) { return condition ? text : ""; }

std::string property(std::string_view name, const auto& value) {
  return value != 0 ? fmt::format(" {}({})", name, value) : "";
}

std::string_view text_of(Index index) {
  return pick(index, std::array{"[AR.x]", "[AR.y]", "[AR.z]", "[AR.w]", "[AL]", ""});
}

std::string text_of(const Gpr& gpr) { return fmt::format("R{}{}", gpr.number, text_of(gpr.index)); }

std::string text_of(std::span<const Selector> swizzle) {
  std::string text = ".";
  for (const Selector selector : swizzle) text += std::string_view("xyzw01?_")[static_cast<size_t>(selector)];
  return text;
}

std::string constant_text(uint32_t bits) {
  const auto number = std::bit_cast<float>(bits);
  return bits == 1 || bits == ~0U ? fmt::to_string(static_cast<int32_t>(bits)) : fmt::format("{:#}f", number);
}

std::string place_of(const Source& source, uint32_t group, std::span<const Window> windows) {
  const int64_t previous = int64_t{group} - 1;
  const std::string tail = fmt::format("{}.{}", text_of(source.index), kSlotNames[source.channel]);
  switch (source.file) {
    case Source::File::gpr: return fmt::format("R{}{}", source.number, tail);
    case Source::File::uniform: return fmt::format("C{}{}", source.number, tail);
    case Source::File::constant: return constant_text(source.number);
    case Source::File::literal:
      return fmt::format("(0x{:08X}, {})", source.number, std::bit_cast<float>(source.number));
    case Source::File::previous_vector: return fmt::format("PV{}{}", previous, tail);
    case Source::File::previous_scalar: return fmt::format("PS{}", previous);
    case Source::File::window: break;
  }
  if (windows.empty()) return fmt::format("KC{}[{}]{}", source.window, source.number, tail);
  const Window& window = windows[source.window];
  return fmt::format("CB{}[{}{}]{}", window.block, when(window.mode == Window::Mode::by_loop_index, "AL+"),
                     window.first + source.number, tail);
}

std::string result_of(const Alu& alu) {
  return alu.writes ? fmt::format("{}.{}", text_of(alu.result), kSlotNames[alu.channel]) : "____";
}

std::string_view scale_of(const Alu& alu) { return pick(alu.scale, std::array{"", "*2", "*4", "/2"}); }

std::string flags_of(const Alu& alu) {
  return fmt::format("{}{}{}{}", when(alu.clamps, " CLAMP"),
                     pick(alu.predicate, std::array{"", "", " PRED_SEL_ZERO", " PRED_SEL_ONE"}),
                     when(alu.updates_mask, " UPDATE_EXEC_MASK"), when(alu.updates_predicate, " UPDATE_PRED"));
}

std::string_view bank_swizzle_of(const Alu& alu) {
  constexpr std::array<const char*, 8> kOfVector = {"",         " VEC_021", " VEC_120", " VEC_102",
                                                    " VEC_201", " VEC_210", "",         ""};
  constexpr std::array<const char*, 8> kOfScalar = {"", " SCL_122", " SCL_212", " SCL_221", "", "", "", ""};
  return pick(alu.bank_swizzle, alu.slot == kTranscendentalSlot ? kOfScalar : kOfVector);
}

std::string text_of(const DataFormat& format) {
  const DataLayout* layout = find_layout(format.layout);
  return fmt::format(
      " FORMAT({} {} {}{}){}", layout != nullptr ? std::string(layout->name) : fmt::to_string(format.layout),
      pick(format.number, std::array{"NORM", "INT", "SCALED"}), format.is_signed ? "SIGNED" : "UNSIGNED",
      when(format.avoids_zero, " NO_ZERO"),
      pick(format.swap, std::array{"", " ENDIAN_SWAP(8IN16)", " ENDIAN_SWAP(8IN32)", " ENDIAN_SWAP(8IN64)"}));
}

std::string texture_operands(const Fetch& fetch) {
  std::string text = fmt::format("{}, t{}, s{}{}", text_of(fetch.source_swizzle), fetch.resource, fetch.sampler,
                                 property("LOD", fetch.bias));
  std::string in_texels;
  for (size_t i = 0; i < kChannels; ++i)
    in_texels += when(!fetch.is_normalized[i], std::string_view("XYZW").substr(i, 1));
  if (!in_texels.empty()) text += fmt::format(" DENORM({})", in_texels);
  for (size_t i = 0; i < fetch.half_texels.size(); ++i)
    text += property(fmt::format("{}OFFSET", "XYZ"[i]), fetch.half_texels[i] / 2.0);
  return text;
}

std::string vertex_operands(const Fetch& fetch) {
  return fmt::format("{}, b{}{}{} {}({}){}{}", text_of(std::span(fetch.source_swizzle).first(1)), fetch.resource,
                     pick(fetch.rate, std::array{"", " FETCH_TYPE(INSTANCE_DATA)", " FETCH_TYPE(NO_INDEX_OFFSET)"}),
                     fetch.format ? text_of(*fetch.format) : "", fetch.is_mega ? "MEGA" : "MINI", fetch.mega_bytes,
                     property("OFFSET", fetch.start), when(!fetch.has_stride, " CONST_BUF_NO_STRIDE"));
}

std::string memory_operands(const Fetch& fetch) {
  return fmt::format("{}{}{}{}{}", text_of(fetch.source_swizzle), when(fetch.is_indexed, " INDEXED"),
                     property("ARRAY_BASE", fetch.start), property("ARRAY_SIZE", fetch.array_size),
                     property("BURSTCNT", fetch.burst - 1));
}

std::string windows_of(const ControlFlow& clause) {
  std::string text;
  for (size_t i = 0; i < clause.windows.size(); ++i) {
    const auto& [mode, block, first] = clause.windows[i];
    if (mode == Window::Mode::unused) continue;
    const uint32_t last = first + ((mode == Window::Mode::one_line ? 1 : 2) * Window::kLine) - 1;
    text += fmt::format(" KCACHE{0}(CB{1}:{2}{3}-{2}{4})", i, block, when(mode == Window::Mode::by_loop_index, "AL+"),
                        first, last);
  }
  return text;
}

}  // namespace

std::string format_operation(std::span<const Alu> slots, uint32_t group, std::span<const Window> windows) {
  const Alu& first = slots.front();
  const auto each = [&](const auto& text) {
    std::vector<std::string> parts;
    for (const Alu& alu : slots) parts.push_back(text(alu));
    return slots.size() == 1 ? parts[0] : fmt::format("({})", fmt::join(parts, ", "));
  };
  // The four slots of a reduction may have different modifiers. They are printed once if they all agree, and otherwise
  // with each slot's result.
  const bool is_alike = std::ranges::all_of(
      slots, [&](const Alu& it) { return it.scale == first.scale && flags_of(it) == flags_of(first); });
  std::string text = fmt::format("{}: {:<14} ", slots.size() == 1 ? kSlotNames[first.slot] : 'v',
                                 name_of(first.opcode) + std::string(when(is_alike, scale_of(first))));
  text += each([&](const Alu& it) {
    return is_alike ? result_of(it) : result_of(it) + std::string(scale_of(it)) + flags_of(it);
  });
  for (size_t i = 0; i < first.sources().size(); ++i) {
    text += ", " + each([&](const Alu& it) {
              const Source& source = it.operands[i];
              return fmt::format("{0}{1}{2}{1}", when(source.is_negated, "-"), when(source.is_absolute, "|"),
                                 place_of(source, group, windows));
            });
  }
  if (is_alike) text += flags_of(first);
  return windows.empty() ? text + std::string(bank_swizzle_of(first)) : text;
}

std::string format_fetch(const Fetch& fetch) {
  const Family family = info(fetch.opcode).family;
  const std::string result =
      fetch.opcode == Opcode::vtx_semantic ? fmt::format("SEM[{}]", fetch.semantic) : text_of(fetch.result);
  const auto operands =
      family == Family::texture ? texture_operands : (family == Family::vertex ? vertex_operands : memory_operands);
  return fmt::format("{:<17} {}{}, {}{}{}", name_of(fetch.opcode), result, text_of(fetch.result_swizzle),
                     text_of(fetch.source), operands(fetch), when(fetch.is_for_whole_quad, " WHOLE_QUAD"));
}

std::string format_transfer(const ControlFlow& it) {
  const Transfer& transfer = it.transfer;
  std::string target;
  std::string sizes;
  if (it.is_export()) {
    const bool is_position = transfer.target == Transfer::Target::position && transfer.base >= Transfer::kFirstPosition;
    target = fmt::format("{}{}", pick(transfer.target, std::array{"PIX", "POS", "PARAM"}),
                         transfer.base - (is_position ? Transfer::kFirstPosition : 0));
  } else {
    target = fmt::format("{}({}{})", transfer.reads ? "READ" : "WRITE", transfer.base,
                         transfer.index_gpr ? fmt::format(" + R{}", *transfer.index_gpr) : "");
    sizes = property("ARRAY_SIZE", transfer.array_size) + property("ELEM_SIZE", transfer.element_words - 1);
  }
  return fmt::format("{}: {}, {}{}{}{}", name_of(it.opcode), target, text_of(transfer.gpr), text_of(transfer.swizzle),
                     sizes, property("BURSTCNT", transfer.burst - 1));
}

std::string format_condition(const ControlFlow& it) {
  const bool is_counted = it.opcode == Opcode::loop_start || it.opcode == Opcode::loop_start_no_al;
  const bool has_constant = is_counted || it.condition >= ControlFlow::Condition::constant_is_true;
  return fmt::format("{}{}", pick(it.condition, std::array{"", " CND(FALSE)", " CND(BOOL)", " CND(NOT_BOOL)"}),
                     has_constant ? fmt::format(" CF_CONST({})", it.constant) : "");
}

std::string format_control_flow(const ControlFlow& it) {
  std::string text = name_of(it.opcode);
  if (info(it.opcode).family == Family::transfer) {
    text = format_transfer(it);
  } else if (it.count != 0) {
    text += fmt::format(": ADDR({}) CNT({}){}{}", it.address, it.count, windows_of(it), format_condition(it));
  } else {
    text += property("POP_CNT", it.pops) + property("ADDR", it.address) + format_condition(it);
  }
  return fmt::format("{}{}{}{}", text, when(!it.has_barrier, " NO_BARRIER"), when(it.is_for_whole_quad, " WHOLE_QUAD"),
                     when(it.is_for_valid_pixels, " VALID_PIX"));
}

}  // namespace lanewise::latte
