#include "harness/replay/agent/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <boost/asio/io_context.hpp>
#include <boost/process/v2/process.hpp>
#include <condition_variable>
#include <csignal>
#include <fstream>
#include <future>
#include <span>

#include "support/error.h"
#include "support/text.h"

namespace elsewise {
namespace {

namespace bp = boost::process::v2;

constexpr int spare_descriptor = 1000;

/// A Boost.Process initializer. The library's own leave the child our descriptors and our process group.
struct ChildSetup {
  const ProcessSpec& spec;
  std::vector<const char*> environment;

  bp::error_code on_setup(auto& launcher, const auto& /*program*/, auto& /*words*/) {
    launcher.env = environment.data();
    return {};
  }

  bp::error_code on_exec_setup(auto& /*launcher*/, const auto& /*program*/, auto& /*words*/) const {
    for (const int signal : {SIGPIPE, SIGINT, SIGTERM}) std::signal(signal, SIG_DFL);
    const bool ready = ::setsid() >= 0 && ::dup2(spec.input, STDIN_FILENO) >= 0 &&
                       ::dup2(spec.output, STDOUT_FILENO) >= 0 && ::dup2(spec.errors, STDERR_FILENO) >= 0 &&
                       ::chdir(spec.folder.c_str()) == 0 && (!spec.prepare || spec.prepare());
    if (!ready) return {errno, boost::system::system_category()};
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    ::close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
    // Out of the way first, since one may have the number that another is to get.
    const int count = static_cast<int>(spec.more.size());
    for (int i = 0; i < count; ++i) ::dup3(spec.more[i], spare_descriptor + i, O_CLOEXEC);
    for (int i = 0; i < count; ++i) ::dup2(spare_descriptor + i, STDERR_FILENO + 1 + i);
    return {};
  }

  // The library would leave a zombie here.
  void on_error(auto& launcher, const auto& /*program*/, auto& /*words*/,
                const bp::error_code& /*error*/) const {
    if (launcher.pid > 0) ::waitpid(launcher.pid, nullptr, 0);
  }
};

/// A process and its descendants, each after its parent.
std::vector<int> family_of(int pid) {
  std::vector<int> family = {pid};
  for (std::size_t next = 0; next < family.size(); ++next) {
    std::error_code gone;
    const fs::path tasks = "/proc/" + std::to_string(family[next]) + "/task";
    for (fs::directory_iterator task(tasks, gone), end; task != end; task.increment(gone)) {
      std::ifstream children(task->path() / "children");
      for (int child = 0; children >> child;) family.push_back(child);
    }
  }
  return family;
}

bool only_appends(const fs::path& descriptor_info) {
  std::ifstream info(descriptor_info);
  int flags = 0;
  for (std::string word; info >> word && word != "flags:";) {
  }
  info >> std::oct >> flags;
  return (flags & O_APPEND) != 0 && (flags & O_ACCMODE) == O_WRONLY;
}

/// True if there were any.
bool kill_descendants(int pid) {
  const std::vector<int> family = family_of(pid);
  for (const int descendant : std::span(family).subspan(1)) ::kill(descendant, SIGKILL);
  return family.size() > 1;
}

}  // namespace

std::optional<fs::path> find_program(const std::string& name, const Variables& variables,
                                     const fs::path& folder) {
  const std::string path = variables.contains("PATH") ? variables.at("PATH") : "/usr/local/bin:/usr/bin:/bin";
  for (const std::string& entry : split(name.find('/') == std::string::npos ? path : "", ':')) {
    fs::path candidate = folder / entry / name;
    if (::access(candidate.c_str(), X_OK) == 0 && !fs::is_directory(candidate)) return candidate;
  }
  return std::nullopt;
}

Process::Process(const ProcessSpec& spec) {
  std::packaged_task<void()> starting([&] { start(spec); });
  std::future<void> started = starting.get_future();
  parent_ = std::jthread([starting = std::move(starting)](const std::stop_token& stop) mutable {
    starting();
    std::mutex unshared;
    std::unique_lock lock(unshared);
    std::condition_variable_any().wait(lock, stop, [] { return false; });
  });
  started.get();
}

void Process::start(const ProcessSpec& spec) {
  const std::string& name = spec.command.at(0);
  const auto program = find_program(name, spec.variables, spec.folder);
  if (!program)
    throw bad_input("cannot run '" + name + "': there is no such program, or it is not executable");
  std::vector<std::string> assignments;
  assignments.reserve(spec.variables.size());
  ChildSetup setup{spec};
  for (const auto& [variable, value] : spec.variables) {
    setup.environment.push_back(assignments.emplace_back(variable + '=' + value).c_str());
  }
  setup.environment.push_back(nullptr);

  boost::asio::io_context context;
  const std::vector<std::string> arguments(spec.command.begin() + 1, spec.command.end());
  try {
    bp::process child = bp::default_process_launcher()(context, program->string(), arguments, setup);
    pid_ = child.id();
    child.detach();
  } catch (const boost::system::system_error& error) {
    throw bad_input("cannot start '" + name + "': " + error.code().message());
  }
  handle_ = Descriptor(static_cast<int>(::syscall(SYS_pidfd_open, pid_, 0)));
}

Process::~Process() {
  // The child has not been reaped yet, so its number and its group's cannot have been reused.
  kill_descendants(pid_);
  ::kill(-pid_, SIGKILL);
  while (::waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

std::optional<int> Process::wait_for(std::chrono::milliseconds time) {
  pollfd watched{handle_.get(), POLLIN, 0};
  ::poll(&watched, 1, static_cast<int>(time.count()));
  siginfo_t status{};
  if (::waitid(P_PID, pid_, &status, WEXITED | WNOHANG | WNOWAIT) != 0 || status.si_pid == 0)
    return std::nullopt;
  return status.si_code == CLD_EXITED ? status.si_status : 128 + status.si_status;
}

void Process::interrupt() const { ::kill(-pid_, SIGINT); }

std::vector<int> Process::family() const { return family_of(pid_); }

std::vector<OpenFile> Process::open_files() const {
  std::vector<OpenFile> files;
  for (const int member : family()) {
    const fs::path folder = "/proc/" + std::to_string(member);
    std::error_code gone;
    for (fs::directory_iterator link(folder / "fd", gone), end; link != end; link.increment(gone)) {
      const bool appends = only_appends(folder / "fdinfo" / link->path().filename());
      files.push_back({fs::read_symlink(link->path(), gone), appends ? link->path() : fs::path()});
    }
    std::ifstream maps(folder / "maps");
    for (std::string line; std::getline(maps, line);) {
      if (const std::size_t name = line.find(" /"); name != std::string::npos)
        files.push_back({line.substr(name + 1)});
    }
  }
  return files;
}

Orphanage::Orphanage() { ::prctl(PR_SET_CHILD_SUBREAPER, 1); }

Orphanage::~Orphanage() {
  while (kill_descendants(::getpid())) ::wait(nullptr);
  ::prctl(PR_SET_CHILD_SUBREAPER, 0);
}

Descriptor memory_file(std::string_view content) {
  Descriptor file(::memfd_create("elsewise", MFD_CLOEXEC));
  if (!file || !write_all(file.get(), content)) throw system_error("make a file in memory");
  ::lseek(file.get(), 0, SEEK_SET);
  return file;
}

std::string tail_of(const Descriptor& file, std::size_t limit) {
  const off_t size = ::lseek(file.get(), 0, SEEK_END);
  ::lseek(file.get(), std::max<off_t>(0, size - static_cast<off_t>(limit)), SEEK_SET);
  return read_all(file.get());
}

}  // namespace elsewise
