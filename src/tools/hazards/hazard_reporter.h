// Turns hazards into findings.
#pragma once

#include "tools/hazards/history.h"
#include "tools/hazards/names.h"
#include "tools/reporter.h"

namespace lanewise::hazards {

class HazardReporter {
 public:
  HazardReporter(const sanitizer::Options& options, const Names& names) : reporter_(options), names_(names) {}

  // Says what is wrong between the two commands of a hazard. It is not asked about the host's writes.
  using Advise = std::function<std::string(const Hazard&)>;
  // Reports the hazards of one command. Those between the same two places count once.
  void report(const Hazards& hazards, const Advise& advise);
  void report(const sanitizer::Finding& finding) const { reporter_.report(finding); }

 private:
  // Identifies the place of an access. It holds the shader so that no other can be given its address.
  struct Site {
    static Site of(const Access* access, uintptr_t address);

    std::shared_ptr<const sanitizer::ShaderInfo> shader;
    std::array<uint32_t, 4> location{};
    std::string_view call;
    Role role = Role::plain;
    Stages stages = 0;
    bool writes = false;

    auto operator<=>(const Site&) const = default;
  };

  sanitizer::Finding describe(const Hazard& hazard, const Advise& advise) const;
  sanitizer::Finding describe_host_write(const Hazard& hazard) const;

  sanitizer::Reporter reporter_;
  const Names& names_;
  // A program repeats its hazards in every frame, and describing one is slow.
  std::map<std::pair<Site, Site>, sanitizer::Finding> described_;
};

}  // namespace lanewise::hazards
