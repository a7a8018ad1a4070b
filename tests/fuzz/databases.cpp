// A database, its log and its journal, as an agent that was killed may leave them. Random bytes would not get
// past the header, so the input is a list of bytes to change in real files: two for the place, one for the
// value.
#include <fcntl.h>
#include <sqlite3.h>

#include "snapshots/database_file.h"
#include "tests/fuzz/target.h"

namespace elsewise {
namespace {

struct Files {
  std::string database;
  std::string ending;
  std::string side;
};

Files files_in_use(const std::string& journal_mode, const std::string& ending) {
  const TemporaryFolder folder;
  const std::string path = folder.path() / "input";
  sqlite3_test_control(SQLITE_TESTCTRL_PRNG_SEED, 1, nullptr);  // both side files hold random numbers
  sqlite3* db = nullptr;
  sqlite3_open(path.c_str(), &db);
  const std::string script =
      "PRAGMA page_size = 512; CREATE TABLE t (a UNIQUE);"
      "INSERT INTO t VALUES (printf('%.900c', 'x')), (1); PRAGMA journal_mode = " +
      journal_mode + "; INSERT INTO t VALUES (2); BEGIN; DELETE FROM t";
  fuzzing::require(sqlite3_exec(db, script.c_str(), nullptr, nullptr, nullptr) == SQLITE_OK);
  sqlite3_db_cacheflush(db);
  Files files{read_file(path), ending, read_file(path + ending)};
  sqlite3_close(db);
  return files;
}

}  // namespace

void fuzzing::try_input(std::string_view bytes) {
  static const std::array sound = {files_in_use("WAL", "-wal"), files_in_use("DELETE", "-journal")};
  static const Secrets secrets(Variables{{"API_KEY", "xxxxxxxxxxxxxxxxxxxx"}});
  const auto& [database, ending, side] = sound.at(bytes.size() % 2);
  std::string both = database + side;
  for (std::size_t at = 0; at + 3 <= bytes.size(); at += 3)
    both[big_endian(bytes, at, 2) % both.size()] = bytes[at + 2];
  if (!starts_like_database(both)) return;

  const TemporaryFolder folder;
  write_file(folder.path() / "input", both.substr(0, database.size()));
  write_file(folder.path() / ("input" + ending), both.substr(database.size()));
  const Descriptor parent(::open(folder.path().c_str(), O_RDONLY));
  const Descriptor file(::openat(parent.get(), "input", O_RDONLY));
  std::string image = read_database_image(parent.get(), "input", file.get());
  hide_in_database(secrets, image);
}

}  // namespace elsewise
