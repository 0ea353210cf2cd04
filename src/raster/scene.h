#pragma once

#include <deque>

#include "raster/assembly.h"
#include "raster/binning.h"
#include "support/pages.h"

namespace lanewise::raster {

// Sets a box in every slice of an image's first level.
struct Clear {
  ImageState image;
  Box box;
  std::array<uint32_t, 4> texel;
};

// Draws and clears that have yet to happen. Each pixel sees them in the order in which they were added.
class Scene {
 public:
  struct Host {
    uint32_t threads = 1;
    Sink* sink = nullptr;
    const std::atomic<bool>* cancelled = nullptr;

    bool is_cancelled() const { return cancelled != nullptr && *cancelled; }
  };

  explicit Scene(const Host& host) : host_(host) {}

  // Its scissor must lie within its attachments.
  void add(Draw draw);
  void add(const Clear& clear);
  // Carries them all out.
  void flush();

 private:
  // Some primitives of one draw, which one thread takes from indices to bins.
  struct Chunk {
    std::shared_ptr<Draw> draw;
    std::vector<Span> spans;
    Pages vertices;
    std::vector<Primitive> primitives;
    Bins bins;
    const Kernel* fragment_kernel = nullptr;
  };

  // One of the two.
  struct Step {
    Chunk* chunk = nullptr;
    const Clear* clear = nullptr;
    std::span<uint32_t> primitives;  // within a tile
  };

  struct Worker;

  void prepare(Chunk& chunk, Worker& worker) const;
  void draw_tile(uint32_t tile, Worker& worker) const;
  Dispatch dispatch_for(const Draw::Stage& stage, Chunk& chunk, Descriptor list, size_t workgroups,
                        Worker& worker) const;
  void in_parallel(size_t count, const std::function<void(size_t, Worker&)>& action) const;
  void list_by_tile();
  void forget();

  Host host_;
  std::deque<Chunk> chunks_;  // kept for their memory; the first few are in use
  size_t chunk_count_ = 0;
  size_t primitive_count_ = 0;
  bool needs_workers_stack_ = false;
  std::deque<Clear> clears_;
  std::vector<Step> steps_;
  std::vector<std::vector<Step>> steps_by_tile_;
  std::vector<uint32_t> touched_tiles_;
};

}  // namespace lanewise::raster
