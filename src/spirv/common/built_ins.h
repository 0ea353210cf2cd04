// Maps SPIR-V's graphics built-ins to the IR's built-in ports and to their names in GLSL.
#pragma once

#include <spirv/unified1/spirv.hpp11>

#include "ir/port.h"

namespace lanewise::spirv {

// Pairs one of SPIR-V's built-ins with the port that stands for it.
struct BuiltInPort {
  spv::BuiltIn number;
  BuiltIn built_in;
  std::string_view name;
  spv::Capability capability = spv::Capability::Shader;  // a module that uses the built-in declares this
};

inline constexpr auto kBuiltInPorts = std::to_array<BuiltInPort>({
    {spv::BuiltIn::VertexIndex, BuiltIn::vertex_index, "gl_VertexIndex"},
    {spv::BuiltIn::InstanceIndex, BuiltIn::instance_index, "gl_InstanceIndex"},
    {spv::BuiltIn::Position, BuiltIn::position, "gl_Position"},
    {spv::BuiltIn::PointSize, BuiltIn::point_size, "gl_PointSize"},
    {spv::BuiltIn::ClipDistance, BuiltIn::clip_distance, "gl_ClipDistance", spv::Capability::ClipDistance},
    {spv::BuiltIn::CullDistance, BuiltIn::cull_distance, "gl_CullDistance", spv::Capability::CullDistance},
    {spv::BuiltIn::FragCoord, BuiltIn::position, "gl_FragCoord"},
    {spv::BuiltIn::FrontFacing, BuiltIn::front_facing, "gl_FrontFacing"},
    {spv::BuiltIn::PointCoord, BuiltIn::point_coordinate, "gl_PointCoord"},
    {spv::BuiltIn::FragDepth, BuiltIn::depth, "gl_FragDepth"},
    {spv::BuiltIn::BaseVertex, BuiltIn::base_vertex, "gl_BaseVertex", spv::Capability::DrawParameters},
    {spv::BuiltIn::BaseInstance, BuiltIn::base_instance, "gl_BaseInstance", spv::Capability::DrawParameters},
    {spv::BuiltIn::DrawIndex, BuiltIn::draw_index, "gl_DrawID", spv::Capability::DrawParameters},
    {spv::BuiltIn::ViewIndex, BuiltIn::view_index, "gl_ViewIndex", spv::Capability::MultiView},
    {spv::BuiltIn::SampleId, BuiltIn::sample_index, "gl_SampleID", spv::Capability::SampleRateShading},
    {spv::BuiltIn::SamplePosition, BuiltIn::sample_position, "gl_SamplePosition", spv::Capability::SampleRateShading},
    {spv::BuiltIn::SampleMask, BuiltIn::sample_mask, "gl_SampleMask"},
});

}  // namespace lanewise::spirv
