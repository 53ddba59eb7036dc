// Nested loops on one pool of threads.
//
// The thread that starts a loop works on it, and idle workers join the oldest loop that has indices left. When a thread
// has to wait for the others in its loop, it helps only with loops that are nested inside that one. An outer task might
// wait for the memory or the key that the helper's own task holds, and neither would ever end.
#include "platform/parallel.h"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "platform/cancel.h"
#include "platform/disk.h"
#include "platform/process.h"

namespace smelt {
namespace {

// A thread takes this share of its part of the indices that are left. Long loops then seldom touch the shared counter,
// and all threads still end together.
constexpr size_t kBitesPerThread = 32;

struct Loop;

// What a loop's calls inherit from the thread that started it.
struct TaskContext {
  int threads = 0;
  const std::atomic<bool>* cancelled = nullptr;
  Disk* disk = nullptr;
  const Loop* loop = nullptr;
};

thread_local TaskContext taskContext;

void runInContext(const TaskContext& context, const std::function<void()>& work) {
  struct Restore {
    TaskContext previous;
    ~Restore() { taskContext = previous; }
  } const restore{std::exchange(taskContext, context)};
  work();
}

void throwIfCancelled() {
  if (taskContext.cancelled && *taskContext.cancelled) throw Cancelled();
}

struct Loop {
  size_t count;
  const std::function<void(size_t)>& body;
  TaskContext outer;
  int threads;
  std::atomic<size_t> next = 0;
  int helpers = 0;  // under the pool's lock
  std::mutex failureMutex = {};
  std::exception_ptr failure = nullptr;
  size_t failedAt = SIZE_MAX;

  bool isInside(const Loop& other) const { return outer.loop && (outer.loop == &other || outer.loop->isInside(other)); }

  void call(size_t i) {
    try {
      throwIfCancelled();
      body(i);
    } catch (...) {
      const std::lock_guard lock(failureMutex);
      if (i > failedAt) return;
      failedAt = i;
      failure = std::current_exception();
    }
  }

  void work() {
    runInContext({outer.threads, outer.cancelled, outer.disk, this}, [&] {
      for (size_t first = next; first < count;) {
        const size_t end = first + std::max<size_t>(1, (count - first) / (kBitesPerThread * threads));
        if (!next.compare_exchange_weak(first, end)) continue;
        for (; first < end; ++first) call(first);
      }
    });
  }
};

class ThreadPool {
 public:
  void run(Loop& loop) {
    std::unique_lock lock(mutex_);
    for (; workers_ < loop.threads - 1; ++workers_) std::thread([this, number = workers_] { serve(number); }).detach();
    loops_.push_back(&loop);
    lock.unlock();
    changed_.notify_all();
    loop.work();
    lock.lock();
    std::erase(loops_, &loop);
    while (loop.helpers > 0) helpOrWait(lock, [&](const Loop& other) { return other.isInside(loop); });
  }

 private:
  template <class Accepts>
  void helpOrWait(std::unique_lock<std::mutex>& lock, Accepts accepts) {
    const auto found =
        std::ranges::find_if(loops_, [&](const Loop* loop) { return loop->next < loop->count && accepts(*loop); });
    if (found == loops_.end()) return changed_.wait(lock);
    Loop& loop = **found;
    ++loop.helpers;
    lock.unlock();
    loop.work();
    lock.lock();
    if (--loop.helpers == 0) changed_.notify_all();
  }

  [[noreturn]] void serve(int number) {
    std::unique_lock lock(mutex_);
    for (;;) helpOrWait(lock, [&](const Loop& loop) { return number < loop.threads - 1; });
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Loop*> loops_;  // oldest first
  int workers_ = 0;
};

}  // namespace

void runCancellable(const std::atomic<bool>& cancelled, const std::function<void()>& work) {
  if (cancelled) throw Cancelled();
  runInContext({taskContext.threads, &cancelled, taskContext.disk, taskContext.loop}, work);
}

void runWithThreads(int threads, const std::function<void()>& work) {
  runInContext({threads, taskContext.cancelled, taskContext.disk, taskContext.loop}, work);
}

void runOnDisk(Disk& disk, const std::function<void()>& work) {
  runInContext({taskContext.threads, taskContext.cancelled, &disk, taskContext.loop}, work);
}

Disk& currentDisk() { return taskContext.disk ? *taskContext.disk : systemDisk(); }

void parallelFor(size_t count, const std::function<void(size_t)>& body) {
  const int threads = count > 1 ? threadCount() : 1;
  if (threads == 1) {
    for (size_t i = 0; i < count; ++i) {
      throwIfCancelled();
      body(i);
    }
    return;
  }
  // Never destroyed, since its workers outlive `main`.
  static auto* const pool = new ThreadPool();
  Loop loop{count, body, taskContext, threads};
  pool->run(loop);
  if (loop.failure) std::rethrow_exception(loop.failure);
}

int threadCount() {
  static const int cores = coreCount();
  return taskContext.threads > 0 ? std::min(taskContext.threads, maxThreads()) : std::min(cores, maxThreads());
}

}  // namespace smelt
