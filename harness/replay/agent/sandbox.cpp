#include "harness/replay/agent/sandbox.h"

#include <algorithm>
#include <array>
#include <set>

#include "harness/replay/agent/host.h"
#include "harness/replay/agent/network.h"
#include "support/error.h"
#include "support/text.h"

namespace elsewise {
namespace {

/// Folders that start empty in every trial.
constexpr std::array scratch_folders = {"/tmp", "/var/tmp", "/run"};
constexpr std::array credential_folders = {".ssh", ".gnupg", ".aws", ".kube", ".docker", ".config/gcloud"};

bool exists_here(const fs::path& path) {
  std::error_code unreadable;
  return fs::exists(path, unreadable);
}

class Layout {
 public:
  void add(std::initializer_list<std::string> words) { words_.insert(words_.end(), words); }
  [[nodiscard]] const std::vector<std::string>& words() const { return words_; }

  void show(const fs::path& source, const fs::path& target, bool writable = false) {
    add({writable ? "--bind" : "--ro-bind-try", source, target});
    layers_.emplace_back(target, source == target);
  }

  void blank(const fs::path& folder) {
    if (folder != "/") add({"--tmpfs", folder});
    layers_.emplace_back(folder, false);
  }

  /// Makes a folder writable for new entries, keeping those it has read-only.
  void shadow(const fs::path& folder) {
    blank(folder);
    std::error_code unreadable;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
      if (entry.is_symlink()) {
        add({"--symlink", fs::read_symlink(entry), entry.path()});
      } else if (entry.path().filename() == ".cache") {
        shadow(entry.path());
      } else {
        show(entry.path(), entry.path());
      }
    }
  }

  /// Shows a folder whose changes are thrown away.
  void overlay(const fs::path& folder) {
    add({"--overlay-src", folder, "--tmp-overlay", folder});
    layers_.emplace_back(folder, false);
  }

  /// True if the host's own file is what a trial finds at this path.
  [[nodiscard]] bool shows_host(const fs::path& path) const {
    const auto top = std::find_if(layers_.rbegin(), layers_.rend(),
                                  [&](const auto& l) { return is_within(path, l.first); });
    return top != layers_.rend() && top->second;
  }

 private:
  std::vector<std::string> words_;
  std::vector<std::pair<fs::path, bool>> layers_;
};

fs::path existing_ancestor(fs::path path) {
  while (!exists_here(path)) path = path.parent_path();
  return path;
}

/// The entries directly under a temporary folder that these words name or reach into.
std::set<fs::path> temporary_entries(const std::vector<std::string>& words) {
  std::set<fs::path> entries;
  for (const std::string_view word : words) {
    for (const std::string_view folder : {"/tmp/", "/var/tmp/"}) {
      for (std::size_t at = 0; (at = word.find(folder, at)) != std::string_view::npos; ++at) {
        const std::size_t name = at + folder.size();
        for (const char* ends : {"/", "/:;,\"' "}) {
          const fs::path entry = word.substr(0, word.find_first_of(ends, name)).substr(at);
          if (entry.has_filename() && exists_here(entry)) entries.insert(entry);
        }
      }
    }
  }
  return entries;
}

}  // namespace

bool blames_sandbox(std::string_view output) {
  constexpr std::array phrases = {"Read-only file system", "EROFS", "readonly database",
                                  "Network is unreachable", "ENETUNREACH"};
  return std::ranges::any_of(
      phrases, [&](const char* phrase) { return output.find(phrase) != std::string_view::npos; });
}

Sandbox::Sandbox() {
  if (const auto home = present_.find("HOME"); home != present_.end() && exists_here(home->second)) {
    home_ = fs::canonical(home->second);
  }
  program_ = find_program("bwrap", present_, "/").value_or("");
  if (!program_.empty() && objection().empty()) return;
  overlays_ = false;
  const std::string why = program_.empty() ? "bubblewrap (bwrap) is not installed" : objection();
  if (why.empty()) return;
  throw refusal("a trial needs a sandbox, and this machine cannot make one: " + why,
                "Install bubblewrap and allow user namespaces, or pass --no-sandbox to let trials reach the "
                "network and any file outside the workspace.");
}

