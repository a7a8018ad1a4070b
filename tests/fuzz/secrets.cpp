#include <algorithm>
#include <array>

#include "support/stream_masking.h"
#include "tests/fuzz/target.h"

void elsewise::fuzzing::try_input(std::string_view bytes) {
  static const Variables credentials = {{"API_KEY", "sk-0123456789abcdef"}, {"PASSWORD", "pa\"ss/wo+rd 1é"}};
  static const Secrets secrets(credentials);
  std::string text(bytes);
  hide_in_stream(secrets, text);
  for (const auto& [name, value] : credentials) require(text.find(value) == std::string::npos);

  // Not every text comes back as it was: not one that held part of a mask already, nor one in which two
  // pieces of base64 overlap, as no encoder writes them. Every mask has the word "secret".
  constexpr std::array in_base64 = {"c2VjcmV0", "NlY3Jld", "zZWNyZX"};
  const auto holds = [&](const char* word) { return text.find(word) != std::string::npos; };
  const bool is_exact = bytes.find("secret") == std::string::npos && std::ranges::none_of(in_base64, holds);
  reveal_in_stream(secrets, text);
  require(!is_exact || text == bytes);
}
