#include "harness/run/run_store.h"

#include <doctest/doctest.h>

#include <random>

#include "harness/run/layout.h"
#include "support/error.h"
#include "support/json_span.h"

namespace elsewise {
namespace {

std::string noise(std::mt19937& random, std::size_t size) {
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

Step step_at(int id, std::int64_t began, std::int64_t ended, StepKind kind = StepKind::tool) {
  return {.id = id, .kind = kind, .name = "f", .began = began, .ended = ended};
}

struct Stored {
  TemporaryFolder folder;
  Store store{folder.path() / "store.db", Store::Open::or_create};
};

}  // namespace

TEST_CASE_FIXTURE(Stored,
                  "requests and answers come back byte for byte, whatever the agent does to its history") {
  std::mt19937 random(3);
  Run run{.info = {.id = new_id()}};
  std::vector<std::string> items;
  std::vector<std::string> bodies;
  for (int id = 1; id <= 60; ++id) {
    if (id % 7 == 0) items.erase(items.begin() + static_cast<int>(random() % items.size()));
    items.push_back(json_quote(noise(random, random() % 500)));
    std::string& body = bodies.emplace_back(R"({"model": "m", "messages": [ )");
    for (const std::string& item : items) body += (&item == items.data() ? "" : " ,\n") + item;
    body += id % 11 == 0 ? "broken" : "], \"n\": NaN}";
    Step step = step_at(id, 2 * id, (2 * id) + 1, StepKind::model);
    step.http = {.request = RequestBody(cut_body(body, "messages"),
                                        id > 1 ? run.steps.back().http.request : RequestBody()),
                 .base = id - 1,
                 .answer = {.body = noise(random, 2000)}};
    step.reply.text = noise(random, 300);
    run.steps.push_back(std::move(step));
  }
  save_run(store, run);
  const Run loaded = load_run(store, run.info.id);
  REQUIRE(loaded.steps.size() == bodies.size());
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    CHECK(loaded.steps[i].http.request.equals(bodies[i]));
    CHECK(loaded.steps[i].http.answer.body == run.steps[i].http.answer.body);
    CHECK(loaded.steps[i].reply == run.steps[i].reply);
  }
}

TEST_CASE_FIXTURE(Stored, "a trial stores only its own steps and reads the rest from its parent") {
  const Run parent{.info = {.id = "aa", .name = "parent"},
                   .steps = {step_at(1, 1, 2), step_at(2, 3, 4), step_at(3, 5, 6)}};
  Run trial{.info = {.id = "ab", .kind = RunKind::trial, .parent = "aa", .shared_until = 4},
            .steps = {parent.steps[0], parent.steps[1], step_at(4, 7, 8)}};
  trial.steps[1].source = Source::substituted;
  save_run(store, parent);
  save_run(store, trial);
  std::map<int, Step> own;
  unpack_steps(store, store.parts("ab").at(1), own);
  CHECK(own.size() == 2);
  CHECK(!own.contains(1));
  std::vector<Source> sources;
  for (const Step& step : load_run(store, "ab").steps) sources.push_back(step.source);
  CHECK(sources == std::vector{Source::recorded, Source::substituted, Source::live});
  CHECK_THROWS_AS(find_run(store, "a"), Error);
}

TEST_CASE("parallel calls are numbered in the order that they were asked for") {
  Run run{.steps = {step_at(1, 1, 2, StepKind::model), step_at(2, 4, 5), step_at(3, 6, 7, StepKind::aside),
                    step_at(4, 3, 8)}};
  run.steps[1].asked_by = run.steps[3].asked_by = 1;
  run.steps[1].ask_index = 1;
  number_steps(run.steps);
  CHECK(find_step(run, "2").id == 4);
  CHECK(find_step(run, "tool:f#2").id == 2);
  CHECK(step_count(run) == 3);
}

TEST_CASE("a very long conversation is freed without recursion") {
  const BodyPieces pieces{.items = std::vector<std::string_view>(1'000'000, "1")};
  CHECK(RequestBody(pieces, RequestBody()).item_count() == 1'000'000);
}

}  // namespace elsewise
