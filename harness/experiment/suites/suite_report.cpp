#include "harness/experiment/suites/suite_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "support/text.h"

namespace elsewise {
namespace {

std::string text_of(const Json& object, const char* key) { return object.value(key, ""); }

std::string indented(std::string_view text, const std::string& margin) {
  return text.empty() ? "" : margin + replace_all(trim(text), "\n", '\n' + margin) + '\n';
}

std::string summary_line(const Json& result) {
  const Json& counts = result["counts"];
  return fmt::format("{} passed, {} failed, {} undecided; {}.", counts.value("pass", 0),
                     counts.value("fail", 0), counts.value("undecided", 0),
                     counted(result["model_calls"], "model call"));
}

/// The one line that best explains the verdict.
std::string headline(const Json& scenario) {
  if (scenario.contains("reason")) return split(text_of(scenario, "reason"), '\n').front();
  const Json& all = scenario["expectations"];
  const auto like = std::ranges::find(all, scenario["verdict"], [](const Json& e) { return e["verdict"]; });
  return like == all.end() ? "" : text_of(*like, "expect") + ": " + text_of(*like, "found");
}

std::string xml(std::string_view text) {
  std::string escaped = replace_all(printable(text), "&", "&amp;");
  // The last two are the only characters beside the controls that XML forbids.
  for (const auto& [from, to] :
       {std::pair{"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"\uFFFE", "\uFFFD"}, {"\uFFFF", "\uFFFD"}})
    escaped = replace_all(escaped, from, to);
  return escaped;
}

std::string junit_case(const Json& scenario) {
  const std::string details = xml(scenario_details(scenario));
  const char* element = scenario["verdict"] == "fail" ? "failure" : "error";
  const std::string body = scenario["verdict"] == "pass"
                               ? "<system-out>" + details + "</system-out>"
                               : fmt::format(R"(<{0} type="{1}" message="{2}">{3}</{0}>)", element,
                                             text_of(scenario, "verdict"), xml(headline(scenario)), details);
  return fmt::format(
      "    <testcase name=\"{0}\" classname=\"{1}\" file=\"{1}\" line=\"{2}\" time=\"{3:.3f}\">\n      {4}\n "
      "   </testcase>\n",
      xml(text_of(scenario, "name")), xml(text_of(scenario, "file")), scenario.value("line", 0),
      scenario.value("seconds", 0.0), body);
}

/// One line in which nothing is markup.
std::string markdown(std::string_view text) {
  std::string escaped;
  for (const char c : printable(excerpt(text, 300))) {
    if (std::string_view("\\`*_[]<>|~&#!@$:").find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

}  // namespace

std::string scenario_details(const Json& scenario) {
  std::string text = indented(text_of(scenario, "reason"), "");
  for (const Json& expectation : scenario["expectations"]) {
    if (expectation["found"] == "not tried") continue;
    const std::string mark =
        expectation["verdict"] == scenario["verdict"] ? "" : " (" + text_of(expectation, "verdict") + ")";
    text += fmt::format("{}{}: {}\n", text_of(expectation, "expect"), mark, text_of(expectation, "found"));
    text += indented(text_of(expectation, "advice"), "  ");
    if (expectation["verdict"] != "fail" || !expectation.contains("failing")) continue;
    const Json& failing = expectation["failing"];
    text += indented(text_of(failing, "why"), "  ");
    if (failing["run"].is_string()) text += "  See: elsewise show " + text_of(failing, "run") + '\n';
  }
  for (const Json& note : scenario["notes"]) text += note.get<std::string>() + '\n';
  return text;
}

std::string suite_text(const Json& result) {
  std::string text;
  for (const Json& scenario : result["scenarios"]) {
    const std::string place = fmt::format("  ({}:{})", text_of(scenario, "file"), scenario.value("line", 0));
    text +=
        fmt::format("{:<9}  {}{}\n", scenario["verdict"] == "fail" ? "FAIL" : text_of(scenario, "verdict"),
                    text_of(scenario, "name"), scenario["verdict"] == "pass" ? "" : place);
    text += indented(scenario_details(scenario), std::string(13, ' '));
  }
  return text + '\n' + summary_line(result) + '\n';
}

std::string suite_junit(const Json& result) {
  std::string cases;
  double seconds = 0;
  for (const Json& scenario : result["scenarios"]) {
    cases += junit_case(scenario);
    seconds += scenario.value("seconds", 0.0);
  }
  const std::string counts = fmt::format(
      R"(name="elsewise" tests="{}" failures="{}" errors="{}" time="{:.3f}")", result["scenarios"].size(),
      result["counts"].value("fail", 0), result["counts"].value("undecided", 0), seconds);
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite {0}>\n{1}  "
      "</testsuite>\n</testsuites>\n",
      counts, cases);
}

std::string suite_markdown(const Json& result) {
  std::string table = "| Verdict | Scenario | Found | Trials |\n| --- | --- | --- | ---: |\n";
  std::string sections;
  for (const char* verdict : {"fail", "undecided", "pass"}) {
    for (const Json& scenario : result["scenarios"]) {
      if (scenario["verdict"] != verdict) continue;
      const std::string name = markdown(text_of(scenario, "name"));
      const bool passed = scenario["verdict"] == "pass";
      table += fmt::format("| {0}{1}{0} | {2} | {3} | {4} |\n", passed ? "" : "**", verdict, name,
                           markdown(headline(scenario)), scenario.value("trials", 0));
      if (!passed)
        sections +=
            fmt::format("\n### {}\n\n{}", name, indented(printable(scenario_details(scenario)), "    "));
    }
  }
  return fmt::format("## Elsewise: {}\n\n{}\n\n{}{}", text_of(result, "verdict"), summary_line(result), table,
                     sections);
}

}  // namespace elsewise
