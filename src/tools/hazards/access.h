// An access is one way in which one command touched memory. It is what the hazard checks remember and compare.
#pragma once

#include <functional>
#include <memory>

#include "tools/hazards/clock.h"
#include "tools/hazards/ranges.h"
#include "tools/shader_info.h"

namespace lanewise::hazards {

// Names a command for a message. All the accesses of a command share one of these.
struct CommandName {
  std::string_view call;    // such as "vkCmdCopyBuffer"
  std::string description;  // such as "command 7 of submission 2 to queue 0, in 'frame' > 'upload'"
  uint64_t number = 0;      // OpenCL's commands are numbered in the order in which they were enqueued.
};

// Says which part of a command made an access, where that matters to its order or to the message.
enum class Role : uint8_t {
  plain,
  attachment,  // A draw or a clear touches an attachment, in rasterization order.
  load,
  resolve,
  store,
  transition,
  presentation,
  host_side,  // An OpenCL transfer reads or writes the pointer that the program gave it.
  mapping,
};

// Says where in a shader an access came from.
struct ShaderSource {
  std::shared_ptr<const sanitizer::ShaderInfo> shader;
  std::string run;                   // such as "dispatch 3, 8 workgroups of 64, kernel 'add'"
  std::optional<uint32_t> resource;  // This is empty for a device address.
  std::function<Location(uintptr_t)> location_at;
};

struct Access {
  bool reads() const { return usage.read_flag != 0; }
  bool writes() const { return usage.write_flag != 0; }

  Usage usage;
  Role role = Role::plain;
  bool is_atomic = false;

  std::optional<ShaderSource> source;

  std::shared_ptr<const CommandName> command;
  Moment moment;
  uint32_t queue = 0;
  // These are the times at which the render pass and the subpass began, or 0 outside one.
  Time render_pass = 0;
  Time subpass = 0;
  Range hull;
};

// Pairs an access with its bytes, which may be in any order and may overlap.
struct AccessedBytes {
  Access access;
  Ranges bytes;
};
using Accesses = std::vector<AccessedBytes>;

}  // namespace lanewise::hazards
