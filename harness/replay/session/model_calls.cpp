// Requests at the model door: which recorded step one is, if any.
#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "harness/replay/session/session.h"
#include "support/stream_masking.h"

namespace elsewise {
namespace {

constexpr int max_similar_openings = 16;

bool has_endpoint(const Step& step, const Incoming& incoming) {
  return step.http.method == incoming.original.method &&
         step.http.dialect == (incoming.dialect != nullptr ? incoming.dialect->name() : "");
}

bool is_exactly(const Step& step, const Incoming& incoming) {
  return step.http.request.equals(incoming.body) && step.http.path == incoming.path &&
         has_endpoint(step, incoming) && step.http.route == incoming.route;
}

}  // namespace

void Session::call_model(const std::string& route, HttpRequest request, HttpReply& reply) {
  Incoming incoming(route, std::move(request), secrets_);
  locked([&](Lock& lock) { decide_model_call(lock, incoming, reply); });
}

/// Failing an exact match, spells out a conversation that the server holds, and tries once more.
const Step* Session::take_exact(Incoming& incoming) {
  const auto exact = [&](const Step& step) { return is_exactly(step, incoming); };
  if (const Step* recorded = script_.take(exact); recorded != nullptr || incoming.dialect == nullptr)
    return recorded;
  auto whole =
      incoming.dialect->rebuild(JsonSpan::parse(incoming.body), [&](auto id) { return journal_.recall(id); });
  if (!whole) return nullptr;
  incoming.body = std::move(*whole);
  return script_.take(exact);
}

void Session::decide_model_call(Lock& lock, Incoming& incoming, HttpReply& reply) {
  const Step* recorded = take_exact(incoming);
  for (auto& [failure, left] : retries_) {
    if (recorded != nullptr || left == 0 || !is_exactly(*failure, incoming)) continue;
    --left;
    return answer_from(lock, *failure, reply);
  }
  const BodyPieces pieces = recorded != nullptr ? recorded->http.request.pieces() : incoming.cut();
  const auto is_retried = [&](const auto& entry) { return is_exactly(journal_.at(entry.first), incoming); };
  if (const auto failure = std::ranges::find_if(failed_, is_retried); failure != failed_.end()) {
    const auto [id, seed] = *failure;
    failed_.erase(failure);
    return call_live(lock, incoming, pieces, journal_.at(id), seed, reply);
  }

  const LastTurn turn = incoming.dialect != nullptr ? last_turn(*incoming.dialect, pieces) : LastTurn();
  const Step* previous = journal_.continued_by(pieces, turn);
  const std::vector<Reported> unrecorded =
      serve_reported(lock, turn, previous != nullptr ? previous->conversation : -1);
  const std::string after_tool =
      turn.reply && !turn.reply->calls.empty() ? turn.reply->calls.back().name : "";

  const Script::Filter filter = [&](const Step& step) { return has_endpoint(step, incoming); };
  const Script::Compare compare = [&](const Step& step) {
    return compare_request(step, incoming, pieces, pins_, plan_.todays_instructions);
  };
  if (recorded == nullptr) recorded = take_similar(filter, compare);
  if (recorded != nullptr) {
    await_turn(lock, *recorded);
    if (recorded->kind == StepKind::model) {
      dice_.open_conversation(*recorded);
      dice_.model_seed(recorded->conversation, after_tool);
    }
    keep_answer_order(lock, *recorded, [] {});
    if (recorded->is_error) retries_[recorded] = recorded->http.attempts - 1;
    serve(*recorded);
    if (!past_fork_ && script_.starts_tools_past_fork(*recorded)) await_fork(lock);
    return answer_from(lock, *recorded, reply);
  }

  admit_live(lock, incoming.dialect != nullptr ? "a model call" : "a request for " + incoming.path, filter,
             compare);
  if (incoming.dialect != nullptr) record_reported(unrecorded);
  Step step = open_model_step(incoming, pieces, turn, previous);
  if (step.kind == StepKind::aside) return call_live(lock, incoming, pieces, std::move(step), 0, reply);
  dice_.open_conversation(step);
  const std::uint64_t seed = dice_.model_seed(step.conversation, after_tool);
  const Edit* edit = edit_for(step);
  if (edit == nullptr) return call_live(lock, incoming, pieces, std::move(step), seed, reply);
  force_reply(*edit, step);
  const int id = step.id;
  commit(std::move(step));
  answer_from(lock, journal_.at(id), reply);
}

/// The step after the fork that opened this conversation when it was recorded, or null. Concurrent
/// conversations open in another order each time, and must keep their numbers.
const Step* Session::recorded_opening(const Incoming& incoming, const BodyPieces& pieces) const {
  if (plan_.recording == nullptr) return nullptr;
  int tried = 0;
  const auto is_free = [&](const Step& step) {
    return has_endpoint(step, incoming) && step.http.base == 0 &&
           !journal_.has_conversation(step.conversation) &&
           (is_exactly(step, incoming) || ++tried <= max_similar_openings);
  };
  return script_.find_in_suffix(is_free, [&](const Step& step) {
    return compare_request(step, incoming, pieces, pins_, plan_.todays_instructions);
  });
}

Step Session::open_model_step(const Incoming& incoming, const BodyPieces& pieces, const LastTurn& turn,
                              const Step* previous) {
  const Dialect* dialect = incoming.dialect;
  Step step = journal_.open(dialect != nullptr ? StepKind::model : StepKind::aside, Door::proxy);
  step.name = incoming.path;
  step.http = {.route = incoming.route,
               .dialect = std::string(dialect != nullptr ? dialect->name() : ""),
               .method = incoming.original.method,
               .path = incoming.path,
               .request = RequestBody(pieces, previous != nullptr ? previous->http.request : RequestBody()),
               .base = previous != nullptr ? previous->id : 0,
               .attempts = 0};
  if (dialect == nullptr) return step;

  const Envelope envelope = envelope_of(*dialect, incoming.path, pieces);
  step.name = plan_.intervention.model.value_or(envelope.model);
  step.after = latest_;
  step.conversation = previous != nullptr ? previous->conversation
                                          : journal_.new_conversation(recorded_opening(incoming, pieces));
  if (previous != nullptr) {
    step.input = turn.said;
    return step;
  }
  if (!envelope.system.empty()) step.input.push_back({.role = Role::system, .text = envelope.system});
  for (const std::string_view item : pieces.items)
    std::ranges::move(messages_in(*dialect, item), std::back_inserter(step.input));
  return step;
}

void Session::answer_from(Lock& lock, const Step& step, HttpReply& reply) {
  HttpAnswer answer = step.http.answer;
  const bool was_cut = !step.has_result;
  lock.unlock();
  // The recorded call was given up before any answer came, so this one gets none either.
  if (answer.status == 0) {
    while (!stopped() && !reply.client_left()) std::this_thread::sleep_for(std::chrono::milliseconds(5));
    return;
  }
  reveal_in_stream(secrets_, answer.body);
  if (!was_cut) return reply.send(answer);
  reply.begin(answer.status, answer.headers);
  reply.write(answer.body);
}

}  // namespace elsewise
