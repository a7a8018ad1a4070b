#include <fmt/format.h>

#include <csignal>
#include <map>

#include "snapshots/databases.h"
#include "tests/snapshots/scene.h"

namespace elsewise::testing {
namespace {

constexpr std::array journal_modes = {"WAL", "DELETE", "TRUNCATE", "PERSIST"};

std::string accounts(std::string_view journal_mode, int count) {
  return fmt::format(
      "PRAGMA journal_mode = {}; CREATE TABLE accounts (id INTEGER PRIMARY KEY, balance, note);"
      "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {}) "
      "INSERT INTO accounts SELECT i, 10, randomblob(500) FROM n",
      journal_mode, count);
}

Json answer(Scene& scene, const Hash& snapshot, const std::string& sql) {
  return query_database(scene.store, snapshot, "a.db", sql).rows.at(0).at(0);
}

Json total(Scene& scene, const Hash& snapshot) {
  REQUIRE(answer(scene, snapshot, "PRAGMA integrity_check") == "ok");
  return answer(scene, snapshot, "SELECT sum(balance) FROM accounts");
}

std::map<fs::path, Hash> files_in(const fs::path& folder) {
  std::map<fs::path, Hash> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder))
    files[entry.path()] = sha256(read_file(entry.path()));
  return files;
}

const IsOpen everything_is_open = [](const fs::path&) { return true; };

}  // namespace

TEST_CASE("a database is captured as of its last commit, in the middle of a transaction that has spilled") {
  for (const std::string mode : journal_modes) {
    for (const std::string synchronous : {"OFF", "NORMAL"}) {
      CAPTURE(mode);
      Scene scene;
      Database agent(scene.work / "a.db");
      agent.run(accounts(mode, 500));
      CHECK(total(scene, scene.workspace.capture()) == 5000);
      agent.run("UPDATE accounts SET balance = 11; PRAGMA cache_size = 20; PRAGMA synchronous = " +
                synchronous);
      agent.run("BEGIN; UPDATE accounts SET balance = 12, note = randomblob(900)");

      const auto before = files_in(scene.work);
      const Hash snapshot = scene.workspace.capture();
      CHECK(files_in(scene.work) == before);
      CHECK(total(scene, snapshot) == 5500);
      CHECK(list_snapshot(scene.store, snapshot).size() == 1);

      agent.run("ROLLBACK; UPDATE accounts SET balance = 0 WHERE id = 1");
      CHECK(total(scene, scene.workspace.capture()) == 5489);
    }
  }
}

TEST_CASE("captures beside a process that never stops writing are all consistent") {
  for (const std::string mode : {"WAL", "DELETE"}) {
    CAPTURE(mode);
    Scene scene;
    Database(scene.work / "a.db").run(accounts(mode, 200));
    Pipe started;
    const pid_t writer = spawn([&] {
      ::alarm(120);  // in case the test ends early
      Database agent(scene.work / "a.db");
      agent.run("PRAGMA busy_timeout = 60000; PRAGMA wal_autocheckpoint = 50");
      for (int i = 0;; ++i) {
        agent.run(fmt::format(
            "UPDATE accounts SET balance = balance + iif(id <= 100, 1, -1) WHERE id % 100 = {}", i % 100));
        if (i == 0) started.send();
      }
      return false;
    });
    started.receive();
    for (int i = 0; i < 5; ++i) CHECK(total(scene, scene.workspace.capture()) == 2000);
    CHECK(::waitpid(writer, nullptr, WNOHANG) == 0);
    ::kill(writer, SIGKILL);
    succeeded(writer);
    CHECK(total(scene, scene.workspace.capture()) == 2000);
  }
}

