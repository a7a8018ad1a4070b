#include "harness/replay/agent/interrupt.h"

#include <atomic>
#include <csignal>

namespace elsewise {
namespace {

std::atomic<bool> seen = false;

}  // namespace

void catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    const auto before = std::signal(signal, [](int) { seen = true; });
    if (signal == SIGHUP && before == SIG_IGN) std::signal(signal, SIG_IGN);  // under nohup
  }
}

bool interrupted() { return seen; }

}  // namespace elsewise
