// Describes one draw, as a driver hands it to the rasteriser.
#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "engine/kernel.h"
#include "graphics/raster/records.h"

namespace lanewise::raster {

// Says which vertices and instances a draw takes. An element is an index if the draw has indices, and otherwise a
// vertex.
struct Elements {
  uint32_t count = 0;
  uint32_t first = 0;  // the first vertex's index, or what is added to each of `indices`
  uint32_t instance_count = 1;
  uint32_t first_instance = 0;
  uint32_t index_bytes = 0;  // 0 without indices
  const std::byte* indices = nullptr;
};

// Classifies a batch of primitives by their average size, to choose a fragment kernel. Wider vectors hide more latency,
// but waste their lanes on small primitives.
enum class PrimitiveSize : uint8_t { small, large };

// A draw may be carried out some time after it is added to a scene, so it holds a copy of everything that could change
// in the meantime.
struct Draw {
  // Holds the memory that one stage's kernel reads and writes.
  struct StageBindings {
    std::vector<const Descriptor*> resources;  // the shader's own
    std::vector<Descriptor> streams;           // the vertex attributes or the attachments
  };

  PerStage<StageBindings> bindings;
  std::shared_ptr<const Kernel> vertex_kernel;
  // Returns the fragment kernel to use, given the fragment stage's resources. Any thread may call it. If it is empty,
  // the primitives are discarded.
  std::function<std::shared_ptr<const Kernel>(PrimitiveSize, std::span<const Descriptor* const>)> fragment_kernel;
  const Linkage* linkage = nullptr;
  std::shared_ptr<void> descriptors;  // keeps alive the resources' descriptors that no descriptor set owns
  std::array<std::byte, kMaxPushConstantBytes> push_constants{};

  Elements elements;
  Geometry geometry;
  DrawConstants constants;
  uint32_t samples = 1;
  std::optional<TexelFormat> depth_format;
  std::atomic<uint64_t>* passed_samples = nullptr;
};

}  // namespace lanewise::raster
