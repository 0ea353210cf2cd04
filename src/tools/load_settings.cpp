#include "tools/load_settings.h"

#include "tools/sanitizer/sanitizer.h"

namespace lanewise {

Settings load_settings(const Overrides& overrides) {
  Settings settings = Settings::from_environment(overrides);
  if (settings.sanitizer) settings.engine = sanitizer::wrap(settings.engine, *settings.sanitizer);
  return settings;
}

}  // namespace lanewise
