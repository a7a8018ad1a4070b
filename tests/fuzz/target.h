// What the libFuzzer targets share. Each passes if it neither crashes nor throws anything but Error.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "support/error.h"
#include "support/files.h"

namespace elsewise::fuzzing {

/// Defined by each target.
void try_input(std::string_view bytes);

inline void require(bool holds) {
  if (!holds) std::abort();
}

/// A file with these bytes, for readers that take a path.
inline fs::path as_file(std::string_view bytes) {
  static const TemporaryFolder folder;
  write_file(folder.path() / "input", bytes);
  return folder.path() / "input";
}

}  // namespace elsewise::fuzzing

// NOLINTNEXTLINE(misc-definitions-in-headers): each target is one file
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    elsewise::fuzzing::try_input({reinterpret_cast<const char*>(data), size});
  } catch (const elsewise::Error&) {
    return 0;
  }
  return 0;
}
