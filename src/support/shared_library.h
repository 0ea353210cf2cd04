// Loads a shared library when it is first needed, so that programs that never need it do not wait for it.
#pragma once

#include <string_view>

namespace lanewise {

// The library is never unloaded, and its symbols stay hidden from the rest of the process.
class SharedLibrary {
 public:
  // Says whose definition the library uses if the process already has one of the same name.
  enum class Prefer : bool { process, library };

  // Loads the library, searching the run path (RUNPATH) of the binary that this code is linked into. If that fails, the
  // error message says that the library is needed for `needed_for`.
  SharedLibrary(const char* file_name, std::string_view needed_for, Prefer prefer = Prefer::process);

  // Returns the address of a function or variable, and fails if there is none of that name.
  template <class Symbol>
  Symbol* find(const char* name) const {
    return reinterpret_cast<Symbol*>(address_of(name));
  }

 private:
  void* address_of(const char* name) const;

  void* handle_;
};

}  // namespace lanewise
