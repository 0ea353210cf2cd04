// Says which bytes one run of a kernel really read and wrote, and where in the shader it did so. The sanitizer always
// records this. The bytes are known by their addresses, so a descriptor, a device address and an image all meet.
#pragma once

#include <deque>

#include "support/lines.h"
#include "support/page_table.h"
#include "tools/shader_info.h"

namespace lanewise::sanitizer {

// Is a set of bytes, each of which remembers the number of the first place that added it. It takes a bit for each byte
// of a page that it has bytes in, and another for each further place in that page.
class TouchedBytes {
  struct Page;

 public:
  // Adds bytes for one thread. Any number of markers may work on one set at once.
  class Marker {
   public:
    Marker(TouchedBytes* set, uint32_t place) : set_(set), place_(place) {}

    // This may keep a lock, so it must soon be followed by pause().
    void add(uint64_t line, ByteMask mask) {
      if (line / kLinesInPage != number_) turn_to(line / kLinesInPage);
      std::atomic<ByteMask>& held = page_->all[line % kLinesInPage];
      if ((mask & ~held.load(std::memory_order_relaxed)) == 0) return;
      if (!lock_.owns_lock()) lock_page();
      const ByteMask old = held.load(std::memory_order_relaxed);
      held.store(old | mask, std::memory_order_relaxed);
      if (layer_ != nullptr) (*layer_)[line % kLinesInPage] |= mask & ~old;
    }
    void pause() {
      if (lock_.owns_lock()) lock_.unlock();
    }

   private:
    void turn_to(uint64_t number) {
      pause();
      number_ = number;
      page_ = &set_->pages_[number];
    }
    void lock_page();

    TouchedBytes* set_;
    uint32_t place_;
    uint64_t number_ = UINT64_MAX;
    Page* page_ = nullptr;
    std::array<ByteMask, kLinesInPage>* layer_ = nullptr;
    std::unique_lock<SpinLock> lock_;
  };

  // Returns the bytes in order, with neighbours joined.
  std::vector<std::span<std::byte>> runs() const;
  // The byte must be in the set.
  uint32_t place_of(const std::byte* byte) const;

 private:
  // Holds the bytes of a page that one place added.
  struct Layer {
    uint32_t place;
    std::array<ByteMask, kLinesInPage> lines{};
  };
  struct Page {
    std::array<std::atomic<ByteMask>, kLinesInPage> all{};
    SpinLock lock;
    std::optional<uint32_t> first_place;  // This added the bytes that are in no layer.
    std::vector<Layer> layers;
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
