// Compiles the variants of one shader that the sweep replays.
#pragma once

#include "engine/engine.h"
#include "runtime/variant_cache.h"
#include "tools/schedules/schedule.h"
#include "tools/shader_info.h"
#include "tools/sweep/instrument.h"

namespace lanewise::sweep {

// Says how a dispatch is to be run.
struct Conditions {
  uint32_t subgroup_size = 0;
  std::optional<schedules::Schedule> schedule;

  bool operator==(const Conditions&) const = default;
};

class ReplayedShader {
 public:
  // Holds everything that the compiled code depends on.
  struct Key {
    Conditions conditions;
    ReadPlane read_plane = ReadPlane::unused;
    Tracing tracing = Tracing::none;

    bool operator==(const Key&) const = default;
  };
  struct Variant {
    ReplayLayout layout;
    std::unique_ptr<Kernel> kernel;
  };

  // `engine` compiles the variants, and must not be the sanitizer.
  ReplayedShader(Module module, CompileRequest request, ShaderContext context, std::shared_ptr<const Engine> engine);
  ReplayedShader(const ReplayedShader&) = delete;
  ReplayedShader& operator=(const ReplayedShader&) = delete;
  ~ReplayedShader() = default;

  // This has its calls inlined, but does not depend on the subgroup size. Replays report positions in it.
  const Module& module() const { return module_; }
  const Dependences& dependences() const { return dependences_; }
  const sanitizer::ShaderInfo& info() const { return info_; }
  const std::string& hash() const { return hash_; }
  // This is the size that the program or the user chose.
  uint32_t subgroup_size() const { return request_.target.subgroup_size; }
  bool uses_subgroups() const { return uses_subgroups_; }
  bool has_atomics() const { return has_atomics_; }
  // Tests whether a schedule that uses this freedom would run the shader in another way.
  bool is_affected_by(schedules::Freedom freedom) const { return is_affected_[static_cast<size_t>(freedom)]; }

  std::shared_ptr<const Variant> variant(Key key) const;

 private:
  Module flatten(Module module) const;
  std::shared_ptr<const Variant> compile(const Key& key) const;

  std::shared_ptr<const Engine> engine_;
  CompileRequest request_;
  std::string hash_;
  Module module_;
  Dependences dependences_;
  sanitizer::ShaderInfo info_;
  bool uses_subgroups_;
  bool has_atomics_;
  std::array<bool, schedules::kFreedoms> is_affected_{};
  mutable VariantCache<Key, const Variant> variants_;
};

}  // namespace lanewise::sweep
