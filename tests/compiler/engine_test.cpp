#include <sys/wait.h>
#include <unistd.h>

#include <cfenv>
#include <thread>

#include "compiler/harness.h"
#include "engine/shares.h"
#include "engine/thread_pool.h"

namespace lanewise::test {
namespace {

// Each call waits for all the others, so this ends only if that many threads run.
void meet(uint32_t threads, bool may_use_caller) {
  std::atomic<uint32_t> arrived = 0;
  const auto work = [&] {
    ++arrived;
    while (arrived < threads) std::this_thread::yield();
  };
  share_work({work, threads, may_use_caller});
  EXPECT_EQ(arrived, threads);
}

TEST(ThreadPool, SurvivesFork) {
  meet(3, true);
  const pid_t child = fork();
  if (child == 0) {
    meet(3, false);
    _exit(7);
  }
  int status = 0;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(WEXITSTATUS(status), 7);
}

TEST(ThreadPool, SetsAndRestoresTheFloatMode) {
  const Module module =
      from_glsl("layout(binding = 0) buffer B { float x[]; }; void main() { x[gl_WorkGroupID.x] += 1e-10; }");
  const Launch launch{.buffers = {bytes_of(std::vector<float>(64, 1))}, .workgroups = {64, 1, 1}};
  std::fesetround(FE_UPWARD);
  const std::vector<float> sums = run(module, compilers().back(), launch).values<float>();
  const volatile float tiny = 1e-10F;
  EXPECT_GT(1 + tiny, 1.0F);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(sums, std::vector<float>(64, 1));
}

TEST(ThreadPool, PassesOnExceptions) {
  expect_refusal([] { share_work({[] { fail("from a worker"); }, 2, false}); }, {"from a worker"});
}

TEST(Shares, HandOutEachNumberOnce) {
  for (const uint32_t total : {1, 3, 1000, 100'003}) {
    Shares shares(total, 3, 64);
    std::vector<std::atomic<uint32_t>> counts(total);
    const auto work = [&] {
      while (const std::optional<Shares::Share> share = shares.take()) {
        for (uint64_t i = share->begin; i < share->end; ++i) ++counts.at(i);
      }
    };
    std::thread other(work);
    work();
    other.join();
    EXPECT_EQ(std::ranges::count(counts, 1U, [](const auto& count) { return count.load(); }), total);
  }
}

TEST(Kernels, CompileAndRunOnSeveralThreadsAtOnce) {
  const Module module = from_glsl("layout(binding = 0) buffer B { uint n; }; void main() { atomicAdd(n, 1u); }");
  std::vector<std::jthread> threads;
  for (uint32_t count = 1000; count < 1004; ++count) {
    threads.emplace_back([&module, count] { expect_result(module, {.workgroups = {count, 1, 1}}, {count}); });
  }
}

}  // namespace
}  // namespace lanewise::test
