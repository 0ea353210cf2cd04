// Gives Slang the headers and modules that it asks for. Lanewise reads them itself, so that they get the same check for
// UTF-8 as any source, and keep the paths by which they were found. Findings and suppressions use those paths.
#pragma once

#include <slang.h>

#include <cstring>
#include <exception>
#include <filesystem>
#include <map>

namespace lanewise::slang {

// Implements one of Slang's COM interfaces without reference counting. The object must outlive Slang's use of it.
template <class Interface>
class Uncounted : public Interface {
 public:
  SlangResult queryInterface(const SlangUUID& wanted, void** object) noexcept override {
    *object = is_wanted(wanted) ? this : nullptr;
    return *object != nullptr ? SLANG_OK : SLANG_E_NO_INTERFACE;
  }
  uint32_t addRef() noexcept override { return 1; }
  uint32_t release() noexcept override { return 1; }

 protected:
  static bool is_wanted(const SlangUUID& wanted) {
    const SlangUUID own = Interface::getTypeGuid();
    return std::memcmp(&wanted, &own, sizeof(own)) == 0;
  }
};

// This is the file system that Slang sees. If `shows_pragmas` is set, each file goes through with_visible_pragmas.
class Files final : public Uncounted<ISlangFileSystemExt> {
 public:
  Files(decltype(&slang_createBlob) create_blob, bool shows_pragmas)
      : create_blob_(create_blob), shows_pragmas_(shows_pragmas) {}

  // Throws the error that reading a file met, if there was one. Slang itself would only say that the file was not
  // found.
  void rethrow_failure() const;

  SlangResult loadFile(const char* path, ISlangBlob** blob) noexcept override;
  SlangResult getFileUniqueIdentity(const char* path, ISlangBlob** blob) noexcept override;
  SlangResult calcCombinedPath(SlangPathType type, const char* from, const char* path,
                               ISlangBlob** blob) noexcept override;
  SlangResult getPathType(const char* path, SlangPathType* type) noexcept override;
  SlangResult getPath(PathKind kind, const char* path, ISlangBlob** blob) noexcept override;

  void* castAs(const SlangUUID& wanted) noexcept override { return is_wanted(wanted) ? this : nullptr; }
  void clearCache() noexcept override {}
  OSPathKind getOSPathKind() noexcept override { return OSPathKind::Direct; }
  SlangResult enumeratePathContents(const char* /*path*/, FileSystemContentsCallBack /*callback*/,
                                    void* /*data*/) noexcept override {
    return SLANG_E_NOT_IMPLEMENTED;
  }

 private:
  SlangResult give_path(const std::string& path, ISlangBlob** blob) const;

  decltype(&slang_createBlob) create_blob_;
  bool shows_pragmas_;
  // This maps the canonical path of each file to the path by which it was first reached.
  std::map<std::filesystem::path, std::string> first_spellings_;
  std::exception_ptr failure_;
};

}  // namespace lanewise::slang
