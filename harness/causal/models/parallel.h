#pragma once

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>
#include <vector>

namespace elsewise {

/// Calls `work(i)` for each i below `count`, on `threads` threads or, given 0, one a core. Throws what the
/// lowest failing item threw, so that even errors do not depend on the number of threads.
template <class Work>
void parallel_for(std::size_t count, std::size_t threads, Work work) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::exception_ptr> errors(count);
  const auto drain = [&] {
    for (std::size_t item = next++; item < count; item = next++) {
      try {
        work(item);
      } catch (...) {
        errors[item] = std::current_exception();
      }
    }
  };
  {
    std::vector<std::jthread> others;
    const std::size_t wanted = std::min(count, threads > 0 ? threads : std::thread::hardware_concurrency());
    while (others.size() + 1 < wanted) others.emplace_back(drain);
    drain();
  }
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

}  // namespace elsewise
