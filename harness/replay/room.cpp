#include "harness/replay/room.h"

#include <algorithm>

#include "harness/replay/launch.h"
#include "support/text.h"

namespace elsewise {

Room::Room(const Site& site) : site_(site) {
  fs::create_directory(handed_in(""));
  write_file(handed_in("hosts"), hosts_file(site.open_hosts));
  write_file(handed_in("resolv.conf"), "nameserver 127.0.0.1\n");
}

fs::path Room::seen_inside(const char* name) const {
  return sandboxed() ? fs::path("/run/elsewise") / name : handed_in(name);
}

void Room::set_up(const Setting& setting, const std::vector<Hash>& folders) {
  const bool fits = setting_ != nullptr && setting_->originals == setting.originals &&
                    setting_->launch.exclude == setting.launch.exclude;
  setting_ = &setting;
  if (!fits) {
    copies_.clear();
    for (std::size_t i = 0; i < setting.originals.size(); ++i) {
      fs::create_directories(copies_.emplace_back(root_.path() / std::to_string(i)));
    }
    environment_.emplace(site_.store, setting.launch, copies_, site_.secrets,
                         sandboxed() ? std::vector<fs::path>() : setting.originals);
  }
  environment_->restore(folders);
}

void Room::restore(const std::vector<Hash>& folders, const Process& agent) {
  environment_->restore(
      folders, [&] { return agent.open_files(); }, sandboxed() ? setting_->launch.folders : copies_);
}

ProcessSpec Room::spec_for(std::vector<std::string> command) const {
  const Launch& launch = setting_->launch;
  ProcessSpec spec{std::move(command), sandboxed() ? launch.folders.front() : workspace(),
                   variables_for_rerun(launch, present_variables(), sandboxed())};
  spec.variables["PWD"] = spec.folder;
  const auto adapt = [&](std::string& text) {
    site_.secrets.reveal(text);
    // Without a sandbox the copy has another path, and nothing that we hand the agent may name the original.
    for (std::size_t i = 0; !sandboxed() && i < copies_.size(); ++i) {
      text = replace_all(text + '/', launch.folders[i].string() + '/', copies_[i].string() + '/');
      text.pop_back();
    }
  };
  std::ranges::for_each(spec.command, adapt);
  for (auto& [name, value] : spec.variables) adapt(value);
  return spec;
}

ProcessSpec Room::confined(ProcessSpec spec, const PrivateNetwork& network) const {
  if (!sandboxed()) return spec;
  std::vector<Mount> mounts = {{handed_in(""), seen_inside("")}};
  for (const char* name : {"hosts", "resolv.conf"}) {
    std::error_code absent;
    const fs::path target = fs::canonical(fs::path("/etc") / name, absent);
    if (!absent) mounts.push_back({handed_in(name), target});
  }
  for (std::size_t i = 0; i < copies_.size(); ++i)
    mounts.push_back({copies_[i], setting_->launch.folders[i], true});
  mounts.insert(mounts.end(), setting_->left_out.begin(), setting_->left_out.end());
  spec.prepare = [&network] { return network.enter(); };
  return site_.sandbox->wrap(std::move(spec), mounts, setting_->launch.command);
}

ShellResult Room::run_shell(const std::string& command, const std::string& input) const {
  const PrivateNetwork network({});
  return run_to_end(confined(spec_for({"/bin/sh", "-c", command}), network), input);
}

}  // namespace elsewise