TEST_CASE("an open database is restored under the agent's connection") {
  for (const std::string mode : journal_modes) {
    CAPTURE(mode);
    Scene scene;
    Database agent(scene.work / "a.db");
    agent.run(accounts(mode, 100));
    const Hash snapshot = scene.workspace.capture();
    for (const IsOpen& is_open : {everything_is_open, IsOpen()}) {
      agent.run("DELETE FROM accounts WHERE id > 5; CREATE TABLE more (x)");
      scene.workspace.restore(snapshot, is_open);
      CHECK(agent.connection.integer("SELECT sum(balance) FROM accounts") == 1000);
      CHECK(scene.workspace.capture() == snapshot);
    }
    agent.run("UPDATE accounts SET balance = 1");
    CHECK(total(scene, scene.workspace.capture()) == 100);
  }
}

TEST_CASE("a database that is in a transaction and differs is refused") {
  Scene scene;
  Database agent(scene.work / "a.db");
  agent.run(accounts("WAL", 10));
  const Hash snapshot = scene.workspace.capture();
  agent.run("DELETE FROM accounts; BEGIN IMMEDIATE");
  CHECK(fails_with("cannot restore a.db", [&] { scene.workspace.restore(snapshot, everything_is_open); }));
}

TEST_CASE("the log that a killed agent left is not applied to a restored database") {
  Scene scene;
  Database(scene.work / "a.db").run(accounts("WAL", 10));
  const Hash snapshot = scene.workspace.capture();
  scene.lane.restore(snapshot);
  succeeded(spawn([&] {
    Database agent(scene.copy / "a.db");
    agent.run("DELETE FROM accounts");
    return ::raise(SIGKILL) == 0;
  }));
  scene.lane.restore(snapshot);
  CHECK(Database(scene.copy / "a.db").connection.integer("SELECT count(*) FROM accounts") == 10);
}

TEST_CASE("databases that hold the same are equal, whatever their pages look like") {
  Scene scene;
  Database agent(scene.work / "a.db");
  agent.run(accounts("DELETE", 300) +
            "; DELETE FROM accounts WHERE id % 3 = 0;"
            "CREATE TABLE tags (name PRIMARY KEY) WITHOUT ROWID; INSERT INTO tags VALUES (1);"
            "CREATE VIRTUAL TABLE search USING fts5(text); INSERT INTO search VALUES ('words')");
  const Hash snapshot = scene.workspace.capture();
  agent.run("PRAGMA page_size = 1024; VACUUM");
  CHECK(scene.workspace.capture() != snapshot);
  CHECK(diff_snapshots(scene.store, snapshot, scene.workspace.capture()).empty());
  const auto before = files_in(scene.work);
  scene.workspace.restore(snapshot, everything_is_open);
  CHECK(files_in(scene.work) == before);

  for (const char* change :
       {"UPDATE tags SET name = '1'", "PRAGMA user_version = 3", "CREATE INDEX i ON accounts (note)",
        "UPDATE accounts SET balance = 10.0 WHERE id = 299"}) {
    agent.run(change);
    CHECK(diff_snapshots(scene.store, snapshot, scene.workspace.capture()).size() == 1);
    scene.workspace.restore(snapshot, everything_is_open);
  }
}

