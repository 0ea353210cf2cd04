// Maps the IR's stages to SPIR-V's execution models, for both the reader and the writer.
#pragma once

#include <spirv/unified1/spirv.hpp11>

#include "ir/stage.h"

namespace lanewise::spirv {

inline constexpr PerStage<spv::ExecutionModel> kExecutionModels = {
    {Stage::compute, spv::ExecutionModel::GLCompute},
    {Stage::kernel, spv::ExecutionModel::Kernel},
    {Stage::vertex, spv::ExecutionModel::Vertex},
    {Stage::fragment, spv::ExecutionModel::Fragment},
};

}  // namespace lanewise::spirv
