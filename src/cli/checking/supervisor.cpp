#include "cli/checking/supervisor.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "support/error.h"
#include "support/files.h"
#include "tools/load_settings.h"

namespace lanewise::cli {
namespace {

constexpr int kFirstSignalStatus = 128;

// While this object exists, SIGCHLD and the signals that ask the process to end are blocked, so that take() can wait
// for them.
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
  // Waits for the next signal, and returns nothing if a second passes without one.
  std::optional<siginfo_t> take() const {
    constexpr timespec kSecond = {.tv_sec = 1};
    siginfo_t signal{};
    return sigtimedwait(&held_, &signal, &kSecond) > 0 ? std::optional(signal) : std::nullopt;
  }

 private:
  sigset_t held_{};
  sigset_t before_{};
};

// Collects the descendants that have ended, and notes the status of `child` if it is among them. Returns whether any
// are still running.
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

std::string nothing_was_checked(const std::string& subject) {
  return fmt::format("nothing was checked: {} ran no shader on Lanewise, and may have chosen another driver", subject);
}

Supervisor::Supervisor(const ReportOptions& options, std::string subject) : subject_(std::move(subject)) {
  if (options.is_strict) set_variable("LANEWISE_STRICT", "1");
  set_variable("LANEWISE_SANITIZE", "1");
  // The path is made absolute because the program may change its working directory.
  if (!options.suppressions.empty()) set_variable("LANEWISE_SUPPRESS", std::filesystem::absolute(options.suppressions));
  if (!options.time_limit.empty()) {
    parse_amount(options.time_limit, "--timeout");
    set_variable("LANEWISE_TIMEOUT", options.time_limit);
  }
  // Loading the settings here makes a bad value fail once, and not in every child.
  is_strict_ = load_settings().sanitizer.value_or(sanitizer::Options()).is_strict;
  std::error_code error;
  const std::filesystem::path temporary = std::filesystem::temp_directory_path(error);
  if (error) fail("cannot write in the temporary folder: {}; TMPDIR chooses it", error.message());
  std::string folder = std::filesystem::absolute(temporary / "lanewise-XXXXXX");
  if (mkdtemp(folder.data()) == nullptr) {
    fail("cannot write in {}: {}; TMPDIR chooses the folder", temporary.string(),
         std::generic_category().message(errno));
  }
  folder_ = folder;
  set_variable("LANEWISE_JOURNAL", folder_ / "journal");
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  std::signal(SIGCHLD, SIG_DFL);
}

Supervisor::~Supervisor() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

Supervisor::ChildResult Supervisor::run(const std::function<Exit()>& child,
                                        const std::function<void()>& meanwhile) const {
  // If the disk is full, writing this first line fails while this process can still say why.
  write_files(std::array{OutputFile{folder_ / "journal", "\n"}});
  const HeldSignals signals;
  const pid_t process = fork();
  if (process < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (process == 0) {
    signals.release();
    _exit(status_of(child));
  }
  ChildResult result;
  std::optional<int> status;
  while (reap(process, status) && (!status || !result.was_interrupted)) {
    const std::optional<siginfo_t> signal = signals.take();
    if (!signal && meanwhile) meanwhile();
    if (!signal || signal->si_signo == SIGCHLD) continue;
    result.was_interrupted = true;
    // The terminal sends its signals, such as Ctrl-C, to the child as well, so only a signal from another process is
    // passed on.
    if (!status && signal->si_code != SI_KERNEL) kill(process, signal->si_signo);
  }
  result.status = status.value_or(0);
  result.journal = sanitizer::Journal::read(folder_ / "journal");
  result.unchecked = gaps_in(result.journal);
  return result;
}

std::vector<Problem> Supervisor::gaps_in(const sanitizer::Journal& journal) const {
  std::vector<Problem> unchecked;
  const auto failed = std::ranges::find(journal.comparisons, sanitizer::DispatchOutcome::Verdict::failed,
                                        &sanitizer::DispatchOutcome::verdict);
  if (failed != journal.comparisons.end()) unchecked.push_back({Problem::Kind::incomplete, failed->text, failed->file});
  if (journal.is_incomplete) {
    const std::string text =
        fmt::format("cannot write the findings in {}, which may have no space; TMPDIR chooses the folder",
                    folder_.parent_path().string());
    unchecked.push_back({Problem::Kind::incomplete, text, subject_});
  }
  return unchecked;
}

bool Supervisor::fails(const Report& report) const {
  if (report.has_errors()) return true;
  if (!is_strict_ || !report.has_warnings()) return false;
  fmt::print(stderr, "lanewise: with --strict, a warning fails the run\n");
  return true;
}

}  // namespace lanewise::cli
