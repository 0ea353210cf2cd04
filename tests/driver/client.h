// The driver's tests go through Khronos's loader, and under its validation layer unless they break a rule on purpose.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <optional>

#include "host/picture.h"

namespace lanewise::test {

using host::Binding;
using host::bits_of;
using host::Floats;
using host::floats_of;
using host::Picture;
using host::PictureShape;
using host::Words;

// Sets an environment variable until the end of a scope. The old value is then restored, since it may be what chose the
// target for all the tests.
class Variable {
 public:
  Variable(const char* name, const char* value);
  Variable(const Variable&) = delete;
  Variable& operator=(const Variable&) = delete;
  ~Variable();

 private:
  const char* name_;
  std::optional<std::string> before_;
};

// Compiles a GLSL compute shader, after a prelude that puts `uint r[]` at binding 0.
Words shader(const std::string& text);
Words contents(const host::Buffer& buffer);

Binding storage(const host::Buffer& buffer);

// A client is a session on Lanewise's driver. The test fails if the validation layer has complained when it ends.
class Client : public host::Session {
 public:
  explicit Client(host::SessionOptions options = {.validates = true});
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client();

  host::Pipeline pipeline_on(const host::Buffer& buffer, const Words& spirv, const host::PipelineOptions& options = {});
  host::Pipeline pipeline_on(const std::vector<Binding>& bindings, const Words& spirv,
                             const host::PipelineOptions& options = {});
  void dispatch(const host::Pipeline& pipeline);
  VkFence make_fence();
  VkPipelineCache make_cache(std::string_view data = {});
  // Returns the low and the high word of the buffer's device address.
  std::array<uint32_t, 2> address_of(const host::Buffer& buffer) const;

  // Runs one workgroup, and returns `r`. The other bindings start at 1.
  Words compute(const Words& spirv, const Words& initial, const host::PipelineOptions& options = {});
  Words compute_with(std::vector<Binding> others, const Words& spirv, const Words& initial);
};

// Turns the sanitizer on for the clients that the action makes, and returns its report.
std::string findings_of(const std::function<void()>& action);
// Expects the action to fail with a Vulkan error, and returns the message that the driver printed.
std::string complaint_about(const std::function<void()>& action);

}  // namespace lanewise::test
