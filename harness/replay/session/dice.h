// Random draws and clock readings. Each has an address made of what it is for, never of its place in the
// run, so that one arm can retry a call without shifting what any later call draws.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "harness/replay/plan.h"

namespace elsewise {

/// True for a draw or a clock reading.
bool is_reading(const Step& step);

class Dice {
 public:
  /// The value, and the aside to record for it unless the prefix has it already.
  template <class Value>
  using Reading = std::pair<Value, std::optional<Step>>;

  explicit Dice(const Plan& plan);

  /// Gives a tool call the addresses that its draws go under.
  void open_call(const Step& tool);
  void open_conversation(const Step& first);

  Reading<std::uint64_t> draw(const std::string& purpose, int call);
  Reading<double> read_clock(int call);
  /// The seed of a conversation's next model call, which is known by the tool that it answers.
  std::uint64_t model_seed(int conversation, const std::string& after_tool);

 private:
  struct Scope {
    std::string identity;  // by the call's arguments: finds the recorded value
    std::string stream;    // by the call's order, so that arms with other arguments still draw alike
  };

  struct Call {
    int id = 0;
    std::string name;
    std::string arguments;
  };

  const Scope& scope_of(int call);
  Step next_aside(const char* name, const std::string& purpose, int call);
  [[nodiscard]] const Step* recorded(const Step& aside) const;

  const Plan& plan_;
  bool concurrent_ = false;  // order then depends on timing, and only content can address a draw
  std::map<std::string, const Step*> recorded_;
  std::vector<Call> unaddressed_;  // most tools never draw, so addresses wait until one does
  std::map<int, Scope> calls_;
  std::map<int, std::string> conversations_;
  std::map<std::string, std::uint64_t> counts_;
  double clock_ = 0;
  double clock_step_ = 1;
};

}  // namespace elsewise
