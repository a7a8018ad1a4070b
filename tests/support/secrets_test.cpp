#include "support/secrets.h"

#include <doctest/doctest.h>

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
