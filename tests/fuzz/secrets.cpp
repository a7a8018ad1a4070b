#include "support/stream_masking.h"
#include "tests/fuzz/target.h"

void elsewise::fuzzing::try_input(std::string_view bytes) {
  static const Variables credentials = {{"API_KEY", "sk-0123456789abcdef"}, {"PASSWORD", "pa\"ss/wo+rd 1é"}};
  static const Secrets secrets(credentials);
  // A text that holds part of a mask already is not expected to come back as it was. Each has this word.
  for (const char* word : {"secret", "c2VjcmV0", "NlY3Jld", "zZWNyZX"}) {
    if (bytes.find(word) != std::string_view::npos) return;
  }
  std::string text(bytes);
  hide_in_stream(secrets, text);
  for (const auto& [name, value] : credentials) require(text.find(value) == std::string::npos);
  reveal_in_stream(secrets, text);
  require(text == bytes);
}