std::string Sandbox::objection() const {
  const Descriptor log = memory_file();
  const PrivateNetwork network({});
  try {
    Process probe(wrap({.command = {"/bin/sh", "-c", ":"},
                        .folder = "/",
                        .variables = present_,
                        .input = log.get(),
                        .output = log.get(),
                        .errors = log.get(),
                        .prepare = [&] { return network.enter(); }},
                       {}, {}));
    if (probe.wait_for(std::chrono::seconds(30)) == 0) return {};
    return "it says: " + excerpt(tail_of(log, 1000), 300);
  } catch (const Error& error) {
    return error.what();
  }
}

std::vector<fs::path> Sandbox::disposable_folders() const {
  // Every overlay keeps its changes where the home folder's does.
  std::vector<fs::path> folders = {"/", "/dev", home_, home_ / ".cache"};
  folders.insert(folders.end(), scratch_folders.begin(), scratch_folders.end());
  return folders;
}

ProcessSpec Sandbox::wrap(ProcessSpec spec, const std::vector<Mount>& mounts,
                          const std::vector<std::string>& mentioned) const {
  Layout layout;
  layout.add({program_, "--unshare-user", "--unshare-pid", "--unshare-ipc", "--die-with-parent", "--cap-drop",
              "ALL"});

  // A run from another machine may need a mount point that this one lacks.
  std::set<fs::path> shadowed;
  std::vector<std::string> words = mentioned;
  for (const Mount& mount : mounts) {
    if (mount.writable && !exists_here(mount.target)) shadowed.insert(existing_ancestor(mount.target));
    if (mount.writable) words.push_back(mount.target.parent_path());
  }
  shadowed.erase("/") > 0 ? layout.shadow("/") : layout.show("/", "/");
  layout.add({"--dev", "/dev", "--proc", "/proc"});
  for (const char* folder : scratch_folders) {
    if (exists_here(folder)) layout.blank(folder);
  }

  spec.variables.erase("TMPDIR");
  words.insert(words.end(), spec.command.begin(), spec.command.end());
  for (const auto& [name, value] : spec.variables) words.push_back(value);
  words.emplace_back("/tmp/data-gym-cache");  // tiktoken's, which it could not download again
  const std::set<fs::path> disposable = temporary_entries(words);
  // The kernel cannot overlay a folder with a mount inside it, and one may appear at any time.
  const bool overlays =
      overlays_ && std::ranges::none_of(mount_points(), [&](const fs::path& point) {
        const auto holds = [&](const fs::path& folder) {
          return point != folder && is_within(point, folder);
        };
        return (home_.has_relative_path() && holds(home_)) || std::ranges::any_of(disposable, holds);
      });
  for (const fs::path& entry : disposable) {
    if (overlays && fs::is_directory(entry)) {
      layout.overlay(entry);
    } else {
      layout.show(entry, entry);
    }
  }

  if (home_.has_relative_path()) {
    overlays ? layout.overlay(home_) : layout.shadow(home_);
    for (const char* folder : credential_folders) {
      if (fs::is_directory(fs::symlink_status(home_ / folder))) layout.blank(home_ / folder);
    }
  }
  for (const fs::path& folder : shadowed) {
    if (layout.shows_host(folder)) layout.shadow(folder);
  }
  for (const Mount& mount : mounts) layout.show(mount.source, mount.target, mount.writable);
  for (const fs::path& socket : host_sockets()) {
    if (layout.shows_host(socket)) layout.show("/dev/null", socket);
  }

  // A variable that came from a recording, such as LD_PRELOAD, must not act on bubblewrap itself.
  std::erase_if(spec.variables, [&](const auto& variable) {
    const auto present = present_.find(variable.first);
    if (present != present_.end() && present->second == variable.second) return false;
    layout.add({"--setenv", variable.first, variable.second});
    return true;
  });
  layout.add({"--chdir", spec.folder, "--"});
  spec.command.insert(spec.command.begin(), layout.words().begin(), layout.words().end());
  spec.folder = "/";
  return spec;
}

}  // namespace elsewise
