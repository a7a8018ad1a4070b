#include "harness/formats/trajectories/relay.h"

#include <condition_variable>
#include <future>
#include <variant>

#include "harness/formats/trajectories/masking.h"

namespace elsewise {
namespace {

constexpr std::size_t max_batch_bytes = std::size_t{1} << 20;

struct Delivery {
  int run = 0;
  std::variant<Step, BuiltRun> content;
};
using Batch = std::vector<Delivery>;

std::size_t bytes_in(const Step& step) {
  std::size_t bytes =
      sizeof(Delivery) + step.result.size() + (2 * step.arguments.size()) + step.reply.text.size();
  for (const Message& message : step.input) bytes += message.text.size();
  return bytes;
}

/// Holds one batch while the reader fills the next and the writer empties the last.
class Channel final : public RunSink {
 public:
  struct Stopped {};

  explicit Channel(const Secrets& secrets) : secrets_(secrets) {}

  void add(int run, Step step) override {
    mask_credentials(step, secrets_);
    filled_bytes_ += bytes_in(step);
    filling_.push_back({run, std::move(step)});
    if (filled_bytes_ > max_batch_bytes) send();
  }

  void close(int run, BuiltRun built) override {
    mask_credentials(built.run, secrets_);
    filled_bytes_ += sizeof(Delivery) + built.run.tools.size();
    filling_.push_back({run, std::move(built)});
    if (filled_bytes_ > max_batch_bytes) send();
  }

  void send() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return sent_.empty() || stopped_; });
    if (stopped_) throw Stopped();
    sent_.swap(filling_);
    filled_bytes_ = 0;
    changed_.notify_all();
  }

  /// Empty once there is no more.
  Batch receive() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return !sent_.empty() || stopped_; });
    changed_.notify_all();
    return std::exchange(sent_, {});
  }

  void stop() {
    const std::lock_guard lock(mutex_);
    stopped_ = true;
    changed_.notify_all();
  }

 private:
  const Secrets& secrets_;
  Batch filling_;
  std::size_t filled_bytes_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  Batch sent_;
  bool stopped_ = false;
};

/// Stops the channel however its side of it ends, so that the other side never waits in vain.
struct Stopper {
  Channel& channel;
  ~Stopper() { channel.stop(); }
};

}  // namespace

void relay(const std::function<void(RunSink&)>& read, const Secrets& secrets, RunSink& destination) {
  Channel channel(secrets);
  std::future<void> reading = std::async(std::launch::async, [&] {
    const Stopper stopper{channel};
    read(channel);
    channel.send();
  });
  const Stopper stopper{channel};
  for (Batch batch; !(batch = channel.receive()).empty();) {
    for (auto& [run, content] : batch) {
      Step* step = std::get_if<Step>(&content);
      step != nullptr ? destination.add(run, std::move(*step))
                      : destination.close(run, std::get<BuiltRun>(std::move(content)));
    }
  }
  reading.get();
}

}  // namespace elsewise
