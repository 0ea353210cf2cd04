// This is the interface of the SPIR-V front end, which trusts nothing in its input and needs no validator in front of
// it.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>

#include "ir/capabilities.h"
#include "ir/shader.h"

namespace lanewise::spirv {

inline constexpr size_t kMaxModuleBytes = size_t{256} << 20;

// Holds the properties of an OpenCL launch that a kernel is compiled for.
struct KernelShape {
  std::array<uint32_t, 3> workgroup_size = {1, 1, 1};  // unless the kernel requires a size
  std::vector<uint32_t> local_sizes;                   // by argument: the bytes of local memory that it points to
  // This is set if the launch has a global offset, or 2^32 or more invocations on an axis.
  bool has_wide_ids = false;
  bool is_padded = false;  // invocations past the global size must do nothing

  auto operator<=>(const KernelShape&) const = default;
};

struct ReadOptions {
  std::string name;         // of the input, for messages
  std::string entry_point;  // may be empty if the module has only one
  // Returns a specialisation constant's value, or nothing to keep its default.
  std::function<std::optional<Bits>(const SpecializationConstant&)> specialize;
  // Set this when the shader's bounds will be checked. It keeps a huge index from wrapping back into bounds.
  bool is_for_checking = false;
  std::function<KernelShape(const KernelInfo&)> shape;
  // Says what the engine supports. If it lacks doubles, the maths functions on floats avoid doubles in their
  // intermediate steps.
  Capabilities capabilities;
  std::optional<Stage> stage;  // if set, the entry point must have this stage
  // Only a shader in a graphics pipeline can have samples, views, input attachments, early tests or 64-bit ports.
  bool has_pipeline = false;
  // Set this if the module goes to the sanitizer, which needs hints (see ir/hint.h) that no back end knows.
  bool is_for_sanitizer = false;
};

// Returns whether the bytes start with SPIR-V's magic number, in either byte order.
bool has_magic_number(std::span<const std::byte> bytes);

Shader read(std::span<const std::byte> bytes, const ReadOptions& options);

// Holds modules that have been read and linked, from which entry points can be translated. Only one thread at a time
// may use it.
class Program {
 public:
  explicit Program(ReadOptions options);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  // A module's specialisation constants get their values when it is added. All modules must be added before anything is
  // translated.
  void add(std::span<const std::byte> module);
  std::vector<KernelInfo> kernels();
  // Translates one entry point to the IR. `entry_point` may be empty if there is only one.
  Shader translate(const std::string& entry_point, const std::function<KernelShape(const KernelInfo&)>& shape);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lanewise::spirv
