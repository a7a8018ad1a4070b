#include "tools/cli/graph_file.h"

#include <unistd.h>

namespace elsewise {

Diagram read_diagram(const std::string& path, const Arguments& arguments) {
  Diagram diagram = parse_diagram(path == "-" ? read_all(STDIN_FILENO) : read_file(path));
  Graph& graph = diagram.graph;
  for (const Node node : graph.nodes(arguments.list("--latent"))) graph.hide(node);
  for (const Node node : graph.nodes(arguments.list("--selected"))) graph.select(node);
  return diagram;
}

}  // namespace elsewise
