#include "harness/replay/running_agent.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>

#include "harness/doors/line_reader.h"
#include "harness/doors/model_proxy.h"
#include "harness/replay/agent/interrupt.h"
#include "harness/replay/grader.h"
#include "harness/replay/launch.h"
#include "harness/replay/supervision.h"
#include "harness/run/run_store.h"
#include "support/error.h"

namespace elsewise {
namespace {

/// In a sandbox the network is the trial's own, so these never clash and need no secret.
constexpr std::uint16_t sandbox_port = 18471;
constexpr const char* sandbox_token = "elsewise";
constexpr std::size_t output_bytes = 4000;
constexpr std::size_t grader_output_bytes = 1 << 20;
constexpr const char* agent_then_grader =
    R"("$@" 3>&- 4>&- 5>&-; echo $? >&3; read -r ELSEWISE_TRANSCRIPT <&3 || exit; export ELSEWISE_TRANSCRIPT; )"
    R"(read -r elsewise_input <&3; exec /bin/sh -c "$0" <"$elsewise_input" >&4 2>&5 3>&- 4>&- 5>&-)";

std::vector<Endpoint> endpoints_of(const Site& site) {
  std::vector<Endpoint> endpoints = {{INADDR_LOOPBACK, sandbox_port}};
  for (const OpenHost& host : site.open_hosts) endpoints.push_back(host.inside);
  return endpoints;
}

/// A grader may run beside an agent that is staying.
const char* socket_name(const std::vector<std::string>& command) {
  return command.empty() ? "grader" : "sdk";
}

std::optional<int> read_status(const Descriptor& line) {
  return JsonSpan::parse(LineReader(line.get()).next().value_or("")).integer();
}

Descriptor duplicate(const Descriptor& original) {
  return Descriptor(::fcntl(original.get(), F_DUPFD_CLOEXEC, 0));
}

}  // namespace

RunningAgent::RunningAgent(Room& room, Snapshot initial, const std::vector<std::string>& command,
                           std::optional<int> socket)
    : room_(room),
      setting_(room.setting()),
      initial_(std::move(initial)),
      token_(room.sandboxed() ? sandbox_token : new_id() + new_id()),
      network_(endpoints_of(room.site())),
      sdk_listener_(listen_on_path(room.handed_in(socket_name(command)))),
      output_(memory_file()) {
  if (!room.sandboxed()) listeners_.push_back(listen_on_loopback(0));
  std::string typed = setting_.launch.input;
  room.site().secrets.reveal(typed);
  input_ = memory_file(typed);

  const bool grades = has_grader(setting_.launch) && !socket;
  std::vector<std::string> words = command;
  if (grades) words.insert(words.begin(), {"/bin/sh", "-c", agent_then_grader, setting_.launch.grade});
  ProcessSpec spec = room.spec_for(std::move(words));
  const Descriptor shells_end = grades ? add_grader(spec) : Descriptor();
  spec.input = socket.value_or(input_.get());
  spec.output = socket.value_or(output_.get());
  spec.errors = output_.get();
  const std::uint16_t port = room.sandboxed() ? sandbox_port : port_of(listeners_.front());
  attach(spec, setting_.launch, room.site().upstreams, proxy_url(port, token_),
         room.seen_inside(socket_name(command)));
  // Only in a sandbox can we tell what a trial has left behind.
  if (room.sandboxed() && room.site().shortcuts && !command.empty() && !socket) {
    warm_listener_ = listen_on_path(room.handed_in("warm"));
    spec.variables["ELSEWISE_WARM"] = room.seen_inside("warm");
  }
  process_.emplace(room.confined(std::move(spec), network_));
  if (room.sandboxed()) listeners_ = network_.take_listeners();
}

/// Returns the shell's end of its line, which must stay open until it has started.
Descriptor RunningAgent::add_grader(ProcessSpec& spec) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw system_error("make a socket");
  shell_line_ = Descriptor(ends[0]);
  grader_output_ = memory_file();
  grader_errors_ = memory_file();
  spec.more = {ends[1], grader_output_.get(), grader_errors_.get()};
  return Descriptor(ends[1]);
}

