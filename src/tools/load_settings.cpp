#include "tools/load_settings.h"

#include "tools/sanitizer/sanitizer.h"
#include "tools/sweep/sweep.h"

namespace lanewise {

Settings load_settings(const Overrides& overrides) { return with_tools(Settings::from_environment(overrides)); }

Settings with_tools(Settings settings) {
  if (!settings.sanitizer) return settings;
  const sanitizer::Options& options = *settings.sanitizer;
  const std::shared_ptr<const Engine> plain = settings.engine;
  settings.engine = sanitizer::wrap(plain, options);
  const bool has_replays =
      options.sweep == sanitizer::Sweep::only ? !options.schedules.empty() : options.sweep != sanitizer::Sweep::none;
  if (has_replays) settings.engine = sweep::wrap(settings.engine, plain, options);
  return settings;
}

Settings without_tools(const Settings& settings) {
  if (!settings.sanitizer) return settings;
  Settings bare = Settings::from_environment();
  bare.sanitizer.reset();
  return bare;
}

}  // namespace lanewise
