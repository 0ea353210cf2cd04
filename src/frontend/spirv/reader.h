// The SPIR-V front end. It trusts nothing in its input, and needs no validator in front of it.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>

#include "ir/capabilities.h"
#include "ir/shader.h"

namespace lanewise::spirv {

inline constexpr size_t kMaxModuleBytes = size_t{256} << 20;

// What an OpenCL kernel learns only when it is launched, and is compiled for.
struct KernelShape {
  std::array<uint32_t, 3> workgroup_size = {1, 1, 1};  // unless it requires one
  std::vector<uint32_t> local_sizes;                   // by argument: the bytes of local memory that it points to
  bool has_wide_ids = false;                           // a global offset, or 2^32 invocations on an axis
  bool is_padded = false;                              // invocations past the global size must do nothing
  // If work-items do not cooperate, they may run in other groups than those that the built-ins describe.
  std::optional<std::array<uint32_t, 3>> apparent_size;

  auto operator<=>(const KernelShape&) const = default;
};

struct ReadOptions {
  std::string name;         // of the input, for messages
  std::string entry_point;  // may be empty if the module has only one
  // A specialisation constant's value, or nothing for its default.
  std::function<std::optional<Bits>(const SpecializationConstant&)> specialize;
  // Keeps a huge index from wrapping back into bounds, so that a bounds check sees it, and marks the shader's own
  // shifts as exact.
  bool is_for_checking = false;
  std::function<KernelShape(const KernelInfo&)> shape;
  // Without doubles, no function of floats computes in them.
  Capabilities capabilities;
  std::optional<Stage> stage;  // that the entry point must have
  // Only then can a shader have samples, views, input attachments, early tests or 64-bit ports.
  bool has_pipeline = false;
};

// In either byte order.
bool has_magic_number(std::span<const std::byte> bytes);

Shader read(std::span<const std::byte> bytes, const ReadOptions& options);

// Modules that have been read and linked, from which entry points can be translated. For one thread at a time.
class Program {
 public:
  explicit Program(ReadOptions options);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  // Its specialisation constants get their values now. All must be added before anything is translated.
  void add(std::span<const std::byte> module);
  std::vector<KernelInfo> kernels();
  // The name may be empty if there is only one.
  Shader translate(const std::string& entry_point, const std::function<KernelShape(const KernelInfo&)>& shape);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lanewise::spirv
