#include "harness/doors/doors.h"

#include <condition_variable>
#include <mutex>

#include "harness/doors/model_proxy.h"
#include "harness/doors/sdk_socket.h"
#include "support/error.h"

namespace elsewise {
namespace {

std::vector<Server::Service> services(Harness& harness, Descriptor model_listener, std::string token,
                                      Descriptor sdk_listener) {
  std::vector<Server::Service> both;
  both.push_back({std::move(model_listener), [&harness, token = std::move(token)](int connection) {
                    serve_model_proxy(connection, token, harness);
                  }});
  both.push_back({std::move(sdk_listener), [&harness](int connection) { serve_sdk(connection, harness); }});
  return both;
}

}  // namespace

/// Passes each call to the harness of the moment.
class Doors::Switch final : public Harness {
 public:
  std::mutex mutex;
  std::condition_variable changed;
  Harness* current = nullptr;
  int calls = 0;
  bool closing = false;

  void call_model(const std::string& route, HttpRequest request, HttpReply& reply) override {
    Call(*this)->call_model(route, std::move(request), reply);
  }
  ToolVerdict begin_tool(ToolRequest request, const OnHold& on_hold) override {
    return Call(*this)->begin_tool(std::move(request), on_hold);
  }
  ToolVerdict end_tool(int call, ToolValue value, const OnHold& on_hold) override {
    return Call(*this)->end_tool(call, std::move(value), on_hold);
  }
  void declare_state(std::string state) override { Call(*this)->declare_state(std::move(state)); }
  void declare_outcome(Outcome outcome) override { Call(*this)->declare_outcome(std::move(outcome)); }
  void abort(const std::string& reason) override { Call(*this)->abort(reason); }
  std::uint64_t draw(const std::string& purpose, int call) override {
    return Call(*this)->draw(purpose, call);
  }
  double read_clock(int call) override { return Call(*this)->read_clock(call); }

 private:
  /// Keeps the harness from being released while it lives.
  class Call {
   public:
    explicit Call(Switch& owner) : owner_(owner) {
      std::unique_lock lock(owner.mutex);
      owner.changed.wait(lock, [&] { return owner.current != nullptr || owner.closing; });
      harness_ = owner.current;
      if (harness_ == nullptr) throw refusal("the run is over");
      ++owner.calls;
    }
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    ~Call() {
      const std::lock_guard lock(owner_.mutex);
      if (--owner_.calls == 0) owner_.changed.notify_all();
    }

    Harness* operator->() const { return harness_; }

   private:
    Switch& owner_;
    Harness* harness_;
  };
};

Doors::Doors(Descriptor model_listener, std::string token, Descriptor sdk_listener)
    : switch_(std::make_unique<Switch>()),
      server_(services(*switch_, std::move(model_listener), std::move(token), std::move(sdk_listener))) {}

Doors::~Doors() {
  const std::lock_guard lock(switch_->mutex);
  switch_->closing = true;
  switch_->changed.notify_all();
}

void Doors::lead_to(Harness& harness) {
  const std::lock_guard lock(switch_->mutex);
  switch_->current = &harness;
  switch_->changed.notify_all();
}

bool Doors::release() {
  std::unique_lock lock(switch_->mutex);
  switch_->current = nullptr;
  return switch_->changed.wait_for(lock, std::chrono::seconds(2), [&] { return switch_->calls == 0; });
}

}  // namespace elsewise
