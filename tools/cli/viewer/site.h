// The server behind `view`. It can start processes, and any web page or local user can reach a loopback port,
// so every request must carry the token, name this host, and come from this origin if it names one. The token
// is in the query and not in a cookie, which a browser would send to every other port of the host too.
#pragma once

#include <cstdint>
#include <string>

#include "harness/doors/http.h"
#include "tools/cli/viewer/job.h"
#include "tools/cli/viewer/resources.h"

namespace elsewise::viewer {

/// Thread-safe.
class Site {
 public:
  /// `scenarios` is the one folder that the page can have files written in.
  Site(Store& store, JobOptions options, fs::path scenarios, std::uint16_t port);

  /// With the token.
  [[nodiscard]] std::string url() const;
  HttpAnswer answer(const HttpRequest& request);

 private:
  /// Why the request is refused, if it is.
  [[nodiscard]] std::optional<std::string> objection(const HttpRequest& request) const;
  Json call(const std::string& method, const std::string& path, const std::string& body);
  Json save(const std::string& experiment_id, const std::string& name);

  Store& store_;
  fs::path scenarios_;
  std::uint16_t port_;
  std::string token_;
  Resources resources_;
  Jobs jobs_;
};

}  // namespace elsewise::viewer
