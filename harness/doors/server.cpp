#include "harness/doors/server.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "support/error.h"
#include "support/text.h"

namespace elsewise {
namespace {

template <class Address>
Descriptor listen_on(int family, const Address& address, const std::string& name) {
  Descriptor listener(::socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const int on = 1;
  ::setsockopt(listener.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  if (::bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      ::listen(listener.get(), SOMAXCONN) != 0) {
    throw system_error("listen on " + name);
  }
  return listener;
}

}  // namespace

Descriptor listen_on_loopback(std::uint16_t port) {
  const sockaddr_in address{
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  return listen_on(AF_INET, address, "127.0.0.1:" + std::to_string(port));
}

Descriptor listen_on_path(const fs::path& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.native().size() >= sizeof address.sun_path) {
    throw bad_input(path.string() + " is too long for a socket", "Set TMPDIR to a shorter path.");
  }
  path.native().copy(address.sun_path, sizeof address.sun_path);
  fs::remove(path);
  return listen_on(AF_UNIX, address, path.string());
}

std::uint16_t port_of(const Descriptor& listener) {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  ::getsockname(listener.get(), reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin_port);
}

Server::Server(std::vector<Service> services)
    : services_(std::move(services)),
      stop_(::eventfd(0, EFD_CLOEXEC)),
      acceptor_([this] { accept_until_stopped(); }) {}

Server::~Server() {
  ::eventfd_write(stop_.get(), 1);
  acceptor_.join();
  for (const Connection& connection : connections_) ::shutdown(connection.socket.get(), SHUT_RDWR);
}

void Server::accept_until_stopped() {
  std::vector<pollfd> watched;
  watched.reserve(services_.size() + 1);
  for (const Service& service : services_) watched.push_back({service.listener.get(), POLLIN, 0});
  watched.push_back({stop_.get(), POLLIN, 0});
  while (watched.back().revents == 0) {
    if (::poll(watched.data(), watched.size(), -1) < 0) continue;
    connections_.remove_if([](const Connection& connection) { return connection.finished.load(); });
    for (std::size_t i = 0; i < services_.size(); ++i) {
      if (watched[i].revents != 0) accept_one(services_[i]);
    }
  }
}

void Server::accept_one(const Service& service) {
  Descriptor socket(::accept4(service.listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
  if (!socket) return;
  const int on = 1;
  ::setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  Connection& connection = connections_.emplace_back();
  connection.socket = std::move(socket);
  connection.thread = std::jthread([&] {
    try {
      service.serve(connection.socket.get());
    } catch (const std::exception& error) {
      write_all(STDERR_FILENO, printable(std::string("elsewise: ") + error.what() + '\n'));
    }
    ::shutdown(connection.socket.get(), SHUT_RDWR);
    connection.finished = true;
  });
}

}  // namespace elsewise