TEST_CASE("one changed row in a large database stores little") {
  Scene scene;
  Database agent(scene.work / "a.db");
  agent.run(accounts("WAL", 10'000));
  scene.workspace.capture();
  const std::int64_t before = stored_bytes(scene.store);
  agent.run("UPDATE accounts SET balance = 11 WHERE id = 5000");
  CHECK(total(scene, scene.workspace.capture()) == 100'001);
  CHECK(stored_bytes(scene.store) - before < 50'000);
}

TEST_CASE("a credential in a database is masked, also where its row runs over to another page") {
  Scene scene;
  const std::string key = "sk-dummy-0123456789abcdefghij";
  scene.secrets.add("OPENAI_API_KEY", key);
  Database agent(scene.work / "a.db");
  agent.run("PRAGMA page_size = 512; CREATE TABLE notes (text UNIQUE); BEGIN");
  for (int i = 0; i < 1200; i += 7)
    agent.run(fmt::format("INSERT INTO notes VALUES ('{:.<{}}{}{:.<{}}')", "", i, key, "", 1200 - i));
  agent.run("COMMIT");

  const Hash snapshot = scene.workspace.capture();
  const std::string count = "SELECT count(*) FROM notes {} WHERE instr(text, '" + key + "')";
  CHECK(answer(scene, snapshot, fmt::format(fmt::runtime(count), "NOT INDEXED")) == 0);
  CHECK(answer(scene, snapshot, fmt::format(fmt::runtime(count), "INDEXED BY sqlite_autoindex_notes_1")) ==
        0);
  scene.lane.restore(snapshot);
  CHECK(files_in(scene.copy).begin()->second == files_in(scene.work).begin()->second);
}

TEST_CASE("a damaged database is captured and restored as the bytes that it is") {
  Scene scene;
  Database(scene.work / "a.db").run(accounts("DELETE", 10));
  const Hash sound = scene.workspace.capture();
  scene.secrets.add("OPENAI_API_KEY", "sk-dummy-0123456789abcdefghij");
  const std::string header = read_file(scene.work / "a.db").substr(0, 100);
  for (int seed = 0; seed < 50; ++seed) {
    const std::string bytes = header + "\x0d" + noise(seed * 700, seed);
    scene.write("a.db", bytes);
    scene.write("a.db-wal", noise(seed * 200, seed));
    const Hash snapshot = scene.workspace.capture();
    scene.lane.restore(snapshot);
    CHECK((read_file(scene.copy / "a.db") == bytes));
    CHECK(diff_snapshots(scene.store, sound, snapshot).size() == 1);
  }
}

TEST_CASE("the difference between databases counts rows by key and shows a few") {
  Scene scene;
  const Hash nothing = scene.workspace.capture();
  Database agent(scene.work / "a.db");
  agent.run(accounts("WAL", 30) +
            "; CREATE TABLE \"odd \"\" name\" (value, code TEXT PRIMARY KEY);"
            "INSERT INTO \"odd \"\" name\" VALUES (1, 'a'), (2, 'b'); CREATE TABLE quiet (x)");
  const Hash before = scene.workspace.capture();
  agent.run(
      "DELETE FROM accounts WHERE id > 10; INSERT INTO accounts VALUES (99, 0, x'00ff');"
      "REPLACE INTO \"odd \"\" name\" VALUES (1.5, 'a')");
  const auto changes = diff_databases(scene.store, before, scene.workspace.capture(), "a.db", 3);
  REQUIRE(changes.size() == 2);
  CHECK(std::tuple(changes[0].added, changes[0].removed, changes[0].changed) == std::tuple(1, 20, 0));
  CHECK(changes[0].examples.size() == 3);
  CHECK(changes[0].examples[0].after.dump() == R"({"id":99,"balance":0,"note":"x'00ff'"})");
  CHECK(changes[1].changed == 1);
  CHECK(changes[1].examples.at(0).before.dump() == R"({"value":1,"code":"a"})");
  CHECK(changes[1].examples.at(0).after.dump() == R"({"value":1.5,"code":"a"})");
  CHECK(diff_databases(scene.store, nothing, before, "a.db").at(0).added == 30);
}

TEST_CASE("a query on a snapshot only reads") {
  Scene scene;
  Database(scene.work / "a.db").run(accounts("WAL", 3));
  const Hash snapshot = scene.workspace.capture();
  CHECK(answer(scene, snapshot, "SELECT count(*) FROM accounts; -- all of them") == 3);
  const auto refuses = [&](const std::string& sql, std::string_view words) {
    return fails_with(words, [&] { answer(scene, snapshot, sql); });
  };
  CHECK(refuses("DELETE FROM accounts RETURNING id", "only reads"));
  CHECK(refuses("VACUUM INTO '" + (scene.copy / "out.db").string() + "'", "only reads"));
  CHECK(refuses("SELECT 1; SELECT 2", "one statement"));
  CHECK(refuses("", "one statement"));
  CHECK(refuses("SELECT * FROM acounts", "no such table"));
  CHECK(refuses("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT i FROM n", "too much"));
  CHECK(fails_with("no SQLite database", [&] { query_database(scene.store, snapshot, "b.db", "SELECT 1"); }));
}

}  // namespace elsewise::testing
