#pragma once

namespace lanewise::sanitizer {

// Which stray accesses through a descriptor the device's enabled features define. Those are warnings, not errors.
struct Robustness {
  bool defines_overruns = false;
  bool defines_missing_levels = false;
  bool defines_null = false;
};

}  // namespace lanewise::sanitizer
