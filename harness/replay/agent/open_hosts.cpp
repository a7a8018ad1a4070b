#include "harness/replay/agent/open_hosts.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <netdb.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <memory>
#include <regex>

#include "support/error.h"
#include "support/text.h"

namespace elsewise {
namespace {

constexpr std::uint32_t first_named_address = 0x7F4D0001;  // 127.77.0.1

std::uint32_t address_inside(const std::string& name, const std::vector<OpenHost>& earlier) {
  if (name == "localhost") return INADDR_LOOPBACK;
  if (in_addr literal{}; ::inet_pton(AF_INET, name.c_str(), &literal) == 1) {
    if (name.starts_with("127.")) return ntohl(literal.s_addr);
    throw bad_input(name + " cannot be opened by its address",
                    "Open it by name, and have the tool use the name.");
  }
  const auto same = std::ranges::find(earlier, name, &OpenHost::name);
  return same != earlier.end() ? same->inside.address : first_named_address + earlier.size();
}

Descriptor connect_to(const OpenHost& host) {
  const addrinfo wanted{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (::getaddrinfo(host.name.c_str(), std::to_string(host.inside.port).c_str(), &wanted, &found) != 0)
    return {};
  const std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)> owner(found, ::freeaddrinfo);
  for (; found != nullptr; found = found->ai_next) {
    Descriptor socket(::socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
    if (::connect(socket.get(), found->ai_addr, found->ai_addrlen) == 0) return socket;
  }
  return {};
}

}  // namespace

std::string OpenHost::text() const { return fmt::format("{}:{}", name, inside.port); }

std::vector<OpenHost> parse_open_hosts(const std::vector<std::string>& typed) {
  std::vector<OpenHost> hosts;
  for (const std::string& entry : typed) {
    const std::string text = lower(entry);
    std::smatch parts;
    if (!std::regex_match(text, parts, std::regex(R"((?:\w+://)?([\w.-]+)(?::(\d{1,5}))?(?:/.*)?)")) ||
        (parts[2].matched && std::stoi(parts[2]) > 65535)) {
      throw bad_input("'" + entry + "' is not a host", "Give HOST or HOST:PORT.");
    }
    for (const int port : parts[2].matched ? std::vector{std::stoi(parts[2])} : std::vector{80, 443}) {
      const OpenHost host{parts[1], {address_inside(parts[1], hosts), static_cast<std::uint16_t>(port)}};
      const auto same = [&](const OpenHost& other) { return other.inside == host.inside; };
      if (std::ranges::none_of(hosts, same)) hosts.push_back(host);
    }
  }
  return hosts;
}

std::string hosts_file(const std::vector<OpenHost>& hosts) {
  std::array<char, 256> own_name{};
  ::gethostname(own_name.data(), own_name.size() - 1);
  std::string text = fmt::format("127.0.0.1 localhost {}\n", own_name.data());
  for (const OpenHost& host : hosts) {
    if (host.inside.address >> 8 != first_named_address >> 8) continue;
    text += fmt::format("127.77.0.{} {}\n", host.inside.address & 0xFF, host.name);
  }
  return text;
}

void relay_to(const OpenHost& host, int connection) {
  const Descriptor remote = connect_to(host);
  if (!remote) return;
  std::array<pollfd, 2> ends = {{{connection, POLLIN, 0}, {remote.get(), POLLIN, 0}}};
  std::array<char, 1 << 16> buffer;
  // The agent may close its sending half and still wait for the answer, so only the remote's close ends it.
  while (::poll(ends.data(), ends.size(), -1) >= 0 || errno == EINTR) {
    if ((ends[0].revents & (POLLHUP | POLLERR)) != 0) return;
    for (std::size_t from = 0; from < ends.size(); ++from) {
      if (ends[from].revents == 0) continue;
      const ssize_t count = ::read(ends[from].fd, buffer.data(), buffer.size());
      if (count > 0 && write_all(ends[1 - from].fd, {buffer.data(), static_cast<std::size_t>(count)}))
        continue;
      if (from == 1 || count != 0) return;
      ::shutdown(remote.get(), SHUT_WR);
      ends[0].events = 0;
    }
  }
}

}  // namespace elsewise
