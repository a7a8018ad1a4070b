#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <list>
#include <thread>
#include <vector>

#include "support/files.h"

namespace elsewise {

/// Port 0 asks for any free one.
Descriptor listen_on_loopback(std::uint16_t port);
Descriptor listen_on_path(const fs::path& path);
std::uint16_t port_of(const Descriptor& listener);

/// Accepts connections and gives each a thread. An agent has few, and its calls wait for one another, which
/// is plainest with blocking code.
class Server {
 public:
  struct Service {
    Descriptor listener;
    std::function<void(int connection)> serve;
  };

  explicit Server(std::vector<Service> services);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  /// Shuts every connection down and waits for its thread.
  ~Server();

 private:
  struct Connection {
    Descriptor socket;
    std::atomic<bool> finished = false;
    std::jthread thread;
  };

  void accept_until_stopped();
  void accept_one(const Service& service);

  std::vector<Service> services_;
  Descriptor stop_;
  std::list<Connection> connections_;
  std::jthread acceptor_;
};

}  // namespace elsewise
