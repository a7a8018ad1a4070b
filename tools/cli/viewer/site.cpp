#include "tools/cli/viewer/site.h"

#include <fmt/format.h>
#include <sys/random.h>

#include <array>

#include "support/text.h"
#include "tools/cli/viewer/page.h"
#include "tools/cli/viewer/shallow_json.h"

namespace elsewise::viewer {
namespace {

constexpr std::string_view api = "/api/";

std::string new_token() {
  std::array<std::uint8_t, 16> bytes{};
  if (::getentropy(bytes.data(), bytes.size()) != 0) throw system_error("draw a token");
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

/// Any port will do, so that the viewer works through `ssh -L`.
bool is_loopback_name(std::string_view host) {
  const std::string name = lower(host.substr(0, host.find(':')));
  return name == "127.0.0.1" || name == "localhost";
}

HttpAnswer guarded(int status, const char* type, std::string body) {
  return {status,
          {{"content-type", type},
           {"cache-control", "no-store"},
           {"content-security-policy", "frame-ancestors 'none'"},
           {"cross-origin-opener-policy", "same-origin"},
           {"cross-origin-resource-policy", "same-origin"},
           {"referrer-policy", "no-referrer"},
           {"x-content-type-options", "nosniff"}},
          std::move(body)};
}

HttpAnswer json_answer(int status, const Json& json) { return guarded(status, "application/json", dump(json)); }

}  // namespace

Site::Site(Store& store, JobOptions options, std::uint16_t port)
    : port_(port), token_(new_token()), resources_(store), jobs_(store, std::move(options)) {}

std::string Site::url() const { return fmt::format("http://127.0.0.1:{}/?token={}", port_, token_); }

std::optional<std::string> Site::objection(const HttpRequest& request) const {
  const std::string_view host = header(request.headers, "host");
  const std::string_view origin = header(request.headers, "origin");
  if (!is_loopback_name(host)) return "the request is for another host";
  if (!origin.empty() && origin != fmt::format("http://{}", host)) return "the request is from another origin";
  // Digests are compared, so that the time taken says nothing of the token.
  const std::string query = request.target.substr(request.target.find('?') + 1);
  if (sha256(query) != sha256("token=" + token_)) return "the request does not have this viewer's token";
  return std::nullopt;
}

HttpAnswer Site::answer(const HttpRequest& request) {
  if (const auto reason = objection(request))
    return json_answer(403, error_json(refusal(*reason, "Open the address that 'elsewise view' printed.")));
  const std::string path = request.target.substr(0, request.target.find('?'));
  if (path == "/") return guarded(200, "text/html; charset=utf-8", served_page());
  if (!path.starts_with(api)) return json_answer(404, error_json(bad_input("there is nothing at " + path)));
  try {
    return json_answer(200, call(request.method, path.substr(api.size()), request.body));
  } catch (const std::exception& error) {
    return json_answer(400, error_json(error));
  }
}

Json Site::call(const std::string& method, const std::string& path, const std::string& body) {
  if (method == "GET") return path == "job" ? jobs_.status() : resources_.get(path);
  if (method == "POST" && path == "job") {
    jobs_.start(parse_shallow(body, "the request"));
  } else if (method == "POST" && path == "stop") {
    jobs_.stop();
  } else {
    throw bad_input(fmt::format("there is no {} at {}", method, path));
  }
  return jobs_.status();
}

}  // namespace elsewise::viewer
