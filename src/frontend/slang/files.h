// The headers and modules that Slang reads. They are read as Lanewise reads any text, and keep the paths by which they
// were found, which findings and suppressions name.
#pragma once

#include <slang.h>

#include <cstring>
#include <exception>
#include <filesystem>
#include <map>

namespace lanewise::slang {

// One of Slang's interfaces, for an object that outlives Slang's use of it.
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

class Files final : public Uncounted<ISlangFileSystemExt> {
 public:
  Files(decltype(&slang_createBlob) create_blob, bool shows_pragmas)
      : create_blob_(create_blob), shows_pragmas_(shows_pragmas) {}

  // Slang would say only that the file was not found.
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
  std::map<std::filesystem::path, std::string> first_spellings_;  // by canonical path
  std::exception_ptr failure_;
};

}  // namespace lanewise::slang
