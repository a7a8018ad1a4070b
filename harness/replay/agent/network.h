// A trial's own network. The child enters a new namespace just before exec and opens there the sockets
// that the harness will serve, then hands them out. So the agent reaches the harness on plain loopback, with
// no relay process, and reaches nothing else.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "support/files.h"

namespace elsewise {

/// An IPv4 address and a port, in host byte order.
struct Endpoint {
  std::uint32_t address = 0;
  std::uint16_t port = 0;

  bool operator==(const Endpoint&) const = default;
};

class PrivateNetwork {
 public:
  static constexpr std::size_t max_endpoints = 64;

  explicit PrivateNetwork(std::vector<Endpoint> endpoints);

  /// For ProcessSpec::prepare.
  [[nodiscard]] bool enter() const;
  /// Once the child has started: a listener for each endpoint, in order.
  std::vector<Descriptor> take_listeners();

  /// The names looked up and the loopback ports tried in vain since the last call.
  std::set<std::string> take_blocked();

 private:
  std::vector<Endpoint> endpoints_;
  std::string user_map_;
  std::string group_map_;
  Descriptor our_end_;
  Descriptor child_end_;
  Descriptor udp_tap_;
  Descriptor tcp_tap_;
};

}  // namespace elsewise
