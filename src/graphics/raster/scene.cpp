#include "graphics/raster/scene.h"

#include "engine/shares.h"
#include "engine/thread_pool.h"
#include "graphics/raster/setup.h"
#include "support/fill.h"

namespace lanewise::raster {
namespace {

// A scene is flushed once it holds this many primitives for each thread. With more, their records would be evicted from
// the processor's caches before they are drawn.
constexpr size_t kPendingPrimitives = size_t{8} * kMostPrimitivesInChunk;
constexpr size_t kPendingSteps = 1024;

void set_viewport(DrawConstants& constants, const Geometry& geometry) {
  const auto [x, y, width, height, near, far] = geometry.viewport;
  constants.viewport_scale = {width / 2, height / 2, far - near};
  constants.viewport_offset = {x + (width / 2), y + (height / 2), near};
  constants.depth_limits = {0, 1};
  if (geometry.clamps_depth) constants.depth_limits = {std::min(near, far), std::max(near, far)};
}

template <class Item>
Descriptor descriptor_of_all(std::span<Item> items) {
  return {reinterpret_cast<std::byte*>(items.data()), static_cast<uint32_t>(items.size_bytes())};
}

PrimitiveSize size_of(std::span<const Primitive> primitives) {
  constexpr size_t kLeastLargeArea = 256;  // of a bounding box, in pixels
  size_t pixels = 0;
  for (const Primitive& each : primitives)
    pixels += static_cast<size_t>(each.box.right - each.box.left) * (each.box.bottom - each.box.top);
  return pixels >= kLeastLargeArea * primitives.size() ? PrimitiveSize::large : PrimitiveSize::small;
}

void clear_within(const Clear& clear, const Box& tile) {
  const ImageState::Level& level = clear.image.levels[0];
  const auto [left, top, right, bottom] = clear.box.within(tile);
  const size_t pixel_bytes = size_t{clear.image.format.bytes} * clear.image.samples;
  const auto row = [&](size_t slice, size_t y) {
    return std::span(
        clear.image.memory + level.offset + (slice * level.slice_pitch) + (y * level.row_pitch) + (left * pixel_bytes),
        (right - left) * pixel_bytes);
  };
  const std::span<std::byte> first = row(0, top);
  fill_with_pattern(first, std::as_bytes(std::span(clear.texel)).first(clear.image.format.bytes));
  for (size_t slice = 0; slice < level.slices; ++slice) {
    for (int32_t y = slice == 0 ? top + 1 : top; y < bottom; ++y) std::ranges::copy(first, row(slice, y).begin());
  }
}

}  // namespace

// Holds the scratch state of one thread.
struct Scene::Worker {
  Assembler assembler;
  Binner binner;
  DispatchState dispatch;
  std::array<Descriptor, kSingleDrawBuffers> buffers;
  std::vector<const Descriptor*> resources;
};

void Scene::add(Draw draw) {
  set_viewport(draw.constants, draw.geometry);
  const auto shared = std::make_shared<Draw>(std::move(draw));
  cut_into_chunks(*shared, [&](std::span<const PrimitiveRange> ranges) {
    Chunk& chunk = chunk_count_ < chunks_.size() ? chunks_[chunk_count_] : chunks_.emplace_back();
    ++chunk_count_;
    chunk.draw = shared;
    chunk.ranges.assign(ranges.begin(), ranges.end());
    steps_.push_back({.chunk = &chunk});
    for (const PrimitiveRange& range : ranges) primitive_count_ += range.count;
    needs_workers_stack_ |= shared->vertex_kernel->needs_workers_stack();
    if (primitive_count_ >= kPendingPrimitives * host_.threads || steps_.size() >= kPendingSteps) flush();
    return !host_.is_cancelled();
  });
}

void Scene::add(const Clear& clear) {
  if (!clear.box.is_empty() && clear.image.levels[0].slices != 0)
    steps_.push_back({.clear = &clears_.emplace_back(clear)});
}

void Scene::flush() {
  if (steps_.empty()) return;
  in_parallel(chunk_count_, [&](size_t index, Worker& worker) { prepare(chunks_[index], worker); });
  list_by_tile();
  in_parallel(touched_tiles_.size(), [&](size_t index, Worker& worker) { draw_tile(touched_tiles_[index], worker); });
  reset();
}

void Scene::in_parallel(size_t count, const std::function<void(size_t, Worker&)>& action) const {
  if (count == 0) return;
  const auto threads = static_cast<uint32_t>(std::min<size_t>(host_.threads, count));
  Shares shares(count, threads, 1);
  const auto work = [&] {
    thread_local const auto kWorker = std::make_unique<Worker>();
    while (const std::optional<Shares::Share> share = shares.take()) action(share->begin, *kWorker);
  };
  share_work({work, threads, !needs_workers_stack_});
}

Dispatch Scene::dispatch_for(Stage stage, Chunk& chunk, Descriptor list, size_t workgroups, Worker& worker) const {
  worker.buffers = {descriptor_of(chunk.draw->constants), descriptor_of(worker.dispatch), list,
                    descriptor_of_all(std::span(chunk.primitives)),
                    descriptor_of_all(std::span(chunk.vertices.data(), chunk.vertices.size()))};
  const Draw::StageBindings& bindings = chunk.draw->bindings[stage];
  worker.resources = bindings.resources;
  for (const Descriptor& buffer : worker.buffers) worker.resources.push_back(&buffer);
  worker.resources.push_back(bindings.streams.data());
  return {.resources = worker.resources,
          .push_constants = chunk.draw->push_constants,
          .workgroup_count = {static_cast<uint32_t>(workgroups), 1, 1},
          .sink = host_.sink,
          .threads = 1,
          .cancelled = host_.cancelled};
}

// Assembles and shades a chunk's vertices, then sets up its primitives and sorts them into tiles.
void Scene::prepare(Chunk& chunk, Worker& worker) const {
  const Draw& draw = *chunk.draw;
  worker.assembler.assemble(draw, chunk.ranges);
  const std::span<VertexId> vertices = worker.assembler.vertices();
  worker.dispatch = {.vertex_count = static_cast<uint32_t>(vertices.size())};
  const uint32_t groups = divide_up(worker.dispatch.vertex_count, kVerticesInGroup);
  const size_t bytes = offset_of_vertex(groups * kVerticesInGroup, draw.linkage->slots());
  if (chunk.vertices.size() < bytes) chunk.vertices = Pages(bytes);
  draw.vertex_kernel->run(dispatch_for(Stage::vertex, chunk, descriptor_of_all(vertices), groups, worker));

  // A cancelled kernel leaves vertices unwritten.
  const bool goes_on = draw.fragment_kernel && !host_.is_cancelled();
  chunk.primitives.clear();
  if (goes_on) set_up(draw, ShadedVertices(chunk.vertices.data()), worker.assembler.corners(), chunk.primitives);
  worker.binner.sort(chunk.primitives, chunk.bins);
  if (!chunk.primitives.empty())
    chunk.fragment_kernel = draw.fragment_kernel(size_of(chunk.primitives), draw.bindings[Stage::fragment].resources);
}

void Scene::list_by_tile() {
  steps_by_tile_.resize(kMostTiles);
  const auto add_to = [&](uint32_t tile, const Step& step) {
    if (steps_by_tile_[tile].empty()) touched_tiles_.push_back(tile);
    steps_by_tile_[tile].push_back(step);
  };
  for (const Step& step : steps_) {
    if (step.clear != nullptr) {
      for_each_tile(step.clear->box, [&](uint32_t tile) { add_to(tile, step); });
    } else if (!step.chunk->primitives.empty()) {
      needs_workers_stack_ |= step.chunk->fragment_kernel->needs_workers_stack();
      for (const auto& [tile, primitives] : step.chunk->bins.bins) add_to(tile, {step.chunk, nullptr, primitives});
    }
  }
}

void Scene::draw_tile(uint32_t tile, Worker& worker) const {
  for (const Step& step : steps_by_tile_[tile]) {
    worker.dispatch = {.tile = box_of_tile(tile)};
    if (step.clear != nullptr) {
      clear_within(*step.clear, worker.dispatch.tile);
      continue;
    }
    const Draw& draw = *step.chunk->draw;
    step.chunk->fragment_kernel->run(
        dispatch_for(Stage::fragment, *step.chunk, descriptor_of_all(step.primitives), step.primitives.size(), worker));
    if (draw.passed_samples != nullptr) *draw.passed_samples += worker.dispatch.passed_samples;
  }
}

void Scene::reset() {
  for (const uint32_t tile : touched_tiles_) steps_by_tile_[tile].clear();
  for (size_t i = 0; i < chunk_count_; ++i) {
    chunks_[i].draw.reset();
    chunks_[i].fragment_kernel.reset();
  }
  touched_tiles_.clear();
  steps_.clear();
  clears_.clear();
  chunk_count_ = primitive_count_ = 0;
  needs_workers_stack_ = false;
}

}  // namespace lanewise::raster
