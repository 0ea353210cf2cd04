// Creates pipelines of either kind, several at once on the thread pool.

#include "driver/vulkan/pipeline/pipeline.h"

#include <chrono>

#include "driver/vulkan/pipeline/compute_pipeline.h"
#include "driver/vulkan/pipeline/graphics_pipeline.h"
#include "engine/thread_pool.h"

namespace lanewise::vulkan {
namespace {

void give_feedback(const void* chain, std::chrono::nanoseconds time) {
  const auto* wanted =
      find_next<VkPipelineCreationFeedbackCreateInfo>(chain, VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO);
  if (wanted == nullptr) return;
  *wanted->pPipelineCreationFeedback = {VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT, static_cast<uint64_t>(time.count())};
  std::fill_n(wanted->pPipelineStageCreationFeedbacks, wanted->pipelineStageCreationFeedbackCount,
              *wanted->pPipelineCreationFeedback);
}

template <class Made, class Info>
VkResult create_pipelines(VkDevice device, VkPipelineCache cache, uint32_t count, const Info* infos, VkPipeline* out) {
  if (count == 0) return VK_SUCCESS;
  std::fill_n(out, count, nullptr);
  std::vector<VkResult> results(count, VK_SUCCESS);
  CodeCache* code = cache != nullptr ? &unwrap(cache)->code : nullptr;
  const auto stops_at_failure = [](const Info& info) {
    return (info.flags & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT) != 0;
  };
  std::atomic<uint32_t> next = 0;
  const auto work = [&] {
    for (uint32_t i = next++; i < count; i = next++) {
      try {
        const auto start = std::chrono::steady_clock::now();
        publish(std::make_unique<Made>(*unwrap(device), code, infos[i]), &out[i]);
        give_feedback(infos[i].pNext, std::chrono::steady_clock::now() - start);
      } catch (...) {
        results[i] = result_of_exception(VK_ERROR_UNKNOWN);
        if (stops_at_failure(infos[i])) return;
      }
    }
  };
  const bool keeps_order = std::ranges::any_of(std::span(infos, count), stops_at_failure);
  share_work({work, keeps_order ? 1 : std::clamp(count, 1U, unwrap(device)->physical.settings.threads)});
  return worst_of(results);
}

}  // namespace

VkResult CreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                const VkComputePipelineCreateInfo* infos, const VkAllocationCallbacks*,
                                VkPipeline* out) {
  return create_pipelines<ComputePipeline>(device, cache, count, infos, out);
}

VkResult CreateGraphicsPipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                 const VkGraphicsPipelineCreateInfo* infos, const VkAllocationCallbacks*,
                                 VkPipeline* out) {
  return create_pipelines<GraphicsPipeline>(device, cache, count, infos, out);
}

void DestroyPipeline(VkDevice, VkPipeline pipeline, const VkAllocationCallbacks*) { destroy(pipeline); }

}  // namespace lanewise::vulkan
