// tau-bench and tau2-bench, in which a simulated user talks to the agent. Only the agent's calls are steps.
#include "harness/dialects/dialects.h"
#include "harness/formats/trajectories/reader.h"

namespace elsewise {
namespace {

bool is_tau_bench(const Fields& record) { return record["traj"].is_array() && record["task_id"]; }

void read_tau_bench(const Fields& record, const Reading& in) {
  RunBuilder run(in.sink, "tau-bench");
  run.tag("task", record["task_id"]);
  run.tag("trial", record["trial"]);
  run.run.info.outcome = read_reward(record["reward"]);
  for (const JsonSpan item : record["traj"].items()) {
    for (Message& message : dialects::chat().read_item(item)) {
      // This is how every tool of the benchmark reports a failure.
      message.is_error = message.role == Role::tool && message.text.starts_with("Error");
      run.add(std::move(message));
    }
  }
  run.finish();
}

bool is_tau2(const Fields& record) { return record["simulations"].is_array(); }

Message read_tau2_message(const Fields& entry) {
  Message message{.role = role_named(entry["role"]), .text = entry["content"].text()};
  for (const Fields call : entry["tool_calls"].items())
    message.calls.push_back({call["id"].text(), call["name"].text(), compact_text(call["arguments"])});
  if (message.role == Role::tool) {
    message.call_id = entry["id"].text();
    message.is_error = entry["error"].is_true();
  }
  return message;
}

void read_simulation(const Fields& simulation, const Fields& info, const Reading& in) {
  RunBuilder run(in.sink, "tau2");
  run.model = without_provider(info["agent_info"]["llm"].text());
  run.tag("domain", info["environment_info"]["domain_name"]);
  run.tag("task", simulation["task_id"]);
  run.tag("trial", simulation["trial"]);
  run.tag("exit_status", simulation["termination_reason"]);
  run.run.info.outcome = read_reward(simulation["reward_info"]["reward"]);
  if (const JsonSpan policy = info["environment_info"]["policy"]) run.add({Role::system, policy.text()});

  bool is_first = true;
  for (const Fields entry : simulation["messages"].items()) {
    Message message = read_tau2_message(entry);
    const bool is_greeting = std::exchange(is_first, false) && !entry["usage"].has_value();
    // The user has tools too, and the agent sees neither their calls nor their results.
    if (entry["requestor"] == "user" || (message.role == Role::user && !message.calls.empty())) continue;
    is_greeting ? run.add_context(std::move(message))
                : run.add(std::move(message),
                          {.usage = read_usage(entry["usage"]), .time_ms = read_time(entry["timestamp"])});
  }
  run.finish();
}

void read_tau2(const Fields& record, const Reading& in) {
  const Fields info = record["info"];
  for (const JsonSpan simulation : record["simulations"].items()) read_simulation(simulation, info, in);
}

}  // namespace

const Reader tau_bench_reader = {is_tau_bench, one_record<read_tau_bench>};
const Reader tau2_reader = {is_tau2, one_record<read_tau2>};

}  // namespace elsewise
