// Runs the files in tests/passes. Each is named after its pass, and holds cases:
//
//   ; case: what it shows
//   instructions
//   ; expect:          or   ; unchanged
//   instructions
//
// The instructions go into the function below; lines before the first case go before that function. Dead code is
// removed before the comparison, and the interpreter must give the same results before and after the pass.

#include <regex>

#include "compiler/harness.h"
#include "ir/text.h"
#include "support/files.h"

namespace lanewise::test {
namespace {

constexpr std::string_view kFrame = R"(stage compute 16 1 1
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

const Target kTarget{.subgroup_size = 8, .bounds_checks = BoundsChecks::silent, .piece_size = 4};

// Only the entry point is compared.
std::string entry_text(Module& module, const Pass& pass) {
  if (pass.name != pass::remove_dead_code.name) remove_dead_code(module, kTarget);
  const std::string text = print_module(module);
  return text.substr(text.rfind("function \"main\""));
}

void check(const Pass& pass, const std::string& prelude, const std::string& before, const std::string& after) {
  const Launch launch{{random_words(1, 128)}, kTarget.subgroup_size};
  Module module = parse_module(fmt::format(kFrame, prelude, before), "before");
  const std::vector<uint32_t> results = run(module, interpreter(), launch).values();
  run_passes(module, {&pass, 1}, kTarget, {.validate = true});
  EXPECT_EQ(run(module, interpreter(), launch).values(), results);
  Module expected = parse_module(fmt::format(kFrame, prelude, after), "after");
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

// Too long for a file.
TEST(NumberValues, HoldsAValueOnlyWhileItIsOftenWanted) {
  const auto products_left = [](uint32_t stores_between) {
    std::string body;
    for (uint32_t use = 0; use < 4; ++use) {
      body += fmt::format("%x{0}: i32 = imul %a, %b\nstore.buffer %p, %o, %x{0}\n", use);
      for (uint32_t i = 0; i < stores_between; ++i) body += "store.buffer %p, %o, %a\n";
    }
    Module module = parse_module(fmt::format(kFrame, "", body), "long");
    number_values(module, kTarget);
    return std::ranges::count(module.entry(), Op::imul, &Instruction::op);
  };
  EXPECT_EQ(products_left(3000), 1);
  EXPECT_EQ(products_left(5000), 4);
}

}  // namespace
}  // namespace lanewise::test
