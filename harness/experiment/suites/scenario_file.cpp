#include "harness/experiment/suites/scenario_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <nlohmann/json.hpp>
#include <set>

#include "harness/experiment/typed_text.h"
#include "support/text.h"

namespace elsewise {
namespace {

constexpr std::size_t max_matrix_cells = 1000;
constexpr int most = 1'000'000;

/// A scalar as it stands, and a list or mapping as JSON.
std::string text_or_json(const Field& field) {
  return field.is(Field::Type::scalar) || field.is(Field::Type::nothing) ? field.text() : dump(field.json());
}

std::string value_in(const Field& field) {
  return text_or_file(text_or_json(field), field.file().parent_path());
}

std::vector<fs::path> paths_in(const Field& field) {
  std::vector<fs::path> paths;
  for (const Field& item : field.items()) {
    if (!is_within(fs::path("/workspace") / item.text(), "/workspace"))
      throw item.mistake("'" + field.key() + "' takes paths inside the workspace, relative to it");
    paths.push_back(fs::path(item.text()).lexically_normal());
  }
  return paths;
}

std::vector<std::string> command_in(const Field& field) {
  if (field.is(Field::Type::list) && !field.items().empty()) return field.texts();
  if (field.text().find_first_of("'\"\\$|&;<>") != std::string::npos)
    throw field.mistake("'agent' is not run by a shell",
                        "Write it as a list: [python3, agent.py, 'a task'].");
  std::vector<std::string> words = split(field.text(), ' ');
  std::erase(words, "");
  if (words.empty()) throw field.mistake("'agent' is empty");
  return words;
}

void read_budget(const Field& field, Scenario& scenario) {
  if (!field.is(Field::Type::mapping))
    throw field.mistake("'budget' needs its unit", "Write 'budget: {trials: N}' or 'budget: {calls: N}'.");
  field.allow({"trials", "calls"});
  if (const Field* trials = field.find("trials"))
    scenario.max_trials = static_cast<int>(trials->integer(1, most));
  if (const Field* calls = field.find("calls")) scenario.max_calls = calls->integer(0, INT64_C(1000) * most);
}

using F = const Field&;
using S = Scenario&;
// clang-format off
const std::vector<std::pair<std::string, std::function<void(F, S)>>> readers = {
    {"name", [](F f, S s) { s.name = f.text(); }},
    {"tags", [](F f, S s) { s.tags = f.texts(); }},
    {"run", [](F f, S s) { s.run = f.text(); }},
    {"agent", [](F f, S s) { s.subject.agent = command_in(f); }},
    {"grade", [](F f, S s) { s.subject.grade = f.text(); }},
    {"workspace", [](F f, S s) { s.subject.workspace = f.text(); }},
    {"code", [](F f, S s) { s.subject.code = paths_in(f); }},
    {"state", [](F f, S s) { s.subject.state = paths_in(f); }},
    {"noisy", [](F f, S s) { s.noisy = f.texts(); }},
    {"timeout", [](F f, S s) { s.subject.time_limit = Seconds(f.number(0.001, most)); }},
    {"max_steps", [](F f, S s) { s.subject.max_steps = f.integer(1, most); }},
    {"at", [](F f, S s) { s.at = f.text(); }},
    {"result", [](F f, S s) { s.change.result = value_in(f); }},
    {"patch", [](F f, S s) { s.change.patch = value_in(f); }},
    {"error", [](F f, S s) { s.change.error = value_in(f); }},
    {"swap_tool", [](F f, S s) { s.change.swap_tool = f.text(); }},
    {"every_call", [](F f, S s) { s.change.every_call = f.flag(); }},
    {"drop_effects", [](F f, S s) { s.change.drop_effects = f.flag(); }},
    {"resample", [](F f, S s) { s.change.resample = f.flag(); }},
    {"also", [](F f, S s) { for (F m : f.members()) s.change.also.emplace_back(m.key(), value_in(m)); }},
    {"prompt", [](F f, S s) { s.change.prompt = value_in(f); }},
    {"edit_prompt", [](F f, S s) { for (F m : f.members()) s.change.prompt_edits.emplace_back(m.key(), m.text()); }},
    {"model", [](F f, S s) { s.change.model = f.text(); }},
    {"write", [](F f, S s) {
       for (F m : f.members()) s.change.files[m.key()] = bytes_or_file(text_or_json(m), f.file().parent_path());
     }},
    {"remove", [](F f, S s) { for (const fs::path& path : paths_in(f)) s.change.files[path] = std::nullopt; }},
    {"faults", [](F f, S s) { s.faults = parse_fault_kinds(f.texts()); }},
    {"randomness", [](F f, S s) { s.randomness = parse_randomness(f.text()); }},
    {"seed", [](F f, S s) { s.seed = f.integer(0, INT64_MAX); }},
    {"budget", read_budget},
    {"expect", [](F f, S s) { s.expect = read_expectations(f); }},
};
// clang-format on

std::vector<std::string> keys_with(std::vector<std::string> keys) {
  for (const auto& [key, read] : readers) keys.push_back(key);
  return keys;
}

Scenario read_scenario(const Field& keys, const std::string& name) {
  Scenario scenario{.file = keys.file(), .line = keys.line()};
  for (const auto& [key, read] : readers) {
    const Field* field = key == "run" || key == "expect" ? &keys.at(key) : keys.find(key);
    if (field == nullptr) continue;
    scenario.key_lines[key] = field->line();
    try {
      read(*field, scenario);
    } catch (const Error& error) {
      if (std::string_view(error.what()).starts_with(keys.file().string() + ':')) throw;
      throw field->mistake(error.what(), error.remedy());
    }
  }
  for (const char* key : {"result", "patch", "error", "swap_tool", "drop_effects", "resample"}) {
    const Field* field = keys.find(key);
    if (field != nullptr && keys.find("faults") != nullptr)
      throw field->mistake(fmt::format("'faults' says what each step answers, so '{}' cannot", key));
    if (field != nullptr && keys.find("at") == nullptr)
      throw field->mistake(fmt::format("'{}' needs 'at', to say which step it is for", key));
  }
  scenario.name = name;
  return scenario;
}

/// A scenario's keys with those of one cell of its matrix, and what tells the cell from the others.
struct Cell {
  Field keys;
  std::vector<std::string> labels;
};

std::string label_of(const Field& value) { return value.key() + '=' + excerpt(text_or_json(value), 60); }

std::vector<Cell> listed_cells(const Field& base, const Field& matrix) {
  std::vector<Cell> cells;
  for (const Field& entry : matrix.items()) {
    entry.allow(keys_with({}));
    Cell& cell = cells.emplace_back(base.overlaid(entry));
    for (const Field& member : entry.members()) {
      if (entry.find("name") != nullptr ? member.key() != "name" : member.key() == "expect") continue;
      cell.labels.push_back(member.key() == "name" ? member.text() : label_of(member));
    }
  }
  return cells;
}

std::vector<Cell> crossed_cells(const Field& base, const Field& matrix) {
  matrix.allow(keys_with({}));
  std::vector<Cell> cells = {{base}};
  for (const Field& axis : matrix.members()) {
    if (cells.size() * axis.items().size() > max_matrix_cells)
      throw axis.mistake(fmt::format("the matrix has more than {} combinations", max_matrix_cells));
    for (const Cell& cell : std::exchange(cells, {})) {
      for (const Field& value : axis.items())
        cells.emplace_back(cell.keys.with(value), cell.labels).labels.push_back(label_of(value));
    }
  }
  return cells;
}

void add_scenarios(const Field& keys, std::vector<Scenario>& scenarios) {
  const std::string name =
      keys.find("name") != nullptr ? keys.at("name").text() : keys.file().stem().string();
  const Field* matrix = keys.find("matrix");
  if (matrix == nullptr) return scenarios.push_back(read_scenario(keys, name));
  const auto cells =
      matrix->is(Field::Type::list) ? listed_cells(keys, *matrix) : crossed_cells(keys, *matrix);
  if (cells.empty()) throw matrix->mistake("the matrix is empty");
  std::map<std::string, int> uses;  // long values may begin alike
  for (const Cell& cell : cells) {
    std::string label = fmt::format("{}", fmt::join(cell.labels, ", "));
    if (const int count = ++uses[label]; count > 1) label += fmt::format(" #{}", count);
    scenarios.push_back(read_scenario(cell.keys, fmt::format("{} [{}]", name, label)));
  }
}

void add_document(const Field& document, std::vector<Scenario>& scenarios) {
  const Field* listed = document.is(Field::Type::list) ? &document : document.find("scenarios");
  if (listed != &document) document.allow(keys_with({"matrix", "scenarios"}));
  if (listed == nullptr) return add_scenarios(document, scenarios);
  for (const Field& own : listed->items()) {
    own.allow(keys_with({"matrix"}));
    add_scenarios(listed == &document ? own : document.without("scenarios").overlaid(own), scenarios);
  }
}

/// A folder may hold other YAML. One misspelt key must not hide a scenario, so any of these marks one.
bool is_scenario(const Field& document) {
  return std::ranges::any_of(document.items(), [](const Field& keys) {
    return keys.find("expect") != nullptr || keys.find("scenarios") != nullptr ||
           (keys.find("run") != nullptr && (keys.find("agent") != nullptr || keys.find("at") != nullptr));
  });
}

std::set<fs::path> yaml_files_under(const fs::path& folder) {
  std::set<fs::path> files;
  for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
    const fs::path& path = entry->path();
    const std::string ending = lower(path.extension().string());
    if (path.filename().string().starts_with('.') || path.filename() == "node_modules" ||
        fs::exists(path / "pyvenv.cfg")) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file() && (ending == ".yaml" || ending == ".yml")) {
      files.insert(path.lexically_normal());
    }
  }
  return files;
}

}  // namespace

std::vector<Scenario> read_scenarios(const std::vector<fs::path>& paths) {
  std::vector<Scenario> scenarios;
  std::set<fs::path> seen;
  for (const fs::path& path : paths) {
    const bool is_folder = fs::is_directory(path);
    bool has_any = false;
    for (const fs::path& file : is_folder ? yaml_files_under(path) : std::set{path}) {
      const std::vector<Field> documents = Field::read_documents(file);
      if (documents.empty() || (is_folder && std::ranges::none_of(documents, is_scenario))) continue;
      has_any = true;
      if (!seen.insert(fs::weakly_canonical(file)).second) continue;
      for (const Field& document : documents) add_document(document, scenarios);
    }
    if (!has_any || scenarios.empty()) throw bad_input("there is no scenario in " + path.string());
  }
  return scenarios;
}

}  // namespace elsewise
