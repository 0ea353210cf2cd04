// What the checks of Vulkan's and of OpenCL's commands share: the program's memory, its history, and the reports.
// README.md in this folder says how the checks work.
#pragma once

#include <mutex>

#include "tools/hazards/contents.h"
#include "tools/hazards/hazard_reporter.h"
#include "tools/touches.h"

namespace lanewise::hazards {

// Any thread may call a checker. It holds its lock only before and after a command, and never while one runs.
class Checker {
 public:
  Checker(const Checker&) = delete;
  Checker& operator=(const Checker&) = delete;
  virtual ~Checker() = default;

  // Notes new memory that nothing has written. It must be in the table of allocations.
  void allocate(std::span<std::byte> memory);
  void free(std::span<std::byte> memory);

  // These three keep the names of buffers and images for the messages. A buffer has no planes.
  void place(const void* object, std::span<std::byte> bytes, std::vector<ImageState> planes = {});
  void rename(const void* object, std::string name);
  void forget_name(const void* object);

 protected:
  using Execute = std::function<void()>;
  using OnTouches = std::function<void(const std::shared_ptr<const sanitizer::Touches>&)>;
  // Says whether the history is to look for the host's writes to mapped memory that commands are using.
  enum class WatchesHost : bool { no, yes };

  Checker(const sanitizer::Options& given, WatchesHost watches);

  // Runs a command that has shaders, and passes on what each run of a kernel touched. The lock must not be held.
  void run_shaders(const Execute& execute, const OnTouches& on_touches);
  // The lock must be held for the rest.
  virtual void forget_memory(const Range& range) = 0;
  void note_command() const;
  void note_mapping() const;

  const sanitizer::Options options;
  std::mutex mutex;
  Contents contents;
  History history;
  Names names;
  HazardReporter reporter{options, names};
};

}  // namespace lanewise::hazards
