#include "harness/experiment/cluster/executor.h"

#include <sys/socket.h>

#include <array>
#include <nlohmann/json.hpp>

#include "harness/doors/line_reader.h"
#include "harness/replay/agent/interrupt.h"
#include "harness/run/run_store.h"
#include "support/text.h"

namespace elsewise {

Executor::Executor(const std::string& name) {
  if (name != "ray") throw bad_input("there is no executor '" + name + "'", suggest(name, {"ray"}));
}

Executor::~Executor() {
  if (!program_) return;
  ::shutdown(socket_.get(), SHUT_RDWR);
  program_->wait_for(std::chrono::seconds(10));
}

void Executor::start() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw system_error("make a socket");
  socket_ = Descriptor(ends[0]);
  const Descriptor theirs(ends[1]);
  // Installed from a wheel, this program lies beside the Python that has its package.
  const fs::path beside = fs::read_symlink("/proc/self/exe").replace_filename("python3");
  program_.emplace(ProcessSpec{
      .command = {fs::exists(beside.parent_path().parent_path() / "pyvenv.cfg") ? beside : "python3", "-m",
                  "elsewise.ray_executor"},
      .folder = fs::current_path(),
      .variables = present_variables(),
      .input = theirs.get(),
      .output = theirs.get()});
  reader_ = std::jthread([this] { read_answers(); });
}

void Executor::read_answers() {
  std::string failure = "it ended without a word";
  LineReader lines(socket_.get());
  while (const auto line = lines.next()) {
    const Json answer = Json::parse(*line, nullptr, false);
    if (!answer.is_object()) continue;
    const std::lock_guard lock(mutex_);
    (answer.contains("answer") ? answers_[answer.value("answer", "")] : failure) = answer.value("error", "");
    answered_.notify_all();
  }
  const std::lock_guard lock(mutex_);
  failure_ = failure;
  answered_.notify_all();
}

fs::path Executor::new_file() { return folder_.path() / new_id(); }

bool Executor::ask(const Json& request, const fs::path& answer) {
  {
    const std::lock_guard one_at_a_time(writing_);
    if (!program_) start();
    write_all(socket_.get(), dump(request) + '\n');  // if the program has gone, the reader learns why
  }
  std::unique_lock lock(mutex_);
  while (!answers_.contains(answer) && !failure_) {
    if (interrupted()) return false;
    answered_.wait_for(lock, std::chrono::milliseconds(100));
  }
  const std::string problem = answers_.contains(answer) ? answers_.extract(answer).mapped() : *failure_;
  if (problem.empty()) return true;
  throw refusal(
      "the Ray executor failed: " + problem,
      "It needs 'pip install elsewise[ray]' here and on every node, and a running cluster at RAY_ADDRESS.");
}

std::shared_ptr<const Shipped> Executor::ship(Store& store, const Subject& subject,
                                              const LabOptions& options) {
  auto shipped = std::make_shared<Shipped>(Shipped{new_file()});
  write_file(shipped->file, pack_shipment(store, subject, options, shipped->known));
  return shipped;
}

std::optional<Delivery> Executor::run(Store& store, const Shipped& shipped, const Order& order) {
  const fs::path file = new_file();  // holds the order, and then the delivery
  write_file(file, pack_order(store, order, shipped.known));
  if (!ask({{"shipment", shipped.file.string()}, {"order", file.string()}}, file)) return std::nullopt;
  const std::string bytes = read_file(file);
  fs::remove(file);
  return unpack_delivery(store, bytes);
}

}  // namespace elsewise
