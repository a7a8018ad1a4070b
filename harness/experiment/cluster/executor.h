// Runs trials on other machines, through a program that only carries files: it neither reads them nor
// decides anything. Seeds, order and stopping stay here, so the numbers are those of one machine.
// docs/cluster.md gives the lines that the program reads and writes.
#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>
#include <thread>

#include "harness/experiment/cluster/shipping.h"

namespace elsewise {

struct Shipped {
  fs::path file;
  std::set<Hash> known;  // objects that every worker has
};

/// Thread-safe. The program is started by the first trial, and may serve many labs.
class Executor {
 public:
  /// Throws for any name but "ray".
  explicit Executor(const std::string& name);
  ~Executor();

  /// Makes the subject available to every worker.
  std::shared_ptr<const Shipped> ship(Store& store, const Subject& subject, const LabOptions& options);
  /// Stores the trial that a worker ran. Absent if the user interrupted it.
  std::optional<Delivery> run(Store& store, const Shipped& shipped, const Order& order);

 private:
  void start();
  std::string read_answers();
  void fail(const std::string& why);
  fs::path new_file();
  /// False if the user interrupted the wait.
  bool ask(const Json& request, const fs::path& answer);

  TemporaryFolder folder_;
  Descriptor socket_;

  std::mutex writing_;
  std::mutex mutex_;
  std::condition_variable answered_;
  std::map<fs::path, std::string> answers_;  // by the file asked for: empty, or why there is none
  std::optional<std::string> failure_;       // of the program as a whole
  std::jthread keeper_;                      // last, since it uses the rest
};

}  // namespace elsewise
