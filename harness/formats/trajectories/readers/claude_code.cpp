// Claude Code transcripts. One reply is split over several lines that share a message id, and the lines
// of sub-agents ("side chains") are mixed in, tied to each other only by their parents' ids.
#include <algorithm>
#include <array>
#include <unordered_map>

#include "harness/dialects/dialects.h"
#include "harness/formats/trajectories/reader.h"

namespace elsewise {
namespace {

bool is_transcript_line(const Fields& line) {
  constexpr std::array marks = {"sessionId", "leafUuid", "isSnapshotUpdate", "parentUuid"};
  return line["type"].is_string() && std::ranges::any_of(marks, [&](const char* key) { return !!line[key]; });
}

std::size_t digest(JsonSpan id) { return std::hash<std::string_view>()(id.raw()); }

class Transcript {
 public:
  explicit Transcript(const Reading& in) : in_(in), run_(in.sink, "claude-code") {}

  void add(const Fields& line) {
    if (!line["type"].is_string()) return in_.problem("not a line of a Claude Code transcript");
    // A resumed session writes some lines again.
    if (line["uuid"] && conversation_of_line_.contains(digest(line["uuid"]))) return;
    const int conversation = conversation_of(line);
    if (line["uuid"]) conversation_of_line_[digest(line["uuid"])] = conversation;
    if (line["type"] != "user" && line["type"] != "assistant") return;
    if (!line["message"].is_object()) return in_.problem("a line without its message");
    if (run_.identity.empty() && line["uuid"]) {
      run_.identity = line["sessionId"].text() + line["uuid"].text();
      run_.tag("session", line["sessionId"]);
    }
    add_message(line, {.conversation = conversation, .time_ms = read_time(line["timestamp"])});
  }

  void finish() { run_.finish(); }

 private:
  int conversation_of(const Fields& line) {
    const auto parent = conversation_of_line_.find(digest(line["parentUuid"]));
    if (parent != conversation_of_line_.end()) return parent->second;
    // A sub-agent's own file is all side chain, and has no other conversation to stand aside from.
    if (!line["isSidechain"].is_true() || conversation_of_line_.empty()) return 0;
    return ++side_chains_;
  }

  void add_message(const Fields& line, Occasion occasion) {
    const Fields message = line["message"];
    // The client's own notices, such as an API error, pose as replies.
    if (message["model"] == "<synthetic>") {
      if (line["isApiErrorMessage"].is_true()) run_.add_failure(content_text(message["content"]), occasion);
      return;
    }
    occasion.name = message["model"].text();
    occasion.usage = read_usage(message["usage"]);
    for (Message& part : dialects::anthropic().read_item(message.whole())) {
      const std::size_t id = digest(message["id"]);
      const bool goes_on = part.role == Role::assistant && message["id"] &&
                           std::exchange(last_reply_[occasion.conversation], id) == id;
      goes_on ? run_.extend_reply(std::move(part), occasion) : run_.add(std::move(part), occasion);
    }
  }

  const Reading& in_;
  RunBuilder run_;
  std::unordered_map<std::size_t, int> conversation_of_line_;
  std::unordered_map<int, std::size_t> last_reply_;
  int side_chains_ = 0;
};

void read_transcript(const Fields& /*first*/, const Reading& in) {
  Transcript transcript(in);
  for (; const Fields* line = in.records.peek(); in.records.pop()) transcript.add(*line);
  transcript.finish();
}

}  // namespace

const Reader claude_code_reader = {is_transcript_line, read_transcript};

}  // namespace elsewise
