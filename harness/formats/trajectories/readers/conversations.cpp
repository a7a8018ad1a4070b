// Whole conversations in OpenAI's, Anthropic's or Gemini's own spelling: a saved request, a line of a
// fine-tuning set, a rollout with its reward, or a bare list of messages.
#include "harness/formats/trajectories/items.h"

namespace elsewise {
namespace {

Fields request_of(const Fields& record) {
  const JsonSpan wrapped = record.any({"responses_create_params", "request", "body"});
  return wrapped.is_object() ? Fields(wrapped) : record;
}

JsonSpan items_of(const Fields& request) { return request.any({"messages", "input", "contents"}); }

bool is_conversation(const Fields& record) {
  const JsonSpan items = items_of(request_of(record));
  return dialect_of_item(items.at(0)) != nullptr || (items.is_string() && record["response"]["output"]);
}

void read_conversation(const Fields& record, const Reading& in) {
  const Fields request = request_of(record);
  const Fields response = record["response"];
  RunBuilder run(in.sink, "conversation");
  run.model = (response["model"] ? response : request)["model"].text();
  run.total_usage = read_usage((response["usage"] ? response : record)["usage"]);
  run.run.tools = read_tools(request.any({"tools", "functions"}));
  run.run.info.outcome = read_reward(record.any({"reward", "passed", "success"}));
  for (const auto& [name, value] : record["metadata"].members()) run.tag(name.text(), value);
  run.tag("task", record.any({"task_id", "_ng_task_index"}));

  const JsonSpan gemini_system = request.any({"systemInstruction", "system_instruction"})["parts"];
  const JsonSpan system = gemini_system ? gemini_system : request.any({"system", "instructions"});
  if (!content_text(system).empty()) run.add({.role = Role::system, .text = content_text(system)});
  ItemFeed feed(run, in);
  feed.add_all(items_of(request));
  feed.add_all(response["output"]);
  run.finish();
}

bool is_message(const Fields& record) { return dialect_of_item(record) != nullptr; }

/// One top-level array, or a file with a message on each line, is one run.
void read_message_list(const Fields& /*first*/, const Reading& in) {
  RunBuilder run(in.sink, "conversation");
  ItemFeed feed(run, in);
  const int array = in.records.array();
  for (const Fields* item = nullptr; (item = in.records.peek()) && in.records.array() == array;
       in.records.pop())
    feed.add(*item, {.time_ms = read_time((*item)["timestamp"])});
  run.finish();
}

}  // namespace

const Reader conversation_reader = {is_conversation, one_record<read_conversation>};
const Reader message_list_reader = {is_message, read_message_list};

}  // namespace elsewise
