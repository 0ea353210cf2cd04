#include "spirv/read/extended/library.h"

#include <mutex>

#include "passes/pipeline.h"
#include "spirv/read/functions.h"
#include "spirv/read/instructions/memory.h"
#include "support/files.h"
#include "support/own_files.h"

namespace lanewise::spirv {
namespace {

constexpr const char* kFileName = "libclc.spv";

// Names one of libclc's functions, together with the types that it is called on.
struct Overload {
  std::string_view name;
  std::vector<Type> parameters;
  std::optional<Type> second_result;

  std::string mangled() const {
    const auto letter = [](Type type) { return type == Type::f32 ? 'f' : (type == Type::f64 ? 'd' : 'i'); };
    std::string text = fmt::format("_Z{}{}", name.size(), name);
    for (const Type type : parameters) text += letter(type);
    return second_result ? text + 'P' + letter(*second_result) : text;
  }
};

// Emits a plain call to one of libclc's exports. Only code that is being read from libclc itself can use this.
Leaves call_export(Translator& translator, const Overload& overload, Leaves arguments) {
  Context& context = translator.context;
  const auto found = context.workspace.exports.find(overload.mangled());
  if (found == context.workspace.exports.end()) fail("{} is not defined on these types", overload.name);
  const uint32_t function = translate_function(context, found->second.id);
  if (!overload.second_result) return translator.call(Op::call, function, arguments);
  const Pointer second = add_local(translator, scalar_type(*overload.second_result));
  arguments.push_back(value_of(translator, second)[0]);
  const Expr first = translator.call(Op::call, function, arguments)[0];
  return {first, load(translator, second)[0]};
}

// Holds libclc's SPIR-V module, and the functions that have been translated from it so far.
class Library {
 public:
  Library()
      : binary_(std::as_bytes(std::span<const char>(read_file(private_folder() / kFileName)))), context_(workspace_) {
    read_module(binary_, context_);
  }

  // Returns an IR module that holds just this overload, which is compiled on first use. The function takes and returns
  // only numbers, never pointers.
  const Module& find(const Overload& overload) {
    const std::scoped_lock lock(mutex_);
    const auto found = modules_.find(overload.mangled());
    return found != modules_.end() ? found->second
                                   : modules_.emplace(overload.mangled(), compile(overload)).first->second;
  }

 private:
  Module compile(const Overload& overload) {
    workspace_.progress = {.forbids_contraction = true};
    Module& module = workspace_.shader.module = {.name = kFileName, .interface = {.stage = Stage::kernel}};
    std::vector<Type> results = {overload.parameters[0]};
    if (overload.second_result) results.push_back(*overload.second_result);
    Builder out(std::string(overload.name), overload.parameters, results);
    Translator translator(context_, out);
    out.emit_yield(values_of(call_export(translator, overload, exprs_of(out, out.function().root().parameters))));
    module.functions.push_back(out.finish());
    repair_scopes(module, {});
    optimize(module, {});
    run_passes(module, {pass::simplify_regions, pass::convert_ifs, pass::number_values, pass::remove_dead_code}, {});
    return std::move(module);
  }

  Binary binary_;
  Workspace workspace_{.is_library = true};
  Context context_;
  std::mutex mutex_;
  std::map<std::string, Module> modules_;
};

// The library is never destroyed, because a host may compile on one thread while it exits on another.
Library& library() {
  static auto* const instance = new Library;
  return *instance;
}

}  // namespace

Leaves call_library(Translator& translator, std::string_view name, Leaves arguments,
                    std::optional<Type> second_result) {
  const Type declared = arguments.at(0).type();
  const auto widened = [](Type type) { return type == Type::f16 ? Type::f32 : type; };
  Overload overload{name};
  for (Expr& argument : arguments) {
    argument = argument.convert(Op::fconvert, widened(argument.type()));
    if (!is_float(declared) || (argument.type() != widened(declared) && argument.type() != Type::i32))
      fail("its operands have the wrong types");
    overload.parameters.push_back(argument.type());
  }
  if (second_result) overload.second_result = widened(*second_result);
  Context& context = translator.context;
  if (context.workspace.is_library) return call_export(translator, overload, arguments);

  const Module& function = library().find(overload);
  const uint32_t index = context.index_of(&function, [&] { return context.shader.module.import(function); });
  Leaves results = translator.call(Op::call_pure, index, arguments);
  results[0] = results[0].convert(Op::fconvert, declared);
  if (second_result) results[1] = results[1].convert(Op::fconvert, *second_result);
  return results;
}

}  // namespace lanewise::spirv
