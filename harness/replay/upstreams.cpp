#include "harness/replay/upstreams.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "support/error.h"

namespace elsewise {
namespace {

struct Provider {
  std::string_view route;
  std::array<const char*, 2> variables;  // clients differ in which they read
  const char* address;
};

constexpr std::array<Provider, 3> providers = {{
    {"openai", {"OPENAI_BASE_URL", "OPENAI_API_BASE"}, "https://api.openai.com/v1"},
    {"anthropic", {"ANTHROPIC_BASE_URL", "ANTHROPIC_API_BASE"}, "https://api.anthropic.com"},
    {"gemini", {"GOOGLE_GEMINI_BASE_URL", "GEMINI_API_BASE"}, "https://generativelanguage.googleapis.com"},
}};

const Provider* provider_of(std::string_view route) {
  const auto* found = std::ranges::find(providers, route, &Provider::route);
  return found == providers.end() ? nullptr : found;
}

std::string value_in(const Variables& variables, const std::string& name) {
  return variables.contains(name) ? variables.at(name) : "";
}

bool is_url(std::string_view text) { return text.starts_with("http://") || text.starts_with("https://"); }

/// A base URL without its query or last slash, and the query.
std::pair<std::string, std::string> split_query(const std::string& url) {
  const std::size_t mark = std::min(url.find('?'), url.size());
  return {url.substr(0, url.find_last_not_of('/', mark - 1) + 1), url.substr(std::min(mark + 1, url.size()))};
}

/// The version that a client left out of its path. The Vercel AI SDK and LiteLLM take it to be part of the
/// base URL, where the providers' own clients do not.
std::string_view missing_version(std::string_view route, std::string_view target) {
  if (route == "anthropic" && target.starts_with("/messages")) return "/v1";
  return route == "gemini" && target.starts_with("/models/") ? "/v1beta" : "";
}

}  // namespace

Upstreams::Upstreams(Variables present, const std::vector<std::string>& flags, Allowance allowance)
    : present_(std::move(present)), secrets_(present_), meter_(allowance) {
  for (const Provider& provider : providers) {
    const auto& [first, second] = provider.variables;
    const std::string one = value_in(present_, first);
    const std::string other = value_in(present_, second);
    routes_by_variable_[first] = provider.route;
    routes_by_variable_[second] = !one.empty() && !other.empty() && one != other ? second : provider.route;
  }
  for (const std::string& flag : flags) {
    const std::size_t equals = is_url(flag) ? std::string::npos : flag.find('=');
    const std::string url = flag.substr(equals + 1);
    std::string route = equals == std::string::npos ? "" : flag.substr(0, equals);
    if (!is_url(url)) throw bad_input("--upstream takes an http or https URL, alone or after VARIABLE=");
    if (!route.empty() && provider_of(route) == nullptr)
      route = routes_by_variable_.try_emplace(route, route).first->second;
    flagged_[route] = url;
  }
}

void Upstreams::point_at(const std::string& proxy_url, const std::map<std::string, std::string>& recorded,
                         Variables& variables) const {
  for (const auto& [variable, route] : routes_by_variable_) variables[variable] = proxy_url + route;
  for (const auto& [route, ignored] : recorded) {
    if (provider_of(route) == nullptr) variables[route] = proxy_url + route;
  }
}

void Upstreams::fall_back_on(const Variables& dotenv) {
  const std::lock_guard lock(mutex_);
  dotenv_.insert(dotenv.begin(), dotenv.end());
}

bool Upstreams::is_address(const std::string& variable) const {
  return routes_by_variable_.contains(variable);
}

std::string Upstreams::address(const std::string& route) {
  const std::lock_guard lock(mutex_);
  if (!flagged_.contains(route) && flagged_.contains("")) flagged_[route] = flagged_.extract("").mapped();
  if (flagged_.contains(route)) return flagged_[route];
  if (const Provider* provider = provider_of(route)) {
    for (const Variables* source : {&present_, &dotenv_}) {
      for (const char* variable : provider->variables) {
        if (!value_in(*source, variable).empty()) return source->at(variable);
      }
    }
    return provider->address;
  }
  if (is_url(value_in(present_, route))) return present_.at(route);
  throw bad_input("nothing says where calls to " + route + " go", "Pass --upstream " + route + "=URL.");
}

std::string Upstreams::public_address(const std::string& route) {
  std::string url = split_query(address(route)).first;
  const std::size_t host = url.find("//") + 2;
  const std::size_t at = url.rfind('@', url.find('/', host));
  if (at != std::string::npos) url.erase(host, at + 1 - host);
  return secrets_.hidden(url);
}

bool Upstreams::is_default(const std::string& route) {
  return provider_of(route) != nullptr && address(route) == provider_of(route)->address;
}

void Upstreams::check_against(const std::string& route, const std::string& recorded) {
  const std::string present = public_address(route);
  const std::lock_guard lock(mutex_);
  if (present == recorded || flagged_.contains(route)) return;
  throw refusal(
      fmt::format("the run was recorded against {}, but live calls would go to {}", recorded, present),
      "Pass --upstream with the address that you mean.");
}

bool Upstreams::is_new_to_client(const std::string& route, const std::string& base) const {
  const Provider* provider = provider_of(route);
  if (provider == nullptr || std::ranges::count(base, '/') > 2) return false;
  const auto holds_it = [&](const char* variable) {
    return split_query(value_in(present_, variable)).first == base;
  };
  return base == provider->address || std::ranges::none_of(provider->variables, holds_it);
}

Fetched Upstreams::fetch(const std::string& route, HttpRequest request, const FetchHooks& hooks) {
  const auto [base, query] = split_query(address(route));
  if (is_new_to_client(route, base)) request.target.insert(0, missing_version(route, request.target));
  if (!query.empty()) request.target += (request.target.find('?') == std::string::npos ? '?' : '&') + query;
  request.target.insert(0, base);
  return client_.fetch(request, hooks);
}

bool Upstreams::takes_seeds(const std::string& route) const {
  const std::lock_guard lock(mutex_);
  return !seedless_.contains(route);
}

void Upstreams::note_seed_rejected(const std::string& route) {
  const std::lock_guard lock(mutex_);
  seedless_.insert(route);
}

}  // namespace elsewise
