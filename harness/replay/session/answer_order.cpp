// Calls that overlapped are answered in the order that they were when recorded, since an agent may use
// results as they come. No order can be forced on the agent's own threads, so a wait that gets nowhere is
// given up, and whether the order mattered shows in what the agent does next.
#include <algorithm>
#include <tuple>

#include "harness/replay/session/session.h"

namespace elsewise {
namespace {

using std::chrono::milliseconds;

/// For a call that is due to be made.
constexpr milliseconds patience{500};
/// The agent needs a moment to take one answer in before the next. It gets this long, or as long as it had
/// when recorded if the calls come in their order by themselves.
constexpr milliseconds pause{10};

milliseconds answered_at(const Step& step) { return milliseconds(step.time_ms + step.duration_ms); }

}  // namespace

/// False if they do not come.
bool Session::await_earlier_answers(Lock& lock, const Step& recorded) {
  while (const Step* earlier = script_.owed_before(recorded)) {
    const auto progress = [&] {
      return std::tuple(served_, script_.owed_before(recorded), running_.contains(earlier->id));
    };
    const milliseconds work(running_.contains(earlier->id) ? 2 * earlier->duration_ms : 0);
    const auto has_moved = [&, before = progress()] {
      return progress() != before || stopped_ || !keeps_order_;
    };
    const bool moved = changed_.wait_for(lock, patience + work, has_moved);
    check_running();
    if (!moved || !keeps_order_) return false;
  }
  return true;
}

void Session::keep_answer_order(Lock& lock, const Step& recorded, const OnHold& on_hold) {
  if (!keeps_order_ || !is_answered_by_us(recorded)) return;
  const bool is_early = script_.owed_before(recorded) != nullptr;
  if (is_early) {
    on_hold();
    keeps_order_ = await_earlier_answers(lock, recorded);
  }
  if (last_answered_ != nullptr && last_answered_->ended > recorded.began) {
    const milliseconds gap =
        is_early ? pause : std::min(pause, answered_at(recorded) - answered_at(*last_answered_));
    changed_.wait_until(lock, last_answered_at_ + gap, [&] { return stopped(); });
    check_running();
  }
}

}  // namespace elsewise
