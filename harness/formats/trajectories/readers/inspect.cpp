// Inspect's logs: one JSON document, or a ZIP archive (.eval) with a header and a document a sample.
#include <map>

#include "harness/formats/trajectories/reader.h"
#include "harness/formats/trajectories/unpack.h"

namespace elsewise {
namespace {

/// Inspect's own reading of a score as a number.
std::optional<Outcome> read_score(JsonSpan value) {
  static const std::map<std::string, std::string_view> grades = {{"C", "1"}, {"P", "0.5"}, {"I", "0"},
                                                                 {"N", "0"}, {"yes", "1"}, {"no", "0"}};
  const std::string text = value.text();
  return read_reward(JsonSpan::parse(grades.contains(text) ? grades.at(text) : text));
}

/// Long texts are kept apart, and stand in the messages as "attachment://HASH".
std::string with_attachments(JsonSpan value, const Fields& attachments) {
  constexpr std::string_view mark = "\"attachment://";
  std::string text(value.raw());
  for (std::size_t at = 0; (at = text.find(mark, at)) != std::string::npos;) {
    const std::size_t end = text.find('"', at + 1);
    const JsonSpan attached =
        attachments[std::string_view(text).substr(at + mark.size(), end - at - mark.size())];
    if (attached) text.replace(at, end + 1 - at, attached.raw());
    at += attached ? attached.raw().size() : 1;
  }
  return text;
}

Message read_message(const Fields& entry) {
  const JsonSpan content = entry["content"];
  Message message{.role = role_named(entry["role"]), .text = content.is_array() ? "" : content.text()};
  for (const JsonSpan part : content.items()) {
    part["type"] == "reasoning" ? add_line(message.reasoning, part["reasoning"].text())
                                : add_line(message.text, content_text(part));
  }
  for (const Fields call : entry["tool_calls"].items())
    message.calls.push_back({call["id"].text(), call["function"].text(), compact_text(call["arguments"])});
  if (message.role == Role::tool) {
    message.call_id = entry["tool_call_id"].text();
    message.name = entry["function"].text();
    message.is_error = entry["error"].has_value();
    add_line(message.text, entry["error"]["message"].text());
  }
  return message;
}

void read_scores(const Fields& sample, RunBuilder& run) {
  for (const auto& [scorer, score] : sample["scores"].members()) {
    run.tag("score." + scorer.text(), score["value"]);
    if (!run.run.info.outcome) run.run.info.outcome = read_score(score["value"]);
  }
}

void read_sample(const Fields& sample, const Fields& header, const Reading& in) {
  RunBuilder run(in.sink, "inspect");
  const std::string model = header["eval"]["model"].text();
  run.model = model.substr(model.find('/') + 1);
  for (const auto& [name, value] : sample["metadata"].members()) run.tag(name.text(), value);
  run.tag("eval", header["eval"]["task"]);
  run.tag("task", sample["id"]);
  run.tag("trial", sample["epoch"]);
  run.tag("exit_status", header["status"]);
  run.total_usage = read_usage(sample["model_usage"][model]);
  read_scores(sample, run);

  const Fields attachments = sample["attachments"];
  std::map<std::string, Occasion> occasions;  // by the reply's id
  for (const Fields event : sample["events"].items()) {
    if (event["event"] != "model") continue;
    const JsonSpan reply_id = event["output"]["choices"].at(0)["message"]["id"];
    if (reply_id)
      occasions[reply_id.text()] = {.usage = read_usage(event["output"]["usage"]),
                                    .time_ms = read_time(event["timestamp"])};
    if (run.run.tools.empty())
      run.run.tools = read_tools(JsonSpan::parse(with_attachments(event["tools"], attachments)));
  }
  const std::string messages = with_attachments(sample["messages"], attachments);
  for (const Fields entry : JsonSpan::parse(messages).items()) {
    // A few-shot example comes with the sample's input, and no model wrote it.
    entry["source"] == "input" ? run.add_context(read_message(entry))
                               : run.add(read_message(entry), occasions[entry["id"].text()]);
  }
  if (sample["error"].has_value() && run.run.info.model_steps == 0)
    run.add_failure(sample["error"]["message"].text());
  run.finish();
}

bool is_inspect_log(const Fields& record) { return record["eval"]["task"] && record["version"]; }

void read_inspect_log(const Fields& record, const Reading& in) {
  for (const JsonSpan sample : record["samples"].items()) read_sample(sample, record, in);
}

}  // namespace

const Reader inspect_reader = {is_inspect_log, one_record<read_inspect_log>};

bool read_inspect_archive(const fs::path& path, const Reading& in) {
  const Archive archive(path);
  // An evaluation that was killed has only the header that it began with.
  const std::string header_name = archive.has("header.json") ? "header.json" : "_journal/start.json";
  if (!archive.has(header_name)) return false;
  const std::string header = archive.read(header_name);
  const Fields header_fields = JsonSpan::parse(header);
  for (const std::string& name : archive.names()) {
    if (!name.starts_with("samples/") || !name.ends_with(".json")) continue;
    const std::string sample = archive.read(name);
    const JsonSpan parsed = JsonSpan::parse(sample);
    parsed ? read_sample(parsed, header_fields, in) : in.problems.add(name, "not valid JSON");
  }
  return true;
}

}  // namespace elsewise
