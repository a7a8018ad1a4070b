#include "tests/dialects/helpers.h"

namespace elsewise::testing {
namespace {

const Dialect& gemini() { return *dialect_named("gemini"); }

std::string item_with(const std::string& response) {
  return R"({"parts":[{"function_response":{"name":"f","response":)" + response + "}}]}";
}

TEST_CASE("gemini: an array of chunks is a stream") {
  const std::string first =
      R"([{"candidates":[{"content":{"parts":[{"text":"hm","thought":true},{"text":"Ye"}]}}]})";
  const ModelReply reply = gemini().read_reply(first + R"(,
      {"candidates":[{"content":{"parts":[{"text":"s"},{"functionCall":{"name":"f"}}]},"finishReason":"STOP"}],
       "usageMetadata":{"promptTokenCount":5,"candidatesTokenCount":2,"thoughtsTokenCount":1}}])");
  CHECK(reply.message ==
        Message{.role = Role::assistant, .text = "Yes", .reasoning = "hm", .calls = {{"", "f", "{}"}}});
  CHECK(reply.usage.output_tokens == 3);
  CHECK(!reply.failure);
  CHECK(gemini().read_reply(first + "]").failure);
}

TEST_CASE("gemini: a result is read without its client's wrapper, and replaced inside it") {
  const auto replaced = [](const std::string& old, const std::string& text, bool is_error = false) {
    const std::string item = gemini().with_result(json(item_with(old)), 0, text, is_error);
    CHECK(gemini().read_item(json(item)) ==
          std::vector<Message>{{.role = Role::tool, .text = text, .name = "f", .is_error = is_error}});
    return std::string(json(item)["parts"].at(0)["function_response"]["response"].raw());
  };
  CHECK(replaced(R"({"result":"old"})", "7") == R"({"result":"7"})");
  CHECK(replaced(R"({"result":[1]})", "7") == R"({"result":7})");
  CHECK(replaced(R"({"a":1,"b":2})", R"({"a":3})") == R"({"a":3})");
  CHECK(replaced(R"({"a":1,"b":2})", "words") == R"({"output":"words"})");
  CHECK(replaced(R"({"result":"old"})", "down", true) == R"({"error":"down"})");
  CHECK(replaced(R"({"error":"down"})", "up") == R"({"output":"up"})");
}

TEST_CASE("gemini: edits follow the request's spelling, and a seed fits 31 bits") {
  const std::string body =
      R"({"generation_config":{"topK":1},"system_instruction":{"parts":[{"text":"rule"}]}})";
  CHECK(gemini().with_seed(json(body), 0xFFFFFFFF) == replace_all(body, "1}", R"(1,"seed":2147483647})"));
  CHECK(gemini().with_seed(json("{}"), 1) == R"({"generationConfig":{"seed":1}})");
  CHECK(gemini().with_system(json(body), shout) == replace_all(body, "rule", "rule!"));
  CHECK(gemini().with_system(json(body), erase) == R"({"generation_config":{"topK":1}})");
  CHECK(gemini().with_system(json("{}"), shout) == R"({"systemInstruction":{"parts":[{"text":"!"}]}})");
}

TEST_CASE("gemini: without its thinking a call is marked as unsigned") {
  CHECK(same(*gemini().without_thinking(json(R"({"contents":[{"parts":[
                 {"text":"hm","thought":true}, {"text":"a","thoughtSignature":"s"},
                 {"functionCall":{},"thoughtSignature":"s"}]}]})")),
             R"({"contents":[{"parts":[{"text":"a"},
                 {"functionCall":{},"thoughtSignature":"skip_thought_signature_validator"}]}]})"));
}

}  // namespace
}  // namespace elsewise::testing
