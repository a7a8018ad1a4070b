#include "harness/replay/agent/shell.h"

#include "harness/replay/agent/interrupt.h"

namespace elsewise {

ShellResult run_to_end(ProcessSpec spec, std::string_view input) {
  using namespace std::chrono_literals;
  constexpr std::size_t max_output_bytes = std::size_t{64} << 20;
  const Descriptor in = memory_file(input);
  const Descriptor out = memory_file();
  const Descriptor errors = memory_file();
  spec.input = in.get();
  spec.output = out.get();
  spec.errors = errors.get();
  Process process(spec);
  std::optional<int> status;
  const auto deadline = std::chrono::steady_clock::now() + 30min;
  while (!status && !interrupted() && std::chrono::steady_clock::now() < deadline)
    status = process.wait_for(50ms);
  return {status, tail_of(out, max_output_bytes), tail_of(errors, max_output_bytes)};
}

}  // namespace elsewise
