// What the page can read, by path. `view` answers these as they are asked for and `report` writes them into
// the page, so the page has one way to read either.
//
//   runs                 as `runs --json`
//   info/RUN             one entry of that list
//   run/RUN              as `show --json`, and `changed_steps`
//   forks/RUN            as `runs --of RUN --json`, without the trials
//   changes/RUN/STEP     the `changes` of `show --step`, with the lines that were edited in each text file
//   diff/RUN/RUN         as `diff --json`, with those lines too
//   experiments          {experiments: [{experiment, type, run, title, created_ms}]}
//   experiment/ID        what the experiment's command printed
#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "harness/run/run.h"
#include "snapshots/store.h"
#include "support/json.h"

namespace elsewise::viewer {

/// Thread-safe.
class Resources {
 public:
  explicit Resources(Store& store) : store_(store) {}

  Json get(const std::string& path);

 private:
  std::shared_ptr<const Run> run(const std::string& id);

  Store& store_;
  std::mutex mutex_;
  std::shared_ptr<const Run> last_run_;  // a reader goes through one run's steps
};

}  // namespace elsewise::viewer
