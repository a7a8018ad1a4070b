#include "harness/formats/tables/read_table.h"
#include "tests/fuzz/target.h"

void elsewise::fuzzing::try_input(std::string_view bytes) { read_table({.path = as_file(bytes)}); }
