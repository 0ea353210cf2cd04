#include "support/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <deque>
#include <system_error>

#include "support/error.h"
#include "support/files.h"
#include "support/isolation.h"

namespace lanewise {
namespace {

constexpr int kFirstFile = STDERR_FILENO + 1;

std::string path_of(int descriptor) { return fmt::format("/proc/self/fd/{}", descriptor); }

// Owns an anonymous file in memory, which a child process can inherit.
class MemoryFile {
 public:
  // The descriptor will be at least `lowest`, because the child moves its files to the descriptors below that.
  MemoryFile(std::string_view contents, int lowest) {
    const int created = memfd_create("lanewise", MFD_CLOEXEC);
    descriptor_ = fcntl(created, F_DUPFD_CLOEXEC, lowest);
    const bool is_written =
        pwrite(descriptor_, std::to_address(contents.begin()), contents.size(), 0) == std::ssize(contents);
    const int error = errno;
    close(created);
    if (is_written) return;
    close(descriptor_);
    throw std::system_error(error, std::generic_category(), "a file in memory cannot be made");
  }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor_); }

  int descriptor() const { return descriptor_; }
  std::string contents() const { return read_file(path_of(descriptor_)); }

 private:
  int descriptor_;
};

void set_limit(pid_t process, __rlimit_resource resource, rlim_t value) {
  rlimit limit{};
  if (prlimit(process, resource, nullptr, &limit) != 0) return;
  limit.rlim_cur = std::min(value, limit.rlim_max);
  prlimit(process, resource, &limit, nullptr);
}

// Wraps a command in a shell that raises the stack limit and then runs it. The parent cannot set that limit from
// outside, because Linux restores the old one at the end of exec, which would sometimes undo the change.
std::vector<std::string> with_large_stack(const std::vector<std::string>& command) {
  rlimit limit{};
  getrlimit(RLIMIT_STACK, &limit);
  const rlim_t kibibytes = std::min<rlim_t>(Process::kStackBytes, limit.rlim_max) >> 10;
  std::vector<std::string> words = {"/bin/sh", "-c", fmt::format(R"(ulimit -S -s {}; exec "$@")", kibibytes), "sh"};
  words.insert(words.end(), command.begin(), command.end());
  return words;
}

[[noreturn]] void fail_to_run(const std::string& program, int error) {
  fail("{}: cannot run: {}", program, std::generic_category().message(error));
}

}  // namespace

std::string Process::add_file(std::string contents) {
  files.push_back(std::move(contents));
  return path_of(kFirstFile + static_cast<int>(files.size()) - 1);
}

Process::Ending Process::run(std::string_view input, std::chrono::seconds max_time) const {
  const int count = kFirstFile + static_cast<int>(files.size());
  std::deque<MemoryFile> open;
  for (const std::string_view contents : {input, {""}, {""}}) open.emplace_back(contents, count);
  for (const std::string& contents : files) open.emplace_back(contents, count);
  if (access(arguments[0].c_str(), X_OK) != 0) fail_to_run(arguments[0], errno);
  std::vector<std::string> command = with_large_stack(arguments);
  std::vector<char*> words;
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < count; ++i) posix_spawn_file_actions_adddup2(&actions, open[i].descriptor(), i);
  posix_spawn_file_actions_addclosefrom_np(&actions, count);
  // The environment is empty, because the host program's might preload libraries or lead to another copy of LLVM.
  std::array<char*, 1> environment = {nullptr};
  pid_t child = 0;
  // The calling thread may block or ignore the signal that enforces the limit on time.
  sigset_t none;
  sigemptyset(&none);
  sigset_t overtime = none;
  sigaddset(&overtime, SIGXCPU);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setsigdefault(&attributes, &overtime);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  const int error = posix_spawn(&child, words[0], &actions, &attributes, words.data(), environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) fail_to_run(command[0], error);
  set_limit(child, RLIMIT_DATA, kMaxCompilerBytes);
  set_limit(child, RLIMIT_CPU, max_time.count());
  set_limit(child, RLIMIT_CORE, 0);

  // If the host program ignores SIGCHLD, waitpid still waits for the child, but leaves the status 0.
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return {open[STDOUT_FILENO].contents(), open[STDERR_FILENO].contents(), WIFSIGNALED(status) ? WTERMSIG(status) : 0};
}

}  // namespace lanewise
