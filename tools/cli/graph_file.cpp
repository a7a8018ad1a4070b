#include "tools/cli/graph_file.h"

#include <unistd.h>

namespace elsewise {

Diagram read_diagram(const std::string& path, const Arguments& arguments) {
  const std::string text = path == "-" ? read_all(STDIN_FILENO) : read_file(path);
  if (text.find('\0') != std::string::npos) {
    throw bad_input("the graph is not UTF-8 text: it may be UTF-16 or a picture", "Save its text as UTF-8.");
  }
  Diagram diagram = parse_diagram(text);
  Graph& graph = diagram.graph;
  for (const Node node : graph.nodes(arguments.list("--latent"))) graph.hide(node);
  for (const Node node : graph.nodes(arguments.list("--selected"))) graph.select(node);
  return diagram;
}

}  // namespace elsewise
