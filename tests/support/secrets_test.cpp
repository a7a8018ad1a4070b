#include "support/secrets.h"

#include <doctest/doctest.h>

#include "support/json_span.h"
#include "support/stream_masking.h"
#include "support/text.h"

namespace elsewise {

TEST_CASE("a credential is masked at its own length and comes back as today's value") {
  const std::string text = "a sk-old-0123456789abcdef b hunter2-hunter2 c";
  const Variables recorded = {{"API_KEY", "sk-old-0123456789abcdef"}, {"DB", "pg://me:hunter2-hunter2@db/x"}};
  std::string masked = Secrets(recorded).hidden(text);
  CHECK(masked.size() == text.size());
  CHECK(masked.find("0123") == std::string::npos);
  CHECK(masked.find("hunter") == std::string::npos);
  Secrets(Variables{{"API_KEY", "sk-new-0123456789abcdef"}}).reveal(masked);
  CHECK(masked.starts_with("a sk-new-0123456789abcdef b ~~"));
}

TEST_CASE("a mask stays whole where today's value has another length") {
  const std::string masked =
      Secrets(Variables{{"API_KEY", "sk-0123456789abcdef"}}).hidden("sk-0123456789abcdef");
  std::string revealed = masked;
  Secrets(Variables{{"API_KEY", "sk-0123456789"}}).reveal(revealed);
  CHECK(revealed == masked);
}

TEST_CASE("a credential is found at any offset, whatever the others' lengths") {
  const std::string key = "sk-0123456789abcdefghijklmnopqrstuvwxyz-0123456789";
  for (const char* other : {"", "12345678", "123456789012345"}) {
    const Secrets secrets(Variables{{"API_KEY", key}, {"OTHER_KEY", other}});
    for (std::size_t offset = 0; offset < 70; ++offset) {
      const std::string before(offset, 's');
      CHECK(secrets.hidden(before + key) == before + secret_mask("API_KEY", key.size()));
    }
  }
}

TEST_CASE("masking a quoted credential gives what quoting the masked one does") {
  const std::string password = "line \"1\"\nline\\2 of a password";
  const Secrets secrets(Variables{{"PASSWORD", password}});
  const std::string masked = secrets.hidden(password);
  CHECK(masked != password);
  CHECK(secrets.hidden(json_quote(password)) == json_quote(masked));
  CHECK(secrets.hidden(json_quote(json_quote(password))) == json_quote(json_quote(masked)));
}

TEST_CASE("a credential in base64 comes back as today's value, to the last bit") {
  std::string header = "bWU6aHVudGVyMi1odW50ZXIyIQ==";  // me:hunter2-hunter2!
  CHECK(Secrets(Variables{{"PASSWORD", "hunter2-hunter2!"}}).hide(header));
  Secrets(Variables{{"PASSWORD", "swordfish-12345z"}}).reveal(header);
  CHECK(header == "bWU6c3dvcmRmaXNoLTEyMzQ1eg==");
}

TEST_CASE("a credential is masked across the events of a stream, however they are framed") {
  const Secrets secrets(Variables{{"API_KEY", "sk-0123456789abcdef"}});
  const std::vector<std::string> events = {"{\"text\":\n\"a {sk-012\"}", R"({"text":"between","index":1})",
                                           R"({"index":0,"text":"3456"})", R"({"text":"789abcdef."})"};
  std::string sent;
  std::string lines;
  for (const std::string& event : events) {
    sent += ": {\r\nevent: text\r\ndata: " + replace_all(event, "\n", "\r\ndata:") + "\r\n\r\n";
    lines += event + '\n';
  }
  const std::string array = '[' + replace_all(trim(lines), "}\n", "},") + ']';
  for (const std::string& stream : {sent, sent + R"(data: {"text":"cut)", lines, array}) {
    std::string masked = stream;
    CHECK(hide_in_stream(secrets, masked));
    for (const char* piece : {"sk-012", "3456", "789abc"}) CHECK(masked.find(piece) == std::string::npos);
    CHECK(masked.find("between") != std::string::npos);
    reveal_in_stream(secrets, masked);
    CHECK(masked == stream);
  }
}

TEST_CASE("a damaged stream comes back as it was") {
  const Secrets secrets(Variables{{"API_KEY", "sk-0123456789abcdef"}, {"PASSWORD", "pa\"ss/word-12345"}});
  for (const char* stream : {R"({"a":pa\"ss\/word-12345} {"b":"sk-01234"} {"b":"56789abcdef"})",
                             "data: {\"a\":\"b\"}\n\ndata: {\"a\":\"sk-0123456789abcdef\n\ndata: c\"}"}) {
    std::string masked = stream;
    hide_in_stream(secrets, masked);
    reveal_in_stream(secrets, masked);
    CHECK(masked == stream);
  }
}

TEST_CASE("plain words and counts are not credentials") {
  CHECK_FALSE(is_secret("MAX_TOKENS", "100"));
  CHECK_FALSE(is_secret("PATH", "/usr/bin"));
  CHECK(is_secret_name("X-Goog-Api-Key"));
  CHECK(keys_in("a task-0123456789abcdefghij, sk-short").empty());
  CHECK(Secrets(Variables{{"DB_PASSWORD", "postgres"}}).hidden("use postgres") == "use postgres");
}

TEST_CASE("control codes cannot reach a terminal") {
  CHECK(printable("a\x1b[2J\xC2\x9B\r\né") == "a\\x1b[2J\\x9b\\x0d\né");
}

}  // namespace elsewise
