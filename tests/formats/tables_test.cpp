#include <doctest/doctest.h>
#include <sqlite3.h>

#include "harness/formats/tables/read_table.h"
#include "support/error.h"
#include "support/files.h"

namespace elsewise {
namespace {

Table read(std::string_view bytes, std::optional<char> decimal_mark = {}) {
  const TemporaryFolder folder;
  write_file(folder.path() / "table", bytes);
  return read_table({.path = folder.path() / "table", .decimal_mark = decimal_mark});
}

std::string spelt(const Table& table) {
  std::string text;
  for (const std::string& name : table.names()) {
    const Column& column = table.column(name);
    text += name + (column.is_text() ? " text:" : ":");
    for (const double value : column.values) text += " " + column.spell(value);
    text += "\n";
  }
  return text;
}

const std::string clean = "tier text: pro free pro\ncost: 1234.5 0.25 (missing)\nok: 1 0 1\n";

TEST_CASE("a table reads the same however it was saved") {
  for (const std::string saved : {
           "tier,cost,ok\npro,1234.5,1\nfree,0.25,0\npro,,1",
           "\xEF\xBB\xBFtier;cost;ok\r\npro;1.234,5;TRUE\r\nfree;0,25;FALSE\r\npro;#N/A;TRUE\r\n",
           "sep=;\ntier;cost;ok\npro;1 234,5;1\nfree;25%;0\npro;;1\n",
           "Costs, by tier\n\ntier\tcost\tok\npro\t1,234.5\tyes\n\t\t\nfree\t.25\tNo\npro\tNA\t1\n\n",
           "Costs,,,\n,,,\n tier , cost ,ok,\n\"pro \",\"1,234.50\",1,\nfree,2.5e-1,0,\n pro,NaN,1,\n",
           ",tier,cost,ok\r0,pro,1234.5,True\r1,free,0.25,False\r2,pro,,True\r",
           "tier,cost,ok\npro,1234.5,1\ntier,cost,ok\nfree,0.25,0\npro,,1\n",
           R"({"tier": "pro", "cost": 1234.5, "ok": true}
              {"ok": false, "tier": "free", "cost": "0.25"}

              {"tier": "pro", "ok": 1})",
           R"([{"tier": "pro", "cost": 1234.5, "ok": 1}, {"tier": "free", "cost": 0.25, "ok": 0},
               {"tier": "pro", "cost": null, "ok": 1}])",
       }) {
    CAPTURE(saved);
    CHECK(spelt(read(saved)) == clean);
  }
}

TEST_CASE("a SQLite table reads as its CSV does") {
  const TemporaryFolder folder;
  const std::string path = folder.path() / "log.db";
  sqlite3* database = nullptr;
  sqlite3_open(path.c_str(), &database);
  sqlite3_exec(database,
               R"(CREATE TABLE other(x); CREATE TABLE "my ""runs"(tier, cost, ok);
                  INSERT INTO "my ""runs" VALUES ('pro', 1234.5, 1), ('free', 0.25, 0), ('pro', NULL, 1))",
               nullptr, nullptr, nullptr);
  sqlite3_close(database);
  CHECK(spelt(read_table({path, "my \"runs"})) == clean);
  CHECK_THROWS_WITH(read_table({path}), doctest::Contains("2 tables"));
}

TEST_CASE("a comma that could be either mark is settled by the file or the user, never guessed") {
  const std::string alone = "a\tb\n1,234\t1\n2,500\t2\n";
  CHECK_THROWS_WITH(static_cast<void>(read(alone).column("a").numbers()),
                    doctest::Contains("more than one way"));
  CHECK(read(alone, ',').column("a").numbers()[0] == 1.234);
  CHECK(read(alone, '.').column("a").numbers()[0] == 1234);
  CHECK(read("a\tb\n1,234\t0.5\n").column("a").numbers()[0] == 1234);
  CHECK(read("a;b\n1.234;0,5\n").column("a").numbers()[0] == 1234);
}

TEST_CASE("text keeps its spelling") {
  CHECK(spelt(read("v,id\n1.10,9007199254740993\n1.1,9007199254740992\nNA,1\nnext,1\n")) ==
        "v text: 1.10 1.1 NA next\nid text: 9007199254740993 9007199254740992 1 1\n");
}

TEST_CASE("nested members become columns") {
  CHECK(spelt(read(R"({"usage": {"tokens": 7}})")) == "usage.tokens: 7\n");
}

TEST_CASE("rows that straddle the reader's pieces are whole") {
  std::string csv = "a,b\n";
  std::string lines;
  for (int row = 0; row < 70'000; ++row) {
    csv += "\"two\nlines\",12345\n";
    lines += "{\"b\": 12345, \"a\": 1}\n";
  }
  for (const std::string& text : {csv, lines}) CHECK(read(text).column("b").values == Values(70'000, 12345));
}

TEST_CASE("a broken table is rejected with its cause") {
  using doctest::Contains;
  CHECK_THROWS_WITH(read(""), Contains("no rows"));
  CHECK_THROWS_WITH(read("a,b\n"), Contains("no rows"));
  CHECK_THROWS_WITH(read("1,2\n3,4\n"), Contains("not names"));
  CHECK_THROWS_WITH(read("a,b\n1,2\n1,2,3\n1,2\n"), Contains("row 2 has 3 cells"));
  CHECK_THROWS_WITH(read("a,b\n1,2\n1,\"2\n1,2\n"), Contains("never closed"));
  CHECK_THROWS_WITH(read("{\"a\": 1}\n{\"a\": "), Contains("row 2 is not a JSON object"));
  CHECK_THROWS_WITH(read(std::string("\xFF\xFEx\0,\0", 6)), Contains("UTF-16"));
  CHECK_THROWS_WITH(static_cast<void>(read("a,a\n1,2\n").column("a")), Contains("more than one column"));
}

}  // namespace
}  // namespace elsewise
