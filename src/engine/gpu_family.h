// A GPU back end with its simulator and its file formats, as the drivers and the command line see it.
#pragma once

#include <memory>
#include <optional>

#include "engine/kernel.h"
#include "ir/capabilities.h"
#include "passes/pipeline.h"

namespace lanewise {

class GpuProgram {
 public:
  using Figures = std::vector<std::pair<std::string_view, uint64_t>>;

  virtual ~GpuProgram() = default;

  virtual Figures statistics() const = 0;
  // Whether a constant holds an address. No output format can say so.
  virtual bool needs_loader() const = 0;
  virtual std::string listing() const = 0;
  virtual std::string raw_code() const = 0;
  virtual std::string object_file() const = 0;
  virtual std::unique_ptr<Kernel> simulate(Interface interface) const = 0;
};

// What the user says about a binary. An object file must agree.
struct ListingHints {
  std::optional<std::string_view> chip;
  std::optional<uint32_t> subgroup_size;
};

// A chip is an index into `chip_names`.
struct GpuFamily {
  std::span<const std::string_view> chip_names;
  Capabilities capabilities;
  std::span<const uint32_t> max_subgroups;  // by chip; empty if only the number of invocations limits them
  std::span<const std::string_view> dumpable_steps;
  std::span<const std::string_view> skippable_steps;
  std::string_view object_extension;
  uint16_t elf_machine = 0;

  // The module's interface gains any findings.
  std::unique_ptr<GpuProgram> (*compile)(Module& module, const Target& target, size_t chip, const PassOptions& options);
  std::string (*list_object_file)(std::string_view bytes, const ListingHints& hints);
  std::string (*list_raw_code)(std::string_view bytes, size_t chip, uint32_t subgroup_size);
};

extern const GpuFamily kRdnaFamily;
extern const GpuFamily kXeFamily;
inline constexpr std::array kGpuFamilies = {&kRdnaFamily, &kXeFamily};

struct GpuChip {
  const GpuFamily* family = nullptr;
  size_t index = 0;

  Capabilities capabilities() const {
    Capabilities own = family->capabilities;
    if (!family->max_subgroups.empty()) own.max_subgroups = family->max_subgroups[index];
    return own;
  }
};

}  // namespace lanewise
