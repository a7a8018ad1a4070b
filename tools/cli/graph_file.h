#pragma once

#include "harness/causal/graphs/graph_text.h"
#include "tools/cli/command.h"

namespace elsewise {

/// Reads a graph from a file, or from standard input for "-", and applies --latent and --selected to it.
Diagram read_diagram(const std::string& path, const Arguments& arguments);

}  // namespace elsewise
