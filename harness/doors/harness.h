// What lies behind the doors. A door turns one transport into these calls and decides nothing.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "harness/doors/http.h"
#include "harness/run/run.h"

namespace elsewise {

/// Where a tool keeps its state, which decides whether a replay runs it again.
enum class Effects { memory, environment, remote };

struct ToolRequest {
  std::string name;
  std::string arguments;
  Effects effects = Effects::memory;
  Door door = Door::sdk;
  int parent = 0;
  bool aside = false;
  bool constant = false;  // an aside that no change can alter, so a recorded answer is good after a fork
};

struct ToolValue {
  std::string text;
  bool is_json = false;
  bool is_error = false;

  bool operator==(const ToolValue&) const = default;
};

struct ToolVerdict {
  int run_as = 0;                    // the call's number if the tool is to run now, else 0
  std::optional<ToolValue> value;    // what the agent gets in place of the tool's own answer
  std::optional<std::string> state;  // declared state to put back first
};

/// Called when an answer has to wait for that of another call, which the agent must be left free to make.
using OnHold = std::function<void()>;

/// Thread-safe, and any call may wait for another. Each throws Error once the run has been stopped.
class Harness {
 public:
  virtual ~Harness() = default;

  /// `request.target` is relative to the route's base URL.
  virtual void call_model(const std::string& route, HttpRequest request, HttpReply& reply) = 0;
  virtual ToolVerdict begin_tool(ToolRequest request, const OnHold& on_hold) = 0;
  virtual ToolVerdict end_tool(int call, ToolValue value, const OnHold& on_hold) = 0;
  virtual void declare_state(std::string state) = 0;
  virtual void declare_outcome(Outcome outcome) = 0;
  /// Ends a trial as broken, for a fault that is not the agent's. A recording goes on.
  virtual void abort(const std::string& reason) = 0;
  /// `call` is the tool call that is running, or 0.
  virtual std::uint64_t draw(const std::string& purpose, int call) = 0;
  virtual double read_clock(int call) = 0;
};

/// Gives a door the harness for the length of one message. Throws Error if there is none.
using BorrowHarness = std::function<std::shared_ptr<Harness>()>;

}  // namespace elsewise
