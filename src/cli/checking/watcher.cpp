// A program may use OpenGL or its own CPU code and never load Lanewise, so the drivers cannot warn that they went
// unused. Instead, an empty temporary folder is made, which a driver removes when it is used. A separate process waits
// for the program to end, and warns if the folder is still there.

#include "cli/checking/watcher.h"

#include <poll.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "cli/checking/supervisor.h"
#include "runtime/host.h"

namespace lanewise::cli {
namespace {

// This is the watcher process. It must not keep the program's pipes open, nor die of a signal meant for the program.
[[noreturn]] void watch(int process, const std::filesystem::path& sign, const std::string& program) {
  for (const int signal : {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGPIPE, SIGTTOU}) std::signal(signal, SIG_IGN);
  dup2(process, STDIN_FILENO);
  close(STDOUT_FILENO);
  closefrom(STDERR_FILENO + 1);
  pollfd result{STDIN_FILENO, POLLIN};
  poll(&result, 1, -1);
  if (rmdir(sign.c_str()) == 0) {
    log(fmt::format("{} made no Vulkan device or OpenCL context on Lanewise, so none of its work ran there", program));
  }
  _exit(0);
}

}  // namespace

void watch_for_use(const std::string& program) {
  std::error_code error;
  std::string sign = std::filesystem::absolute(std::filesystem::temp_directory_path(error) / "lanewise-XXXXXX", error);
  const auto process = static_cast<int>(syscall(SYS_pidfd_open, getpid(), 0));
  if (process < 0 || mkdtemp(sign.data()) == nullptr) return;
  set_variable("LANEWISE_SIGN_OF_NO_USE", sign);
  // Forking twice makes the watcher an orphan, which matters because the program may wait for all its children.
  const pid_t parent = fork();
  if (parent == 0) {
    if (fork() == 0) watch(process, sign, program);
    _exit(0);
  }
  waitpid(parent, nullptr, 0);
}

}  // namespace lanewise::cli
