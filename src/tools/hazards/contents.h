// Keeps the record of unwritten device memory (runtime/unwritten.h) up to date for everything but shaders.
//
// The host writes to mapped memory without any call. So the unwritten bytes of mapped memory hold a pattern, and those
// that no longer do when a command is about to read them are taken as written by the host.
#pragma once

#include <map>
#include <shared_mutex>

#include "graphics/commands.h"
#include "tools/hazards/ranges.h"

namespace lanewise::hazards {

class Contents {
 public:
  // Only memory that was added here can become unwritten. The host may write to its own memory at any time.
  void allocate(const Range& memory);
  void free(const Range& memory);

  // Starts to look for the host's writes in this memory, which lies in one allocation.
  void map(const Range& range);
  void unmap(const Range& range);
  // Any thread may call these four at any time.
  bool is_mapped(const Range& range) const;
  void find_host_writes(const Range& range) const;
  std::optional<uintptr_t> first_unwritten(const Ranges& ranges) const;
  // Writes zeros to the bytes that are unwritten, and returns whether there were any.
  bool zero_unwritten(const Range& range) const;

  // These say what a command that has just run did to its target. They must be followed by finish_command().
  static void write(const Ranges& ranges);
  void discard(const Ranges& ranges);
  void copy(const CopyCommand& copy);
  void blit(const Blitter::Request& request);
  // Restores the pattern in the mapped bytes that the command left unwritten, and returns the ranges that it may
  // have changed.
  Ranges finish_command();

 private:
  bool is_allocated(const Range& range) const;
  std::vector<Range> mappings_around(const Range& range) const;
  void discard_row(const Blitter::Request& request, int32_t y, int32_t z);

  mutable std::shared_mutex mutex_;             // This guards only the mappings.
  std::map<uintptr_t, uintptr_t> mappings_;     // The key is the end of each, and the value is its start.
  std::map<uintptr_t, uintptr_t> allocations_;  // These are keyed in the same way.
  Ranges discarded_;
};

}  // namespace lanewise::hazards
