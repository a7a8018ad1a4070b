#include "support/stream_masking.h"
#include "tests/fuzz/target.h"

void elsewise::fuzzing::try_input(std::string_view bytes) {
  static const Variables credentials = {{"API_KEY", "sk-0123456789abcdef"}, {"PASSWORD", "pa\"ss/wo+rd 1é"}};
  static const Secrets secrets(credentials);
  std::string text(bytes);
  reveal_in_stream(secrets, text);
  const std::string plain = text;
  hide_in_stream(secrets, text);
  for (const auto& [name, value] : credentials) require(text.find(value) == std::string::npos);
  reveal_in_stream(secrets, text);
  require(text == plain);
}
