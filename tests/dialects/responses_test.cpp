#include "tests/dialects/helpers.h"

namespace elsewise::testing {
namespace {

const Dialect& responses() { return *dialect_named("responses"); }

const std::string task = R"({"role":"user","content":"hi"})";
const std::string thought =
    R"({"type": "reasoning", "id": "rs_1", "encrypted_content": "a\/b=", "summary": []})";
const std::string call = R"({"type":"function_call","id":"fc_1","call_id":"c","name":"f","arguments":"{}"})";
const std::string result = R"({"type":"function_call_output","call_id":"c","output":"ok"})";
const std::string whole = R"({"input":[)" + task + ',' + thought + ',' + call + ',' + result + "]}";
const Recall recall =
    recall_from({{R"({"input":[)" + task + "]}",
                  stream_of({R"({"type":"response.output_item.done","item":)" + thought + '}',
                             R"({"type":"response.output_item.done","item":)" + call + '}',
                             R"({"type":"response.completed","response":{"id":"resp_1","output":[]}})"})}});

TEST_CASE("responses: what the server holds is spelt out, with encrypted reasoning byte for byte") {
  CHECK(responses().rebuild(json(R"({"previous_response_id":"resp_1","input":[)" + result + "]}"), recall) ==
        whole);
  const std::string references = R"({"type":"item_reference","id":"rs_1"},{"id":"fc_1"})";
  CHECK(responses().rebuild(json(R"({"input":[)" + task + ',' + references + ',' + result + "]}"), recall) ==
        whole);
  CHECK(responses().rebuild(json(R"({"input":"hi"})"), recall) == R"({"input":[)" + task + "]}");
}

TEST_CASE("responses: a whole conversation, or one that cannot be recalled, is not rebuilt") {
  CHECK(!responses().rebuild(json(whole), recall));
  CHECK(!responses().rebuild(json(R"({"previous_response_id":"resp_2","input":[]})"), recall));
  CHECK(!responses().rebuild(json(R"({"input":[{"type":"item_reference","id":"rs_2"}]})"), recall));
}

TEST_CASE("responses: a conversation that began before the run is spelt out from there on") {
  const Recall later =
      recall_from({{R"({"previous_response_id":"old","input":[)" + task + "]}",
                    R"({"id":"resp_1","previous_response_id":"old","output":[)" + call + "]}"}});
  CHECK(responses().rebuild(json(R"({"previous_response_id":"resp_1","input":[)" + result + "]}"), later) ==
        R"({"previous_response_id":"old","input":[)" + task + ',' + call + ',' + result + "]}");
  CHECK(!responses().rebuild(json(R"({"previous_response_id":"old","input":[]})"), later));
}

TEST_CASE("responses: a response that was still running in the background is left to the server") {
  const Recall queued =
      recall_from({{R"({"input":[]})", R"({"id":"resp_1","status":"queued","output":[]})"}});
  CHECK(!responses().rebuild(json(R"({"previous_response_id":"resp_1","input":[]})"), queued));
}

TEST_CASE("responses: reasoning goes with the ids that would demand it") {
  const auto plain = responses().without_thinking(json(whole));
  CHECK(plain == replace_all(replace_all(whole, thought + ',', ""), R"("id":"fc_1",)", ""));
  CHECK(!responses().without_thinking(json(*plain)));
}

TEST_CASE("responses: tools that the provider ran are not calls") {
  const ModelReply reply = responses().read_reply(R"({"error":null,"output":[
      {"type":"web_search_call","id":"w"}, {"type":"mcp_call","name":"m"},
      {"type":"shell_call","call_id":"hosted","action":{}}, {"type":"shell_call_output","call_id":"hosted"},
      {"type":"custom_tool_call","call_id":"p","name":"patch","input":"+x"},
      {"type":"shell_call","call_id":"s","action":{"commands":["ls"]}}]})");
  CHECK(reply.message.calls ==
        std::vector<ToolCall>{{"p", "patch", "+x"}, {"s", "shell", R"({"commands":["ls"]})"}});
  CHECK(!reply.failure);
}

TEST_CASE("responses: a failed response is a failure, and one that ran out of tokens is not") {
  CHECK(responses()
            .read_reply(stream_of({R"({"type":"response.failed","response":{"error":{"message":"no"}}})"}))
            .failure == "no");
  CHECK(!responses()
             .read_reply(stream_of({R"({"type":"response.incomplete","response":{"output":[]}})"}))
             .failure);
}

TEST_CASE("responses: a replaced result reads back, whatever its tool") {
  for (const std::string& item :
       {result, std::string(R"({"type":"shell_call_output","call_id":"c","output":[]})")}) {
    const std::string changed = responses().with_result(json(item), 0, "new", false);
    CHECK(responses().read_item(json(changed)) ==
          std::vector<Message>{{.role = Role::tool, .text = "new", .call_id = "c"}});
  }
}

TEST_CASE("responses: the system prompt is edited in the instructions and in the input") {
  const std::string body =
      R"({"instructions":"rule","input":[{"role":"developer","content":[{"text":"rule"}]}]})";
  CHECK(responses().with_system(json(body), shout) == replace_all(body, "rule", "rule!"));
  CHECK(responses().with_system(json(body), erase) == R"({"input":[]})");
  CHECK(responses().with_system(json(R"({"input":"hi"})"), shout) == R"({"input":"hi","instructions":"!"})");
  CHECK(!responses().with_seed(json(body), 1));
}

}  // namespace
}  // namespace elsewise::testing
