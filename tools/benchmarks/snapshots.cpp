// Drives one workspace for snapshots.py: a command a line on standard input, and for each an answer of the
// CPU and wall milliseconds it took, the peak memory in megabytes and the store's size in bytes.
#include <fmt/format.h>
#include <sys/resource.h>

#include <chrono>
#include <cstdio>
#include <ctime>
#include <iostream>

#include "snapshots/store_file.h"
#include "snapshots/workspace.h"

namespace {

using namespace elsewise;

/// Commits like those of a recording: two new objects and a part.
void commit_steps(Store& store, int count) {
  store.save({.id = "run", .kind = "recording"});
  for (int step = 0; step < count; ++step) {
    store.transaction([&] {
      const Hash message = store.put(fmt::format("{:-<1000}", step));
      store.set_parts("run", {{step, store.put(fmt::format("{:-<300}", step), {message})}});
    });
  }
}

}  // namespace

int main(int count, char** words) {
  if (count != 3) return std::fputs("Usage: bench_snapshots STORE FOLDER\n", stderr), 2;
  Store store(words[1], Store::Open::or_create);
  Workspace workspace(store, words[2], {});
  std::optional<Hash> first;
  for (std::string command; std::getline(std::cin, command);) {
    const std::clock_t cpu_start = std::clock();
    const auto wall_start = std::chrono::steady_clock::now();
    if (command == "capture") first = first.value_or(workspace.capture());
    if (command == "restore") workspace.restore(first.value());
    if (command == "commit") commit_steps(store, 1000);
    const std::chrono::duration<double, std::milli> wall = std::chrono::steady_clock::now() - wall_start;
    const double cpu_ms = 1e3 * static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;

    rusage usage{};
    ::getrusage(RUSAGE_SELF, &usage);
    const auto bytes =
        Tables(store)->integer("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size");
    std::cout << fmt::format("{} {} {} {}\n", cpu_ms, wall.count(), usage.ru_maxrss / 1024, bytes)
              << std::flush;
  }
}
