#include "harness/causal/graphs/graph_text.h"
#include "tests/fuzz/target.h"

void elsewise::fuzzing::try_input(std::string_view bytes) { parse_diagram(bytes); }
