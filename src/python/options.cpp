#include "python/options.h"

#include "support/error.h"

namespace lanewise::python {
namespace {

void apply(Options& options, std::string_view word) {
  const std::initializer_list<std::pair<std::string_view, std::string*>> single = {
      {"--cl-options=", &options.opencl_options},   {"--emit=", &options.emit},
      {"--entry=", &options.entry_point},           {"--groups=", &options.workgroups},
      {"--local-size=", &options.local_size},       {"--stage=", &options.stage},
      {"--subgroup-size=", &options.subgroup_size}, {"--target=", &options.target}};
  const std::initializer_list<std::pair<std::string_view, std::vector<std::string>*>> repeated = {
      {"-D", &options.definitions},           {"-I", &options.include_directories},
      {"--local=", &options.local_arguments}, {"--push=", &options.push_constants},
      {"--sampler=", &options.samplers},      {"--spec=", &options.specializations},
      {"--uniform=", &options.uniforms}};
  for (const auto& [prefix, value] : single) {
    if (!word.starts_with(prefix)) continue;
    *value = word.substr(prefix.size());
    return;
  }
  for (const auto& [prefix, values] : repeated) {
    if (!word.starts_with(prefix)) continue;
    values->emplace_back(word.substr(prefix.size()));
    return;
  }
  if (word != "--sanitize") internal_error("'{}' is not an option of the Python package", word);
  options.sanitizes = true;
}

}  // namespace

Options parse_options(const char* const* words) {
  Options options;
  for (; *words != nullptr; ++words) apply(options, *words);
  return options;
}

}  // namespace lanewise::python
