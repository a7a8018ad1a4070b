#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "harness/doors/http_client.h"
#include "harness/replay/meter.h"
#include "support/secrets.h"

namespace elsewise {

/// Where live model calls go. A route is one provider's base URL, named "openai", "anthropic", "gemini" or
/// after any other variable that holds one. Addresses come from the present environment and flags alone,
/// never from a stored run. Thread-safe.
class Upstreams {
 public:
  /// Each flag is ROUTE=URL, VARIABLE=URL, or a bare URL, which serves the first route that is used.
  Upstreams(Variables present, const std::vector<std::string>& flags, Allowance allowance = {});

  /// Takes addresses from an agent's `.env` file where the environment has none, as the agent itself would.
  void fall_back_on(const Variables& dotenv);

  /// Sets every route's variables, and those of a recording's routes, to the proxy.
  void point_at(const std::string& proxy_url, const std::map<std::string, std::string>& recorded,
                Variables& variables) const;
  /// True for a variable that `point_at` sets.
  [[nodiscard]] bool is_address(const std::string& variable) const;

  /// The route's address as it may be stored: without credentials.
  std::string public_address(const std::string& route);
  /// True if the route leads to its provider's own service.
  bool is_default(const std::string& route);
  /// Refuses if a route leads elsewhere than when it was recorded, unless a flag said so.
  void check_against(const std::string& route, const std::string& recorded);

  /// `request.target` is relative to the route's address.
  Fetched fetch(const std::string& route, HttpRequest request, const FetchHooks& hooks);

  [[nodiscard]] bool takes_seeds(const std::string& route) const;
  void note_seed_rejected(const std::string& route);
  Meter& meter() { return meter_; }

 private:
  std::string address(const std::string& route);
  /// True for a bare host that the user did not choose to suit the agent's client.
  [[nodiscard]] bool is_new_to_client(const std::string& route, const std::string& base) const;

  Variables present_;
  Secrets secrets_;
  std::map<std::string, std::string> routes_by_variable_;
  HttpClient client_;
  Meter meter_;

  mutable std::mutex mutex_;
  std::map<std::string, std::string> flagged_;  // by route; the bare URL is under "" until it is used
  Variables dotenv_;
  std::set<std::string> seedless_;
};

}  // namespace elsewise
