#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>

#include "host/host.h"

namespace lanewise::bench {

using host::Words;

struct Driver {
  // From NAME=MANIFEST[@SIZE].
  explicit Driver(const std::string& text);

  // A driver reads its variables when an instance is made, so they are set only for that.
  std::unique_ptr<host::Session> open() const;

  std::string name;
  std::string manifest;
  uint32_t subgroup_size = 0;
  std::map<std::string, std::string> variables;
};

struct Measurement {
  double milliseconds = 0;
  double compile_milliseconds = 0;
  Words result;
  double cached_milliseconds = 0;  // to make the pipeline again, from a VkPipelineCache
};

double best_milliseconds(unsigned runs, const std::function<void()>& action);
// `prepare` makes the pipeline and records its use. It does not fill in the result.
Measurement time_commands(host::Session& session, unsigned runs, const std::function<VkCommandBuffer()>& prepare);
// The path is within bench/, and its extension gives the stage.
Words compile_shader(const std::string& path);

}  // namespace lanewise::bench
