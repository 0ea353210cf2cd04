// Writes files so that neither a full disk nor an interrupt leaves one half written, or leaves a temporary file behind.

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <cerrno>
#include <csignal>
#include <map>
#include <memory>
#include <random>
#include <system_error>
#include <vector>

#include "support/error.h"
#include "support/file_descriptor.h"
#include "support/files.h"

namespace lanewise {
namespace {

namespace fs = std::filesystem;

constexpr mode_t kPrivateMode = S_IRUSR | S_IWUSR;

[[noreturn]] void fail_to_write(const fs::path& path) {
  fail("{}: cannot write: {}", path.string(), std::generic_category().message(errno));
}

void write_all(const FileDescriptor& descriptor, const OutputFile& file) {
  for (std::string_view rest = file.contents; !rest.empty();) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(descriptor.get(), rest.data(), rest.size()));
    if (count < 0) fail_to_write(file.path);
    rest.remove_prefix(count);
  }
}

// Closes the file and checks the result, because a network file system may report a full disk only then.
void finish(FileDescriptor descriptor, const OutputFile& file) {
  if (close(descriptor.release()) != 0) fail_to_write(file.path);
}

// Delays the signals that would end the process until this object is destroyed. The thread pool's workers always block
// them, so they cannot arrive on those threads meanwhile.
class DeferredSignals {
 public:
  DeferredSignals() {
    sigset_t deferred;
    sigemptyset(&deferred);
    for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGXCPU, SIGXFSZ}) sigaddset(&deferred, signal);
    pthread_sigmask(SIG_BLOCK, &deferred, &before_);
  }
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;
  ~DeferredSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

// Stands for a write whose disk space is reserved, but which changes its destination only when it is committed.
class PendingWrite {
 public:
  PendingWrite() = default;
  PendingWrite(const PendingWrite&) = delete;
  PendingWrite& operator=(const PendingWrite&) = delete;
  virtual ~PendingWrite() = default;

  virtual void commit() = 0;
};

// Writes a temporary file beside the destination, and renames it on commit. Without a commit, the file is deleted.
class Replacement final : public PendingWrite {
 public:
  Replacement(const OutputFile& file, const fs::path& destination, mode_t mode)
      : file_(file),
        destination_(destination),
        path_(destination.parent_path() / fmt::format(".lanewise-{}-{:08x}.tmp", getpid(), std::random_device()())),
        descriptor_(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode)) {}
  ~Replacement() override { unlink(path_.c_str()); }

  // Gives the new file the original's owner and mode, and says whether that worked.
  bool imitate(const struct stat& original) const {
    return fchown(descriptor_.get(), original.st_uid, original.st_gid) == 0 &&
           fchmod(descriptor_.get(), original.st_mode & ACCESSPERMS) == 0;
  }

  const FileDescriptor& descriptor() const { return descriptor_; }

  void fill() {
    if (!descriptor_) fail_to_write(file_.path);
    write_all(descriptor_, file_);
    finish(std::move(descriptor_), file_);
  }

  void commit() override {
    if (rename(path_.c_str(), destination_.c_str()) != 0) fail_to_write(file_.path);
  }

 private:
  const OutputFile& file_;
  fs::path destination_;
  fs::path path_;
  FileDescriptor descriptor_;
};

// Writes into the existing file. This is for a file whose hard links, access list or owner a replacement would lose.
class Overwrite final : public PendingWrite {
 public:
  Overwrite(const OutputFile& file, FileDescriptor descriptor) : file_(file), descriptor_(std::move(descriptor)) {
    const bool has_room =
        file.contents.empty() || fallocate(descriptor_.get(), FALLOC_FL_KEEP_SIZE, 0, std::ssize(file.contents)) == 0;
    if (!has_room && errno != EOPNOTSUPP) fail_to_write(file.path);
  }

  void commit() override {
    write_all(descriptor_, file_);
    if (ftruncate(descriptor_.get(), std::ssize(file_.contents)) != 0) fail_to_write(file_.path);
    finish(std::move(descriptor_), file_);
  }

 private:
  const OutputFile& file_;
  FileDescriptor descriptor_;
};

bool has_access_list(const FileDescriptor& file) {
  return fgetxattr(file.get(), "system.posix_acl_access", nullptr, 0) > 0;
}

std::unique_ptr<PendingWrite> prepare(const OutputFile& file, const fs::path& destination) {
  FileDescriptor existing(open(destination.c_str(), O_WRONLY | O_CLOEXEC));
  struct stat status{};
  if (existing ? fstat(existing.get(), &status) != 0 : errno != ENOENT) fail_to_write(file.path);
  auto replacement = std::make_unique<Replacement>(file, destination, existing ? kPrivateMode : DEFFILEMODE);
  if (existing && (status.st_nlink > 1 || has_access_list(existing) || has_access_list(replacement->descriptor()) ||
                   !replacement->imitate(status))) {
    return std::make_unique<Overwrite>(file, std::move(existing));
  }
  replacement->fill();
  return replacement;
}

// Follows links, and returns the regular file that the path leads to, which need not exist yet. It returns nothing for
// a pipe, a device, or a file that is already open, such as /dev/stdout.
std::optional<fs::path> destination_of(fs::path path) {
  std::error_code error;
  const fs::file_type type = fs::status(path, error).type();
  if (type != fs::file_type::regular && type != fs::file_type::not_found) return std::nullopt;
  while (true) {
    path = fs::absolute(path);
    const fs::path folder = fs::canonical(path.parent_path(), error);
    if (error) return path;
    if (folder.native().starts_with("/proc/")) return std::nullopt;
    if (!fs::is_symlink(path, error)) return folder / path.filename();
    path = folder / fs::read_symlink(path);
  }
}

void write_stream(const OutputFile& file) {
  FileDescriptor stream(open(file.path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  if (!stream) fail_to_write(file.path);
  write_all(stream, file);
  finish(std::move(stream), file);
}

}  // namespace

void write_files(std::span<const OutputFile> files) {
  std::map<fs::path, const OutputFile*> regular;
  for (const OutputFile& file : files) {
    const std::optional<fs::path> destination = destination_of(file.path);
    // A pipe may wait for its reader for ever, so it is written while an interrupt still ends the process.
    if (!destination) write_stream(file);
    if (destination && !regular.emplace(*destination, &file).second) {
      fail("{}: two outputs go there", file.path.string());
    }
  }
  const DeferredSignals deferred;
  std::vector<std::unique_ptr<PendingWrite>> pending;
  for (const auto& [destination, file] : regular) pending.push_back(prepare(*file, destination));
  for (const std::unique_ptr<PendingWrite>& write : pending) write->commit();
}

void create_private_folders(const fs::path& folder) {
  std::error_code error;
  if (fs::is_directory(folder, error)) return;
  if (folder.has_parent_path() && !fs::exists(folder.parent_path(), error))
    create_private_folders(folder.parent_path());
  const bool is_made = mkdir(folder.c_str(), S_IRWXU) == 0;
  const std::error_code cause(errno, std::generic_category());
  // Another process may have made it meanwhile.
  if (!is_made && !fs::is_directory(folder, error)) fail("{}: cannot create: {}", folder.string(), cause.message());
}

bool is_own_folder(const fs::path& folder) {
  struct stat status{};
  return lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid();
}

void write_private_file(const OutputFile& file) {
  const DeferredSignals deferred;
  Replacement replacement(file, file.path, kPrivateMode);
  replacement.fill();
  replacement.commit();
}

}  // namespace lanewise
