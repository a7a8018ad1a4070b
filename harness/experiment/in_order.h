#pragma once

#include <condition_variable>
#include <cstddef>
#include <exception>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

namespace elsewise {

/// Runs `produce(0)`, `produce(1)`, ... up to `count` on `jobs` threads, and gives the results to
/// `consume` in that order until it returns false. Reading in order keeps quick failures from reaching a
/// stopping rule first, and makes the answer the same for any number of jobs. An error is rethrown in its
/// turn.
template <class Produce, class Consume>
void in_order(std::size_t count, int jobs, Produce produce, Consume consume) {
  using Result = decltype(produce(std::size_t{}));
  // Work begun beyond the point where the consumer stops is paid for and not used, so there is little.
  const std::size_t max_lead = jobs == 1 ? 1 : 2 * static_cast<std::size_t>(jobs);
  std::mutex mutex;
  std::condition_variable turn;
  std::size_t started = 0;
  std::size_t consumed = 0;
  bool stopped = false;
  std::map<std::size_t, Result> finished;
  std::map<std::size_t, std::exception_ptr> errors;

  const auto work = [&] {
    std::unique_lock lock(mutex);
    while (true) {
      turn.wait(lock, [&] { return stopped || !errors.empty() || started < consumed + max_lead; });
      if (stopped || !errors.empty() || started == count) return;
      const std::size_t index = started++;
      try {
        lock.unlock();
        Result result = produce(index);
        lock.lock();
        finished.emplace(index, std::move(result));
        while (!stopped && finished.contains(consumed))
          stopped = !consume(std::move(finished.extract(consumed++).mapped()));
      } catch (...) {
        if (!lock.owns_lock()) lock.lock();
        errors[index] = std::current_exception();
      }
      turn.notify_all();
    }
  };
  {
    std::vector<std::jthread> helpers;
    for (int i = 1; i < jobs; ++i) helpers.emplace_back(work);
    work();
  }
  if (!stopped && !errors.empty()) std::rethrow_exception(errors.begin()->second);
}

}  // namespace elsewise
