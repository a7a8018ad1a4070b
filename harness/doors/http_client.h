#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "harness/doors/http.h"

namespace elsewise {

struct Fetched {
  HttpAnswer answer;    // decompressed; its status is 0 if none came
  std::string problem;  // why the answer is missing or cut short, or empty
};

struct FetchHooks {
  /// Called as the body grows, with the answer so far and the bytes just added.
  std::function<void(const HttpAnswer&, std::string_view added)> on_bytes;
  /// Asked many times a second; true gives up.
  std::function<bool()> cancelled;
};

/// HTTP and HTTPS with connections kept alive. Never follows a redirect, which would carry the key
/// elsewhere. Thread-safe.
class HttpClient {
 public:
  HttpClient();
  ~HttpClient();

  /// `request.target` is a whole URL.
  Fetched fetch(const HttpRequest& request, const FetchHooks& hooks);

 private:
  struct Handle;
  std::unique_ptr<Handle> take_handle();

  std::mutex mutex_;
  std::vector<std::unique_ptr<Handle>> idle_;
};

}  // namespace elsewise
