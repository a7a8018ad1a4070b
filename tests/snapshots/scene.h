#pragma once

#include <doctest/doctest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <functional>
#include <random>
#include <string>

#include "snapshots/snapshot.h"
#include "snapshots/store_file.h"
#include "snapshots/workspace.h"
#include "support/error.h"

namespace elsewise::testing {

inline fs::path made(const fs::path& folder) {
  fs::create_directories(folder);
  return folder;
}

/// A store, a workspace to capture, and a second one to restore into.
struct Scene {
  TemporaryFolder folder;
  fs::path work = made(folder.path() / "work");
  fs::path copy = made(folder.path() / "copy");
  Store store{folder.path() / "store.db", Store::Open::or_create};
  Secrets secrets;
  Workspace workspace{store, work, {.secrets = &secrets}};
  Workspace lane{store, copy, {.secrets = &secrets}};

  void write(const fs::path& path, std::string_view bytes) const {
    made((work / path).parent_path());
    write_file(work / path, bytes);
  }
  /// What a capture made now holds at this path.
  std::string captured(const fs::path& path) {
    return read_snapshot_file(store, workspace.capture(), path).value_or("(absent)");
  }
};

/// An agent's own connection. It waits for no lock, so being disturbed is an error.
struct Database {
  explicit Database(const fs::path& path)
      : connection(path, {.flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, .label = path}) {
    run("PRAGMA synchronous = OFF");
  }
  void run(const std::string& sql) { connection.run_script(sql); }

  sqlite::Connection connection;
};

inline std::int64_t stored_bytes(Store& store) {
  return Tables(store)->integer("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size");
}

/// Bytes that do not compress.
inline std::string noise(std::size_t size, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

/// The message of the Error that `work` throws.
inline std::string failure_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "(no error)";
}

inline bool fails_with(std::string_view words, const std::function<void()>& work) {
  const std::string message = failure_of(work);
  if (message.find(words) != std::string::npos) return true;
  MESSAGE("the outcome was: " << message);
  return false;
}

/// Runs `work` in a child process, which exits with 0 only if it returns true.
inline pid_t spawn(const std::function<bool()>& work) {
  const pid_t child = ::fork();
  if (child != 0) return child;
  try {
    ::_exit(work() ? 0 : 1);
  } catch (const std::exception& error) {
    write_all(STDERR_FILENO, std::string(error.what()) + "\n");
    ::_exit(2);
  }
}

/// Lets one process wait for another.
struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    REQUIRE(::pipe(ends.data()) == 0);
    reading = Descriptor(ends[0]);
    writing = Descriptor(ends[1]);
  }
  void send() const { write_all(writing.get(), "."); }
  void receive() const {
    char byte = 0;
    REQUIRE(::read(reading.get(), &byte, 1) == 1);
  }

  Descriptor reading;
  Descriptor writing;
};

inline bool succeeded(pid_t child) {
  int status = 0;
  return ::waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace elsewise::testing
