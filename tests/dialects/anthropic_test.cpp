#include "tests/dialects/helpers.h"

namespace elsewise::testing {
namespace {

const Dialect& anthropic() { return *dialect_named("anthropic"); }

const std::string stream = stream_of({
    R"({"type":"message_start","message":{"id":"msg_1","content":[],"usage":{"input_tokens":3,"cache_read_input_tokens":4}}})",
    R"({"type":"content_block_start","index":0,"content_block":{"type":"thinking","thinking":"","signature":""}})",
    R"({"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"hm"}})",
    R"({"type":"content_block_delta","index":0,"delta":{"type":"signature_delta","signature":"sig="}})",
    R"({"type":"content_block_start","index":1,"content_block":{"type":"server_tool_use","input":{}}})",
    R"({"type":"content_block_start","index":2,"content_block":{"type":"tool_use","id":"a","name":"f","input":{}}})",
    R"({"type":"content_block_delta","index":2,"delta":{"type":"input_json_delta","partial_json":"{\"x\":"}})",
    R"({"type":"content_block_delta","index":2,"delta":{"type":"input_json_delta","partial_json":"1}"}})",
    R"({"type":"message_delta","usage":{"output_tokens":9}})",
    R"({"type":"message_stop"})",
});

TEST_CASE("anthropic: a stream gives its thinking, the client's calls and the tokens, cached ones included") {
  const ModelReply reply = anthropic().read_reply(stream);
  CHECK(reply.message ==
        Message{.role = Role::assistant, .reasoning = "hm", .calls = {{"a", "f", R"({"x":1})"}}});
  CHECK(reply.usage.input_tokens == 7);
  CHECK(reply.usage.output_tokens == 9);
}

TEST_CASE("anthropic: a thread is spelt out with its prompt, its tools and its signed thinking") {
  const Recall recall =
      recall_from({{R"({"system":"rule","tools":[{"name":"f"}],"messages":["first"]})", stream}});
  const std::string body =
      R"({"messages":["next"],"thread":{"type":"continue","previous_message_id":"msg_1"}})";
  CHECK(same(*anthropic().rebuild(json(body), recall), R"({"system":"rule","tools":[{"name":"f"}],"messages":[
      "first",
      {"role":"assistant","content":[{"type":"thinking","thinking":"hm","signature":"sig="},
                                     {"type":"server_tool_use","input":{}},
                                     {"type":"tool_use","id":"a","name":"f","input":{"x":1}}]},
      "next"]})"));
  CHECK(!anthropic().rebuild(json(replace_all(body, "msg_1", "msg_2")), recall));
}

TEST_CASE("anthropic: one of a message's results is replaced and the rest keep their bytes") {
  const std::string item = R"({"role": "user", "content": [
      {"type": "tool_result", "tool_use_id": "a", "content": [{"type": "image", "source": {}}]},
      {"type": "tool_result", "tool_use_id": "b", "content": "old"},
      {"type": "text", "text": "go on"}]})";
  const std::string changed = anthropic().with_result(json(item), 1, "new", true);
  CHECK(changed == replace_all(item, R"("old")", R"("new","is_error":true)"));
  CHECK(anthropic().read_item(json(changed)) ==
        std::vector<Message>{{.role = Role::tool, .text = "[image]", .call_id = "a"},
                             {.role = Role::tool, .text = "new", .call_id = "b", .is_error = true},
                             {.role = Role::user, .text = "go on"}});
  CHECK(anthropic().with_result(json(item), 0, "[image]", false) == item);
}

TEST_CASE("anthropic: thinking is dropped, with any message that held nothing else") {
  const auto plain = anthropic().without_thinking(json(R"({"messages":[
      {"content":[{"type":"redacted_thinking"}]}, {"content":[{"type":"thinking"},{"type":"text"}]}]})"));
  CHECK(plain == R"({"messages":[{"content":[{"type":"text"}]}]})");
  CHECK(!anthropic().without_thinking(json(*plain)));
}

TEST_CASE("anthropic: a system block keeps its cache mark when it is edited") {
  const std::string body = R"({"system":[{"type":"text","text":"rule","cache_control":{}}],"messages":[]})";
  CHECK(anthropic().with_system(json(body), shout) == replace_all(body, "rule", "rule!"));
  CHECK(anthropic().with_system(json(body), erase) == R"({"messages":[]})");
  CHECK(!anthropic().with_seed(json(body), 1));
}

}  // namespace
}  // namespace elsewise::testing
