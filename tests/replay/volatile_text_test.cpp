#include "harness/replay/session/volatile_text.h"

#include <doctest/doctest.h>

#include "harness/replay/seeds.h"

namespace elsewise {

TEST_CASE("dates, times, durations and random ids are volatile") {
  for (const char* text : {"2027-01-02", "2027-01-02T08:09:52.123+01:00", "Saturday, January 2, 2027",
                           "2 Jan 2027", "8:09 AM", "0.12s", "35 ms", "1798877392.25", "0x7f20086e3aa0",
                           "455fb75918877901", "123e4567-e89b-12d3-a456-426614174000"}) {
    CHECK(without_volatile(std::string("at ") + text + ".") == "at #.");
  }
  CHECK(without_volatile(R"(Today:\n2027-01-02)") == R"(Today:\n#)");
}

TEST_CASE("amounts, order numbers and words are not") {
  for (const char* text : {"order 10421042", "balance: 40.50", "retry 3 times", "deadbeef", "You may go",
                           "v1.2.3", "in 30 seconds"}) {
    CHECK(without_volatile(text) == text);
  }
}

TEST_CASE("a draw depends on each part of its address") {
  const std::uint64_t draw = derive(1, "a", 1);
  CHECK(draw == derive(1, "a", 1));
  CHECK(draw != derive(2, "a", 1));
  CHECK(draw != derive(1, "b", 1));
  CHECK(draw != derive(1, "a", 2));
}

}  // namespace elsewise
