// Whether a request that is not byte for byte a recorded one is still that request.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "harness/replay/session/incoming.h"
#include "harness/replay/session/pins.h"

namespace elsewise {

struct Likeness {
  /// Where they first differ in more than volatile text, as a diff. Absent if they are the same request.
  std::optional<std::string> mismatch;
  std::size_t equal_items = 0;  // before the mismatch
  /// The pieces in which only volatile text moved: as sent, and as recorded.
  std::vector<std::pair<std::string_view, std::string_view>> drifted;
  std::size_t distance = 0;  // how many bytes moved; tells apart callers that differ only in an id
  bool instructions_differ = false;
};

/// With `any_instructions`, the system prompt, the tools and the model may differ.
Likeness compare_request(const Step& recorded, const Incoming& incoming, const BodyPieces& pieces,
                         const Pins& pins, bool any_instructions);
Likeness compare_arguments(std::string_view recorded, std::string_view present);

}  // namespace elsewise
