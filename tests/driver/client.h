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

// An environment variable, set for a while. Then it is as it was, since it may be what chose the target for all tests.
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

// GLSL, after a prelude that puts `uint r[]` at binding 0.
Words shader(const std::string& text);
Words contents(const host::Buffer& buffer);

Binding storage(const host::Buffer& buffer);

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
  // Its low and its high word.
  std::array<uint32_t, 2> address_of(const host::Buffer& buffer) const;

  // Runs one workgroup, and returns `r`. The other bindings start at 1.
  Words compute(const Words& spirv, const Words& initial, const host::PipelineOptions& options = {});
  Words compute_with(std::vector<Binding> others, const Words& spirv, const Words& initial);
};

// What the sanitizer says of the clients that the action makes.
std::string findings_of(const std::function<void()>& action);
// The action must fail with a Vulkan error; this is what the driver said.
std::string complaint_about(const std::function<void()>& action);

}  // namespace lanewise::test
