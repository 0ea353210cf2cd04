// Chooses an entry point and translates it. This is also where errors get the place in the input that they name.

#include "spirv/read/reader.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <deque>

#include "ir/validate.h"
#include "passes/passes.h"
#include "spirv/common/stages.h"
#include "spirv/read/functions.h"

namespace lanewise::spirv {
namespace {

using Model = spv::ExecutionModel;
using Size = std::array<uint32_t, 3>;

// Refers to an OpEntryPoint and the module that holds it.
struct EntryPoint {
  Context* context;
  const Words* words;

  Model model() const { return words->as<Model>(0); }
  Id function() const { return (*words)[1]; }
  std::string name() const { return words->text(2); }
  bool has_mode(spv::ExecutionMode mode) const {
    const auto sets_it = [&](const Words* it) {
      return (*it)[0] == function() && it->as<spv::ExecutionMode>(1) == mode;
    };
    return std::ranges::any_of(context->modes, sets_it);
  }

  // Returns nothing if the execution model is not supported.
  std::optional<Stage> stage() const { return kExecutionModels.find(model()); }
  bool suits(std::optional<Stage> wanted) const {
    return !wanted || stage() == wanted || (wanted == Stage::compute && stage() == Stage::kernel);
  }
};

void apply_mode(Context& context, const Words& words, std::optional<Size>& size) {
  using enum spv::ExecutionMode;
  // These modes need no action: either what they ask for always holds, or they only make a promise.
  constexpr std::array kGranted = {SignedZeroInfNanPreserve,
                                   RoundingModeRTE,
                                   SubgroupUniformControlFlowKHR,
                                   MaximallyReconvergesKHR,
                                   QuadDerivativesKHR,
                                   RequireFullQuadsKHR,
                                   OriginUpperLeft,
                                   DepthReplacing,
                                   DepthGreater,
                                   DepthLess,
                                   DepthUnchanged};
  const auto mode = words.as<spv::ExecutionMode>(1);
  if (mode == LocalSize) {
    size = {words[2], words[3], words[4]};
  } else if (mode == LocalSizeId) {
    size = {context.number(words[2]), context.number(words[3]), context.number(words[4])};
  } else if (mode == EarlyFragmentTests && context.options.has_pipeline) {
    context.shader.reflection.tests_early = true;
  } else if (mode == DenormPreserve) {
    if (words[2] == 32) fail("subnormals of 32 bits are not kept by exp and log");
  } else if (std::ranges::find(kGranted, mode) == kGranted.end()) {
    fail("the execution mode {} is not supported", name_of(mode));
  }
}

Size workgroup_size_of(const EntryPoint& shader) {
  Context& context = *shader.context;
  std::optional<Size> size;
  for (const Words* mode : context.modes) {
    context.current = mode;
    if ((*mode)[0] == shader.function()) apply_mode(context, *mode, size);
  }
  context.current = shader.words;
  if (shader.model() != Model::GLCompute) return {1, 1, 1};
  if (context.size_built_in) return *context.size_built_in;
  if (!size) fail("it has no workgroup size");
  return *size;
}

void check_supported(const EntryPoint& entry_point) {
  Context& context = *entry_point.context;
  context.current = entry_point.words;
  if (!entry_point.stage())
    fail("'{}' is a {} shader, and that stage is not supported", entry_point.name(), name_of(entry_point.model()));
  if (const std::optional<Stage> wanted = context.options.stage; wanted && !entry_point.suits(wanted)) {
    fail("'{}' is a {} shader, where a {} shader is needed", entry_point.name(), name_of(entry_point.model()),
         name_of(*wanted));
  }
  if (context.is_kernel != (entry_point.model() == Model::Kernel))
    fail("its model and the module's addressing disagree");
  if (context.find<FunctionBody>(entry_point.function()) == nullptr) {
    fail("its function, id {}, is missing; the module may be truncated", entry_point.function());
  }
}

}  // namespace

// Holds the modules of a program and all that has been read from them.
struct Program::State {
  Workspace workspace;
  std::deque<Binary> binaries;
  std::deque<Context> contexts;
  std::vector<EntryPoint> entry_points;
  Reflection declared;

