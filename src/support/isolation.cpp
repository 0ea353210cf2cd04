#include "support/isolation.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <fstream>
#include <memory>
#include <system_error>

#include "support/error.h"

namespace lanewise {
namespace {

// These sizes only reserve address space. A page takes physical memory once it is touched.
constexpr size_t kStackBytes = size_t{256} << 20;
constexpr size_t kMaxResultBytes = size_t{256} << 20;

// The forked copy runs on the stack of the thread that called fork, so a new thread with a large stack makes that call.
void call_with_large_stack(std::function<void()> action) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  sigset_t all;
  sigfillset(&all);
  pthread_attr_setsigmask_np(&attributes, &all);
  const auto start = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  pthread_t thread{};
  const int error = pthread_create(&thread, &attributes, start, &action);
  pthread_attr_destroy(&attributes);
  if (error != 0) throw std::system_error(error, std::generic_category(), "the compiler's thread cannot start");
  pthread_join(thread, nullptr);
}

void limit_memory() {
  size_t pages = 0;
  rlimit limit{};
  if (!(std::ifstream("/proc/self/statm") >> pages) || getrlimit(RLIMIT_AS, &limit) != 0) return;
  limit.rlim_cur = std::min<rlim_t>(limit.rlim_cur, (pages * getpagesize()) + kMaxCompilerBytes);
  setrlimit(RLIMIT_AS, &limit);
}

// Makes the forked copy end when its parent does, dump no core, and run none of the host program's signal handlers.
// Signals other than the fatal ones stay blocked.
void detach_from_host() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit none{};
  setrlimit(RLIMIT_CORE, &none);
  sigset_t fatal;
  sigemptyset(&fatal);
  for (const int signal : {SIGPROF, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT}) {
    std::signal(signal, SIG_DFL);
    sigaddset(&fatal, signal);
  }
  pthread_sigmask(SIG_UNBLOCK, &fatal, nullptr);
}

}  // namespace

// Tells the parent how the forked copy ended. It lies in memory that both processes share.
struct Isolation::Report {
  // Says how the isolated work ended. It stays `none` if the child died before it could say.
  enum class Ending : uint8_t { none, returned, threw, out_of_memory };

  Ending ending;
  std::chrono::seconds allowed;
  std::array<char, 64> activity;
  size_t size;
  std::array<char, kMaxResultBytes> text;

  void end(Ending how, std::string_view result) {
    if (result.size() > text.size()) fail("the compiler's output exceeds the limit of {} bytes", text.size());
    size = result.copy(text.data(), text.size());
    ending = how;
  }
};

void Isolation::allow(std::chrono::seconds time, std::string_view activity) {
  report_.allowed = time;
  report_.activity = {};
  activity.copy(report_.activity.data(), report_.activity.size() - 1);
  const itimerval timer{.it_value = {.tv_sec = time.count()}};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

std::string Isolation::run(const std::string& input_name, std::mutex& guard,
                           const std::function<std::string(Isolation&)>& work) {
  using enum Report::Ending;
  void* pages =
      mmap(nullptr, sizeof(Report), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  const auto unmap = [](Report* report) { munmap(report, sizeof(Report)); };
  const std::unique_ptr<Report, decltype(unmap)> report(static_cast<Report*>(pages));

  const auto work_in_copy = [&] {
    detach_from_host();
    try {
      limit_memory();
      // Running out of memory ends the copy at once, because the compilers would catch std::bad_alloc and carry on, or
      // report some other error.
      static Report* const kReport = report.get();
      std::set_new_handler([] {
        kReport->ending = out_of_memory;
        _exit(0);
      });
      Isolation isolation(*report);
      report->end(returned, work(isolation));
    } catch (const std::exception& error) {
      report->end(threw, error.what());
    }
    _exit(0);
  };
  int status = 0;
  int fork_error = 0;
  call_with_large_stack([&] {
    std::unique_lock forking(guard);
    const pid_t copy = fork();
    if (copy == 0) work_in_copy();
    if (copy < 0) fork_error = errno;
    forking.unlock();
    // If the host program ignores SIGCHLD, this call still waits for the copy, but leaves the status 0.
    if (copy > 0) TEMP_FAILURE_RETRY(waitpid(copy, &status, 0));
  });
  if (fork_error != 0) throw std::system_error(fork_error, std::generic_category(), "the compiler cannot start");

  const std::string_view text(report->text.data(), report->size);
  const char* activity = report->activity.data();
  if (report->ending == returned) return std::string(text);
  if (report->ending == threw) fail("{}", text);
  if (report->ending == out_of_memory) {
    fail("{}: {} exceeds the limit of {} MiB of memory", input_name, activity, kMaxCompilerBytes >> 20);
  }
  if (WTERMSIG(status) == SIGPROF) {
    fail("{}: {} exceeds the limit of {} seconds", input_name, activity, report->allowed.count());
  }
  fail("{}: {} crashed with signal {}, or exceeds the limit of {} MiB of stack", input_name, activity, WTERMSIG(status),
       kStackBytes >> 20);
}

}  // namespace lanewise
