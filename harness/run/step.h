#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "harness/run/message.h"
#include "harness/run/request.h"
#include "snapshots/hash.h"

namespace elsewise {

/// An aside is recorded and replayed but has no number: a request to another endpoint (embeddings, a list
/// of models), a random draw or a clock reading.
enum class StepKind { model, tool, aside };
enum class Source { live, recorded, substituted };
enum class Door { proxy, sdk, mcp, imported };

using Headers = std::vector<std::pair<std::string, std::string>>;

struct HttpAnswer {
  int status = 200;
  Headers headers;  // names in lower case
  std::string body;
};

/// A call through the model proxy as it was on the wire, less its credentials.
struct Exchange {
  std::string route;    // which upstream
  std::string dialect;  // empty for an aside
  std::string method;
  std::string path;
  RequestBody request;
  int base = 0;  // the id of the step that `request` shares its leading items with, or 0
  HttpAnswer answer;
  int attempts = 1;
  std::string
      draw;  // in a trial: names the request as sent and its seed, so that the other arm can share the answer
};

struct Usage {
  std::int64_t input_tokens = 0;
  std::int64_t output_tokens = 0;
};

/// The environment at one moment.
struct Snapshot {
  std::vector<Hash> folders;  // the workspace, then any further folders; empty for an imported run
  std::string state;          // a JSON object of what an SDK declared, or empty

  bool operator==(const Snapshot&) const = default;
};

/// One call that crossed the agent's boundary.
struct Step {
  int id = 0;      // unique in the run, from 1; how steps refer to each other
  int number = 0;  // what users see, worked out by `number_steps`; 0 for an aside
  StepKind kind = StepKind::model;
  Source source = Source::live;
  Door door = Door::proxy;
  std::string name;      // the model's or the tool's
  int conversation = 0;  // 0 for the first; sub-agents and other threads count up

  /// When the call was made and answered, on a counter that every event of the run advances.
  std::int64_t began = 0;
  std::int64_t ended = 0;
  /// Wall-clock start and length, or 0 where unknown.
  std::int64_t time_ms = 0;
  std::int64_t duration_ms = 0;

  // A model call. `input` has the system and user messages that are new since the conversation's last call.
  std::vector<Message> input;
  Message reply;
  Usage usage;
  Exchange http;  // empty in an imported run

  // A tool call, or an aside through an SDK.
  std::string call_id;
  std::string arguments;
  int asked_by = 0;             // the id of the model step that asked for it, or 0
  int ask_index = 0;            // its place among that step's calls
  int parent = 0;               // the id of the tool step that it was made inside, or 0
  std::string result;           // also the error's text, where a model call failed
  bool has_result = true;       // false only where an imported log has none
  bool result_is_json = false;  // an SDK's value other than a string
  bool is_error = false;

  Snapshot after;
  bool resets = false;    // an intervention set the environment to `after`, so a replay must do so too
  bool bypassed = false;  // an intervention kept the tool itself from acting
};

}  // namespace elsewise
