#include "harness/experiment/cluster/executor.h"

#include <sys/socket.h>

#include <array>
#include <nlohmann/json.hpp>

#include "harness/doors/line_reader.h"
#include "harness/replay/agent/interrupt.h"
#include "harness/run/run_store.h"
#include "support/text.h"

namespace elsewise {
namespace {

/// Installed from a wheel, this program lies beside the Python that has its package.
fs::path python() {
  const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
  return fs::exists(folder.parent_path() / "pyvenv.cfg") ? folder / "python3" : "python3";
}

Process start_program(const Descriptor& socket) {
  return Process({.command = {python(), "-m", "elsewise.ray_executor"},
                  .folder = fs::current_path(),
                  .variables = present_variables(),
                  .input = socket.get(),
                  .output = socket.get()});
}

}  // namespace

Executor::Executor(const std::string& name) {
  if (name != "ray") throw bad_input("there is no executor '" + name + "'", suggest(name, {"ray"}));
}

Executor::~Executor() {
  if (socket_) ::shutdown(socket_.get(), SHUT_RDWR);
}

void Executor::start() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw system_error("make a socket");
  socket_ = Descriptor(ends[0]);
  // A child dies with the thread that started it, so that cannot be the thread of a trial.
  keeper_ = std::jthread([this, theirs = ends[1]] {
    try {
      Process program = start_program(Descriptor(theirs));
      fail(read_answers());
      program.wait_for(std::chrono::seconds(10));
    } catch (const Error& error) {
      fail(error.what());
    }
  });
}

/// Returns why there are no more.
std::string Executor::read_answers() {
  std::string failure = "it ended without a word";
  LineReader lines(socket_.get());
  while (const auto line = lines.next()) {
    const Json answer = Json::parse(*line, nullptr, false);
    if (!answer.is_object()) continue;
    const std::lock_guard lock(mutex_);
    (answer.contains("answer") ? answers_[answer.value("answer", "")] : failure) = answer.value("error", "");
    answered_.notify_all();
  }
  return failure;
}

void Executor::fail(const std::string& why) {
  const std::lock_guard lock(mutex_);
  failure_ = why;
  answered_.notify_all();
}

fs::path Executor::new_file() { return folder_.path() / new_id(); }

bool Executor::ask(const Json& request, const fs::path& answer) {
  {
    const std::lock_guard one_at_a_time(writing_);
    if (!socket_) start();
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
      "It needs Ray and Elsewise's Python package here and on every node, and a cluster at RAY_ADDRESS.");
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
