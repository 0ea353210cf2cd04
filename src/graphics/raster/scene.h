// Declares the rasteriser's entry point, which takes draws and clears and spreads their work over threads.
#pragma once

#include <deque>

#include "graphics/raster/assembly.h"
#include "graphics/raster/binning.h"
#include "support/pages.h"

namespace lanewise::raster {

// A clear fills a box with one texel, in every slice of an image's first level.
struct Clear {
  ImageState image;
  Box box;
  std::array<uint32_t, 4> texel;
};

// A scene collects draws and clears to run later. Each pixel sees them in the order in which they were added.
class Scene {
 public:
  // Says how the kernels are to be run, and where their messages go.
  struct Host {
    uint32_t threads = 1;
    Sink* sink = nullptr;
    const std::atomic<bool>* cancelled = nullptr;

    bool is_cancelled() const { return cancelled != nullptr && *cancelled; }
  };

  explicit Scene(const Host& host) : host_(host) {}

  // The draw's scissor must lie within its attachments.
  void add(Draw draw);
  void add(const Clear& clear);
  // Carries out all pending draws and clears.
  void flush();

 private:
  // A chunk is some primitives of one draw, which one thread assembles, shades, sets up and bins.
  struct Chunk {
    std::shared_ptr<Draw> draw;
    std::vector<PrimitiveRange> ranges;
    Pages vertices;
    std::vector<Primitive> primitives;
    Bins bins;
    std::shared_ptr<const Kernel> fragment_kernel;
  };

  // A step is either a chunk or a clear; the other pointer is null.
  struct Step {
    Chunk* chunk = nullptr;
    const Clear* clear = nullptr;
    std::span<uint32_t> primitives;  // the chunk's primitives that touch one tile
  };

  struct Worker;

  void prepare(Chunk& chunk, Worker& worker) const;
  void draw_tile(uint32_t tile, Worker& worker) const;
  Dispatch dispatch_for(Stage stage, Chunk& chunk, Descriptor list, size_t workgroups, Worker& worker) const;
  void in_parallel(size_t count, const std::function<void(size_t, Worker&)>& action) const;
  void list_by_tile();
  void reset();

  Host host_;
  std::deque<Chunk> chunks_;  // kept to reuse their memory; the first chunk_count_ are in use
  size_t chunk_count_ = 0;
  size_t primitive_count_ = 0;
  bool needs_workers_stack_ = false;
  std::deque<Clear> clears_;
  std::vector<Step> steps_;
  std::vector<std::vector<Step>> steps_by_tile_;
  std::vector<uint32_t> touched_tiles_;
};

}  // namespace lanewise::raster
