// Requests at the model door that go upstream: what is sent, and what is made of the answer.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "harness/replay/session/session.h"
#include "support/error.h"
#include "support/stream_masking.h"
#include "support/text.h"

namespace elsewise {
namespace {

/// The headers that clients act on. The rest can name an account or echo a key, and are not stored.
Headers kept_headers(const Headers& headers, const Secrets& secrets) {
  constexpr std::array<std::string_view, 6> names = {"content-type",   "retry-after", "retry-after-ms",
                                                     "x-should-retry", "request-id",  "x-request-id"};
  Headers kept;
  for (const auto& [name, value] : headers) {
    if (std::ranges::find(names, name) != names.end()) kept.emplace_back(name, secrets.hidden(value));
  }
  return kept;
}

std::string with_prompt(const Dialect& dialect, const std::string& body, const Intervention& intervention) {
  bool first = true;
  return dialect.with_system(JsonSpan::parse(body), [&](std::string_view original) {
    std::string text(original);
    if (intervention.prompt) text = std::exchange(first, false) ? *intervention.prompt : "";
    for (const auto& [from, to] : intervention.prompt_edits) text = replace_all(text, from, to);
    return text;
  });
}

/// Drops the thinking in a conversation's first items, and says whether there was any. What the model has
/// thought since the fork is valid, and an arm that lost it would do worse for that alone.
bool drop_thinking(const Dialect& dialect, std::string& body, std::size_t old_items) {
  const BodyPieces pieces = cut_body(body, dialect.conversation_key());
  std::string older(pieces.head);
  std::string newer;
  for (std::size_t i = 0; i < pieces.items.size(); ++i) (i < old_items ? older : newer) += pieces.items[i];
  auto plain = dialect.without_thinking(JsonSpan::parse(older.append(pieces.tail)));
  if (!plain) return false;
  body = plain->insert(plain->size() - cut_body(*plain, dialect.conversation_key()).tail.size(), newer);
  return true;
}

}  // namespace

ModelRequest Session::outgoing(const Incoming& incoming, const BodyPieces& pieces, int conversation) {
  if (incoming.dialect == nullptr || plan_.recording == nullptr)
    return {incoming.original.target, incoming.original.body};
  const Dialect& dialect = *incoming.dialect;
  const Intervention& intervention = plan_.intervention;
  ModelRequest request{incoming.original.target, pins_.apply(dialect, conversation, pieces)};
  if (dialect.shares_conversation(JsonSpan::parse(request.body))) {
    throw refusal(
        "the agent keeps its conversation at the provider, where every trial would add to the same one",
        "Have it send previous_response_id or its whole input, and record it again.");
  }
  if (intervention.changes_instructions() || instructions_differ_) {
    const std::size_t old_items = items_at_fork_.try_emplace(conversation, pieces.items.size()).first->second;
    findings_.dropped_thinking |= drop_thinking(dialect, request.body, old_items);
  }
  if (intervention.prompt || !intervention.prompt_edits.empty())
    request.body = with_prompt(dialect, request.body, intervention);
  if (intervention.model) request = dialect.with_model(request, *intervention.model);
  if (incoming.had_secrets) secrets_.reveal(request.body);
  return request;
}

const Step* Session::echo_of(const std::string& draw) const {
  for (const Run* run : plan_.echoes) {
    for (const Step& step : run->steps) {
      if (step.http.draw == draw && step.source == Source::live && !step.is_error) return &step;
    }
  }
  return nullptr;
}

void Session::call_live(Lock& lock, const Incoming& incoming, const BodyPieces& pieces, Step step,
                        std::uint64_t seed, HttpReply& reply) {
  ModelRequest request = outgoing(incoming, pieces, step.conversation);
  const bool is_trial = plan_.recording != nullptr;
  RelayJob job{.route = incoming.route, .dialect = incoming.dialect, .retries = is_trial};
  // A recording keeps the agent's own seed. A trial must not, or every trial would be the same sample.
  const bool overrides_seed = is_trial && !plan_.recorded_draws;
  if (incoming.dialect != nullptr && plan_.seeds_model &&
      (overrides_seed || !envelope_of(*incoming.dialect, incoming.path, pieces).has_seed)) {
    job.seeded_body = incoming.dialect->with_seed(JsonSpan::parse(request.body), seed >> 33);
  }
  if (is_trial && step.kind == StepKind::model) {
    step.http.draw = fmt::format("{:x}", sha256(incoming.path + request.body).prefix() ^ seed);
    if (const Step* echo = echo_of(step.http.draw)) {
      ++findings_.shared_answers;
      commit_answer(std::move(step), {.answer = echo->http.answer, .reply = {echo->reply}, .attempts = 1},
                    seed);
      return answer_from(lock, *echo, reply);
    }
  }
  job.request = {incoming.original.method, std::move(request.path), incoming.original.headers,
                 std::move(request.body)};
  job.stopped = [&] { return stopped(); };
  job.on_first_byte = [&] {
    const Lock relock(mutex_);
    step.ended = journal_.tick();
  };
  bool counted_call = step.kind != StepKind::model;
  job.commit = [&](const Relayed& relayed) {
    const Lock relock(mutex_);
    if (relayed.over_budget) halt(Ending::interrupted, "the budget ran out");
    if (!std::exchange(counted_call, true)) ++end_.live_calls;
    if (is_trial && relayed.reply.failure) break_unless_expected(relayed);
    commit_answer(step, relayed, seed);
  };
  lock.unlock();
  relay(upstreams_, job, reply);
}

/// A provider's failure is never the agent's, unless the recording shows the agent meeting the same one.
void Session::break_unless_expected(const Relayed& relayed) {
  const int status = relayed.answer.status;
  const auto met = [&](const Step& step) { return step.is_error && step.http.answer.status == status; };
  const auto times_met = std::ranges::count_if(plan_.recording->steps, met);
  // An agent that leaves calls unanswered by design, as it did when recorded, may do so as often again.
  if (status == 0 ? unanswered_++ < times_met : !relayed.transient() && times_met > 0) return;
  const std::string problem = "the upstream failed: " + secrets_.hidden(*relayed.reply.failure);
  if (status == 401 || status == 403)
    throw refusal(problem, "Keys come from the present environment; set the one that it needs.");
  // Said even if the agent has exited meanwhile: it did so without its answer.
  if (end_.ending == Ending::exited || end_.ending == Ending::timed_out) {
    end_.ending = Ending::broken;
    end_.problem = problem;
  }
  halt(Ending::broken, problem);
}

void Session::commit_answer(Step step, const Relayed& relayed, std::uint64_t seed) {
  step.http.attempts += relayed.attempts;
  step.http.answer = {relayed.answer.status, kept_headers(relayed.answer.headers, secrets_),
                      relayed.answer.body};
  step.reply = relayed.reply.message;
  if (hide_in_stream(secrets_, step.http.answer.body) && step.kind == StepKind::model) {
    step.reply = dialect_named(step.http.dialect)->read_reply(step.http.answer.body).message;
  }
  step.reply.role = Role::assistant;
  step.usage = relayed.reply.usage;
  step.has_result = relayed.whole;
  set_value(step, {.text = secrets_.hidden(relayed.reply.failure.value_or("")),
                   .is_error = relayed.reply.failure.has_value()});
  if (relayed.transient()) failed_[step.id] = seed;
  const int id = step.id;
  commit(std::move(step));
  link_early_tools(journal_.at(id));
}

}  // namespace elsewise
