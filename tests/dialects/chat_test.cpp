#include "harness/dialects/chat_request.h"
#include "tests/dialects/helpers.h"

namespace elsewise::testing {
namespace {

const Dialect& chat() { return *dialect_named("chat"); }

std::vector<ToolCall> calls_streamed(std::initializer_list<std::string> deltas) {
  std::string stream;
  for (const std::string& call : deltas)
    stream += stream_of({R"({"choices":[{"delta":{"tool_calls":[)" + call + "]}}]}"});
  return chat().read_reply(stream + stream_of({"[DONE]"})).message.calls;
}

TEST_CASE("chat: parallel calls are gathered whether or not the server numbers them") {
  const std::vector<ToolCall> expected = {{"a", "f", R"({"x":1})"}, {"b", "g", "{}"}};
  CHECK(calls_streamed({R"({"index":0,"id":"a","function":{"name":"f","arguments":"{\"x\""}})",
                        R"({"index":1,"id":"b","function":{"name":"g","arguments":"{}"}})",
                        R"({"index":0,"function":{"arguments":":1}"}})"}) == expected);
  CHECK(calls_streamed({R"({"id":"a","function":{"name":"f","arguments":"{\"x\""}})",
                        R"({"id":"a","function":{"name":"f","arguments":":1}"}})",
                        R"({"id":"b","function":{"name":"g","arguments":"{}"}})"}) == expected);
}

TEST_CASE("chat: only the first choice counts, and usage may follow the finish") {
  const ModelReply reply = chat().read_reply(stream_of(
      {R"({"choices":[{"index":1,"delta":{"content":"no"}},{"index":0,"delta":{"reasoning_content":"hm"}}]})",
       R"({"choices":[{"index":0,"delta":{"content":"yes"},"finish_reason":"stop"}],"error":null})",
       R"({"choices":[],"usage":{"prompt_tokens":5,"completion_tokens":2}})"}));
  CHECK(reply.message == Message{.role = Role::assistant, .text = "yes", .reasoning = "hm"});
  CHECK(reply.usage.input_tokens == 5);
  CHECK(reply.usage.output_tokens == 2);
  CHECK(!reply.failure);
}

TEST_CASE("chat: a result is replaced in place, and one that is unchanged keeps its image") {
  const std::string item =
      R"({"role": "tool", "content": [{"type": "image_url"}], "tool_call_id": "a", "n": NaN})";
  CHECK(chat().read_item(json(item)) ==
        std::vector<Message>{{.role = Role::tool, .text = "[image]", .call_id = "a"}});
  CHECK(chat().with_result(json(item), 0, "[image]", false) == item);
  CHECK(chat().with_result(json(item), 0, "new", false) ==
        R"({"role": "tool", "content": "new", "tool_call_id": "a", "n": NaN})");
}

TEST_CASE("chat: an observation of smolagents is a result, and a user's own words are not") {
  const std::string item = R"({"role":"user","content":[{"type":"text","text":"Observation:\nold"}]})";
  CHECK(chat().read_item(json(item)) == std::vector<Message>{{.role = Role::tool, .text = "old"}});
  CHECK(chat().with_result(json(item), 0, "new", false) == replace_all(item, "old", "new"));
  CHECK(chat().read_item(json(R"({"role":"user","content":"Observation:\nold"})"))[0].role == Role::user);
}

TEST_CASE("chat: the system prompt is edited, removed or added") {
  const std::string bare = R"({"messages":[{"role":"user","content":"hi"}]})";
  const std::string body =
      R"({"messages":[{"role":"developer","content":"rule"},{"role":"user","content":"hi"}]})";
  CHECK(chat().with_system(json(body), shout) == replace_all(body, "rule", "rule!"));
  CHECK(chat().with_system(json(body), erase) == bare);
  CHECK(chat().with_system(json(bare), erase) == bare);
  CHECK(chat().with_system(json(bare), shout) ==
        replace_all(replace_all(body, "rule", "!"), "developer", "system"));
}

TEST_CASE("chat: a request made of a log's messages gives each call one result and an id of its own") {
  const std::string request =
      write_chat_request("m", R"([{"name":"f","description":null,"parameters":{"type":"object"}}])",
                         {{.role = Role::tool, .text = "unasked"},
                          {.role = Role::assistant, .calls = {{"a", "f", ""}, {"b", "f", "{}"}}},
                          {.role = Role::tool, .text = "for b", .call_id = "b"},
                          {.role = Role::assistant, .calls = {{"a", "f", "{}"}}},
                          {.role = Role::tool, .text = "again"}});
  std::vector<std::string> lines;
  for (const JsonSpan item : json(request)["messages"].items()) {
    const Message message = chat().read_item(item)[0];
    lines.push_back(item["role"].text() + ' ' + message.call_id + ' ' + message.text);
    for (const ToolCall& call : message.calls) lines.back() += call.id + call.arguments;
  }
  CHECK(lines == std::vector<std::string>{"user  unasked", "assistant  a{}b{}",
                                          "tool a (no result was recorded)", "tool b for b",
                                          "assistant  call_2{}", "tool call_2 again"});
  CHECK(same(json(request)["tools"].raw(),
             R"([{"type":"function","function":{"name":"f","parameters":{"type":"object"}}}])"));
}

}  // namespace
}  // namespace elsewise::testing
