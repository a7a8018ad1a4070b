#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace elsewise {

/// The exit status of a command.
enum class Status { done = 0, failed = 1, bad_input = 2, refused = 3 };

/// The one error type: it carries the cause, and what the user can do about it, up to the command line.
class Error : public std::runtime_error {
 public:
  Error(Status status, const std::string& cause, std::string remedy)
      : std::runtime_error(cause), status_(status), remedy_(std::move(remedy)) {}

  [[nodiscard]] Status status() const { return status_; }
  [[nodiscard]] const std::string& remedy() const { return remedy_; }

 private:
  Status status_;
  std::string remedy_;
};

/// The request or its input is wrong.
inline Error bad_input(const std::string& cause, std::string remedy = {}) {
  return {Status::bad_input, cause, std::move(remedy)};
}

/// The request is well formed, but no trustworthy answer can be given.
inline Error refusal(const std::string& cause, std::string remedy = {}) {
  return {Status::refused, cause, std::move(remedy)};
}

/// A system call failed; the cause ends with what `errno` says.
Error system_error(const std::string& action);

}  // namespace elsewise
