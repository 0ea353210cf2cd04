#include "engine/thread_pool.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <csignal>
#include <fstream>
#include <list>
#include <mutex>
#include <system_error>

#include "support/bits.h"
#include "support/float_mode.h"

namespace lanewise {
namespace {

// A thread spins for this long before it sleeps, because dispatches come in bursts and waking a thread takes about as
// long.
constexpr std::chrono::microseconds kSpinTime{100};

thread_local bool is_worker = false;
thread_local uint32_t number_in_pool = 0;

// Owns the worker threads, which it starts when a job first needs them.
class Pool {
 public:
  void run(const Job& job) {
    Running running{job, job.threads - (job.may_use_caller ? 1 : 0)};
    std::unique_lock lock(mutex_);
    for (; threads_ < running.vacancies; ++threads_) start_thread([this, number = threads_ + 1] { serve(number); });
    open_.push_back(&running);
    ++posted_;
    has_work_.notify_all();
    if (job.may_use_caller) take_part(running, lock);
    const auto is_done = [&] { return running.is_exhausted && running.busy == 0; };
    lock.unlock();
    spin_until(is_done, kSpinTime);
    lock.lock();
    job_done_.wait(lock, is_done);
    if (running.failure) std::rethrow_exception(running.failure);
  }

 private:
  // Tracks a job while the pool's threads work on it.
  struct Running {
    const Job& job;
    uint32_t vacancies;              // how many more of the pool's threads may join
    std::atomic<uint32_t> busy = 0;  // how many threads are in its `work` now
    std::atomic<bool> is_exhausted = false;
    std::exception_ptr failure;
  };

  void take_part(Running& running, std::unique_lock<std::mutex>& lock) {
    ++running.busy;
    lock.unlock();
    std::exception_ptr failure;
    try {
      const DefaultFloatMode mode;
      running.job.work();
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    if (failure) running.failure = failure;
    open_.remove(&running);
    running.is_exhausted = true;
    if (--running.busy == 0) job_done_.notify_all();
  }

  [[noreturn]] void serve(uint32_t number) {
    number_in_pool = number;
    std::unique_lock lock(mutex_);
    while (true) {
      const auto found = std::ranges::find_if(open_, [](const Running* running) { return running->vacancies != 0; });
      if (found != open_.end()) {
        --(*found)->vacancies;
        take_part(**found, lock);
        continue;
      }
      const auto has_news = [this, seen = posted_.load()] { return posted_ != seen; };
      lock.unlock();
      spin_until(has_news, kSpinTime);
      lock.lock();
      has_work_.wait(lock, has_news);
    }
  }

  std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable job_done_;
  std::list<Running*> open_;
  std::atomic<uint64_t> posted_ = 0;
  uint32_t threads_ = 0;
};

uint32_t quota_of_control_group() {
  int64_t quota = 0;
  int64_t period = 0;
  if (!(std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period)) {
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_quota_us") >> quota;
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return kMaxThreads;
  return static_cast<uint32_t>(std::min<uint64_t>(divide_up<uint64_t>(quota, period), kMaxThreads));
}

}  // namespace

uint32_t processor_count() {
  static const uint32_t kCount = [] {
    cpu_set_t allowed;
    const int count = sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    return std::min(static_cast<uint32_t>(count), quota_of_control_group());
  }();
  return kCount;
}

// This uses pthreads because std::thread cannot choose the size of its stack.
void start_thread(std::function<void()> body) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kWorkerStackSize);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  // The new thread blocks signals, so that they go to the application's own threads. Faults and the profiler's signal
  // stay unblocked, since they concern the thread that is running.
  sigset_t blocked;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGPROF}) sigdelset(&blocked, fault);
  pthread_attr_setsigmask_np(&attributes, &blocked);
  using Body = std::function<void()>;
  const auto run = [](void* given) -> void* {
    is_worker = true;
    (*std::unique_ptr<Body>(static_cast<Body*>(given)))();
    return nullptr;
  };
  auto* given = new Body(std::move(body));
  pthread_t thread{};
  const int error = pthread_create(&thread, &attributes, run, given);
  pthread_attr_destroy(&attributes);
  if (error == 0) return;
  delete given;
  throw std::system_error(error, std::generic_category(), "a worker thread cannot start");
}

bool has_workers_stack() { return is_worker; }

uint32_t worker_number() { return number_in_pool; }

void share_work(const Job& job) {
  if (job.threads == 1 && job.may_use_caller) {
    const DefaultFloatMode mode;
    job.work();
  } else {
    one_for_each_process<Pool>().run(job);
  }
}

}  // namespace lanewise
