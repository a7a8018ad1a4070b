#include "harness/experiment/suites/scenario_file.h"
#include "tests/fuzz/target.h"

void elsewise::fuzzing::try_input(std::string_view bytes) {
  // "@FILE", which YAML may also spell with the code 40, would read whatever file the fuzzer hit upon.
  if (bytes.find('@') != std::string_view::npos || bytes.find("40") != std::string_view::npos) return;
  read_scenarios({as_file(bytes)});
}
