#include "harness/formats/trajectories/threads.h"

#include <algorithm>
#include <functional>

namespace elsewise {
namespace {

bool shares_a_call(const Message& echo, const Message& reply) {
  return !echo.calls.empty() && !reply.calls.empty() && !reply.calls[0].id.empty() &&
         echo.calls[0].id == reply.calls[0].id;
}

}  // namespace

void append_message(std::vector<Message>& messages, Message message) {
  if (message.role != Role::assistant || messages.empty() || messages.back().role != Role::assistant) {
    messages.push_back(std::move(message));
    return;
  }
  add_line(messages.back().text, message.text);
  add_line(messages.back().reasoning, message.reasoning);
  std::ranges::move(message.calls, std::back_inserter(messages.back().calls));
}

History::History(const std::vector<Message>& messages) {
  for (const Message& message : messages) {
    digests.push_back((digests.back() * 1000003) + std::hash<std::string>()(message.text) +
                      static_cast<std::size_t>(message.role));
    if (message.role != Role::assistant) continue;
    answered = digests.size() - 1;
    last_reply = &message;
  }
}

std::optional<Threads::Match> Threads::find(const History& history) const {
  // A log that leaves out what was said can only be read as one conversation.
  if (history.digests.size() == 1) return threads_.empty() ? std::nullopt : std::optional(Match());
  std::optional<Match> best;
  for (int i = 0; const Thread& thread : threads_) {
    const int conversation = i++;
    const bool extends =
        thread.length < history.digests.size() && history.digests[thread.length] == thread.digest;
    if (!thread.reply && extends && thread.length >= history.answered)
      return Match{conversation, thread.length, 1};
    if (!thread.reply || history.last_reply == nullptr) continue;
    // Clients trim a reply and rewrite its ids, or keep the ids and rewrite the prompt: either sign will do.
    const bool follows = extends && thread.length + 1 == history.answered;
    const int signs = (follows ? 2 : 0) + (shares_a_call(*history.last_reply, *thread.reply) ? 2 : 0);
    const int affinity = signs + (history.last_reply->text == thread.reply->text ? 1 : 0);
    if (signs > 0 && (!best || affinity > best->affinity)) best = {conversation, history.answered, affinity};
  }
  return best;
}

void Threads::add_news(Message message, int conversation) {
  const std::optional<Message>& reply = threads_[conversation].reply;
  if (message.role == Role::tool && reply && !reply->calls.empty()) {
    const auto is_asked = [&](const ToolCall& call) { return call.id == message.call_id; };
    if (std::ranges::none_of(reply->calls, is_asked)) message.call_id.clear();
    // A tool's own span may have given the result already.
    if (!run_.awaiting({message.call_id, message.name}, conversation)) return;
  }
  run_.add(std::move(message), {.conversation = conversation});
}

void Threads::add(LoggedCall call) {
  const History history(call.history);
  const std::optional<Match> match = find(history);
  const int conversation = match ? match->conversation : static_cast<int>(threads_.size());
  Thread thread{call.history.size(), history.digests.back()};
  for (std::size_t i = match ? match->seen : 0; i < call.history.size(); ++i) {
    match ? add_news(std::move(call.history[i]), conversation)
          : run_.add_context(std::move(call.history[i]), conversation);
  }
  if (!call.failure) thread.reply = call.reply;
  (match ? threads_[conversation] : threads_.emplace_back()) = std::move(thread);

  if (run_.run.tools.empty()) run_.run.tools = std::move(call.tools);
  call.occasion.conversation = conversation;
  call.failure ? run_.add_failure(*call.failure, call.occasion)
               : run_.add(std::move(call.reply), call.occasion);
}

}  // namespace elsewise
