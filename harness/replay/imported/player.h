#pragma once

#include <future>

#include "harness/replay/imported/continuation.h"

namespace elsewise {

/// Runs a continuation on a thread of its own, so that the lane can watch the clock as it does for an agent.
/// It is stopped, with the session, when this goes.
class Player {
 public:
  explicit Player(Session& session);
  Player(const Player&) = delete;
  Player& operator=(const Player&) = delete;
  ~Player();

  /// The socket for the MCP server's input and output.
  [[nodiscard]] int server_end() const { return server_end_.get(); }
  void start(Continuation& continuation);
  [[nodiscard]] bool ends_within(std::chrono::milliseconds time) const {
    return playing_.wait_for(time) == std::future_status::ready;
  }

 private:
  Session& session_;
  Descriptor own_end_;
  Descriptor server_end_;
  std::future<void> playing_;
};

}  // namespace elsewise
