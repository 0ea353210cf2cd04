// Runs the files in tests/passes. Each is named after its pass, and holds cases:
//
//   ; case: what it shows
//   instructions
//   ; expect:          or   ; unchanged
//   instructions
//
// The instructions go into the function below, and declarations go before it, unless a case has a "main" of its own.
// Lines above the first case go before every case. Dead code is removed before the comparison. If the module can run on
// one buffer alone, the interpreter must give the same results before and after the pass.

#include <regex>
#include <sstream>

#include "compiler/harness.h"
#include "ir/builder.h"
#include "ir/text.h"
#include "support/files.h"

namespace lanewise::test {
namespace {

constexpr std::string_view kFrame = R"({}
resource "data" set 0 binding 0 count 1
{}
function "main" () {{
  %p: ptr = buffer #0 0
  %i: i32 = local_index
  %o: i32 = shl %i, 4
  %a: i32, %b: i32 = load.buffer %p, %o
  %c: i1 = ult %a, %b
  {}
  return
}}
)";

const Target kTarget{.subgroup_size = 8,
                     .bounds_checks = BoundsChecks::silent,
                     .piece_size = 4,
                     .merged_invocations = 8,
                     .has_atomic = [](const Attributes&, Type type) { return !is_float(type); },
                     .dot_products = {Op::sudot4}};

Module in_frame(const std::string& text, const std::string& prelude = "") {
  if (text.find("function \"main\"") != std::string::npos) return parse_module(prelude + '\n' + text, "case");
  static const std::regex kDeclaration(R"((variable @|(resource|input|output|message) ").*)");
  std::string stage = "stage compute 16 1 1";
  std::string declarations = prelude + '\n';
  std::string instructions;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("stage ")) {
      stage = line;
    } else {
      (std::regex_match(line, kDeclaration) ? declarations : instructions) += line + '\n';
    }
  }
  return parse_module(fmt::format(kFrame, stage, declarations, instructions), "case");
}

std::optional<std::vector<uint32_t>> results_of(const Module& module) {
  const Interface& interface = module.interface;
  if (interface.is_graphics() || interface.resources.size() > 1 || !interface.messages.empty()) return std::nullopt;
  return run(module, interpreter(), {{random_words(1, 128)}, kTarget.subgroup_size}).values();
}

// Only the entry point is compared.
std::string entry_text(Module& module, const Pass& pass) {
  if (pass.name != pass::remove_dead_code.name) remove_dead_code(module, kTarget);
  const std::string text = print_module(module);
  return text.substr(text.rfind("function \"main\""));
}

void check(const Pass& pass, const std::string& prelude, const std::string& before, const std::string& after) {
  Module module = in_frame(before, prelude);
  const std::optional<std::vector<uint32_t>> results = results_of(module);
  run_passes(module, {pass}, kTarget, {.validate = true});
  EXPECT_EQ(results_of(module), results);
  Module expected = in_frame(after, prelude);
  EXPECT_EQ(entry_text(module, pass), entry_text(expected, pass));
}

std::vector<std::string> split_at(const std::string& text, const char* separator) {
  const std::regex pattern(separator);
  return {std::sregex_token_iterator(text.begin(), text.end(), pattern, -1), {}};
}

std::vector<std::string> pass_names() {
  std::vector<std::string> names;
  for (const auto& file : std::filesystem::directory_iterator(LANEWISE_TESTS "/passes"))
    names.push_back(file.path().stem());
  return names;
}

class Passes : public testing::TestWithParam<std::string> {};

TEST_P(Passes, DoWhatTheirFilesSay) {
  const std::vector<std::string> cases =
      split_at("\n" + read_file(LANEWISE_TESTS "/passes/" + GetParam() + ".lw"), "\n; case");
  ASSERT_GT(cases.size(), 1);
  for (const std::string& text : std::span(cases).subspan(1)) {
    SCOPED_TRACE(text.substr(0, text.find('\n')));
    const std::vector<std::string> parts = split_at(";" + text, "; expect:");
    ASSERT_TRUE(parts.size() == 2 || text.find("; unchanged") != std::string::npos);
    check(pass_named(GetParam()), cases[0], parts.front(), parts.back());
  }
}

INSTANTIATE_TEST_SUITE_P(Text, Passes, testing::ValuesIn(pass_names()), [](const auto& about) { return about.param; });

// The text form cannot hold this pass's input, in which a value is used outside its scope.
TEST(RepairScopes, CarriesAValueOutOfItsRegionInAVariable) {
  Module module = in_frame("");
  Builder out("main", {}, {});
  out.begin_block();
  const Value inner = out.emit(Op::local_index);
  out.emit_yield();
  out.end();
  out.store(out.emit(Op::buffer, {out.i32(0)}), out.i32(0), {&inner, 1}, {});
  out.emit_yield();
  module.functions.back() = out.finish();
  run_passes(module, {pass::repair_scopes}, kTarget, {.validate = true});
  Module expected = in_frame(R"(variable @0 "" local 4
    block {
      %inner: i32 = local_index
      store.private @0, 0, %inner
      yield
    }
    %data: ptr = buffer #0 0
    %carried: i32 = load.private @0, 0
    store.buffer %data, 0, %carried)");
  EXPECT_EQ(entry_text(module, pass::repair_scopes), entry_text(expected, pass::repair_scopes));
}

// This case is generated here, because it would be too long for a file in tests/passes.
TEST(NumberValues, HoldsAValueOnlyWhileItIsOftenWanted) {
  const auto products_left = [](uint32_t stores_between) {
    std::string body;
    for (uint32_t use = 0; use < 4; ++use) {
      body += fmt::format("%x{0}: i32 = imul %a, %b\nstore.buffer %p, %o, %x{0}\n", use);
      for (uint32_t i = 0; i < stores_between; ++i) body += "store.buffer %p, %o, %a\n";
    }
    Module module = in_frame(body);
    number_values(module, kTarget);
    return std::ranges::count(module.entry(), Op::imul, &Instruction::op);
  };
  EXPECT_EQ(products_left(3000), 1);
  EXPECT_EQ(products_left(5000), 4);
}

}  // namespace
}  // namespace lanewise::test
