#include "harness/causal/receipt.h"

#include <fmt/format.h>

#include <array>
#include <nlohmann/json.hpp>

#include "support/text.h"

namespace elsewise {
namespace {

constexpr std::array<std::pair<const char*, ReceiptLine Receipt::*>, 9> lines = {{
    {"population", &Receipt::population},
    {"arms", &Receipt::arms},
    {"outcome", &Receipt::outcome},
    {"assignment", &Receipt::assignment},
    {"adjustment", &Receipt::adjustment},
    {"overlap", &Receipt::overlap},
    {"effect", &Receipt::effect},
    {"missing", &Receipt::missing},
    {"interference", &Receipt::interference},
}};

const char* name_of(Standing standing) {
  constexpr std::array names = {"observed", "identified under assumptions", "unresolved"};
  return names.at(static_cast<std::size_t>(standing));
}

}  // namespace

Json receipt_json(const Receipt& receipt) {
  Json json = Json::object();
  for (const auto& [topic, member] : lines) {
    const ReceiptLine& line = receipt.*member;
    json[topic] = {{"status", name_of(line.standing)}, {"text", line.text}};
  }
  return json;
}

std::string receipt_text(const Receipt& receipt) {
  constexpr std::size_t width = 84;
  std::vector<std::vector<std::string>> rows;
  for (const auto& [topic, member] : lines) {
    const ReceiptLine& line = receipt.*member;
    rows.push_back({topic, fmt::format("[{}]", name_of(line.standing))});
    for (const std::string& word : split(line.text, ' ')) {
      if (rows.back()[1].size() + word.size() >= width) {
        rows.push_back({"", word});
      } else {
        rows.back()[1] += ' ' + word;
      }
    }
  }
  return "Receipt\n" + columns(rows);
}

}  // namespace elsewise
