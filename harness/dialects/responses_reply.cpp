#include "harness/dialects/responses_reply.h"

#include <algorithm>

#include "harness/dialects/compose.h"
#include "harness/dialects/content.h"
#include "harness/dialects/events.h"

namespace elsewise::dialects {
namespace {

constexpr std::string_view no_usage =
    R"({"input_tokens":0,"input_tokens_details":{"cached_tokens":0},"output_tokens":0,)"
    R"("output_tokens_details":{"reasoning_tokens":0},"total_tokens":0})";

std::vector<std::string> write_output(JsonSpan request, const Message& reply, const std::string& id) {
  std::vector<std::string> items;
  if (!reply.text.empty() || reply.calls.empty()) {
    const std::string part =
        with_members(R"({"type":"output_text","annotations":[]})", {{"text", json_quote(reply.text)}});
    items.push_back(with_members(R"({"type":"message","status":"completed","role":"assistant"})",
                                 {{"id", json_quote("msg_" + id)}, {"content", array_of({part})}}));
  }
  for (std::size_t i = 0; i < reply.calls.size(); ++i) {
    const ToolCall& call = reply.calls[i];
    const bool custom = std::ranges::any_of(request["tools"].items(), [&](JsonSpan tool) {
      return tool["type"] == "custom" && tool["name"] == call.name;
    });
    items.push_back(object_of({{"type", json_quote(custom ? "custom_tool_call" : "function_call")},
                               {"id", json_quote((custom ? "ctc_" : "fc_") + id + '_' + std::to_string(i))},
                               {"status", R"("completed")"},
                               {"call_id", json_quote(call_id(reply, i, id))},
                               {"name", json_quote(call.name)},
                               {custom ? "input" : "arguments", json_quote(call.arguments)}}));
  }
  return items;
}

class StreamWriter {
 public:
  void add(std::string_view type, Members members, std::string_view place = "{}") {
    const std::string head = with_members(place, {{"type", json_quote("response." + std::string(type))},
                                                  {"sequence_number", std::to_string(events_.size())}});
    events_.push_back(with_members(head, members));
  }

  void add_item(JsonSpan item, std::size_t index) {
    const std::string place =
        object_of({{"item_id", item["id"].raw()}, {"output_index", std::to_string(index)}});
    if (const JsonSpan part = item["content"].at(0)) {
      add("output_item.added", {{"item", with_member(item, "content", "[]")}}, place);
      add_text(part, with_members(place, {{"content_index", "0"}}));
    } else {
      const std::string key = item["input"] ? "input" : "arguments";
      const std::string kind = item["type"].text() + '_' + key;
      add("output_item.added", {{"item", with_member(item, key, R"("")")}}, place);
      add(kind + ".delta", {{"delta", item[key].raw()}}, place);
      add(kind + ".done", {{key, item[key].raw()}}, place);
    }
    add("output_item.done", {{"item", item.raw()}}, place);
  }

  [[nodiscard]] HttpAnswer answer() const { return stream_answer(events_); }

 private:
  void add_text(JsonSpan part, std::string_view place) {
    add("content_part.added", {{"part", with_member(part, "text", R"("")")}}, place);
    add("output_text.delta", {{"delta", part["text"].raw()}}, place);
    add("output_text.done", {{"text", part["text"].raw()}}, place);
    add("content_part.done", {{"part", part.raw()}}, place);
  }

  std::vector<std::string> events_;
};

}  // namespace

HttpAnswer write_response(JsonSpan request, const Message& reply, std::string_view id) {
  const std::vector<std::string> output = write_output(request, reply, std::string(id));
  const std::string begun = with_members(
      R"({"object":"response","created_at":0,"status":"in_progress","output":[]})",
      {{"id", json_quote("resp_" + std::string(id))}, {"model", json_quote(request["model"].text())}});
  const std::string response =
      with_members(begun, {{"status", R"("completed")"}, {"output", array_of(output)}, {"usage", no_usage}});
  if (!request["stream"].is_true()) return json_answer(response);

  StreamWriter stream;
  stream.add("created", {{"response", begun}});
  for (std::size_t i = 0; i < output.size(); ++i) stream.add_item(JsonSpan::parse(output[i]), i);
  stream.add("completed", {{"response", response}});
  return stream.answer();
}

}  // namespace elsewise::dialects
