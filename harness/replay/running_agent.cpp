#include "harness/replay/running_agent.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>

#include "harness/doors/line_reader.h"
#include "harness/doors/model_proxy.h"
#include "harness/replay/doorway.h"
#include "harness/replay/launch.h"
#include "harness/run/run_store.h"

namespace elsewise {
namespace {

/// In a sandbox the network is the trial's own, so these never clash and need no secret.
constexpr std::uint16_t sandbox_port = 18471;
constexpr const char* sandbox_token = "elsewise";
constexpr std::size_t output_bytes = 4000;

std::vector<Endpoint> endpoints_of(const Site& site) {
  std::vector<Endpoint> endpoints = {{INADDR_LOOPBACK, sandbox_port}};
  for (const OpenHost& host : site.open_hosts) endpoints.push_back(host.inside);
  return endpoints;
}

Descriptor duplicate(const Descriptor& original) {
  return Descriptor(::fcntl(original.get(), F_DUPFD_CLOEXEC, 0));
}

}  // namespace

RunningAgent::RunningAgent(Room& room, Snapshot initial)
    : room_(room),
      setting_(room.setting()),
      initial_(std::move(initial)),
      token_(room.sandboxed() ? sandbox_token : new_id() + new_id()),
      network_(endpoints_of(room.site())),
      sdk_listener_(listen_on_path(room.handed_in("sdk"))),
      output_(memory_file()) {
  if (!room.sandboxed()) listeners_.push_back(listen_on_loopback(0));
  std::string typed = setting_.launch.input;
  room.site().secrets.reveal(typed);
  input_ = memory_file(typed);

  ProcessSpec spec = room.spec_for(setting_.launch.command);
  spec.input = input_.get();
  spec.output = spec.errors = output_.get();
  const std::uint16_t port = room.sandboxed() ? sandbox_port : port_of(listeners_.front());
  attach(spec, setting_.launch, room.site().upstreams, proxy_url(port, token_),
         room.seen_inside("sdk"));
  // Only in a sandbox can we tell what a trial has left behind.
  if (room.sandboxed() && room.site().shortcuts) {
    warm_listener_ = listen_on_path(room.handed_in("warm"));
    spec.variables["ELSEWISE_WARM"] = room.seen_inside("warm");
  }
  process_.emplace(room.confined(std::move(spec), network_));
  if (room.sandboxed()) listeners_ = network_.take_listeners();
}

std::vector<Server::Service> RunningAgent::doors(Session& session) {
  std::vector<Server::Service> services =
      doors_to(session, duplicate(listeners_.front()), token_, duplicate(sdk_listener_));
  for (std::size_t i = 1; i < listeners_.size(); ++i) {
    services.push_back(
        {duplicate(listeners_[i]), [&session, &host = room_.site().open_hosts[i - 1]](int connection) {
           if (session.past_fork()) relay_to(host, connection);
         }});
  }
  return services;
}

/// Closing the line declines, and the agent goes on as any other.
void RunningAgent::consider_offer(Session& session) {
  Descriptor line(::accept4(warm_listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
  warm_listener_ = {};
  std::vector<int> family = process_->family();
  std::vector<ScratchUse> scratch = room_.site().sandbox->scratch_use(family.back());
  // A file that is there already could be changed without any count showing it.
  if (session.has_begun() ||
      std::ranges::any_of(scratch, [](const ScratchUse& use) { return use.blocks != 0; }))
    return;
  warm_ = Warm{std::move(line), room_.capture(), ::lseek(input_.get(), 0, SEEK_CUR), std::move(family),
               std::move(scratch)};
  write_all(warm_->line.get(), "run\n");
}

std::optional<int> RunningAgent::wait_for(std::chrono::milliseconds time, Session& session) {
  std::array<pollfd, 2> watched = {
      {{warm_ ? warm_->line.get() : warm_listener_.get(), POLLIN, 0}, {process_->handle(), POLLIN, 0}}};
  ::poll(watched.data(), watched.size(), static_cast<int>(time.count()));
  if (watched[0].revents == 0) return process_->wait_for({});
  if (!warm_) {
    consider_offer(session);
  } else if (const auto status =
                 JsonSpan::parse(LineReader(warm_->line.get()).next().value_or("")).integer()) {
    warm_->waiting = true;
    return static_cast<int>(*status);
  } else {
    warm_.reset();
  }
  return std::nullopt;
}

bool RunningAgent::can_run_again() const {
  return warm_ && warm_->waiting && process_->family() == warm_->family &&
         room_.site().sandbox->scratch_use(warm_->family.back()) == warm_->scratch;
}

void RunningAgent::run_again() {
  room_.set_up(setting_, warm_->folders);
  ::lseek(input_.get(), warm_->input_offset, SEEK_SET);
  if (::ftruncate(output_.get(), 0) == 0) ::lseek(output_.get(), 0, SEEK_SET);
  warm_->waiting = false;
  write_all(warm_->line.get(), "run\n");
}

std::set<std::string> RunningAgent::take_blocked() {
  return room_.sandboxed() ? network_.take_blocked() : std::set<std::string>();
}

std::string RunningAgent::output() const {
  return room_.site().secrets.hidden(tail_of(output_, output_bytes));
}

}  // namespace elsewise
