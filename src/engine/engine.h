// An engine compiles modules for one target, and makes kernels that run them. The drivers, the command and the library
// know a target only through this interface. runtime/registry.cpp lists the engines.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "engine/kernel.h"
#include "ir/capabilities.h"
#include "passes/pipeline.h"

namespace lanewise {

class CodeCache;
struct ShaderContext;

// One of the values of `lanewise compile --emit`.
struct OutputForm {
  std::string_view name;
  std::string_view extension;
};

// Describes an engine: its name, its limits, and what it can do beyond running kernels.
struct EngineInfo {
  std::string_view name;    // as --target takes it
  std::string description;  // for the device's name
  Capabilities capabilities;
  // If this is not 0, the engine is fastest on that many lanes, whatever the subgroup size.
  uint32_t native_lanes = 0;
  bool has_calls = false;     // it can call a pure function, in place of inlining it
  bool is_simulated = false;  // its code cannot reach the host's memory or functions, as the sanitizer's must
  std::span<const OutputForm> output_forms;          // empty if it makes no code
  std::span<const std::string_view> dumpable_steps;  // its own steps that --dump-after takes, besides the passes
  uint16_t elf_machine = 0;                          // of the object files that it can list; 0 if it lists none
};

// Holds everything besides the module that an engine needs to compile it.
struct CompileRequest {
  Target target;
  PassOptions passes;
  // These two may be null, and are used only during the call that takes the request.
  const ShaderContext* context = nullptr;
  CodeCache* cache = nullptr;
  std::filesystem::path cache_folder;  // is tried after `cache`; empty for none
};

// The result of compiling a module without running it.
struct CompiledCode {
  using Statistics = std::vector<std::pair<std::string_view, uint64_t>>;

  Statistics statistics;
  // This is a function because a listing takes time to write, and often only the statistics are wanted.
  std::function<std::string()> contents;
};

// Holds the chip and the subgroup size that the user gave for a binary that is to be disassembled. If an object file
// states one of them itself, the two must agree.
struct ListingHints {
  std::optional<std::string_view> chip;
  std::optional<uint32_t> subgroup_size;
};

// An engine never changes, so any thread may use it.
class Engine {
 public:
  virtual ~Engine() = default;

  const EngineInfo& info() const { return info_; }

  // Makes a kernel that runs the module. The module must come straight from a front end, since the engine runs its own
  // passes.
  virtual std::unique_ptr<Kernel> make_kernel(Module module, const CompileRequest& request) const = 0;
  // Returns whether make_kernel() would find the code in the request's `cache`.
  virtual bool is_cached(const Module& /*module*/, const CompileRequest& /*request*/) const { return false; }

  // Compiles the module without running it. `form` must name one of the engine's output forms.
  virtual CompiledCode compile(Module& module, const CompileRequest& request, std::string_view form) const;

  // These two disassemble machine code, and only an engine with an `elf_machine` implements them. The object file may
  // be for any chip of the engine's family.
  virtual std::string list_object_file(std::string_view bytes, const ListingHints& hints) const;
  virtual std::string list_raw_code(std::string_view bytes, uint32_t subgroup_size) const;

 protected:
  explicit Engine(EngineInfo info) : info_(std::move(info)) {}

 private:
  EngineInfo info_;
};

using Engines = std::vector<std::shared_ptr<const Engine>>;

}  // namespace lanewise
