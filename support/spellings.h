// Programs encode a credential before they send or log it, so it is searched for in each spelling that it
// is likely to have. Where it can be, the mask is spelt in the same way: masking and then encoding gives
// what encoding and then masking does, so a request still matches the tool result that it quotes, and a
// replay that has only the mask still matches the recording.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace elsewise {

/// A base64 digit that a spelling shares with its neighbour: `bits` are the spelling's, and hold `value`.
struct SharedDigit {
  unsigned bits = 0;
  unsigned value = 0;
};

struct Spelling {
  std::string text;
  SharedDigit before;
  SharedDigit after;
};

/// Two spellings of one length.
struct Disguise {
  Spelling plain;
  Spelling masked;
};

/// A credential as it is, percent-encoded, and in base64 at each alignment; each also as JSON escapes it.
std::vector<Disguise> disguises_of(std::string_view name, std::string_view value);

/// Writes `to` over each occurrence of `from`, and says whether there was one.
bool respell(std::string& bytes, const Spelling& from, const Spelling& to);

}  // namespace elsewise
