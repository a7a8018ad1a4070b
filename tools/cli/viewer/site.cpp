#include "tools/cli/viewer/site.h"

#include <fmt/format.h>
#include <sys/random.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "harness/experiment/suites/save_scenario.h"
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

/// The name with a dash for every run of ASCII signs, so that it cannot leave its folder.
std::string file_name_of(const std::string& name) {
  constexpr std::size_t longest = 200;
  const auto is_sign = [](unsigned char c) { return c < 0x80 && std::isalnum(c) == 0; };
  std::string stem = lower(name);
  std::ranges::replace_if(stem, is_sign, ' ');
  if (trim(stem).empty() || stem.size() > longest)
    throw bad_input("a scenario needs a short name, with a letter in it");
  return replace_all(excerpt(stem, longest), " ", "-") + ".yaml";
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

HttpAnswer json_answer(int status, const Json& json) {
  return guarded(status, "application/json", dump(json));
}

}  // namespace

Site::Site(Store& store, JobOptions options, fs::path scenarios, std::uint16_t port)
    : store_(store),
      scenarios_(std::move(scenarios)),
      port_(port),
      token_(new_token()),
      resources_(store),
      jobs_(store, std::move(options)) {}

std::string Site::url() const { return fmt::format("http://127.0.0.1:{}/?token={}", port_, token_); }

std::optional<std::string> Site::objection(const HttpRequest& request) const {
  const std::string_view host = header(request.headers, "host");
  const std::string_view origin = header(request.headers, "origin");
  if (!is_loopback_name(host)) return "the request is for another host";
  if (!origin.empty() && origin != fmt::format("http://{}", host))
    return "the request is from another origin";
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
  if (method != "POST") throw bad_input("the viewer answers only GET and POST");
  const Json request = parse_shallow(body, "the request");
  if (path == "scenario") return save(request.at("experiment"), request.at("name"));
  if (path != "job" && path != "stop") throw bad_input("there is nothing to do at " + path);
  path == "job" ? jobs_.start(request) : jobs_.stop();
  return jobs_.status();
}

Json Site::save(const std::string& experiment_id, const std::string& name) {
  const Json effect = resources_.get("experiment/" + experiment_id);
  const Request request = read_request(effect.at("request"));
  const Json& interval = effect.at("interval");
  const ScenarioDraft draft{.run = request.run,
                            .at = request.at,
                            .changes = {request.change},
                            .effects = {{interval.at(0), interval.at(1)}},
                            .name = std::string(trim(name)),
                            .subject = jobs_.options().subject,
                            .noisy = jobs_.options().lab.noisy};
  const SavedScenario saved = save_scenario(store_, draft, scenarios_ / file_name_of(name));
  return {{"file", saved.file.string()},
          {"recording", saved.recording.string()},
          {"text", read_file(saved.file)}};
}

}  // namespace elsewise::viewer
