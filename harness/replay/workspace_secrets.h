#pragma once

#include <string>
#include <vector>

#include "support/files.h"
#include "support/secrets.h"

namespace elsewise {

/// Learns the credentials that an agent has from elsewhere than its environment: those in the settings files
/// near the top of its workspace, and anything there that is shaped like a provider's key. They are named by
/// their place, so a rerun finds today's value there.
void learn_from_workspace(Secrets& secrets, const fs::path& workspace);

/// What the nearest `.env` file, in the workspace or above it, sets.
Variables dotenv_of(const fs::path& workspace);

/// Learns keys typed into a command. A rerun takes them from ELSEWISE_KEY_1, ELSEWISE_KEY_2 and so on.
void learn_from_command(Secrets& secrets, const std::vector<std::string>& command);

}  // namespace elsewise
