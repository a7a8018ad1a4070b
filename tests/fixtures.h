#pragma once

#include <doctest/doctest.h>

#include <filesystem>
#include <optional>
#include <string_view>

namespace elsewise::testing {

/// A path in the public data beside the checkout. Where that is absent, says so and returns nothing.
inline std::optional<std::filesystem::path> shared_path(std::string_view relative) {
  auto path = std::filesystem::path(ELSEWISE_SOURCE_DIR).parent_path() / "shared" / relative;
  if (std::filesystem::exists(path)) return path;
  MESSAGE("skipped: ../shared/" << relative << " is absent");
  return std::nullopt;
}

}  // namespace elsewise::testing
