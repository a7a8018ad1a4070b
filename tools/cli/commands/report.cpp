#include "tools/cli/viewer/report.h"

#include <fmt/format.h>
#include <unistd.h>

#include "harness/experiment/experiment_store.h"
#include "harness/run/run_store.h"
#include "support/text.h"
#include "tools/cli/command.h"
#include "tools/cli/viewer/page.h"
#include "tools/cli/viewer/shallow_json.h"

namespace elsewise {
namespace {

constexpr std::size_t max_answer_bytes = std::size_t{256} << 20;
constexpr std::size_t shortest_experiment_id = 4;

/// A report may replace an earlier page, and nothing else: not its own input, a store or a source file.
void check_destination(const fs::path& path) {
  const std::string ending = lower(path.extension().string());
  if (ending != ".html" && ending != ".htm" && fs::is_regular_file(path))
    throw bad_input(path.string() + " exists and is not a web page", "Name a file that ends in .html.");
}

Json read_answer(const std::string& source) {
  const std::string name = source == "-" ? "standard input" : source;
  if (source != "-" && fs::is_regular_file(source) && fs::file_size(source) > max_answer_bytes)
    throw bad_input(name + " is over the limit of 256 MiB");
  Json answer = viewer::parse_shallow(source == "-" ? read_all(STDIN_FILENO) : read_file(source), name);
  if (answer.contains("error") && answer.contains("refused") && !answer.contains("receipt"))
    throw bad_input(name + " holds an error and no answer: " + dump(answer["error"]));
  return answer;
}

Json from_file(const std::string& source, const fs::path& store_path) {
  Json answer = read_answer(source);
  if (!fs::exists(store_path)) return viewer::answer_report(nullptr, std::move(answer));
  Store store(store_path, Store::Open::existing);
  return viewer::answer_report(&store, std::move(answer));
}

Json from_store(const std::string& source, const fs::path& store_path) {
  Store store(store_path, Store::Open::existing);
  std::string run_id;
  try {
    run_id = find_run(store, source).id;
  } catch (const Error&) {
    Json experiment = source.size() < shortest_experiment_id ? Json() : load_experiment(store, source);
    if (experiment.is_null()) throw;
    return viewer::answer_report(&store, std::move(experiment));
  }
  return viewer::run_report(store, run_id);
}

Output run_report(const Arguments& arguments) {
  const std::string source = *arguments.text("SOURCE");
  const std::string path = arguments.text("--output").value_or("report.html");
  check_destination(path);
  const bool is_file =
      source == "-" || source.ends_with(".json") || (fs::exists(source) && !fs::is_directory(source));
  const Json contents = (is_file ? from_file : from_store)(source, arguments.store_path());
  const std::string page = viewer::report_page(Secrets(present_variables()).hidden(dump(contents)));
  write_file(path, page);
  return {{{"file", path}, {"bytes", page.size()}},
          fmt::format("Wrote {} ({} KB).\n", path, page.size() / 1000)};
}

}  // namespace

Command report_command() {
  return {"report",
          "Write a run, an experiment or an estimate as one HTML file",
          {"elsewise report refund-bug -o refund-bug.html",
           "elsewise test scenarios --json | elsewise report - -o suite.html"},
          {{.name = "SOURCE",
            .help = "A run, an experiment's id, or a file of any command's --json output ('-' for stdin)",
            .required = true},
           {"-o,--output", "FILE", "Where to write it (default: report.html)"}},
          run_report};
}

}  // namespace elsewise
