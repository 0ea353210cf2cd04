#include "frontend/slang/files.h"

#include <algorithm>

#include "frontend/slang/dialect.h"
#include "support/files.h"

namespace lanewise::slang {

namespace fs = std::filesystem;

void Files::rethrow_failure() const {
  if (failure_) std::rethrow_exception(failure_);
}

// The blob includes the terminating zero, because Slang reads it as a C string.
SlangResult Files::give_path(const std::string& path, ISlangBlob** blob) const {
  *blob = create_blob_(path.c_str(), path.size() + 1);
  return SLANG_OK;
}

SlangResult Files::loadFile(const char* path, ISlangBlob** blob) noexcept {
  try {
    std::error_code ignored;
    if (!fs::is_regular_file(path, ignored)) return SLANG_E_NOT_FOUND;
    // A newline is added to text, because Slang does not allow an empty blob.
    std::string contents = extension_of(path) == ".slang-module" ? read_file(path) : read_text(path) + '\n';
    if (shows_pragmas_) contents = with_visible_pragmas(contents);
    *blob = create_blob_(contents.data(), contents.size());
    return SLANG_OK;
  } catch (...) {
    failure_ = std::current_exception();
    return SLANG_FAIL;
  }
}

SlangResult Files::getFileUniqueIdentity(const char* path, ISlangBlob** blob) noexcept {
  std::error_code missing;
  const fs::path canonical = fs::canonical(path, missing);
  return give_path(missing ? path : first_spellings_.try_emplace(canonical, path).first->second, blob);
}

SlangResult Files::calcCombinedPath(SlangPathType type, const char* from, const char* path,
                                    ISlangBlob** blob) noexcept {
  // Most HLSL is written on Windows, so its #include lines may have backslashes.
  std::string relative = path;
  std::ranges::replace(relative, '\\', '/');
  return give_path((type == SLANG_PATH_TYPE_FILE ? fs::path(from).parent_path() : from) / relative, blob);
}

SlangResult Files::getPathType(const char* path, SlangPathType* type) noexcept {
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  *type = fs::is_directory(status) ? SLANG_PATH_TYPE_DIRECTORY : SLANG_PATH_TYPE_FILE;
  return fs::exists(status) ? SLANG_OK : SLANG_E_NOT_FOUND;
}

SlangResult Files::getPath(PathKind /*kind*/, const char* path, ISlangBlob** blob) noexcept {
  return give_path(path, blob);
}

}  // namespace lanewise::slang
