// Some agents take their model's address from a configuration file, and ignore the variables that point
// other clients at the proxy. A preset is the options that override that file.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace elsewise {

/// The command with the preset's options after the word that names its program.
std::vector<std::string> with_preset(std::vector<std::string> command, std::string_view name);

}  // namespace elsewise
