#include "harness/replay/agent/network.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/filter.h>
#include <net/if.h>
#include <netinet/in.h>
#include <poll.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <fstream>

#include "support/error.h"

namespace elsewise {
namespace {

constexpr std::size_t tap_count = 2;
constexpr std::size_t max_descriptors = PrivateNetwork::max_endpoints + tap_count;
constexpr std::size_t ip_header = 20;
constexpr std::size_t dns_question = ip_header + 8 + 12;

/// A message whose only content is descriptors.
struct Parcel {
  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(max_descriptors * sizeof(int))> control{};
  msghdr message{.msg_iov = &data, .msg_iovlen = 1, .msg_control = control.data()};

  explicit Parcel(std::size_t count) {
    message.msg_controllen = CMSG_SPACE(count * sizeof(int));
    *CMSG_FIRSTHDR(&message) = {CMSG_LEN(count * sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
  }
  int* descriptors() { return reinterpret_cast<int*>(CMSG_DATA(CMSG_FIRSTHDR(&message))); }
};

bool write_setting(const char* path, std::string_view text) {
  const Descriptor file(::open(path, O_WRONLY | O_CLOEXEC));
  return file && write_all(file.get(), text);
}

/// A raw socket that sees the packets with `value` at `offset`, in a field of `width`, and takes none away.
int open_tap(int protocol, std::uint16_t width, std::uint32_t offset, std::uint32_t value) {
  std::array<sock_filter, 4> code = {{{static_cast<std::uint16_t>(BPF_LD | BPF_ABS | width), 0, 0, offset},
                                      {BPF_JMP | BPF_JEQ, 0, 1, value},
                                      {BPF_RET, 0, 0, 512},
                                      {BPF_RET, 0, 0, 0}}};
  const sock_fprog filter{code.size(), code.data()};
  const int tap = ::socket(AF_INET, SOCK_RAW | SOCK_CLOEXEC | SOCK_NONBLOCK, protocol);
  ::setsockopt(tap, SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof filter);
  return tap;
}

int open_listener(const Endpoint& endpoint) {
  const sockaddr_in address{AF_INET, htons(endpoint.port), {htonl(endpoint.address)}};
  const int listener = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const bool open = ::bind(listener, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
                    ::listen(listener, SOMAXCONN) == 0;
  return open ? listener : -1;
}

/// A port that is shut here too, such as that of a server which the agent has yet to start, was not blocked.
bool is_served_outside(int port) {
  constexpr std::string_view listening = " 0A ";
  for (const char* name : {"/proc/self/net/tcp", "/proc/self/net/tcp6"}) {
    std::ifstream table(name);
    for (std::string line; std::getline(table, line);) {
      if (line.find(listening) != std::string::npos &&
          line.find(fmt::format(":{:04X} ", port)) != std::string::npos)
        return true;
    }
  }
  return false;
}

void drain(const Descriptor& tap, auto use) {
  std::array<unsigned char, 512> packet{};
  for (ssize_t size = 0; (size = ::read(tap.get(), packet.data(), packet.size())) > 0;) {
    use(std::basic_string_view<unsigned char>(packet.data(), size));
  }
}

}  // namespace

PrivateNetwork::PrivateNetwork(std::vector<Endpoint> endpoints)
    : endpoints_(std::move(endpoints)),
      user_map_(fmt::format("{0} {0} 1", ::getuid())),
      group_map_(fmt::format("{0} {0} 1", ::getgid())) {
  if (endpoints_.size() > max_endpoints) throw bad_input("too many hosts are open");
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw system_error("make a socket");
  our_end_ = Descriptor(ends[0]);
  child_end_ = Descriptor(ends[1]);
}

bool PrivateNetwork::enter() const {
  if (::unshare(CLONE_NEWUSER | CLONE_NEWNET) != 0 || !write_setting("/proc/self/setgroups", "deny") ||
      !write_setting("/proc/self/uid_map", user_map_) || !write_setting("/proc/self/gid_map", group_map_)) {
    return false;
  }
  Parcel parcel(endpoints_.size() + tap_count);
  int* next = parcel.descriptors();
  // A name server's port, and the sequence number 0 of a reset that refuses a connection.
  *next++ = open_tap(IPPROTO_UDP, BPF_H, ip_header + 2, 53);
  *next++ = open_tap(IPPROTO_TCP, BPF_W, ip_header + 4, 0);
  ifreq loopback{};
  std::strcpy(loopback.ifr_name, "lo");
  loopback.ifr_flags = IFF_UP;
  if (::ioctl(*parcel.descriptors(), SIOCSIFFLAGS, &loopback) != 0) return false;
  for (const Endpoint& endpoint : endpoints_) {
    *next = open_listener(endpoint);
    if (*next++ < 0) return false;
  }
  return ::sendmsg(child_end_.get(), &parcel.message, 0) == 1;
}

std::vector<Descriptor> PrivateNetwork::take_listeners() {
  Parcel parcel(endpoints_.size() + tap_count);
  if (::recvmsg(our_end_.get(), &parcel.message, MSG_CMSG_CLOEXEC | MSG_DONTWAIT) != 1) {
    throw system_error("reach the sandbox's network");
  }
  const int* received = parcel.descriptors();
  udp_tap_ = Descriptor(received[0]);
  tcp_tap_ = Descriptor(received[1]);
  std::vector<Descriptor> listeners;
  listeners.reserve(endpoints_.size());
  for (std::size_t i = 0; i < endpoints_.size(); ++i) listeners.emplace_back(received[tap_count + i]);
  return listeners;
}

std::set<std::string> PrivateNetwork::take_blocked() {
  std::set<std::string> hosts;
  std::array<pollfd, tap_count> taps = {{{udp_tap_.get(), POLLIN, 0}, {tcp_tap_.get(), POLLIN, 0}}};
  if (::poll(taps.data(), taps.size(), 0) == 0) return hosts;
  drain(udp_tap_, [&](auto packet) {
    std::string name;
    for (std::size_t at = dns_question; at < packet.size() && packet[at] != 0; at += packet[at] + 1) {
      const auto label = packet.substr(at + 1, packet[at]);
      name.append(name.empty() ? "" : ".").append(label.begin(), label.end());
    }
    hosts.insert(name);
  });
  drain(tcp_tap_, [&](auto packet) {
    const int port = (packet[ip_header] << 8) | packet[ip_header + 1];
    if (is_served_outside(port))
      hosts.insert(fmt::format("{}:{}", fmt::join(packet.substr(12, 4), "."), port));
  });
  return hosts;
}

}  // namespace elsewise
