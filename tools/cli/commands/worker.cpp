#include "harness/experiment/cluster/worker.h"

#include <unistd.h>

#include "harness/doors/line_reader.h"
#include "tools/cli/command.h"

namespace elsewise {
namespace {

/// Each line names a file that holds an order. The line is repeated once the file holds the delivery.
Output serve_orders(const Arguments& arguments) {
  Worker worker(*arguments.text("SHIPMENT"));
  LineReader lines(STDIN_FILENO);
  while (const auto file = lines.next()) {
    const std::string delivery = worker.fulfil(read_file(*file));
    if (delivery.empty()) break;
    write_file(*file, delivery);
    write_all(STDOUT_FILENO, *file + '\n');
  }
  return {};
}

}  // namespace

Command worker_command() {
  return {"worker",
          "Run trials for another machine; --executor starts it",
          {"elsewise worker shipment"},
          {{.name = "SHIPMENT", .help = "The file that the driver sent", .required = true}},
          serve_orders};
}

}  // namespace elsewise
