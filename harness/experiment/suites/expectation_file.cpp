#include <nlohmann/json.hpp>

#include "harness/experiment/suites/scenario_file.h"

namespace elsewise {
namespace {

using Expectations = std::vector<Expectation>;

template <class Bound>
void add_bounds(const Field& field, double lowest, Expectations& all) {
  if (!field.is(Field::Type::mapping) || field.members().empty())
    throw field.mistake("'" + field.key() + "' needs a bound",
                        "Write it as {at_least: 0.8} or {at_most: 0.2}.");
  field.allow({"at_least", "at_most"});
  for (const Field& bound : field.members())
    all.emplace_back(
        Bound{bound.key() == "at_least" ? Side::at_least : Side::at_most, bound.number(lowest, 1)});
}

NoWorseThan no_worse_than(const Field& field) {
  const fs::path folder = field.file().parent_path();
  if (!field.is(Field::Type::mapping)) return {folder / field.text()};
  field.allow({"baseline", "margin"});
  NoWorseThan expectation{folder / field.at("baseline").text()};
  if (const Field* margin = field.find("margin")) expectation.margin = margin->number(0, 1);
  return expectation;
}

Check tool_check(const Field& field) {
  if (field.is(Field::Type::mapping)) field.allow({"tool", "at_least"});
  return ToolCalled{(field.is(Field::Type::mapping) ? field.at("tool") : field).text(),
                    field.key() == "called"};
}

Check query_check(const Field& field) {
  field.allow({"database", "query", "equals", "at_least"});
  return QueryGives{field.at("database").text(), field.at("query").text(), dump(field.at("equals").json())};
}

Check file_check(const Field& field) {
  if (!field.is(Field::Type::mapping)) return FileIs{field.text()};
  field.allow({"path", "exists", "equals", "contains", "lacks", "at_least"});
  FileIs check{field.at("path").text()};
  if (const Field* exists = field.find("exists")) check.exists = exists->flag();
  for (const auto& [key, text] :
       {std::pair{"equals", &check.equals}, {"contains", &check.contains}, {"lacks", &check.lacks}}) {
    const Field* given = field.find(key);
    if (given == nullptr) continue;
    if (!check.exists) throw given->mistake("a file that must not exist has no text to check");
    *text = given->text();
  }
  return check;
}

void add_checks(const Field& field, Expectations& all) {
  const auto read = field.key() == "sql" ? query_check : field.key() == "file" ? file_check : tool_check;
  for (const Field& item : field.items()) {
    const Field* share = item.find("at_least");
    all.emplace_back(Holds{read(item), share != nullptr ? std::optional(share->number(0, 1)) : std::nullopt});
  }
}

}  // namespace

Expectations read_expectations(const Field& expect) {
  expect.allow(
      {"pass_rate", "effect", "no_worse_than", "identical_replay", "called", "never_called", "sql", "file"});
  Expectations all;
  for (const Field& field : expect.members()) {
    if (field.key() == "pass_rate") {
      add_bounds<PassRate>(field, 0, all);
    } else if (field.key() == "effect") {
      add_bounds<EffectBound>(field, -1, all);
    } else if (field.key() == "no_worse_than") {
      all.emplace_back(no_worse_than(field));
    } else if (field.key() != "identical_replay") {
      add_checks(field, all);
    } else if (field.flag()) {
      all.emplace_back(IdenticalReplay());
    }
  }
  if (all.empty()) throw expect.mistake("nothing is expected, so the scenario could never fail");
  return all;
}

}  // namespace elsewise
