#include "harness/replay/agent/interrupt.h"

#include <atomic>
#include <csignal>

namespace elsewise {
namespace {

std::atomic<bool> seen = false;
std::atomic<bool> is_cancelled = false;

}  // namespace

void catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    const auto before = std::signal(signal, [](int) { seen = true; });
    if (signal == SIGHUP && before == SIG_IGN) std::signal(signal, SIG_IGN);  // under nohup
  }
}

bool signalled() { return seen; }

void set_cancelled(bool cancelled) { is_cancelled = cancelled; }

bool interrupted() { return seen || is_cancelled; }

}  // namespace elsewise
