// The quirks of each format, on the smallest log that shows them.
#include "tests/formats/imported_logs.h"

using namespace elsewise;
using namespace elsewise::testing;

TEST_CASE_FIXTURE(ImportedLogs, "results find their calls when ids repeat, are absent or come out of order") {
  CHECK(outline(only_run(R"([
    {"role":"assistant","tool_calls":[{"id":"x","function":{"name":"a","arguments":"1"}},
                                      {"id":"y","function":{"name":"b","arguments":"2"}},
                                      {"id":"z","function":{"name":"lost","arguments":"3"}}]},
    {"role":"tool","tool_call_id":"y","content":"B"}, {"role":"tool","tool_call_id":"x","content":"A"},
    {"role":"assistant","tool_calls":[{"id":"z","function":{"name":"c","arguments":"4"}},
                                      {"function":{"name":"d","arguments":"5"}}]},
    {"role":"tool","name":"d","content":"D"}, {"role":"tool","tool_call_id":"z","content":"C"},
    {"role":"tool","tool_call_id":"stray","content":"S"}])")) ==
        "'' a(1)=A b(2)=B lost(3)=? '' c(4)=C d(5)=D observation()=S");
}

TEST_CASE_FIXTURE(ImportedLogs,
                  "neighbouring Responses items are one reply, and a rollout keeps its reward") {
  const Run run = only_run(R"({"responses_create_params":{"input":"q","instructions":"be brief"},"reward":0.5,
    "response":{"model":"m","output":[{"type":"reasoning","summary":[]},
      {"type":"message","role":"assistant","content":[{"type":"output_text","text":"t"}]},
      {"type":"function_call","call_id":"c","name":"f","arguments":"{}"},
      {"type":"function_call_output","call_id":"c","output":"r"}]}})");
  CHECK(outline(run) == "'t' f({})=r");
  CHECK(run.steps[0].input == std::vector<Message>{{Role::system, "be brief"}, {Role::user, "q"}});
  CHECK(run.info.outcome == Outcome{false, 0.5});
}

TEST_CASE_FIXTURE(ImportedLogs, "a gateway's interleaved calls are sorted into their runs") {
  const auto call = [](std::string_view history, std::string_view reply) {
    return fmt::format(
               R"({{"request":{{"messages":[{}]}},"response":{{"choices":[{{"message":{{"role":"assistant","content":"{}"}}}}]}}}})",
               history, reply) +
           '\n';
  };
  const std::string ask = R"({"role":"user","content":"q"})";
  const auto after = [&](const std::string& reply) {
    return ask + R"(,{"role":"assistant","content":")" + reply + "\"}," + ask;
  };
  const ImportedFile file =
      import(call(ask, "a1") + call(ask, "b1") + call(after("a1"), "a2") + call(after("b1"), "b2"));
  REQUIRE(file.runs.size() == 2);
  CHECK(outline(load_run(store, "log#1")) == "'a1' 'a2'");
  CHECK(outline(load_run(store, "log#2")) == "'b1' 'b2'");
}

TEST_CASE_FIXTURE(ImportedLogs,
                  "Claude Code's split reply is one call, and a side chain its own conversation") {
  const Run run = only_run(
      R"({"type":"summary","leafUuid":"x"}
{"type":"assistant","uuid":"1","parentUuid":null,"timestamp":"2025-10-21T22:04:22.388+02:00","message":{"role":"assistant","id":"m","content":[{"type":"text","text":"go"}],"usage":{"input_tokens":2,"cache_read_input_tokens":5,"output_tokens":1}}}
{"type":"assistant","uuid":"2","parentUuid":"1","message":{"role":"assistant","id":"m","content":[{"type":"tool_use","id":"t","name":"Task","input":{}}],"usage":{"input_tokens":2,"cache_read_input_tokens":5,"output_tokens":9}}}
{"type":"user","uuid":"3","parentUuid":null,"isSidechain":true,"message":{"role":"user","content":"sub"}}
{"type":"assistant","uuid":"4","parentUuid":"3","isSidechain":true,"message":{"role":"assistant","id":"n","content":"side"}}
{"type":"assistant","uuid":"4","parentUuid":"3","isSidechain":true,"message":{"role":"assistant","id":"n","content":"side"}}
{"type":"user","uuid":"5","parentUuid":"2","message":{"role":"user","content":[{"type":"tool_result","tool_use_id":"t","content":"no","is_error":true}]}}
{"type":"assistant","uuid":"6","parentUuid":"5","message":{"role":"assistant","id":"o","model":"<synthetic>","content":"notice"}})");
  CHECK(outline(run) == "'go' 'side'@1 Task({})=no!");
  CHECK(run.info.usage.input_tokens == 7);
  CHECK(run.info.usage.output_tokens == 9);
  CHECK(run.steps[0].time_ms == 1761077062388);
}

