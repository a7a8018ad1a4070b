// SWE-agent and mini-swe-agent. Without function calling, their model writes a shell command in its reply;
// that becomes a call of the tool "bash". "Submitted" is not "solved", so these runs have no outcome.
#include <algorithm>
#include <cmath>

#include "harness/dialects/dialects.h"
#include "harness/formats/trajectories/reader.h"
#include "support/text.h"

namespace elsewise {
namespace {

ToolCall shell_call(std::string_view command) {
  return {.name = "bash", .arguments = R"({"command":)" + json_quote(trim(command)) + "}"};
}

Message read_message(JsonSpan message) {
  std::vector<Message> messages = dialects::chat().read_item(message);
  return messages.empty() ? Message() : std::move(messages.front());
}

void read_info(const Fields& record, RunBuilder& run) {
  run.tag("task", record["instance_id"]);
  run.tag("exit_status", record["info"]["exit_status"]);
  run.total_usage = read_usage(record["info"]["model_stats"]);
}

bool is_swe_agent(const Fields& record) {
  return record["trajectory"].is_array() && record["history"].is_array();
}

/// The prompts and the function calls are only in `history`, which the agent may have shortened.
void read_swe_agent(const Fields& record, const Reading& in) {
  RunBuilder run(in.sink, "swe-agent");
  read_info(record, run);
  const std::string config = record["replay_config"].text();
  run.model = without_provider(JsonSpan::parse(config)["agent"]["model"]["name"].text());

  std::vector<JsonSpan> replies;
  for (const JsonSpan message : record["history"].items()) {
    if (message["role"] == "assistant" && !message["is_demo"].is_true()) replies.push_back(message);
    if (replies.empty()) run.add_context(read_message(message));
  }
  for (const Fields step : record["trajectory"].items()) {
    Message reply{.role = Role::assistant, .text = step["response"].text()};
    const std::string action = step["action"].text();
    const auto same = std::ranges::find(replies, action, [](JsonSpan sent) { return sent["action"].text(); });
    if (same != replies.end()) {
      reply.calls = read_message(*same).calls;
      replies.erase(replies.begin(), same + 1);
    }
    if (reply.calls.empty() && !trim(action).empty()) reply.calls = {shell_call(action)};
    run.add(std::move(reply));
    const auto duration_ms = std::clamp(step["execution_time"].number().value_or(0) * 1000, 0.0, 1e12);
    if (step["observation"].has_value())
      run.add_tool({.result = step["observation"].text()}, {.duration_ms = std::llround(duration_ms)});
  }
  run.finish();
}

/// The command of a reply that has exactly one; the agent runs nothing otherwise.
std::optional<ToolCall> fenced_command(std::string_view text) {
  for (const std::string_view fence : {"```bash", "```mswea_bash_command"}) {
    const std::size_t open = text.find(fence);
    const std::size_t close = text.find("\n```", open);
    if (close != std::string_view::npos && text.find(fence, close) == std::string_view::npos)
      return shell_call(text.substr(open + fence.size(), close - open - fence.size()));
  }
  return std::nullopt;
}

bool is_mini_swe_agent(const Fields& record) {
  return record["trajectory_format"].text().starts_with("mini-swe-agent") ||
         (record["messages"] && record["info"]["exit_status"]);
}

void read_mini_swe_agent(const Fields& record, const Reading& in) {
  RunBuilder run(in.sink, "mini-swe-agent");
  read_info(record, run);
  const Fields info = record["info"];
  run.model = without_provider(info["config"]["model"]["model_name"].text());

  bool ran_command = false;
  for (const Fields entry : record["messages"].items()) {
    if (!entry["role"].is_string()) {
      in.problem("a message without a role");
    } else if (entry["role"] != "exit") {
      Message message = read_message(entry.whole());
      if (std::exchange(ran_command, false) && message.role == Role::user) message.role = Role::tool;
      if (message.role == Role::assistant && message.calls.empty()) {
        if (auto command = fenced_command(message.text)) message.calls = {std::move(*command)};
        ran_command = !message.calls.empty();
      }
      message.is_error =
          message.text.starts_with("<returncode>") && !message.text.starts_with("<returncode>0<");
      run.add(std::move(message), {.usage = read_usage(entry["extra"]["response"]["usage"])});
    } else if (entry["extra"]["exception_str"] &&
               read_count(info["model_stats"]["api_calls"]) > run.run.info.model_steps) {
      run.add_failure(entry["content"].text());
    }
  }
  run.finish();
}

}  // namespace

const Reader swe_agent_reader = {is_swe_agent, one_record<read_swe_agent>};
const Reader mini_swe_agent_reader = {is_mini_swe_agent, one_record<read_mini_swe_agent>};

}  // namespace elsewise
