// Calls that overlapped are answered in the order that they were when recorded, since an agent may use
// results as they come. No order can be forced on the agent's own threads, so a wait that gets nowhere is
// given up, and whether the order mattered shows in what the agent does next.
#include <algorithm>

#include "harness/replay/session/session.h"

namespace elsewise {
namespace {

using std::chrono::milliseconds;

/// For a call that is due to be made.
constexpr milliseconds patience{500};
/// The agent needs a moment to take one answer in before the next. It gets as long as it had, within these.
constexpr milliseconds min_gap_after_hold{2};
constexpr milliseconds max_gap{10};

milliseconds answered_at(const Step& step) { return milliseconds(step.time_ms + step.duration_ms); }

}  // namespace

/// False if they do not come.
bool Session::await_earlier_answers(Lock& lock, const Step& recorded) {
  while (const Step* earlier = script_.owed_before(recorded)) {
    const milliseconds work(running_.contains(earlier->id) ? 2 * earlier->duration_ms : 0);
    const auto has_moved = [&, served = served_] {
      return served_ != served || script_.owed_before(recorded) != earlier || stopped_ || !keeps_order_;
    };
    const bool moved = changed_.wait_for(lock, patience + work, has_moved);
    check_running();
    if (!moved || !keeps_order_) return false;
  }
  return true;
}

void Session::keep_answer_order(Lock& lock, const Step& recorded, const OnHold& on_hold) {
  if (!keeps_order_ || recorded.number == 0) return;
  const bool is_early = script_.owed_before(recorded) != nullptr;
  if (is_early) {
    on_hold();
    keeps_order_ = await_earlier_answers(lock, recorded);
  }
  if (last_answered_ != nullptr && last_answered_->ended > recorded.began) {
    const milliseconds gap = std::clamp(answered_at(recorded) - answered_at(*last_answered_),
                                        is_early ? min_gap_after_hold : milliseconds(0), max_gap);
    changed_.wait_until(lock, last_answered_at_ + gap, [&] { return stopped(); });
    check_running();
  }
  last_answered_ = &recorded;
  last_answered_at_ = std::chrono::steady_clock::now();
}

}  // namespace elsewise
