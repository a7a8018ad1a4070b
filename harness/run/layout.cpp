#include "harness/run/layout.h"

#include <type_traits>

namespace elsewise {
namespace {

constexpr std::size_t max_bundle_bytes = std::size_t{256} << 10;

// In each function below the value is const for a Packer and is filled in by an Unpacker.

void message_fields(auto& io, auto& message) {
  io.number(message.role);
  io.text(message.text);
  io.text(message.reasoning);
  io.list(message.calls, [&](auto& call) {
    io.text(call.id);
    io.text(call.name);
    io.text(call.arguments);
  });
  io.text(message.call_id);
  io.text(message.name);
  io.number(message.is_error);
}

void snapshot_fields(auto& io, auto& snapshot) {
  io.list(snapshot.folders, [&](auto& folder) { io.object(folder); });
  io.block(snapshot.state);
}

void exchange_fields(auto& io, auto& http) {
  io.text(http.route);
  io.text(http.dialect);
  io.text(http.method);
  io.text(http.path);
  io.text(http.draw);
  io.number(http.base);
  io.number(http.attempts);
  io.number(http.answer.status);
  io.list(http.answer.headers, [&](auto& header) {
    io.text(header.first);
    io.text(header.second);
  });
  io.wire(http.answer.body);
}

void step_fields(auto& io, auto& step) {
  const auto numbers = [&](auto&... values) { (io.number(values), ...); };
  numbers(step.id, step.kind, step.source, step.door, step.conversation, step.began, step.ended, step.time_ms,
          step.duration_ms, step.usage.input_tokens, step.usage.output_tokens, step.asked_by, step.ask_index,
          step.parent, step.has_result, step.result_is_json, step.is_error, step.resets, step.bypassed);
  io.text(step.name);
  io.text(step.call_id);
  io.text(step.arguments);
  io.text(step.result);
  io.list(step.input, [&](auto& message) { message_fields(io, message); });
  message_fields(io, step.reply);
  snapshot_fields(io, step.after);
  exchange_fields(io, step.http);
}

/// A request less the items that it shares with its base.
template <class Bytes>
struct RequestRest {
  std::size_t kept = 0;
  Bytes head;
  Bytes tail;
  std::vector<Bytes> items;
};

void request_fields(auto& io, auto& rest) {
  io.number(rest.kept);
  io.block(rest.head);
  io.block(rest.tail);
  io.list(rest.items, [&](auto& item) { io.wire(item); });
}

void path_list(Packer& io, const std::vector<fs::path>& paths) {
  io.list(paths, [&](const fs::path& path) { io.text(path.native()); });
}

void path_list(Unpacker& io, std::vector<fs::path>& paths) {
  std::vector<std::string> names;
  io.list(names, [&](std::string& name) { io.text(name); });
  paths.assign(names.begin(), names.end());
}

template <class Io, class Map>
void map_fields(Io& io, Map& map) {
  using Value = typename Map::mapped_type;
  std::vector<std::pair<std::string, Value>> entries(map.begin(), map.end());
  io.list(entries, [&](auto& entry) {
    io.text(entry.first);
    if constexpr (std::is_integral_v<Value>) {
      io.number(entry.second);
    } else {
      io.text(entry.second);
    }
  });
  if constexpr (std::is_same_v<Io, Unpacker>) map.insert(entries.begin(), entries.end());
}

void launch_fields(auto& io, auto& launch) {
  io.list(launch.command, [&](auto& word) { io.text(word); });
  path_list(io, launch.folders);
  path_list(io, launch.exclude);
  io.text(launch.grade);
  io.text(launch.input);
  io.text(launch.seal);
  map_fields(io, launch.variables);
  map_fields(io, launch.secrets);
  map_fields(io, launch.upstreams);
}

void header_fields(auto& io, auto& run, auto& launch) {
  io.object(launch);
  io.text(run.intervention);
  io.text(run.tools);
  snapshot_fields(io, run.initial);
  snapshot_fields(io, run.final);
}

}  // namespace

void StepBundler::add(const Step& step) {
  if (!open_) open_.emplace(store_, lifting_);
  const RequestBody& request = step.http.request;
  const RequestRest<std::string_view> rest{request.kept(), request.head(), request.tail(),
                                           request.items(request.kept())};
  step_fields(*open_, step);
  request_fields(*open_, rest);
  if (open_->size() >= max_bundle_bytes) close_bundle();
}

void StepBundler::close_bundle() {
  if (open_) closed_.push_back(open_->finish());
  open_.reset();
}

Parts StepBundler::finish(std::int64_t first_slot) {
  close_bundle();
  Parts parts;
  for (const Hash& bundle : closed_) parts.emplace(first_slot++, bundle);
  return parts;
}

void unpack_steps(Store& store, const Hash& bundle, std::map<int, Step>& steps) {
  for (Unpacker unpacker(store, bundle); !unpacker.at_end();) {
    Step step;
    RequestRest<std::string> rest;
    step_fields(unpacker, step);
    request_fields(unpacker, rest);
    const auto base = steps.find(step.http.base);
    step.http.request =
        RequestBody(base == steps.end() ? RequestBody() : base->second.http.request, rest.kept,
                    {rest.head, {rest.items.begin(), rest.items.end()}, rest.tail});
    steps[step.id] = std::move(step);
  }
}

Hash pack_header(Store& store, const Run& run) {
  // The launch is an object of its own because every trial of a run has the same one.
  Packer launch_packer(store);
  launch_fields(launch_packer, run.launch);
  const Hash launch = launch_packer.finish();
  Packer packer(store);
  header_fields(packer, run, launch);
  return packer.finish();
}

void unpack_header(Store& store, const Hash& hash, Run& run) {
  Hash launch;
  Unpacker unpacker(store, hash);
  header_fields(unpacker, run, launch);
  Unpacker launch_unpacker(store, launch);
  launch_fields(launch_unpacker, run.launch);
}

}  // namespace elsewise
