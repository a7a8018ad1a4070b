// Traces and cassettes log each model call with the whole history that it was sent, and never say which
// earlier call it continues. Threads works that out, so that only what is new becomes the step's input and
// a sub-agent becomes a conversation of its own.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/formats/trajectories/run_builder.h"

namespace elsewise {

struct LoggedCall {
  std::vector<Message> history;
  Message reply{.role = Role::assistant};
  std::optional<std::string> failure;
  Occasion occasion;
  std::string tools;
};

/// Joins neighbouring assistant messages, which some dialects make of one reply.
void append_message(std::vector<Message>& messages, Message message);

/// What finding a history's conversation needs of it, worked out once.
struct History {
  explicit History(const std::vector<Message>& messages);

  std::vector<std::size_t> digests = {0};  // of every prefix, by its length
  std::size_t answered = 0;                // the length up to the last reply
  const Message* last_reply = nullptr;
};

class Threads {
 public:
  explicit Threads(RunBuilder& run) : run_(run) {}

  /// How surely a history continues one of this run's conversations; 0 if it does not.
  [[nodiscard]] int affinity(const History& history) const {
    return find(history).value_or(Match()).affinity;
  }
  void add(LoggedCall call);

 private:
  struct Thread {
    std::size_t length = 0;  // of the last request's history
    std::size_t digest = 0;
    std::optional<Message> reply;  // nothing if that request failed
  };
  /// A conversation, and how many leading messages of a history it has seen.
  struct Match {
    int conversation = 0;
    std::size_t seen = 0;
    int affinity = 0;
  };

  [[nodiscard]] std::optional<Match> find(const History& history) const;
  void add_news(Message message, int conversation);

  RunBuilder& run_;
  std::vector<Thread> threads_;
};

}  // namespace elsewise
