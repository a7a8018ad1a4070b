#include <random>

#include "tests/dialects/helpers.h"

namespace elsewise::testing {
namespace {

const std::vector<ModelRequest> whole_requests = {{"/v1/chat/completions", R"({"model":"m"})"},
                                                  {"/v1/responses", R"({"model":"m"})"},
                                                  {"/v1/messages?beta=true", R"({"model":"m"})"},
                                                  {"/v1beta/models/m:generateContent", "{}"}};
const std::vector<ModelRequest> stream_requests = {{"/chat/completions", R"({"model":"m","stream":true})"},
                                                   {"/responses", R"({"model":"m","stream":true})"},
                                                   {"/messages", R"({"model":"m","stream":true})"},
                                                   {"/models/m:streamGenerateContent?alt=sse", "{}"}};
const Message said{.role = Role::assistant,
                   .text = "caf\xC3\xA9 \"one\"\n\ndata: [DONE]\n\n",
                   .calls = {{"a", "add", "{\"n\":\n12345678901234567890}"}, {"b", "list", "{}"}}};

const Dialect& dialect_of(const ModelRequest& request) { return *dialect_for_path(request.path); }
std::string answer_to(const ModelRequest& request) {
  return dialect_of(request).write_reply(request, said, "1").body;
}

TEST_CASE("a path finds its dialect, and other endpoints find none") {
  for (const ModelRequest& request : whole_requests) {
    CHECK(dialect_named(dialect_of(request).name()) == &dialect_of(request));
    CHECK(dialect_of(request).read_envelope(request.path, json(request.body)).model == "m");
  }
  for (const char* path :
       {"/v1/embeddings", "/v1/messages/count_tokens", "/v1/threads/t/messages", "/v1/responses/r/cancel",
        "/v1/models/m:countTokens", "/v1/models?after=/responses", ""}) {
    CHECK(dialect_for_path(path) == nullptr);
  }
  CHECK(dialect_named("morse") == nullptr);
}

TEST_CASE("a written reply reads back as it was") {
  std::vector<ModelRequest> requests = whole_requests;
  requests.insert(requests.end(), stream_requests.begin(), stream_requests.end());
  requests.push_back({"/models/m:streamGenerateContent", "{}"});
  for (const ModelRequest& request : requests) {
    INFO(request.path);
    const ModelReply reply = dialect_of(request).read_reply(answer_to(request));
    CHECK(reply.message == said);
    CHECK(!reply.failure);
  }
}

TEST_CASE("line ends, comments and a byte order mark change nothing in a stream") {
  for (const ModelRequest& request : stream_requests) {
    const std::string stream = answer_to(request);
    for (const std::string& variant :
         {replace_all(stream, "\n", "\r\n"), replace_all(stream, "\n", "\r"), "\xEF\xBB\xBF" + stream,
          ": wait\n\n" + replace_all(stream, "\n\n", "\n: wait\nid: 1\n\n"),
          replace_all(stream, "data: {", "data:{")}) {
      const ModelReply reply = dialect_of(request).read_reply(variant);
      CHECK(reply.message.text == said.text);
      CHECK(reply.message.calls.size() == 2);
      CHECK(!reply.failure);
    }
  }
}

TEST_CASE("a stream ends at its last byte and at no earlier one") {
  for (const ModelRequest& request : stream_requests) {
    for (const std::string& stream : {answer_to(request), replace_all(answer_to(request), "\n", "\r\n")}) {
      std::vector<std::size_t> ends;
      for (std::size_t size = 0; size <= stream.size(); ++size) {
        if (dialect_of(request).ends_stream(stream.substr(0, size))) ends.push_back(size);
      }
      const bool has_last_event = dialect_of(request).name() != "gemini";
      CHECK(ends == std::vector<std::size_t>(has_last_event ? 1 : 0, stream.size()));
    }
  }
}

TEST_CASE("an answer cut anywhere is a failure or still the whole reply") {
  for (const auto* requests : {&whole_requests, &stream_requests}) {
    for (const ModelRequest& request : *requests) {
      const std::string answer = answer_to(request);
      for (std::size_t size = 0; size < answer.size(); ++size) {
        const ModelReply reply = dialect_of(request).read_reply(answer.substr(0, size));
        if (!reply.failure) REQUIRE(reply.message == said);
      }
    }
  }
}

TEST_CASE("an error in a stream or inside a 200 is a failure, in the provider's words") {
  for (const ModelRequest& request : stream_requests) {
    const std::string stream = answer_to(request);
    for (const std::string& answer :
         {std::string(R"({"error": {"message": "overloaded"}})"),
          std::string(R"([{"error": {"message": "overloaded"}}])"),
          stream_of({R"({"error": "overloaded"})"}) + stream,
          stream + stream_of({R"({"type": "error", "message": "overloaded"})"}),
          stream + "event: error\ndata: overloaded\n\n", stream + "error: {\"message\": \"overloaded\"}\n\n",
          stream + "{\n  \"error\": {\"message\": \"overloaded\"}\n}\n"}) {
      INFO(answer);
      CHECK(dialect_of(request).read_reply(answer).failure == "overloaded");
    }
    for (const char* answer : {"", "{}", "[]", "<html>Bad gateway</html>", "data: [DONE]\n\n"}) {
      CHECK(dialect_of(request).read_reply(answer).failure);
    }
  }
}

TEST_CASE("the model can be swapped") {
  for (const ModelRequest& request : whole_requests) {
    const ModelRequest swapped = dialect_of(request).with_model(request, "other");
    CHECK(&dialect_of(swapped) == &dialect_of(request));
    CHECK(dialect_of(swapped).read_envelope(swapped.path, json(swapped.body)).model == "other");
  }
}

std::string random_json(std::mt19937& random, int depth) {
  static const std::vector<std::string> words = split(
      "role content type text messages input contents parts tool_result tool system user thinking reasoning "
      "output "
      "function_call_output functionResponse response choices delta tool_calls candidates systemInstruction "
      "id",
      ' ');
  const auto word = [&] { return json_quote(words[random() % words.size()]); };
  const auto kind = random() % (depth > 0 ? 7 : 3);
  if (kind < 3) return kind == 0 ? "null" : kind == 1 ? "-7" : word();
  std::string inside;
  for (auto count = random() % 7; count > 0; --count) {
    inside += (kind > 3 ? word() + ':' : "") + random_json(random, depth - 1) + (count > 1 ? "," : "");
  }
  return kind > 3 ? '{' + inside + '}' : '[' + inside + ']';
}

TEST_CASE("JSON of any shape is read without throwing, and every edit of it is JSON") {
  std::mt19937 random(1);
  for (int round = 0; round < 3000; ++round) {
    const std::string text = random_json(random, 4);
    const JsonSpan value = json(text);
    for (const ModelRequest& request : whole_requests) {
      const Dialect& dialect = dialect_of(request);
      REQUIRE_NOTHROW(std::ignore = dialect.read_reply(text));
      REQUIRE_NOTHROW(std::ignore = dialect.read_item(value));
      REQUIRE_NOTHROW(std::ignore = dialect.read_envelope(request.path, value));
      for (const std::string& edited :
           {dialect.with_result(value, 0, "x", true), dialect.with_system(value, shout),
            dialect.with_system(value, erase), dialect.with_seed(value, 1).value_or(text),
            dialect.without_thinking(value).value_or(text),
            dialect.rebuild(value, recall_from({{text, text}})).value_or(text)}) {
        json(edited);
      }
    }
  }
}

}  // namespace
}  // namespace elsewise::testing
