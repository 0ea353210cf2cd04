// Implements pipeline caches. Their data is Vulkan's header followed by the entries of a cache of kernels.

#include <cstring>

#include "driver/vulkan/pipeline/pipeline.h"

namespace lanewise::vulkan {
namespace {

std::string header() {
  VkPipelineCacheHeaderVersionOne fields{sizeof(fields), VK_PIPELINE_CACHE_HEADER_VERSION_ONE};
  std::memcpy(fields.pipelineCacheUUID, key_of_this_build().data(), VK_UUID_SIZE);
  return {reinterpret_cast<const char*>(&fields), sizeof(fields)};
}

}  // namespace

VkResult CreatePipelineCache(VkDevice, const VkPipelineCacheCreateInfo* info, const VkAllocationCallbacks*,
                             VkPipelineCache* out) {
  auto cache = std::make_unique<PipelineCache>();
  const std::string_view data(static_cast<const char*>(info->pInitialData), info->initialDataSize);
  if (data.starts_with(header())) cache->code.merge(data.substr(header().size()));
  return publish(std::move(cache), out);
}

void DestroyPipelineCache(VkDevice, VkPipelineCache cache, const VkAllocationCallbacks*) { destroy(cache); }

VkResult GetPipelineCacheData(VkDevice, VkPipelineCache cache, size_t* size, void* out) {
  MemoryCache& code = unwrap(cache)->code;
  std::string data = header() + code.serialize();
  const bool fits = out == nullptr || data.size() <= *size;
  if (!fits) data = *size < header().size() ? "" : header() + code.serialize(*size - header().size());
  *size = data.size();
  if (out != nullptr) std::ranges::copy(data, static_cast<char*>(out));
  return fits ? VK_SUCCESS : VK_INCOMPLETE;
}

VkResult MergePipelineCaches(VkDevice, VkPipelineCache destination, uint32_t count, const VkPipelineCache* sources) {
  for (VkPipelineCache source : std::span(sources, count))
    unwrap(destination)->code.merge(unwrap(source)->code.serialize());
  return VK_SUCCESS;
}

}  // namespace lanewise::vulkan
