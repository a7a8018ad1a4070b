#pragma once

#include "tools/cli/command.h"

namespace elsewise {

/// The options that every command takes.
inline std::vector<Option> common_options() {
  return {{"--json", "", "Print one JSON object"},
          {"--store", "PATH", "The store (default: $ELSEWISE_STORE, else .elsewise/store.db)"}};
}

}  // namespace elsewise
