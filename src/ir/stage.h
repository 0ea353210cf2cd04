// Lists the shader stages, and holds the table of what the IR knows about each of them.
//
// Code that knows more about stages, such as their names in SPIR-V or Vulkan, keeps its own PerStage table. A constant
// table that lacks a row does not compile, so a new stage cannot be forgotten there. A table that is filled at run time
// starts with a default value for every stage, and is not checked.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string_view>

#include "ir/port.h"

namespace lanewise {

// `compute` is a Vulkan compute shader and `kernel` is an OpenCL kernel. The graphics stages follow in the order in
// which a pipeline runs them.
enum class Stage : uint8_t { compute, kernel, vertex, fragment };
inline constexpr std::array kStages = {Stage::compute, Stage::kernel, Stage::vertex, Stage::fragment};

// Holds one value for each stage.
template <class T>
class PerStage {
 public:
  struct Row {
    Stage stage;
    T value;
  };

  PerStage() = default;
  // Makes a constant table. It does not compile unless there is a row for every stage, in order.
  consteval PerStage(std::initializer_list<Row> rows) {
    if (!std::ranges::equal(rows, kStages, {}, &Row::stage)) throw std::logic_error("each stage needs one row");
    std::ranges::transform(rows, values_.begin(), &Row::value);
  }

  constexpr const T& operator[](Stage stage) const { return values_[static_cast<size_t>(stage)]; }
  constexpr T& operator[](Stage stage) { return values_[static_cast<size_t>(stage)]; }

  // Returns the first stage whose value, or the member of it that `column` names, equals `wanted`.
  template <class Column = std::identity>
  constexpr std::optional<Stage> find(const auto& wanted, Column column = {}) const {
    for (const Stage stage : kStages) {
      if (std::invoke(column, (*this)[stage]) == wanted) return stage;
    }
    return std::nullopt;
  }

 private:
  std::array<T, kStages.size()> values_{};
};

struct StageInfo {
  std::string_view name;       // in the IR's text, in messages, and for --stage
  std::string_view extension;  // of a source file that holds this stage
  // A graphics stage has ports instead of workgroups, and must be lowered to a compute shader before it can run.
  bool is_graphics = false;
  // The invocations of a rasterised stage are fragments. They run in quads, with helpers and derivatives, their inputs
  // are interpolated, and they can discard.
  bool is_rasterized = false;
  BuiltInSet inputs;
  BuiltInSet outputs;
};

inline constexpr PerStage<StageInfo> kStageInfo = {
    {Stage::compute, {.name = "compute", .extension = ".comp"}},
    {Stage::kernel, {.name = "kernel", .extension = ".cl"}},
    {Stage::vertex,
     {.name = "vertex",
      .extension = ".vert",
      .is_graphics = true,
      .inputs = {BuiltIn::vertex_index, BuiltIn::instance_index, BuiltIn::base_vertex, BuiltIn::base_instance,
                 BuiltIn::draw_index, BuiltIn::view_index},
      .outputs = {BuiltIn::position, BuiltIn::point_size, BuiltIn::clip_distance, BuiltIn::cull_distance}}},
    {Stage::fragment,
     {.name = "fragment",
      .extension = ".frag",
      .is_graphics = true,
      .is_rasterized = true,
      .inputs = {BuiltIn::position, BuiltIn::front_facing, BuiltIn::point_coordinate, BuiltIn::clip_distance,
                 BuiltIn::cull_distance, BuiltIn::view_index, BuiltIn::sample_index, BuiltIn::sample_position,
                 BuiltIn::sample_mask},
      .outputs = {BuiltIn::depth, BuiltIn::sample_mask, BuiltIn::second_source}}},
};

constexpr std::string_view name_of(Stage stage) { return kStageInfo[stage].name; }

}  // namespace lanewise
