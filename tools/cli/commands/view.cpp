#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <thread>

#include "harness/doors/server.h"
#include "harness/replay/agent/interrupt.h"
#include "harness/run/run_store.h"
#include "tools/cli/lab_options.h"
#include "tools/cli/viewer/site.h"

namespace elsewise {
namespace {

constexpr std::chrono::milliseconds signal_check{100};

viewer::JobOptions read_job_options(const Arguments& arguments, Store& store) {
  viewer::JobOptions options{read_lab_options(arguments), read_subject_options(arguments)};
  for (const std::string& run : arguments.texts("--trust")) options.trusted.insert(find_run(store, run).id);
  options.jobs = read_jobs(arguments);
  options.flags = rerun_flags(arguments);
  return options;
}

Output run_view(const Arguments& arguments) {
  Store store(arguments.store_path(), Store::Open::existing);
  const auto run = arguments.text("RUN");
  const std::string start = run ? "#/run/" + find_run(store, *run).id : "";
  Descriptor listener = listen_on_loopback(arguments.integer("--port", 0, 65535).value_or(0));
  viewer::Site site(store, read_job_options(arguments, store),
                    arguments.text("--scenarios").value_or("scenarios"), port_of(listener));

  const HttpHandler handler = [&](const HttpRequest& request, HttpReply& reply) {
    reply.send(site.answer(request));
  };
  std::vector<Server::Service> services;
  services.push_back({std::move(listener), [&](int connection) { serve_http(connection, handler); }});
  catch_interrupts();
  const Server server(std::move(services));

  const std::string url = site.url() + start;
  write_all(STDOUT_FILENO, arguments.has("--json")
                               ? dump({{"url", url}}) + '\n'
                               : fmt::format("Open {}\nWhoever has that address can rerun your agent. "
                                             "Ctrl-C stops the viewer.\n",
                                             url));
  while (!signalled()) std::this_thread::sleep_for(signal_check);
  return {};
}

/// Options that would make sense for one run only are left to the commands that take one.
std::vector<Option> options_for_any_run() {
  std::vector<Option> options = experiment_options() + rerun_options() + live_options();
  std::erase_if(options, [](const Option& option) {
    return std::set<std::string>{"--seed", "--grade", "--workspace", "--trust"}.contains(option.name);
  });
  return options;
}

}  // namespace

Command view_command() {
  const std::vector<Option> own = {
      {.name = "RUN", .help = "Open this run instead of the list"},
      {"--port", "PORT", "Listen on this port of 127.0.0.1 (default: any free one)"},
      {"--scenarios", "DIR", "Where the page saves scenarios (default: scenarios)"},
      {.name = "--trust",
       .value = "RUN",
       .help = "Let the page run the commands of this run, which someone else recorded",
       .repeats = true}};
  return {"view",
          "Browse the store, and fork and measure its runs, in a browser",
          {"elsewise view", "elsewise view refund-bug --port 8700 --budget 500"},
          own + options_for_any_run(),
          run_view};
}

}  // namespace elsewise
