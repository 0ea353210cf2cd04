#include "cli/supervisor.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "cli/sarif.h"
#include "support/error.h"
#include "support/files.h"

namespace lanewise::cli {
namespace {

constexpr int kFirstSignalStatus = 128;

// While it lives, these wait to be taken.
class HeldSignals {
 public:
  HeldSignals() {
    sigemptyset(&held_);
    for (const int signal : {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP}) sigaddset(&held_, signal);
    pthread_sigmask(SIG_BLOCK, &held_, &before_);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() { release(); }

  void release() const { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }
  // Nothing if a second passes.
  std::optional<siginfo_t> take() const {
    constexpr timespec kSecond = {.tv_sec = 1};
    siginfo_t signal{};
    return sigtimedwait(&held_, &signal, &kSecond) > 0 ? std::optional(signal) : std::nullopt;
  }

 private:
  sigset_t held_{};
  sigset_t before_{};
};

// Returns whether any remain.
bool reap(pid_t child, std::optional<int>& child_status) {
  int status = 0;
  pid_t ended = 0;
  while ((ended = waitpid(-1, &status, WNOHANG)) > 0) {
    if (ended == child)
      child_status = WIFSIGNALED(status) ? kFirstSignalStatus + WTERMSIG(status) : WEXITSTATUS(status);
  }
  return ended == 0;
}

}  // namespace

void set_variable(const char* name, const std::string& value) {
  setenv(name, value.c_str(), 1);  // NOLINT(concurrency-mt-unsafe): there is one thread
}

Supervisor::Supervisor(const ReportOptions& options) : report_(options.report) {
  if (!report_.empty() && !std::filesystem::is_directory(std::filesystem::absolute(report_).parent_path()))
    fail("{}: its folder does not exist", options.report);
  set_variable("LANEWISE_SANITIZE", "1");
  // The program may change its folder.
  if (!options.suppressions.empty()) set_variable("LANEWISE_SUPPRESS", std::filesystem::absolute(options.suppressions));
  if (!options.time_limit.empty()) {
    parse_amount(options.time_limit, "--timeout");
    set_variable("LANEWISE_TIMEOUT", options.time_limit);
  }
  Settings::from_environment();  // a bad value fails here, and not in every child
  std::string folder = std::filesystem::absolute(std::filesystem::temp_directory_path() / "lanewise-XXXXXX");
  if (mkdtemp(folder.data()) == nullptr) fail("{}: cannot make a folder for the findings", folder);
  folder_ = folder;
  set_variable("LANEWISE_JOURNAL", folder_ / "journal");
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  std::signal(SIGCHLD, SIG_DFL);
}

Supervisor::~Supervisor() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

Supervisor::Ending Supervisor::run(const std::function<Exit()>& child, const std::function<void()>& meanwhile) const {
  write_files(std::array{OutputFile{folder_ / "journal", ""}});
  const HeldSignals signals;
  const pid_t process = fork();
  if (process < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (process == 0) {
    signals.release();
    _exit(status_of(child));
  }
  Ending ending;
  std::optional<int> status;
  while (reap(process, status) && (!status || !ending.was_interrupted)) {
    const std::optional<siginfo_t> signal = signals.take();
    if (!signal && meanwhile) meanwhile();
    if (!signal || signal->si_signo == SIGCHLD) continue;
    ending.was_interrupted = true;
    // A terminal has sent it to the child too.
    if (!status && signal->si_code != SI_KERNEL) kill(process, signal->si_signo);
  }
  ending.status = status.value_or(0);
  ending.journal = sanitizer::Journal::read(folder_ / "journal");
  return ending;
}

void Supervisor::write_report(std::span<const sanitizer::Finding> findings) const {
  if (!report_.empty()) write_files(std::array{OutputFile{report_, sarif_of(findings)}});
}

}  // namespace lanewise::cli
