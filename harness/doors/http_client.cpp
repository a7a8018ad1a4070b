#include "harness/doors/http_client.h"

#include <curl/curl.h>

#include <cstdlib>
#include <exception>

#include "support/text.h"

namespace elsewise {
namespace {

constexpr long connect_seconds = 30;
constexpr long silent_seconds = 900;
constexpr int poll_ms = 20;

struct Transfer {
  const FetchHooks& hooks;
  CURL* easy;
  HttpAnswer answer{.status = 0};
  std::exception_ptr thrown;
};

std::size_t on_header(char* data, std::size_t /*one*/, std::size_t size, void* context) {
  auto& transfer = *static_cast<Transfer*>(context);
  const std::string_view line(data, size);
  if (line.starts_with("HTTP/")) {
    long status = 0;
    curl_easy_getinfo(transfer.easy, CURLINFO_RESPONSE_CODE, &status);
    transfer.answer = {.status = static_cast<int>(status)};
  } else if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
    transfer.answer.headers.emplace_back(lower(line.substr(0, colon)), trim(line.substr(colon + 1)));
  }
  return size;
}

std::size_t on_body(char* data, std::size_t /*one*/, std::size_t size, void* context) {
  auto& transfer = *static_cast<Transfer*>(context);
  if (transfer.answer.body.size() + size > max_body_bytes) return 0;
  try {
    transfer.answer.body.append(data, size);
    if (transfer.hooks.on_bytes) transfer.hooks.on_bytes(transfer.answer, {data, size});
  } catch (...) {
    transfer.thrown = std::current_exception();
    return 0;
  }
  return size;
}

using HeaderList = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

HeaderList header_list(const Headers& headers) {
  curl_slist* list = curl_slist_append(nullptr, "Expect:");
  for (const auto& [name, value] : headers) {
    if (!is_hop_header(name)) list = curl_slist_append(list, (name + ": " + value).c_str());
  }
  return {list, curl_slist_free_all};
}

void configure(Transfer& transfer, const HttpRequest& request, const HeaderList& headers) {
  CURL* easy = transfer.easy;
  curl_easy_reset(easy);
  curl_easy_setopt(easy, CURLOPT_URL, request.target.c_str());
  curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  curl_easy_setopt(easy, CURLOPT_NOBODY, request.method == "HEAD" ? 1L : 0L);
  if (!request.body.empty() || request.method == "POST") {
    curl_easy_setopt(easy, CURLOPT_POSTFIELDS, request.body.data());
    curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
  }
  curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "");
  curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
  curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, connect_seconds);
  curl_easy_setopt(easy, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(easy, CURLOPT_LOW_SPEED_TIME, silent_seconds);
  if (const char* authorities = std::getenv("SSL_CERT_FILE"))
    curl_easy_setopt(easy, CURLOPT_CAINFO, authorities);
  curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header);
  curl_easy_setopt(easy, CURLOPT_HEADERDATA, &transfer);
  curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
  curl_easy_setopt(easy, CURLOPT_WRITEDATA, &transfer);
}

/// Drives the one transfer in `multi`, and returns what went wrong, if anything.
std::string perform(CURLM* multi, const FetchHooks& hooks) {
  int running = 0;
  while (curl_multi_perform(multi, &running) == CURLM_OK && running > 0) {
    if (hooks.cancelled && hooks.cancelled()) return "the call was given up";
    curl_multi_poll(multi, nullptr, 0, poll_ms, nullptr);
  }
  const CURLMsg* done = curl_multi_info_read(multi, &running);
  const CURLcode code = done != nullptr ? done->data.result : CURLE_FAILED_INIT;
  if (code == CURLE_WRITE_ERROR) return "the answer is over the limit of 256 MiB";
  return code == CURLE_OK ? "" : curl_easy_strerror(code);
}

}  // namespace

struct HttpClient::Handle {
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi{curl_multi_init(), curl_multi_cleanup};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy{curl_easy_init(), curl_easy_cleanup};
};

HttpClient::HttpClient() = default;
HttpClient::~HttpClient() = default;

std::unique_ptr<HttpClient::Handle> HttpClient::take_handle() {
  const std::lock_guard lock(mutex_);
  if (idle_.empty()) return std::make_unique<Handle>();
  std::unique_ptr<Handle> handle = std::move(idle_.back());
  idle_.pop_back();
  return handle;
}

Fetched HttpClient::fetch(const HttpRequest& request, const FetchHooks& hooks) {
  std::unique_ptr<Handle> handle = take_handle();
  Transfer transfer{hooks, handle->easy.get()};
  const HeaderList headers = header_list(request.headers);
  configure(transfer, request, headers);
  curl_multi_add_handle(handle->multi.get(), transfer.easy);
  std::string problem = perform(handle->multi.get(), hooks);
  curl_multi_remove_handle(handle->multi.get(), transfer.easy);
  if (transfer.thrown) std::rethrow_exception(transfer.thrown);
  const std::lock_guard lock(mutex_);
  idle_.push_back(std::move(handle));
  return {std::move(transfer.answer), std::move(problem)};
}

}  // namespace elsewise
