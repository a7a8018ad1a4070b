// What importing promises whatever the format.
#include <algorithm>

#include "support/text.h"
#include "tests/formats/imported_logs.h"

using namespace elsewise;
using namespace elsewise::testing;

namespace {

std::string chat(std::string_view answer) {
  return fmt::format(
      R"({{"messages":[{{"role":"user","content":"q"}},{{"role":"assistant","content":"{}"}}]}})", answer);
}

std::string claude_line(int number, std::string_view message) {
  const bool is_reply = message.find("assistant") != std::string_view::npos;
  return fmt::format(R"({{"type":"{}","sessionId":"s","uuid":"u{}","parentUuid":"u{}","message":{}}})",
                     is_reply ? "assistant" : "user", number, number - 1, message) +
         '\n';
}

}  // namespace

TEST_CASE_FIXTURE(ImportedLogs, "lines, an array and documents laid end to end hold the same runs") {
  const ImportedFile lines = import(chat("a") + "\n" + chat("b") + "\n");
  REQUIRE(lines.runs.size() == 2);
  CHECK(lines.runs[1].info.name == "log#2");
  for (const std::string& layout : {"[" + chat("a") + "," + chat("b") + "]", chat("a") + chat("b"),
                                    "\xEF\xBB\xBF" + chat("a") + "\r\n\r\n" + chat("b"),
                                    replace_all("[" + chat("a") + "," + chat("b") + "]", ",", ",\n  ")}) {
    const ImportedFile again = import(layout, "copy.json");
    CHECK(again.problems.count == 0);
    REQUIRE(again.runs.size() == 2);
    CHECK(again.runs[1].arrival == Arrival::known);
    CHECK(again.runs[1].info.id == lines.runs[1].info.id);
  }
  CHECK(list_runs(store, {RunKind::imported}).size() == 2);
}

TEST_CASE_FIXTURE(ImportedLogs, "a damaged line costs that line alone, and is reported with its place") {
  for (std::size_t length = 1; length < chat("lost").size(); ++length) {
    const ImportedFile file =
        import(chat("a") + "\n" + chat("lost").substr(0, length) + "\n" + chat("b") + "\n{\"x\":1}\n");
    CHECK(file.runs.size() == 2);
    REQUIRE(file.problems.count == 2);
    CHECK(file.problems.first[0].place == "line 2");
    CHECK(file.problems.first[1].place == "line 4");
  }
}

TEST_CASE_FIXTURE(ImportedLogs, "an array that was cut short gives its whole elements and says so") {
  const ImportedFile file = import("[" + chat("a") + "," + chat("b").substr(0, 30));
  CHECK(file.runs.size() == 1);
  CHECK(file.problems.first.at(0).place == "line 1, item 2");
}

TEST_CASE_FIXTURE(ImportedLogs, "a file that yields no step is an error and leaves nothing behind") {
  for (const char* content :
       {"", "[]", "{}", "not json", R"({"messages":[{"role":"user","content":"q"}],"reward":1})"}) {
    CHECK(import(content).error != "");
  }
  CHECK(import("\xFF\xFE{").error.find("UTF-16") != std::string::npos);
  CHECK(store.find({}).empty());
}

TEST_CASE_FIXTURE(ImportedLogs, "equal runs in one file are separate samples") {
  const std::string twice = chat("a") + "\n" + chat("a");
  import(twice);
  import(twice);
  CHECK(list_runs(store, {RunKind::imported}).size() == 2);
}

TEST_CASE_FIXTURE(ImportedLogs, "a new tag labels the stored run, and a contrary one makes another") {
  const std::string id = import(chat("a")).runs.at(0).info.id;
  CHECK(import(chat("a"), "log.json", {{"arm", "x"}}).runs.at(0).info.id == id);
  CHECK(load_run(store, id).info.tags["arm"] == "x");
  CHECK(import(chat("a"), "log.json", {{"arm", "y"}}).runs.at(0).info.name == "log~2");
  CHECK(import(chat("a"), "log.json", {{"arm", "y"}}).runs.at(0).arrival == Arrival::known);
}

TEST_CASE_FIXTURE(ImportedLogs,
                  "a transcript that has grown replaces its shorter self, and not the reverse") {
  const std::string start = claude_line(
      1, R"({"role":"assistant","id":"m1","content":[{"type":"tool_use","id":"t","name":"ls","input":{}}]})");
  const std::string whole =
      start +
      claude_line(2,
                  R"({"role":"user","content":[{"type":"tool_result","tool_use_id":"t","content":"ok"}]})") +
      claude_line(3, R"({"role":"assistant","id":"m2","content":"done"})");
  CHECK(outline(only_run(start)) == "'' ls({})=?");
  CHECK(outline(only_run(whole)) == "'' ls({})=ok 'done'");
  CHECK(outline(only_run(start)) == "'' ls({})=ok 'done'");
  CHECK(list_runs(store, {RunKind::imported}).size() == 1);
}

TEST_CASE_FIXTURE(ImportedLogs, "a run of many bundles comes back whole and in order") {
  std::string log;
  for (int i = 0; i < 3000; ++i)
    log += fmt::format("{{\"role\":\"assistant\",\"content\":\"{:-<{}}\"}}\n", i, i % 100 == 0 ? 5000 : 500);
  const Run run = only_run(log);
  REQUIRE(run.steps.size() == 3000);
  CHECK(std::ranges::all_of(run.steps,
                            [](const Step& step) { return std::stoi(step.reply.text) == step.number - 1; }));
}

TEST_CASE_FIXTURE(ImportedLogs, "a key is masked wherever it lies in a text, and a long plain word is not") {
  const std::string key = "sk-proj-1234567890ab";
  for (std::size_t offset = 0; offset < 30; ++offset) {
    const std::string text =
        only_run(chat(std::string(offset, ' ') + key + " hf_hub_download_function")).steps[0].reply.text;
    CHECK(text.find("1234567890") == std::string::npos);
    CHECK(text.ends_with(" hf_hub_download_function"));
  }
}

TEST_CASE_FIXTURE(ImportedLogs, "a role is read in any case, and an unknown one is reported") {
  CHECK(outline(only_run(R"([{"role":"Human","content":"q"},{"role":"AI ","content":"a"}])")) == "'a'");
  const ImportedFile file = import(R"([{"role":"bot","content":"a"},{"role":"assistant","content":"b"}])");
  REQUIRE(file.problems.count == 1);
  CHECK(file.problems.first[0].what.find("bot") != std::string::npos);
}

TEST_CASE_FIXTURE(ImportedLogs, "whole numbers that a data frame gave a point mean the same") {
  const Run run = only_run(R"({"task_id":7.0,"traj":[{"role":"assistant","content":"a"}]})");
  CHECK(run.info.tags.at("task") == "7");
  CHECK(outline(only_run(R"({"traceId":"1","spanId":"1","name":"f","status":{"code":2.0,"message":"no"},
                             "attributes":{"gen_ai.operation.name":"execute_tool"}})")) == "f({})=no!");
  CHECK(outline(only_run(R"({"schema_version":"ATIF-v1.8","steps":[{"source":"agent","llm_call_count":0.0,
                             "tool_calls":[{"function_name":"f","arguments":{}}]}]})")) == "f({})=?");
}
