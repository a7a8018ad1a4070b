#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <thread>

#include "harness/doors/line_reader.h"
#include "harness/doors/mcp/rpc.h"
#include "harness/doors/mcp/transport.h"
#include "support/error.h"
#include "support/files.h"

namespace elsewise::mcp {
namespace {

struct Pipe {
  Descriptor reading;
  Descriptor writing;

  Pipe() {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw system_error("make a pipe");
    reading = Descriptor(ends[0]);
    writing = Descriptor(ends[1]);
  }
};

class StdioTransport : public Transport {
 public:
  StdioTransport(Descriptor input, Descriptor output)
      : input_(std::move(input)), output_(std::move(output)), writer_(input_.get()) {}

  void open(Listener listener) override {
    reader_ = std::jthread([this, listener = std::move(listener)] {
      LineReader lines(output_.get());
      try {
        while (const std::optional<std::string> line = lines.next()) listener.received(*line);
      } catch (const Error& error) {
        complain(error.what());
      }
      listener.ended();
    });
  }

  void send(JsonSpan message, JsonSpan /*tool*/) override { writer_.write(message.raw()); }

  void close() override {
    ::dup2(output_.get(), input_.get());  // closes it, and keeps its number from a late writer's misuse
    reader_.join();
  }

 private:
  Descriptor input_;
  Descriptor output_;
  MessageWriter writer_;
  std::jthread reader_;
};

}  // namespace

std::unique_ptr<Transport> become_server(const std::vector<std::string>& command) {
  Pipe input;
  Pipe output;
  const pid_t child = ::fork();
  if (child < 0) throw system_error("start the MCP proxy");
  if (child == 0)
    return std::make_unique<StdioTransport>(std::move(input.writing), std::move(output.reading));
  ::dup2(input.reading.get(), STDIN_FILENO);
  ::dup2(output.writing.get(), STDOUT_FILENO);
  run_server(command);
}

void run_server(std::vector<std::string> command) {
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
  std::signal(SIGPIPE, SIG_DFL);
  ::execvp(words.front(), words.data());
  throw system_error("run the MCP server '" + command.front() + "'");
}

}  // namespace elsewise::mcp