TEST_CASE_FIXTURE(ImportedLogs, "what Codex says twice is counted once") {
  CHECK(outline(only_run(R"({"type":"session_meta","payload":{"id":"s"}}
{"type":"event_msg","payload":{"type":"agent_message","message":"hi"}}
{"type":"response_item","payload":{"type":"message","role":"assistant","content":[{"type":"output_text","text":"hi"}]}})")) ==
        "'hi'");
}

TEST_CASE_FIXTURE(ImportedLogs, "ATIF's copied context is shown to the model and is no step") {
  const Run run = only_run(R"({"schema_version":"ATIF-v1.8","agent":{"model_name":"openai/m"},"steps":[
    {"source":"agent","message":"old","is_copied_context":true},
    {"source":"agent","message":"new","observation":{"results":[{"content":"screen"}]}}],
    "subagent_trajectories":[{"steps":[{"source":"agent","message":[{"type":"image"}]}]}]})");
  CHECK(outline(run) == "'new' observation()=screen '[image]'@1");
  CHECK(messages_before(run, run.steps[0]).at(0).text == "old");
  CHECK(run.info.model == "m");
}

TEST_CASE_FIXTURE(ImportedLogs, "nested model spans are one call, in the order of times above 2^53") {
  const Run run = only_run(R"([
    {"trace_id":7,"span_id":3,"start_time":1786724979550236003,"end_time":1786724979550236004,"name":"f",
     "attributes":{"openinference.span.kind":"TOOL","input.value":"{}","output.value":"r"}},
    {"trace_id":7,"span_id":2,"parent_span_id":1,"start_time":1786724979550236002,"attributes":{"llm":{
      "input_messages":[{"message":{"role":"user","content":"q"}}],
      "output_messages":[{"message":{"tool_calls":[{"tool_call":{"function":{"name":"f"}}}]}}]},
      "openinference.span.kind":"LLM"}},
    {"trace_id":7,"span_id":1,"start_time":1786724979550236001,"name":"call_llm",
     "attributes":{"gen_ai.usage.input_tokens":11}}])");
  CHECK(outline(run) == "'' f({})=r");
  CHECK(run.steps[1].asked_by == run.steps[0].id);
  CHECK(run.info.usage.input_tokens == 11);
}

TEST_CASE_FIXTURE(ImportedLogs, "a command in a reply's text is a call, and submitting is no outcome") {
  const Run run = only_run(R"({"info":{"exit_status":"Submitted"},"messages":[
    {"role":"assistant","content":"```bash\na\n```\n```bash\nb\n```"}, {"role":"user","content":"one block only"},
    {"role":"assistant","content":"```bash\nls\n```"}, {"role":"user","content":"<returncode>2</returncode>"}]})");
  REQUIRE(run.steps.size() == 3);
  CHECK(run.steps[2].arguments == R"({"command":"ls"})");
  CHECK(run.steps[2].is_error);
  CHECK_FALSE(run.info.outcome);
  CHECK(outline(only_run(
            R"({"history":[],"trajectory":[{"response":"r","action":"ls\n","observation":"o"}]})")) ==
        R"('r' bash({"command":"ls"})=o)");
}

TEST_CASE_FIXTURE(ImportedLogs, "tau2's greeting and its user's own tools are not the agent's steps") {
  CHECK(outline(only_run(R"({"simulations":[{"messages":[{"role":"assistant","content":"Hi!"},
    {"role":"user","tool_calls":[{"id":"u","name":"reboot"}]}, {"role":"tool","id":"u","requestor":"user"},
    {"role":"assistant","tool_calls":[{"id":"a","name":"f","arguments":{ "k": 1 }}]},
    {"role":"tool","id":"a","content":"r","error":true}]}]})")) == R"('' f({"k":1})=r!)");
}

TEST_CASE_FIXTURE(ImportedLogs,
                  "a cassette's error is a failed step, and its header's key is masked in bodies") {
  const Run run = only_run(R"(interactions:
- request:
    method: POST
    uri: http://127.0.0.1/v1/chat/completions
    headers: {Authorization: [Bearer plain-0123456789]}
    parsed_body: {model: m, messages: [{role: user, content: q}]}
  response:
    status: {code: 401}
    body: {string: 'wrong key plain-0123456789'}
)");
  CHECK(outline(run) == "''!");
  CHECK(run.steps[0].result.starts_with("HTTP 401: wrong key ~~"));
}

TEST_CASE_FIXTURE(ImportedLogs, "a cassette whose aliases multiply is refused") {
  std::string yaml = "interactions: []\na0: &a0 [x]\n";
  for (int i = 1; i < 40; ++i) yaml += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
  CHECK(import(yaml).error == "its aliases expand without bound");
}
