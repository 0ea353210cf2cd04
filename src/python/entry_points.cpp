// Defines the C functions that python/lanewise/_native.py calls through ctypes. They are private to the package, which
// always comes with the library of its own build.

#include "cli/checking/sarif.h"
#include "cli/compile.h"
#include "python/describe.h"
#include "python/program.h"
#include "runtime/driver_environment.h"
#include "support/float_mode.h"
#include "tools/journal.h"
#include "tools/load_settings.h"

namespace lanewise::python {

using Json = nlohmann::json;
using sanitizer::DispatchOutcome;

// Holds what a call gives back. Its first part is the message of an error, or is empty, and the results follow. The
// parts are bytes, because code and paths need not be UTF-8.
struct Reply {
  std::vector<std::string> parts = {""};

  void add(std::string bytes) { parts.push_back(std::move(bytes)); }
  void add_json(const Json& value) { add(value.dump(-1, ' ', false, Json::error_handler_t::replace)); }
};

namespace {

// Runs an action in the default floating-point mode, which the folding of constants relies on. The caller must pass the
// reply to lanewise_python_free_reply.
Reply* reply_from(const std::invocable<Reply&> auto& action) {
  const DefaultFloatMode mode;
  auto reply = std::make_unique<Reply>();
  try {
    action(*reply);
  } catch (const InternalError& error) {
    reply->parts = {fmt::format("internal error: {}", error.what())};
  } catch (const std::exception& error) {
    reply->parts = {error.what()};
  }
  return reply.release();
}

std::vector<LentArray> parse_arrays(const char* text) {
  std::vector<LentArray> arrays;
  for (const Json& it : Json::parse(text)) {
    cli::Array layout{.shape = it.at("shape").get<std::vector<uint64_t>>()};
    for (const ScalarType type : cli::kElementTypes) {
      if (cli::name_of(type) == it.at("element").get<std::string>()) layout.element = type;
    }
    const std::span memory(reinterpret_cast<std::byte*>(it.at("address").get<uintptr_t>()),
                           it.at("size").get<size_t>());
    arrays.push_back({it.at("name").get<std::string>(), layout, memory});
  }
  return arrays;
}

}  // namespace

extern "C" {

// Returns a part of the reply and sets its size, or returns null if there are no more.
const char* lanewise_python_part(const Reply* reply, size_t index, size_t* size) {
  if (index >= reply->parts.size()) return nullptr;
  *size = reply->parts[index].size();
  return reply->parts[index].data();
}

void lanewise_python_free_reply(Reply* reply) { delete reply; }

// Gives a description of the shader. The caller must pass `*made` to lanewise_python_free_program.
Reply* lanewise_python_load(const char* path, const char* contents, size_t size, const char* const* words,
                            Program** made) {
  return reply_from([&](Reply& reply) {
    Options options = parse_options(words);
    options.shader = path;
    options.contents.emplace(contents, size);
    auto program = std::make_unique<Program>(std::move(options));
    reply.add_json({{"workgroup_size", program->shader().module.interface.workgroup_size},
                    {"subgroup_size", program->subgroup_size()},
                    {"declarations", describe(program->shader())}});
    *made = program.release();
  });
}

void lanewise_python_free_program(Program* program) { delete program; }

// Gives the printed text, and the findings as SARIF if there are any.
Reply* lanewise_python_run(Program* program, const char* const* words, const char* arrays, StopFlag* stop) {
  return reply_from([&](Reply& reply) {
    const Outcome outcome = program->run(parse_options(words), parse_arrays(arrays), *stop);
    reply.add(outcome.printed);
    if (!outcome.report.findings.empty()) reply.add(cli::sarif_of(outcome.report));
  });
}

void lanewise_python_stop(StopFlag* stop) { stop->is_set = true; }

// Gives the code and its statistics.
Reply* lanewise_python_compile(const char* path, const char* contents, size_t size, const char* const* words) {
  return reply_from([&](Reply& reply) {
    const Options given = parse_options(words);
    cli::CompileOptions options{given};
    options.contents.emplace(contents, size);
    options.emit = given.emit;
    cli::Compiled compiled = cli::compile_one(path, options);
    compiled.statistics.erase("input");
    reply.add(compiled.code);
    reply.add(compiled.statistics.dump());
  });
}

// Gives `NAME=VALUE` for each variable to set, and `NAME` for each to unset.
Reply* lanewise_python_driver_environment() {
  return reply_from([&](Reply& reply) {
    for (const auto& [name, value] : driver_environment()) reply.add(value ? name + '=' + *value : name);
  });
}

// Gives the path of each loader that the package must load.
Reply* lanewise_python_supplied_loaders() {
  return reply_from([&](Reply& reply) {
    for (const std::filesystem::path& loader : supplied_loaders()) reply.add(loader.native());
  });
}

// Reads the LANEWISE_* variables as a driver would, and gives those settings that the package needs.
Reply* lanewise_python_settings() {
  return reply_from([&](Reply& reply) {
    const Settings settings = load_settings();
    reply.add_json({{"subgroup_size", settings.default_subgroup_size()},
                    {"is_strict", settings.sanitizer && settings.sanitizer->is_strict}});
  });
}

// Gives a journal's findings as SARIF, with the dispatches that could not be checked, and then whether any shader ran.
Reply* lanewise_python_read_journal(const char* path) {
  return reply_from([&](Reply& reply) {
    const sanitizer::Journal journal = sanitizer::Journal::read(path);
    cli::Report report{journal.findings};
    for (const DispatchOutcome& it : journal.comparisons) {
      if (it.verdict == DispatchOutcome::Verdict::failed)
        report.problems.push_back({cli::Problem::Kind::incomplete, it.text, it.file});
    }
    if (journal.is_incomplete)
      report.problems.push_back({cli::Problem::Kind::incomplete, "some findings could not be read back", path});
    reply.add(cli::sarif_of(report));
    reply.add_json(!journal.comparisons.empty());
  });
}

// Notes in this process's journal, if it has one, that a shader was checked. A child that runs `lanewise check` has a
// journal of its own, so the pytest plugin would not otherwise know.
Reply* lanewise_python_note_check() {
  return reply_from([](Reply&) {
    const sanitizer::Options options = Settings::from_environment().sanitizer.value_or(sanitizer::Options());
    if (!options.journal.empty()) append(options.journal, DispatchOutcome{DispatchOutcome::Verdict::checked});
  });
}

}  // extern "C"

}  // namespace lanewise::python
