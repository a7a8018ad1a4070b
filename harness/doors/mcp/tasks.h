#pragma once

#include <chrono>
#include <future>
#include <list>
#include <mutex>

namespace elsewise::mcp {

/// Work that runs beside the caller, a thread each. Thread-safe.
class Tasks {
 public:
  template <class Work>
  void start(Work work) {
    const std::lock_guard lock(mutex_);
    running_.remove_if([](const std::future<void>& task) {
      return task.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    running_.push_back(std::async(std::launch::async, std::move(work)));
  }

  /// Waits for all that has been started.
  void finish() {
    std::unique_lock lock(mutex_);
    const std::list<std::future<void>> awaited = std::exchange(running_, {});
    lock.unlock();
  }

 private:
  std::mutex mutex_;
  std::list<std::future<void>> running_;
};

}  // namespace elsewise::mcp
