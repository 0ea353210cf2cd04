#include "support/shared_library.h"

#include <dlfcn.h>

#include "support/error.h"

namespace lanewise {

// NOLINTBEGIN(concurrency-mt-unsafe): glibc keeps dlerror's message for each thread

// In the base namespace, dlmopen does what dlopen does. But a program built with a sanitizer replaces dlopen, and the
// loader would then search the sanitizer's run path instead of ours.
SharedLibrary::SharedLibrary(const char* file_name, std::string_view needed_for, Prefer prefer)
    : handle_(dlmopen(LM_ID_BASE, file_name, RTLD_NOW | (prefer == Prefer::library ? RTLD_DEEPBIND : 0))) {
  if (handle_ == nullptr) fail("a library that is needed for {} cannot be loaded: {}", needed_for, dlerror());
}

void* SharedLibrary::address_of(const char* name) const {
  void* address = dlsym(handle_, name);
  if (address == nullptr) fail("{}", dlerror());
  return address;
}

// NOLINTEND(concurrency-mt-unsafe)

}  // namespace lanewise
