// Loads a shared library when it is first needed, so that programs that never need it do not wait for it.
#pragma once

#include <string_view>

namespace lanewise {

// The library is never unloaded, and its symbols stay hidden from the rest of the process.
class SharedLibrary {
 public:
  // Says whose definition the library uses if the process already has one of the same name.
  enum class Prefer : bool { process, library };

  // The run path of the binary that holds this code says where the file is. The error message names `needed_for`.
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
