#include "tools/cli/viewer/job.h"

#include "harness/experiment/blame/report.h"
#include "harness/experiment/effect_report.h"
#include "harness/experiment/experiment_store.h"
#include "harness/replay/agent/interrupt.h"
#include "harness/run/run_json.h"
#include "harness/run/run_store.h"
#include "support/error.h"

namespace elsewise::viewer {

Jobs::~Jobs() { stop(); }

void Jobs::start(const Json& json) {
  Request request = read_request(json);
  const std::lock_guard lock(mutex_);
  if (status_["state"] == "running")
    throw refusal("another experiment is running", "Stop it, or wait until it ends.");
  set_cancelled(false);
  status_ = {{"state", "running"}, {"request", json}, {"looks", Json::array()}};
  thread_ = std::jthread([this, request = std::move(request)] { run_and_report(request); });
}

void Jobs::stop() {
  const std::lock_guard lock(mutex_);
  set_cancelled(status_["state"] == "running");
}

Json Jobs::status() {
  const std::lock_guard lock(mutex_);
  return status_;
}

void Jobs::run_and_report(const Request& request) {
  Json end;
  try {
    end = {{"state", "done"}, {"answer", run(request)}};
  } catch (const std::exception& error) {
    end = error_json(error);
    end["state"] = interrupted() ? "stopped" : "failed";
  }
  const std::lock_guard lock(mutex_);
  status_.update(end);
  set_cancelled(false);
}

Json Jobs::run(const Request& request) {
  Run recorded = load_run(store_, request.run);
  SubjectOptions options = options_.subject;
  options.trusted = options_.trusted.contains(recorded.info.id);
  LabOptions lab_options = options_.lab;
  lab_options.allow_changed_tools = request.kind == "blame";
  Lab lab(store_, lab_options);
  const Subject& subject = lab.prepare(std::move(recorded), options);
  if (request.kind == "fork") return fork(lab, subject, request);
  return request.kind == "effect" ? effect(lab, subject, request) : blame(lab, subject, request);
}

Json Jobs::fork(Lab& lab, const Subject& subject, const Request& request) {
  const Fork fork = fit_change(store_, subject.run, request.at, request.change);
  const Trial trial =
      lab.run(subject, {fork.at, fork.treated, request.seed, Randomness::paired, RunKind::fork});
  if (trial.abandoned()) throw refusal("the fork was interrupted, or its budget ran out");
  return info_json(trial.info);
}

Json Jobs::effect(Lab& lab, const Subject& subject, const Request& request) {
  const EffectOptions options{.at = request.at,
                              .changes = {request.change},
                              .pairs = request.pairs,
                              .seed = request.seed,
                              .jobs = options_.jobs};
  const EffectResult result = measure_effect(lab, {&subject}, options, [&](EffectResult so_far) {
    summarize(so_far);
    Json answer = effect_json(lab, so_far);
    const std::lock_guard lock(mutex_);
    status_["looks"].push_back(
        {{"pairs", so_far.sets.size()}, {"estimate", answer["estimate"]}, {"interval", answer["interval"]}});
    status_["answer"] = std::move(answer);
    return true;
  });
  if (result.sets.empty())
    throw refusal("it was interrupted, or its budget ran out, before any pair finished");
  Json answer = effect_json(lab, result);
  const Json last = status();
  answer.update({{"looks", last["looks"]}, {"request", last["request"]}});
  save_experiment(store_, "effect", subject.run.info.id, describe(result.forks.front().front().treated),
                  answer);
  return answer;
}

Json Jobs::blame(Lab& lab, const Subject& subject, const Request& request) {
  const blame::Options options{.budget = options_.lab.allowance.calls, .seed = request.seed};
  blame::StoredCase stored(lab, subject, {}, options_.jobs, [&] {
    const std::lock_guard lock(mutex_);
    status_.update({{"trials", status_.value("trials", 0) + 1}, {"model_calls", lab.spent().calls}});
  });
  const blame::Diagnosis diagnosis = find_blame(stored, options);
  const blame::Report report{stored, options, diagnosis, options_.flags};
  Json answer = report.json();
  save_experiment(store_, "blame", subject.run.info.id, report.summary(), answer);
  return answer;
}

}  // namespace elsewise::viewer
