#pragma once

#include <unistd.h>

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "support/files.h"
#include "support/secrets.h"

namespace elsewise {

struct ProcessSpec {
  std::vector<std::string> command;  // looked up on the PATH in `variables`
  fs::path folder;
  Variables variables;
  int input = STDIN_FILENO;
  int output = STDOUT_FILENO;
  int errors = STDERR_FILENO;
  std::vector<int> more;  // become its descriptors 3, 4 and so on
  /// Runs in the child before exec, so it may only make system calls. False, with `errno` set, gives up.
  std::function<bool()> prepare;
};

struct OpenFile {
  fs::path name;      // as the process names it
  fs::path appended;  // where we can reach it, if the process can only append to it
};

/// A child in a session of its own, with no descriptor of ours but those in its spec. It and all that it
/// started are killed when this goes.
class Process {
 public:
  explicit Process(const ProcessSpec& spec);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// Becomes readable when it exits.
  [[nodiscard]] int handle() const { return handle_.get(); }
  /// Its id, then its descendants'.
  [[nodiscard]] std::vector<int> family() const;
  /// The exit status as a shell gives it (128 plus a signal's number), or nothing if it is still running.
  std::optional<int> wait_for(std::chrono::milliseconds time);
  /// Asks it to stop as Ctrl-C would.
  void interrupt() const;
  /// The files that it and its descendants hold open or mapped.
  [[nodiscard]] std::vector<OpenFile> open_files() const;

 private:
  void start(const ProcessSpec& spec);

  int pid_ = 0;
  Descriptor handle_;
  std::jthread parent_;  // the kernel kills the child when the thread that started it ends
};

/// Where a shell in `folder` with this PATH would find the program, if anywhere.
std::optional<fs::path> find_program(const std::string& name, const Variables& variables,
                                     const fs::path& folder);

/// Adopts the orphans of every child from now on, and kills those still running when it goes: a process
/// that has left its parent's session can be found in no other way.
class Orphanage {
 public:
  Orphanage();
  Orphanage(const Orphanage&) = delete;
  Orphanage& operator=(const Orphanage&) = delete;
  ~Orphanage();
};

/// A file in memory, for a child's input or output.
Descriptor memory_file(std::string_view content = {});
/// At most the last `limit` bytes of a memory file.
std::string tail_of(const Descriptor& file, std::size_t limit);

}  // namespace elsewise
