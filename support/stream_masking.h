// A model streams its words a few letters to an event, so a credential that it repeats stands whole in none
// of them. The pieces are joined as a client would join them, masked, and put back where they were. No
// event changes its length, and unmasking gives the stream byte for byte.
#pragma once

#include <string>

#include "support/secrets.h"

namespace elsewise {

/// As Secrets does, but also where a value is split between the events of an answer: server-sent events,
/// JSON lines, or a JSON array of chunks.
bool hide_in_stream(const Secrets& secrets, std::string& body);
void reveal_in_stream(const Secrets& secrets, std::string& body);

}  // namespace elsewise
