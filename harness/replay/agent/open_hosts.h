// Hosts that the user opens to a trial. Each gets a loopback address of its own in the trial's /etc/hosts,
// and the harness carries the bytes on from there, so every client works, with its own TLS and no proxy.
#pragma once

#include <string>
#include <vector>

#include "harness/replay/agent/network.h"

namespace elsewise {

struct OpenHost {
  std::string name;
  Endpoint inside;

  [[nodiscard]] std::string text() const;
};

/// Reads "HOST" (ports 80 and 443), "HOST:PORT" or a URL.
std::vector<OpenHost> parse_open_hosts(const std::vector<std::string>& typed);
std::string hosts_file(const std::vector<OpenHost>& hosts);
/// Connects to the real host and carries bytes both ways until they stop.
void relay_to(const OpenHost& host, int connection);

}  // namespace elsewise
