#include "harness/dialects/dialects.h"

#include <array>

namespace elsewise {
namespace {

constexpr std::array all = {dialects::chat, dialects::responses, dialects::anthropic, dialects::gemini};

}  // namespace

const Dialect* dialect_for_path(std::string_view path) {
  for (const auto dialect : all) {
    if (dialect().serves(path)) return &dialect();
  }
  return nullptr;
}

const Dialect* dialect_named(std::string_view name) {
  for (const auto dialect : all) {
    if (dialect().name() == name) return &dialect();
  }
  return nullptr;
}

}  // namespace elsewise
