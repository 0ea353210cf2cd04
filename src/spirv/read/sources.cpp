#include "spirv/read/sources.h"

#include <fmt/format.h>

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>
#include <fstream>
#include <sstream>

#include "spirv/read/binary.h"
#include "spirv/read/inlined_calls.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"
#include "support/tokens.h"

namespace lanewise {
namespace {

using enum spv::Op;

constexpr uintmax_t kLargestSource = 64 << 20;

std::string text_in(std::span<const uint32_t> words) {
  const std::string_view bytes(reinterpret_cast<const char*>(words.data()), words.size_bytes());
  return std::string(bytes.substr(0, bytes.find('\0')));
}

uint32_t id_of(spv::Op op, std::span<const uint32_t> operands) {
  bool has_result = false;
  bool has_type = false;
  spv::HasResultAndType(op, &has_result, &has_type);
  const size_t place = has_type ? 1 : 0;
  const bool has_subject = op == OpStore || op == OpImageWrite || op == OpAtomicStore || op == OpBranchConditional;
  return (has_result || has_subject) && place < operands.size() ? operands[place] : 0;
}

// clang puts a kernel's body in a function with this before its name, which the kernel itself only calls.
constexpr std::string_view kKernelBody = "__clang_ocl_kern_imp_";

// glslang ends a function's name with the types of its parameters, as in `load(u1;vf4;`.
std::string plain_name(std::string_view function) {
  if (function.starts_with(kKernelBody)) function.remove_prefix(kKernelBody.size());
  return std::string(function.substr(0, function.find('(')));
}

// Removes the lines that glslang puts in front of the source text that it embeds in a module.
std::string without_preamble(const std::string& text) {
  constexpr std::string_view kEnd = "#line 1\n";
  const size_t end = text.starts_with("// OpModuleProcessed") ? text.find(kEnd) : std::string::npos;
  return end != std::string::npos ? text.substr(end + kEnd.size()) : text;
}

// Puts each line at the number that the `#line` directives give it, and leaves out the lines that they assign to
// another file.
std::vector<std::string> renumbered(std::span<const std::string> lines, const std::string& file) {
  constexpr std::string_view kDirective = "#line ";
  constexpr uint32_t kLastLine = 1 << 20;
  std::vector<std::string> placed;
  uint64_t number = 1;
  bool is_ours = true;
  for (const std::string& line : lines) {
    const std::vector<Token> operands =
        trim(line).starts_with(kDirective) ? tokenize(trim(line).substr(kDirective.size())) : std::vector<Token>();
    if (const auto next = operands.empty() ? std::nullopt : parse_number<uint32_t>(operands[0].text)) {
      number = *next;
      if (operands.size() > 1 && operands[1].text.starts_with('"')) is_ours = operands[1] == '"' + file + '"';
      continue;
    }
    if (is_ours && number != 0 && number <= kLastLine) {
      placed.resize(std::max<size_t>(placed.size(), number));
      placed[number - 1] = line;
    }
    ++number;
  }
  return placed;
}

}  // namespace

std::string Place::label() const {
  if (line != 0) return fmt::format("{}:{}", file, line);
  if (id != 0) return fmt::format("{}: %{}", file, id);
  return byte != 0 ? fmt::format("{}: byte {}", file, byte) : file;
}

void Sources::add_spirv(std::span<const std::byte> module) {
  try {
    binary_ = std::make_shared<const spirv::Binary>(module);
  } catch (const InputError&) {
    return;  // The reader reports a damaged module, and a file in another language has nothing to note.
  }
  std::map<uint32_t, std::string> strings;
  std::string file;
  uint32_t debug_set = 0;
  for (const auto& [op, operands, offset] : binary_->instructions()) {
    if (op == OpString && operands.size() > 1) strings[operands[0]] = text_in(operands.subspan(1));
    if (op == OpSource && operands.size() > 3)
      texts_[file = strings[operands[2]]] = without_preamble(text_in(operands.subspan(3)));
    if (op == OpSourceContinued) texts_[file] += text_in(operands);
    if (op == OpExtInstImport && operands.size() > 1 &&
        text_in(operands.subspan(1)).starts_with("NonSemantic.Shader.DebugInfo"))
      debug_set = operands[0];
    if (op == OpExtInst && operands.size() > 5 && operands[2] == debug_set &&
        operands[3] == NonSemanticShaderDebugInfo100DebugSource)
      texts_[strings[operands[4]]] = without_preamble(strings[operands[5]]);
  }
}

std::vector<std::string> Sources::lines_of(const std::string& file) const {
  std::error_code error;
  const bool is_on_disk =
      std::filesystem::is_regular_file(file, error) && std::filesystem::file_size(file, error) <= kLargestSource;
  std::stringstream text;
  if (texts_.contains(file)) {
    text << texts_.at(file);
  } else if (is_on_disk) {
    text << std::ifstream(file).rdbuf();
  }
  std::vector<std::string> lines;
  for (std::string line; std::getline(text, line);) {
    if (line.ends_with('\r')) line.pop_back();
    lines.emplace_back(without_byte_order_mark(line));
  }
  return renumbered(lines, file);
}

std::span<const uint32_t> Sources::spirv() const { return binary_ ? binary_->words() : std::span<const uint32_t>(); }

Place Sources::place_at(const std::string& file, uint32_t line) const {
  const std::vector<std::string> lines = lines_of(file);
  return {file, line, line <= lines.size() ? lines[line - 1] : ""};
}

Place Sources::place_of(const Module& module, const Location& location) const {
  if (location.line != 0) return place_at(module.files[location.file], location.line);
  Place place{.file = module.name, .byte = location.offset};
  if (!binary_) return place;
  const std::span<const spirv::Words> all = binary_->instructions();
  const auto found = std::ranges::lower_bound(all, location.offset, {}, &spirv::Words::offset);
  if (found != all.end() && found->offset == location.offset) place.id = id_of(found->op, found->operands);
  return place;
}

std::vector<Caller> Sources::calls_to(const Module& module, Location location) const {
  std::vector<Caller> calls;
  while (true) {
    // An optimiser may have inlined some calls before Lanewise saw the module.
    if (binary_ && location.line != 0) {
      for (const spirv::InlinedCall& call : spirv::inlined_calls_at(*binary_, location.offset))
        calls.push_back({call.callee, place_at(call.file, call.line)});
    }
    if (location.inlined_at == 0) return calls;
    const DebugInfo::Call& call = module.debug.calls[location.inlined_at - 1];
    location = call.location;
    const std::string callee = plain_name(call.callee);
    // A wrapper that a compiler put around the entry point is not a call that the user wrote.
    if (location.line != 0 && callee != module.debug.entry_point) calls.push_back({callee, place_of(module, location)});
  }
}

}  // namespace lanewise
