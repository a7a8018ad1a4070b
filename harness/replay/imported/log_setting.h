#pragma once

#include <string>
#include <string_view>

namespace elsewise {

/// An imported run is continued through Chat Completions, which nearly every server speaks.
constexpr std::string_view log_route = "openai";

/// What continuing an imported run needs beside its steps.
struct LogSetting {
  std::string model;  // in place of the log's own
  std::string tools;  // the log's definitions, if it has any
};

}  // namespace elsewise
