// SPIRV-Cross is given the program's own module, and not one that Lanewise wrote. So the excerpt keeps the module's
// functions and whatever names it has, and no optimisation can have moved or removed the instruction that is to blame.

#include "tools/excerpt.h"

#include <fmt/format.h>

#include <spirv_cross/spirv_glsl.hpp>

#include "support/isolation.h"
#include "support/text.h"

namespace lanewise::sanitizer {
namespace {

using spirv_cross::SPIRBlock;

constexpr size_t kLinesBefore = 4;
constexpr size_t kLinesAfter = 2;
constexpr std::chrono::seconds kMostTime{5};

// Writes a module as GLSL, and notes the line at which one of its instructions lands.
class Decompiler final : public spirv_cross::CompilerGLSL {
 public:
  Decompiler(std::span<const uint32_t> spirv, const std::string& entry_point, const Place& place)
      : CompilerGLSL(spirv.data(), spirv.size()), wanted_((place.byte / sizeof(uint32_t)) + 1) {
    options.version = 450;
    options.vulkan_semantics = true;
    for (const spirv_cross::EntryPoint& each : get_entry_points_and_stages()) {
      if (each.name == entry_point) set_entry_point(each.name, each.execution_model);
    }
    // SPIRV-Cross does not keep a block's terminator as an instruction, so the one before it stands in.
    ir.for_each_typed_id<SPIRBlock>([&](uint32_t, const SPIRBlock& block) {
      for (const spirv_cross::Instruction& it : block.ops) {
        if (it.offset <= wanted_) nearest_ = std::max<size_t>(nearest_, it.offset);
      }
    });
    // A result gets a statement of its own, since it would otherwise become part of a later and longer one.
    const bool has_result = wanted_ + 1 < spirv.size() && spirv[wanted_ + 1] == place.id;
    if (nearest_ == wanted_ && has_result) forced_temporaries.insert(place.id);
  }

  // Lines are counted from 0. Returns nothing if the instruction is not in the text that compile() returned.
  std::optional<size_t> line() const { return line_; }

 protected:
  void emit_instruction(const spirv_cross::Instruction& it) override {
    if (it.offset != nearest_) {
      emit(it);
      return;
    }
    const size_t before = lines_so_far();
    emit(it);
    const size_t after = lines_so_far();
    line_ = nearest_ == wanted_ && after > before ? after - 1 : after;
  }

 private:
  size_t lines_so_far() const { return std::ranges::count(buffer.str(), '\n'); }

  // Older releases of SPIRV-Cross lack the integer dot products, which are common in compute shaders.
  void emit(const spirv_cross::Instruction& it) {
    const uint32_t* operands = stream(it);
    if (it.op >= spv::OpSDot && it.op <= spv::OpSUDot) {
      emit_binary_func_op(operands[0], operands[1], operands[2], operands[3], "dotEXT");
    } else if (it.op >= spv::OpSDotAccSat && it.op <= spv::OpSUDotAccSat) {
      emit_trinary_func_op(operands[0], operands[1], operands[2], operands[3], operands[4], "dotAccSatEXT");
    } else {
      CompilerGLSL::emit_instruction(it);
    }
  }

  // These two are the offsets of instructions' first operands, in words, which is how SPIRV-Cross identifies them.
  size_t wanted_;
  size_t nearest_ = 0;
  std::optional<size_t> line_;
};

size_t indent_of(std::string_view line) { return line.find_first_not_of(' '); }

// SPIRV-Cross puts each brace on a line of its own, and only a function's heading and braces are not indented.
std::string lines_around(std::span<const std::string_view> lines, size_t marked) {
  if (marked >= lines.size()) return {};
  size_t first = marked;
  while (first > 0 && marked - first < kLinesBefore && indent_of(lines[first - 1]) != 0) --first;
  size_t end = marked + 1;
  while (end < lines.size() && end - marked <= kLinesAfter && indent_of(lines[end]) != 0) ++end;
  size_t heading = first;
  while (heading > 0 && lines[heading] != "{") --heading;

  const std::span shown = lines.subspan(first, end - first);
  const size_t indent = std::ranges::min(shown | std::views::transform(indent_of));
  std::string text = heading > 0 ? fmt::format("  | {}\n", lines[heading - 1]) : "";
  if (first > heading + 1) text += "  |   ...\n";
  for (size_t i = first; i < end; ++i) {
    const std::string_view line = lines[i].substr(std::min(indent, lines[i].size()));
    text += fmt::format("{} |   {}\n", i == marked ? '>' : ' ', line);
  }
  text.pop_back();
  return text;
}

}  // namespace

std::vector<std::string> excerpt_of(std::span<const uint32_t> spirv, const std::string& entry_point,
                                    const Place& place) {
  // SPIRV-Cross expects a valid module, which nothing has made sure of. So it runs in a copy of the process, where a
  // crash costs only the excerpt.
  const auto decompile = [&](Isolation& isolation) {
    isolation.allow(kMostTime, "decompiling");
    Decompiler decompiler(spirv, entry_point, place);
    const std::string glsl = decompiler.compile();
    const std::optional<size_t> line = decompiler.line();
    return line ? lines_around(split(glsl, '\n'), *line) : std::string();
  };
  try {
    std::mutex unshared;
    const std::string text = Isolation::run(place.file, unshared, decompile);
    const std::vector<std::string_view> lines = split(text, '\n');
    return {lines.begin(), lines.end()};
  } catch (const std::exception&) {
    return {};
  }
}

}  // namespace lanewise::sanitizer
