#include "harness/replay/agent/host.h"

#include <mntent.h>

#include <array>
#include <fstream>
#include <memory>
#include <sstream>

namespace elsewise {
namespace {

/// As each was given to `bind`, so possibly relative.
std::set<fs::path> socket_names() {
  constexpr int columns_before_name = 7;
  std::set<fs::path> names;
  std::ifstream table("/proc/self/net/unix");
  std::string line;
  for (std::getline(table, line); std::getline(table, line);) {
    std::istringstream columns(line);
    std::string word;
    for (int i = 0; i < columns_before_name; ++i) columns >> word;
    if (std::getline(columns >> std::ws, word) && !word.starts_with('@')) names.insert(word);
  }
  return names;
}

}  // namespace

std::set<fs::path> host_sockets() {
  std::set<fs::path> sockets;
  std::error_code gone;
  const auto add = [&](const fs::path& path) {
    if (fs::is_socket(path, gone)) sockets.insert(fs::canonical(path, gone));
  };
  for (const fs::path& name : socket_names()) {
    if (name.is_absolute()) {
      add(name);
      continue;
    }
    // The table does not say whose it is.
    for (const fs::directory_entry& process : fs::directory_iterator("/proc", gone))
      add(process.path() / "cwd" / name);
  }
  return sockets;
}

std::vector<fs::path> mount_points() {
  const std::unique_ptr<FILE, decltype(&::endmntent)> table(::setmntent("/proc/self/mounts", "re"),
                                                            ::endmntent);
  std::vector<fs::path> points;
  mntent mount{};
  std::array<char, 8192> text{};
  while (table && ::getmntent_r(table.get(), &mount, text.data(), text.size()) != nullptr)
    points.emplace_back(mount.mnt_dir);
  return points;
}

}  // namespace elsewise
