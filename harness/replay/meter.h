#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>

#include "harness/run/step.h"

namespace elsewise {

using Seconds = std::chrono::duration<double>;

struct Allowance {
  std::optional<std::int64_t> calls;
  std::optional<std::int64_t> tokens;
  std::optional<double> calls_per_minute;
};

struct Spending {
  std::int64_t calls = 0;
  Usage usage;
};

/// Counts and paces the live calls of all trials together. Thread-safe.
class Meter {
 public:
  explicit Meter(Allowance allowance) : allowance_(allowance) {}

  /// Counts one call, or returns false if the budget is spent.
  bool charge();
  /// Says whether the budget allows another call, for one that is made elsewhere and added afterwards.
  bool has_room();
  void add(const Usage& usage, std::int64_t calls = 0);
  /// Waits for the next turn that the rate and any pause allow, or until cancelled.
  void wait_turn(const std::function<bool()>& cancelled);
  /// Holds every caller back, as Retry-After asks.
  void pause(std::chrono::duration<double> time);

  [[nodiscard]] Spending spent() const;
  /// True once a call has been denied.
  [[nodiscard]] bool ran_out() const;

 private:
  using Clock = std::chrono::steady_clock;

  bool check_room();

  Allowance allowance_;
  mutable std::mutex mutex_;
  Spending spent_;
  bool ran_out_ = false;
  Clock::time_point next_turn_;
};

}  // namespace elsewise