  auto with_place_of_errors(const std::invocable auto& action) {
    try {
      return action();
    } catch (const InputError& error) {
      const Words* words = workspace.current;
      const Location& line = workspace.progress.line;
      const Module& module = workspace.shader.module;
      if (module.interface.stage == Stage::kernel && line.line != 0)
        fail("{}: {}", module.describe(line), error.what());
      if (words == nullptr) fail("{}: {}", workspace.options.name, error.what());
      const std::string name = name_of(words->op);
      fail("{}: byte {}: {}{}: {}", workspace.options.name, words->offset, name.starts_with("Op") ? "" : "opcode ",
           name, error.what());
    }
  }

  void add(std::span<const std::byte> bytes) {
    const Binary& binary = binaries.emplace_back(bytes);
    Context& context = contexts.emplace_back(workspace);
    read_module(binary, context);
    for (const Words* words : context.entry_points) entry_points.push_back({&context, words});
  }

  const EntryPoint& choose(const std::string& wanted) {
    std::vector<std::string> names;
    const EntryPoint* chosen = nullptr;
    const std::optional<Stage> stage = workspace.options.stage;
    const auto suits = [&](const EntryPoint& it) { return it.suits(stage); };
    const bool has_one = std::ranges::count_if(entry_points, suits) == 1;
    for (const EntryPoint& each : entry_points) {
      workspace.current = each.words;
      names.push_back(each.name());
      const bool matches =
          wanted.empty() ? entry_points.size() == 1 || (has_one && suits(each)) : each.name() == wanted;
      if (matches && (chosen == nullptr || each.suits(stage.value_or(Stage::compute)))) chosen = &each;
    }
    workspace.current = nullptr;
    if (chosen != nullptr) return *chosen;
    if (names.empty()) fail("the module has no entry point; it may be truncated");
    if (wanted.empty()) fail("choose one of the entry points: {}", fmt::join(names, ", "));
    fail("there is no entry point '{}'; the module has: {}", wanted, fmt::join(names, ", "));
  }
};

Program::Program(ReadOptions options) : state_(new State{{std::move(options)}}) {}

Program::~Program() = default;

void Program::add(std::span<const std::byte> module) {
  state_->with_place_of_errors([&] { state_->add(module); });
  state_->declared = state_->workspace.shader.reflection;
}

std::vector<KernelInfo> Program::kernels() {
  return state_->with_place_of_errors([&] {
    std::vector<KernelInfo> kernels;
    for (const EntryPoint& each : state_->entry_points) {
      check_supported(each);
      if (each.model() != Model::Kernel) fail("'{}' is a shader, not a kernel", each.name());
      if (std::ranges::count(kernels, each.name(), &KernelInfo::name) != 0) fail("'{}' is defined twice", each.name());
      kernels.push_back(describe_kernel(*each.context, *each.words));
    }
    return kernels;
  });
}

Shader Program::translate(const std::string& entry_point, const std::function<KernelShape(const KernelInfo&)>& shape) {
  Workspace& workspace = state_->workspace;
  workspace.shader = {{.name = workspace.options.name}, state_->declared};
  workspace.progress = {};
  state_->with_place_of_errors([&] {
    const EntryPoint& chosen = state_->choose(entry_point);
    check_supported(chosen);
    workspace.shader.module.debug.entry_point = chosen.name();
    workspace.shader.module.debug.has_vulkan_memory_model = chosen.context->has_vulkan_memory_model;
    if (chosen.model() == Model::Kernel) {
      const KernelInfo kernel = describe_kernel(*chosen.context, *chosen.words);
      workspace.current = nullptr;
      if (shape) workspace.progress.shape = shape(kernel);
      workspace.current = chosen.words;
      translate_kernel(*chosen.context, chosen.function(), kernel);
    } else {
      workspace.shader.module.interface = {chosen.stage().value_or(Stage::compute), workgroup_size_of(chosen)};
      workspace.shader.module.interface.asks_for_reconvergence =
          chosen.has_mode(spv::ExecutionMode::MaximallyReconvergesKHR);
      translate_shader(*chosen.context, chosen.function());
    }
    workspace.current = nullptr;
    repair_scopes(workspace.shader.module, {});
  });
  // Types are not all checked during translation, so the validator catches operands of the wrong type.
  if (const std::optional<Violation> violation = validate(workspace.shader.module)) {
    fail("{}: {}", workspace.shader.module.describe(violation->location), violation->cause);
  }
  return std::move(workspace.shader);
}

Shader read(std::span<const std::byte> bytes, const ReadOptions& options) {
  Program program(options);
  program.add(bytes);
  return program.translate(options.entry_point, options.shape);
}

}  // namespace lanewise::spirv
