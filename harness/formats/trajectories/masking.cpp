#include "harness/formats/trajectories/masking.h"

#include <algorithm>
#include <array>

namespace elsewise {
namespace {

constexpr std::size_t min_key_length = 20;
constexpr std::size_t probe_length = 8;

constexpr std::array<bool, 256> key_characters = [] {
  std::array<bool, 256> table{};
  for (const unsigned char c :
       std::string_view("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"))
    table[c] = true;
  return table;
}();

bool is_key_character(unsigned char c) { return key_characters[c]; }

/// Without branches: in ordinary text the answer is nearly always no, and each byte's is a toss-up.
bool is_inside_word(const char* probe) {
  int found = 0;
  for (std::size_t i = 0; i < probe_length; ++i) found += is_key_character(probe[i]) ? 1 : 0;
  return found == probe_length;
}

void mask_keys(std::string& text) {
  // Any word long enough to be a key covers one of these probes.
  constexpr std::size_t stride = min_key_length - probe_length + 1;
  for (std::size_t probe = 0; probe + probe_length <= text.size(); probe += stride) {
    if (!is_inside_word(&text[probe])) continue;
    std::size_t begin = probe;
    while (begin > 0 && is_key_character(text[begin - 1])) --begin;
    while (probe < text.size() && is_key_character(text[probe])) ++probe;
    if (begin > 0 && text[begin - 1] == '\\') ++begin;  // the "n" of an escaped newline
    const std::string_view word = std::string_view(text).substr(begin, probe - begin);
    if (word.size() >= min_key_length && has_key_prefix(word) &&
        word.find_first_of("0123456789") != std::string_view::npos)
      text.replace(begin, word.size(), secret_mask("key", word.size()));
  }
}

void mask(std::string& text, const Secrets& secrets) {
  if (text.empty()) return;
  secrets.hide(text);
  mask_keys(text);
}

void mask(Message& message, const Secrets& secrets) {
  mask(message.text, secrets);
  mask(message.reasoning, secrets);
  for (ToolCall& call : message.calls) mask(call.arguments, secrets);
}

}  // namespace

void mask_credentials(Step& step, const Secrets& secrets) {
  for (Message& message : step.input) mask(message, secrets);
  mask(step.reply, secrets);
  mask(step.arguments, secrets);
  mask(step.result, secrets);
}

void mask_credentials(Run& run, const Secrets& secrets) {
  mask(run.tools, secrets);
  for (auto& [name, value] : run.info.tags) mask(value, secrets);
  if (run.info.outcome) mask(run.info.outcome->detail, secrets);
}

}  // namespace elsewise
