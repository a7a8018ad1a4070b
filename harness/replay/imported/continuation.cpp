#include "harness/replay/imported/continuation.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <ranges>

#include "harness/dialects/chat_request.h"
#include "harness/run/run_json.h"
#include "support/error.h"
#include "support/text.h"

namespace elsewise {
namespace {

constexpr const char* supply_tools =
    "Supply the run's tools with --mcp COMMAND, or change a tool's result instead.";

void check_change(const Plan& plan, const LogPrefix& prefix, bool has_server) {
  const Intervention& change = plan.intervention;
  if (!change.files.empty()) throw refusal("an imported run has no workspace of its own to change");
  const bool is_forced = prefix.last_reply != nullptr && plan.changed.contains(prefix.last_reply->id);
  if (!has_server && is_forced)
    throw refusal("the log does not say what would have followed another reply", supply_tools);
  if (!has_server && change.resample && !prefix.owed.empty())
    throw refusal("there is no tool to run again", supply_tools);
  const bool awaits_reply = !prefix.owed.empty() || !prefix.next_input.empty() ||
                            (!prefix.history.empty() && prefix.history.back().role != Role::assistant);
  if (!awaits_reply && !is_forced) {
    throw refusal(fmt::format("after step {} the log has nothing for the model to answer", plan.at),
                  "Fork at a tool's result, or pass --resample to ask for this reply again.");
  }
}

/// The model that the log asks next in this conversation, or else the last one.
std::string logged_model(const Plan& plan, int conversation) {
  std::string model;
  for (const Step& step : plan.recording->steps) {
    if (step.kind != StepKind::model || step.conversation != conversation || step.name.empty()) continue;
    model = step.name;
    if (step.ended > plan.fork_tick) break;
  }
  return model;
}

/// A log and a server may space the same JSON differently.
bool says_the_same(std::string_view a, std::string_view b) {
  return trim(a) == trim(b) ||
         (JsonSpan::parse(a) && canonical(JsonSpan::parse(a)) == canonical(JsonSpan::parse(b)));
}

}  // namespace

Continuation::Continuation(const Plan& plan, const LogSetting& setting, bool has_server)
    : plan_(plan), live_plan_(plan), prefix_(plan), tools_(setting.tools), has_server_(has_server) {
  live_plan_.fork_tick = 0;
  live_plan_.recorded_suffix = false;
  live_plan_.changed.clear();
  live_plan_.intervention.edits = edits_after_fork(plan);
  if (plan.recorded_suffix) return;

  check_change(plan, prefix_, has_server);
  model_ = plan.intervention.model.value_or(setting.model.empty() ? logged_model(plan, prefix_.conversation)
                                                                  : setting.model);
  if (model_.empty())
    throw refusal("the log does not name its model", "Name the one to ask with --ask MODEL.");
  if (tools_.empty() && !has_server) tools_ = tools_in_use(*plan.recording);
}

void Continuation::hear(const Step& step) {
  // A server's own model calls reach the session too, from other threads.
  if (step.kind == StepKind::model && std::this_thread::get_id() == player_) heard_ = step;
}

void Continuation::run(Session& session, int server_socket) {
  player_ = std::this_thread::get_id();
  try {
    std::optional<ToolServer> server;
    if (has_server_) repeat_logged_calls(server.emplace(server_socket));
    past_fork_ = !plan_.recorded_suffix;
    if (past_fork_) converse(session, server ? &*server : nullptr);
  } catch (const std::exception& error) {
    problem_ = error.what();
  }
}

/// Brings the server to the state that the log's calls left it in, and notes where it answers otherwise.
void Continuation::repeat_logged_calls(ToolServer& server) {
  for (const Step& step : plan_.recording->steps) {
    const bool is_kept = plan_.recorded_suffix || step.ended <= plan_.fork_tick;
    if (!is_kept || step.kind != StepKind::tool || step.arguments.empty() || !step.has_result ||
        step.bypassed)
      continue;
    const ToolValue now = server.call(step.name, step.arguments);
    if (step.source != Source::substituted && !says_the_same(now.text, step.result))
      other_answers_[step.number] = now;
  }
}

void Continuation::converse(Session& session, ToolServer* server) {
  const std::string& tools = tools_.empty() && server != nullptr ? server->tools() : tools_;
  messages_ = prefix_.history;
  for (const LogPrefix::Owed& owed : prefix_.owed) answer(session, server, owed.call, owed.logged);
  messages_.insert(messages_.end(), prefix_.next_input.begin(), prefix_.next_input.end());
  // An agent without tool definitions read its commands' output as its user's words.
  if (tools.empty()) std::ranges::for_each(messages_, [](Message& message) { message.calls.clear(); });
  while (!messages_.empty() && messages_.back().role != Role::assistant) {
    ask_model(session, tools);
    if (server == nullptr) return;
    for (const ToolCall& call : std::vector(messages_.back().calls)) answer(session, server, call, nullptr);
  }
}

void Continuation::answer(Session& session, ToolServer* server, const ToolCall& call, const Step* logged) {
  const bool from_log = logged != nullptr && (server == nullptr || logged->arguments.empty());
  if (from_log && !logged->has_result) {
    throw refusal(fmt::format("the log has no result for step {}, and none is made up", logged->number));
  }
  const ToolVerdict begun = session.begin_tool(
      {.name = call.name, .arguments = call.arguments, .door = from_log ? Door::imported : Door::mcp}, [] {});
  ToolValue value = begun.value.value_or(ToolValue());
  if (begun.run_as != 0) {
    value = from_log ? value_of(*logged) : server->call(call.name, call.arguments);
    value = session.end_tool(begun.run_as, value, [] {}).value.value_or(value);
  }
  messages_.push_back({.role = Role::tool, .text = std::move(value.text), .call_id = call.id});
}

void Continuation::ask_model(Session& session, const std::string& tools) {
  HttpRequest request{"POST",
                      "/chat/completions",
                      {{"content-type", "application/json"}},
                      write_chat_request(model_, tools, messages_)};
  if (const char* key = std::getenv("OPENAI_API_KEY"))
    request.headers.emplace_back("authorization", fmt::format("Bearer {}", key));
  HttpReply unread(-1);  // the answer comes through `hear`, already parsed
  heard_.reset();
  session.call_model(std::string(log_route), std::move(request), unread);
  if (!heard_ || heard_->is_error) throw refusal("the upstream failed: " + (heard_ ? heard_->result : ""));
  messages_.push_back(heard_->reply);
}

void Continuation::attach(SessionEnd& end, const std::string& server_errors) const {
  end.findings.other_answers = other_answers_;
  if (!problem_.empty() && end.ending == Ending::exited) {
    end.ending = Ending::broken;
    end.problem = trim(problem_ + '\n' + server_errors);
  }
  if (plan_.recorded_suffix) return end.new_steps.clear();
  auto owed = prefix_.owed.begin();
  bool has_replied = false;
  for (Step& step : end.new_steps) {
    step.began += plan_.fork_tick;
    step.ended += plan_.fork_tick;
    step.conversation += prefix_.conversation;
    if (step.kind == StepKind::model && !std::exchange(has_replied, true)) step.input = prefix_.next_input;
    if (step.kind != StepKind::tool || has_replied || owed == prefix_.owed.end()) continue;
    if (step.door == Door::imported && step.source == Source::live) step.source = Source::recorded;
    step.asked_by = prefix_.last_reply->id;
    step.ask_index = owed->index;
    step.call_id = (owed++)->call.id;
  }
}

std::string last_reply_json(const Run& run) {
  const auto steps = std::views::reverse(run.steps);
  const auto last = std::ranges::find(steps, StepKind::model, &Step::kind);
  Json json = {{"text", ""}, {"tool_calls", Json::array()}};
  if (last != steps.end()) json.update(message_json(last->reply));
  json.erase("role");
  json.erase("reasoning");
  return dump(json) + '\n';
}

}  // namespace elsewise
