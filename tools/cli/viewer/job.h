// The experiment that the page has started. It runs on a thread of its own and the page asks how it is going,
// so it outlasts a reload. The page says what to change; how the agent is run, graded and connected comes
// from the stored run and from the options of `view`, never from the page.
#pragma once

#include <mutex>
#include <nlohmann/json.hpp>
#include <set>
#include <thread>

#include "harness/experiment/lab.h"
#include "tools/cli/viewer/request.h"

namespace elsewise::viewer {

struct JobOptions {
  LabOptions lab;
  SubjectOptions subject;
  std::set<std::string> trusted;  // the ids of other people's runs that may be run
  int jobs = 1;
  std::string flags;  // the same options as they were typed, for commands that an answer suggests
};

/// One job at a time. Thread-safe.
class Jobs {
 public:
  Jobs(Store& store, JobOptions options) : store_(store), options_(std::move(options)) {}
  ~Jobs();

  void start(const Json& json);
  void stop();
  /// {state, request, looks, trials?, model_calls?, answer?, error?, remedy?}, where the state is "idle",
  /// "running", "done", "stopped" or "failed". While an effect is measured, `answer` is the answer so far.
  Json status();

  [[nodiscard]] const JobOptions& options() const { return options_; }

 private:
  Json run(const Request& request);
  Json fork(Lab& lab, const Subject& subject, const Request& request);
  Json effect(Lab& lab, const Subject& subject, const Request& request);
  Json blame(Lab& lab, const Subject& subject, const Request& request);
  void run_and_report(const Request& request);

  Store& store_;
  JobOptions options_;
  std::mutex mutex_;
  Json status_ = {{"state", "idle"}};
  std::jthread thread_;
};

}  // namespace elsewise::viewer
