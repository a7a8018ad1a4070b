// What the model must see where the agent sends something else. Tools that run inside the agent run again
// in the prefix, and dates and ids move; the model is shown the recorded text, or the substitution, in this
// request and in every later one.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "harness/dialects/dialect.h"
#include "harness/doors/harness.h"

namespace elsewise {

class Pins {
 public:
  /// Notes a result that only the model door saw, as the agent reported it and as the model must see it.
  void pin_result(int conversation, const Message& reported, const ToolValue& wanted);
  /// Notes that the agent now sends these bytes for a recorded item, head or tail.
  void pin_piece(std::string_view sent, std::string_view recorded);

  /// True for a result given to `pin_result`: its text says nothing about which request this is.
  [[nodiscard]] bool holds(const Message& result) const;
  /// The recorded piece for one that the agent sends; itself if none is pinned.
  [[nodiscard]] std::string_view recorded_piece(std::string_view sent) const;

  /// The body to send upstream.
  [[nodiscard]] std::string apply(const Dialect& dialect, int conversation, const BodyPieces& pieces) const;

 private:
  struct Result {
    int conversation = 0;
    std::string reported;
    ToolValue wanted;
    bool differs = false;

    [[nodiscard]] bool fits(const std::string& text) const;
  };
  using Used = std::vector<const Result*>;
  std::string apply_to_item(const Dialect& dialect, int conversation, std::string_view item,
                            Used& used) const;

  std::multimap<std::string, Result> results_;  // by call id, in the order reported: ids may repeat
  std::map<std::string, std::string, std::less<>> pieces_;
  bool any_differs_ = false;
};

}  // namespace elsewise