void RunningAgent::start_grader(Session& session, const char* input_name) {
  doors_.reset();
  warm_.reset();
  warm_listener_ = {};
  while (shell_line_ && !shell_waits_ && !interrupted()) wait_for(std::chrono::milliseconds(20), session);
  take_blocked();
  write_all(std::exchange(shell_line_, {}).get(), room_.seen_inside(transcript_name).string() + '\n' +
                                                      room_.seen_inside(input_name).string() + '\n');
}

ShellResult RunningAgent::grader_result(std::optional<int> status) const {
  if (!shell_waits_) return {.errors = output()};
  return {status, tail_of(grader_output_, grader_output_bytes), tail_of(grader_errors_, grader_output_bytes)};
}

RunningAgent::Attendance::Attendance(RunningAgent& agent, Session& session,
                                     const std::function<bool()>& past_fork)
    : agent_(agent) {
  std::vector<Server::Service> relays;
  for (std::size_t i = 1; i < agent.listeners_.size(); ++i) {
    relays.push_back({duplicate(agent.listeners_[i]),
                      [past_fork, &host = agent.room_.site().open_hosts[i - 1]](int connection) {
                        if (past_fork()) relay_to(host, connection);
                      }});
  }
  if (!relays.empty()) open_hosts_.emplace(std::move(relays));
  if (agent.doors_) {
    agent.doors_->lead_to(session);
    agent.warm_->waiting = false;
    write_all(agent.warm_->line.get(), "run\n");
  } else {
    agent.doors_.emplace(session, duplicate(agent.listeners_.front()), agent.token_,
                         duplicate(agent.sdk_listener_));
  }
}

RunningAgent::Attendance::~Attendance() {
  if (agent_.warm_ && agent_.warm_->waiting && agent_.doors_->release()) return;
  agent_.doors_.reset();
  agent_.warm_.reset();  // it would find its connections cut
}

/// Closing the line declines, and the agent goes on as any other.
void RunningAgent::consider_offer(Session& session) {
  Descriptor line(::accept4(warm_listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
  warm_listener_ = {};
  offered_ = true;
  Leftovers leftovers(process_->family().back(), room_.site().sandbox->disposable_folders());
  if (session.has_begun() || !leftovers.can_tell()) return;
  warm_ = Warm{std::move(line), room_.capture(), ::lseek(input_.get(), 0, SEEK_CUR), std::move(leftovers)};
  write_all(warm_->line.get(), "run\n");
}

std::optional<int> RunningAgent::wait_for(std::chrono::milliseconds time, Session& session) {
  std::array<pollfd, 3> watched = {{{warm_ ? warm_->line.get() : warm_listener_.get(), POLLIN, 0},
                                    {shell_line_.get(), POLLIN, 0},
                                    {process_->handle(), POLLIN, 0}}};
  ::poll(watched.data(), watched.size(), static_cast<int>(time.count()));
  std::optional<int> status;
  if (watched[0].revents != 0 && !warm_) {
    consider_offer(session);
  } else if (watched[0].revents != 0) {
    status = read_status(warm_->line);
    warm_->waiting = true;
    if (!status) warm_.reset();
  } else if (watched[1].revents != 0) {
    status = read_status(shell_line_);
    shell_waits_ = status.has_value();
    if (!status) shell_line_ = {};
  } else {
    status = process_->wait_for({});
  }
  return status;
}

bool RunningAgent::can_run_again() const { return warm_ && warm_->waiting && !warm_->leftovers.any(); }

void RunningAgent::rewind() {
  room_.set_up(setting_, warm_->folders);
  ::lseek(input_.get(), warm_->input_offset, SEEK_SET);
  if (::lseek(output_.get(), 0, SEEK_END) > 0 && ::ftruncate(output_.get(), 0) == 0)
    ::lseek(output_.get(), 0, SEEK_SET);
}

std::set<std::string> RunningAgent::take_blocked() {
  return room_.sandboxed() ? network_.take_blocked() : std::set<std::string>();
}

std::string RunningAgent::output() const {
  return room_.site().secrets.hidden(tail_of(output_, output_bytes));
}

}  // namespace elsewise
