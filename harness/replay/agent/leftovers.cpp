#include "harness/replay/agent/leftovers.h"

#include <fcntl.h>
#include <sys/statvfs.h>

#include "snapshots/disk.h"

namespace elsewise {

Leftovers::Leftovers(int pid, const std::vector<fs::path>& scratch_folders) {
  const auto open_inside = [&](const fs::path& folder) {
    const std::string path = "/proc/" + std::to_string(pid) + "/root" + folder.string();
    return Descriptor(::open(path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  };
  proc_ = open_inside("/proc");
  for (const fs::path& folder : scratch_folders) {
    Descriptor opened = open_inside(folder);
    struct statvfs system{};
    if (::fstatvfs(opened.get(), &system) == 0 && (system.f_flag & ST_RDONLY) == 0)
      scratch_.push_back(std::move(opened));
  }
  at_first_ = look();
}

bool Leftovers::can_tell() const { return at_first_.processes && at_first_.blocks == 0; }

Leftovers::State Leftovers::look() const {
  State state{.processes = proc_ ? list_folder(proc_.get()) : std::nullopt};
  for (const Descriptor& folder : scratch_) {
    struct statvfs system{};
    ::fstatvfs(folder.get(), &system);
    state.blocks += system.f_blocks - system.f_bfree;
    state.files.push_back(system.f_files - system.f_ffree);
  }
  return state;
}

}  // namespace elsewise
