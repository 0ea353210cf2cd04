// Says which bytes one run of a kernel really read and wrote, and where in the shader it did so. The sanitizer always
// records this. The bytes are known by their addresses, so a descriptor, a device address and an image all meet.
#pragma once

#include <deque>

#include "support/lines.h"
#include "support/page_table.h"
#include "tools/shader_info.h"

namespace lanewise::sanitizer {

// Is a set of bytes, each of which remembers a place that added it. A page of the set has a bitmap for each place and
// each thread that added some of its bytes, so threads seldom write to the same words.
class TouchedBytes {
  struct Layer;

 public:
  // Adds bytes for one place and one thread. Any number of threads may add to a set at once.
  class Marker {
   public:
    // `thread` is any address that is unique to the thread.
    Marker(TouchedBytes* set, uint32_t place, const void* thread) : set_(set), place_(place), thread_(thread) {}

    void add(uint64_t line, ByteMask mask) { layer_for(line).add(line, mask); }
    void add_range(uint64_t begin, uint64_t end) {
      const uint64_t last = (end - 1) / kLineBytes;
      uint64_t line = begin / kLineBytes;
      Layer* layer = &layer_for(line);
      ByteMask mask = kWholeLine << (begin % kLineBytes);
      while (line < last) {
        layer->add(line, std::exchange(mask, kWholeLine));
        if (++line % kLinesInPage == 0) layer = &layer_for(line);
      }
      layer->add(last, mask & (kWholeLine >> (kLineBytes - 1 - ((end - 1) % kLineBytes))));
    }

   private:
    // One access often takes turns among a few pages, such as those of a stencil's rows.
    static constexpr size_t kRecentPages = 8;
    struct Recent {
      uint64_t page = UINT64_MAX;
      Layer* layer = nullptr;
    };

    Layer& layer_for(uint64_t line) {
      const uint64_t page = line / kLinesInPage;
      Recent& recent = recent_[page % kRecentPages];
      if (recent.page != page) recent = {page, find_or_add_layer(page)};
      return *recent.layer;
    }
    Layer* find_or_add_layer(uint64_t number) const;

    TouchedBytes* set_;
    uint32_t place_;
    const void* thread_;
    std::array<Recent, kRecentPages> recent_{};
  };

  // Returns the bytes in order, with neighbours joined.
  std::vector<std::span<std::byte>> runs() const;
  // The byte must be in the set.
  uint32_t place_of(const std::byte* byte) const;

 private:
  // Holds the bytes of a page that one place added.
  struct Layer {
    void add(uint64_t line, ByteMask mask) {
      std::atomic<ByteMask>& held = lines[line % kLinesInPage];
      const ByteMask old = held.load(std::memory_order_relaxed);
      if (thread != nullptr) {
        held.store(old | mask, std::memory_order_relaxed);
      } else if ((mask & ~old) != 0) {
        held.fetch_or(mask, std::memory_order_relaxed);
      }
    }

    uint32_t place = 0;
    const void* thread = nullptr;  // If this is null, all threads share the layer.
    Layer* older = nullptr;
    std::array<std::atomic<ByteMask>, kLinesInPage> lines{};
  };
  struct Page {
    Page() = default;
    Page(const Page&) = delete;
    Page& operator=(const Page&) = delete;
    ~Page();

    std::atomic<Layer*> newest = nullptr;
  };

  PageTable<Page> pages_;
};

// Holds all that one dispatch, or one run of a stage in a draw, did to memory that the host can see.
struct Touches {
  // Says how some memory was reached, and what was done to it.
  struct Way {
    std::optional<uint32_t> resource;  // This is empty for a device address, or a pointer that cannot be traced.
    bool writes = false;               // An atomic update counts as a write.
    bool is_atomic = false;

    auto operator<=>(const Way&) const = default;
  };
  struct Part {
    Way way;
    TouchedBytes bytes;
  };

  // Returns a place in the shader that touched this byte of the part. It is empty for a draw's fixed functions.
  Location location_of(const Part& part, const std::byte* byte) const { return (*places)[part.bytes.place_of(byte)]; }

  std::shared_ptr<const ShaderInfo> shader;
  std::string command;  // This names the run as its own findings do.
  std::shared_ptr<const std::vector<Location>> places;
  std::deque<Part> parts;  // There is one for each way that the shader has, and it may have no bytes.
};

// A tool implements this to learn what kernels touch.
class TouchSink {
 public:
  virtual ~TouchSink() = default;

  // This is called after each run of a sanitized kernel, even one that was stopped, on the thread that ran it.
  virtual void add(std::shared_ptr<const Touches> touches) = 0;
  // A shader may be about to read these bytes, and some of them count as unwritten. This must mark those as written
  // that the host has written since. Any thread may call it, while the dispatch runs.
  virtual void find_host_writes(std::span<const std::byte> bytes) = 0;
};

}  // namespace lanewise::sanitizer
