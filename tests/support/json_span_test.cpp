#include "support/json_span.h"

#include <doctest/doctest.h>

#include <nlohmann/json.hpp>
#include <random>

#include "support/json.h"

namespace elsewise {
namespace {

Json random_value(std::mt19937& random, int depth) {
  const auto word = [&] {
    constexpr std::array letters = {"a", "\"", "\\", "\n", "é", "😀", "{", "]", ",", " ", "\x01"};
    std::string text;
    for (unsigned left = random() % 5; left > 0; --left) text += letters.at(random() % letters.size());
    return text;
  };
  const unsigned kind = random() % (depth > 0 ? 6 : 4);
  if (kind < 4)
    return std::array<Json, 4>{word(), static_cast<int>(random()), random() % 2 == 0, nullptr}.at(kind);
  Json value = kind == 4 ? Json::array() : Json::object();
  for (unsigned left = random() % 4; left > 0; --left) {
    (kind == 4 ? value[value.size()] : value[word()]) = random_value(random, depth - 1);
  }
  return value;
}

}  // namespace

TEST_CASE("a span reads what a tree parser reads, however the text is spelt") {
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    const Json value = random_value(random, 3);
    const std::string compact = value.dump();
    const std::string spread = value.dump(2, ' ', true);
    CHECK(canonical(JsonSpan::parse(spread)) == canonical(JsonSpan::parse(compact)));
    CHECK(nlohmann::json::parse(canonical(JsonSpan::parse(spread))) == nlohmann::json::parse(compact));
    const std::string cut = compact.substr(0, random() % compact.size());
    CHECK(static_cast<bool>(JsonSpan::parse(cut)) == Json::accept(cut));
  }
}

TEST_CASE("any bytes survive quoting") {
  std::mt19937 random(2);
  for (int round = 0; round < 2000; ++round) {
    std::string bytes(random() % 12, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random());
    CHECK(JsonSpan::parse(json_quote(bytes)).text() == bytes);
  }
  CHECK(json_quote(JsonSpan::parse(R"("\ud800x")").text()) == R"("\ud800x")");
}

TEST_CASE("an edit leaves every other byte alone") {
  const JsonSpan body = JsonSpan::parse(R"({"n": 123456789012345678901234567890,  "t": NaN, "s": 1})");
  CHECK(with_member(body, "s", "2") == R"({"n": 123456789012345678901234567890,  "t": NaN, "s": 2})");
  CHECK(with_member(JsonSpan::parse("{ }"), "a", "1") == R"({ "a":1})");
  CHECK(without_member(body, "t") == R"({"n": 123456789012345678901234567890,"s": 1})");
}

TEST_CASE("nesting past the limit is not JSON") {
  CHECK_FALSE(JsonSpan::parse(std::string(100'000, '[') + std::string(100'000, ']')));
}

}  // namespace elsewise
