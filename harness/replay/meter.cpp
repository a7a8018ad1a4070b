#include "harness/replay/meter.h"

#include <algorithm>
#include <thread>

namespace elsewise {

bool Meter::check_room() {
  const std::int64_t tokens = spent_.usage.input_tokens + spent_.usage.output_tokens;
  ran_out_ = (allowance_.calls && spent_.calls >= *allowance_.calls) ||
             (allowance_.tokens && tokens >= *allowance_.tokens);
  return !ran_out_;
}

bool Meter::charge() {
  const std::lock_guard lock(mutex_);
  if (check_room()) ++spent_.calls;
  return !ran_out_;
}

bool Meter::has_room() {
  const std::lock_guard lock(mutex_);
  return check_room();
}

void Meter::add(const Usage& usage, std::int64_t calls) {
  const std::lock_guard lock(mutex_);
  spent_.calls += calls;
  spent_.usage.input_tokens += usage.input_tokens;
  spent_.usage.output_tokens += usage.output_tokens;
}

void Meter::wait_turn(const std::function<bool()>& cancelled) {
  for (; !cancelled(); std::this_thread::sleep_for(std::chrono::milliseconds(5))) {
    const std::lock_guard lock(mutex_);
    if (Clock::now() < next_turn_) continue;
    const std::chrono::duration<double> gap(allowance_.calls_per_minute ? 60 / *allowance_.calls_per_minute
                                                                        : 0);
    next_turn_ = Clock::now() + std::chrono::duration_cast<Clock::duration>(gap);
    return;
  }
}

void Meter::pause(std::chrono::duration<double> time) {
  const std::lock_guard lock(mutex_);
  next_turn_ = std::max(next_turn_, Clock::now() + std::chrono::duration_cast<Clock::duration>(time));
}

Spending Meter::spent() const {
  const std::lock_guard lock(mutex_);
  return spent_;
}

bool Meter::ran_out() const {
  const std::lock_guard lock(mutex_);
  return ran_out_;
}

}  // namespace elsewise
