#include "harness/experiment/cluster/shipping.h"

#include <nlohmann/json.hpp>

#include "harness/experiment/cluster/parcel.h"
#include "harness/experiment/todays_code.h"
#include "harness/replay/launch.h"
#include "harness/run/run_store.h"

namespace elsewise {

using Packed = nlohmann::json;  // sent as MessagePack, whose strings may hold any bytes

// nlohmann finds these by their arguments' namespace.
inline void to_json(Packed& packed, const Hash& hash) { packed = bytes_of(hash); }
inline void from_json(const Packed& packed, Hash& hash) { hash = hash_from(packed.get<std::string>()); }
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Mount, source, target, writable)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Selector, kind, name, occurrence)

namespace {

template <class Value>
constexpr bool is_optional = false;
template <class Value>
constexpr bool is_optional<std::optional<Value>> = true;

/// A message is a list of values. Each kind names its fields once, for a Writer and a Reader alike.
class Writer {
 public:
  void operator()(const auto&... values) { (put(values), ...); }
  /// A number of items, each of which `fields` then carries.
  void each(const auto& items, auto fields) {
    put(items.size());
    for (const auto& item : items) fields(item);
  }
  [[nodiscard]] std::string bytes() const {
    std::string bytes;
    Packed::to_msgpack(values_, bytes);
    return bytes;
  }

 private:
  template <class Value>
  void put(const Value& value) {
    if constexpr (is_optional<Value>) {
      values_.push_back(value ? Packed(*value) : Packed());
    } else {
      values_.push_back(value);
    }
  }
  Packed values_ = Packed::array();
};

class Reader {
 public:
  explicit Reader(std::string_view bytes) : values_(Packed::from_msgpack(bytes)) {}
  void operator()(auto&... values) { ((values = next<std::remove_reference_t<decltype(values)>>()), ...); }
  void each(auto& items, auto fields) {
    items.resize(next<std::size_t>());
    for (auto& item : items) fields(item);
  }
  template <class Value>
  Value next() {
    if constexpr (is_optional<Value>) {
      if (!values_.at(read_).is_null()) return next<typename Value::value_type>();
      ++read_;
      return std::nullopt;
    } else {
      return values_.at(read_++).template get<Value>();
    }
  }

 private:
  Packed values_;
  std::size_t read_ = 0;
};

/// What a subject has beside the stored run, and its snapshots, which today's code may have changed.
void subject_fields(auto& subject, auto& field) {
  auto& setting = subject.setting;
  field(setting.launch.command, setting.launch.grade, setting.launch.seal, setting.launch.exclude,
        setting.originals, setting.left_out, setting.grader_files, subject.max_steps, subject.todays_code,
        subject.fingerprint);
  for (auto* snapshot : snapshots_of(subject.run)) field(snapshot->folders);
}

void option_fields(auto& options, auto& field) {
  field(options.sandbox, options.shortcuts, options.upstreams, options.open_hosts, options.noisy,
        options.allow_changed_tools);
}

void order_fields(auto& order, auto& field) {
  auto& spec = order.spec;
  auto& change = spec.intervention;
  field(order.other_arm, order.unsettled, spec.at, spec.seed, spec.randomness, spec.kind, spec.name,
        change.resample, change.prompt, change.prompt_edits, change.model);
  field.each(change.edits, [&](auto& edit) {
    field(edit.target, edit.action, edit.value, edit.every_call, edit.drop_effects);
  });
}

void delivery_fields(auto& delivery, auto& field) {
  auto& [rerun, spent] = delivery;
  field(rerun.run.info.id, rerun.output, rerun.findings.shared_answers, rerun.findings.dropped_thinking,
        rerun.findings.blocked, spent.calls, spent.usage.input_tokens, spent.usage.output_tokens);
}

/// The run and its ancestors, the oldest first.
std::vector<std::string> line_of(Store& store, RunInfo info) {
  std::vector<std::string> ids = {info.id};
  while (!info.parent.empty()) ids.insert(ids.begin(), (info = find_run(store, info.parent)).id);
  return ids;
}

}  // namespace

std::string pack_shipment(Store& store, const Subject& subject, const LabOptions& options,
                          std::set<Hash>& known) {
  std::vector<Hash> folders;
  for (const Snapshot* snapshot : snapshots_of(subject.run))
    folders.insert(folders.end(), snapshot->folders.begin(), snapshot->folders.end());
  // Today's settings go along and fill what a worker's own environment lacks. Credentials do not.
  Launch today = subject.setting.launch;
  note_variables(today, present_variables(), Upstreams(present_variables(), options.upstreams));
  const std::optional<Outcome>& outcome = subject.run.info.outcome;

  Writer field;
  field(pack_parcel(store, line_of(store, subject.run.info), folders, known), subject.run.info.id,
        today.variables, subject.setting.time_limit.count(),
        outcome ? std::optional(outcome->passed) : std::nullopt);
  subject_fields(subject, field);
  option_fields(options, field);
  field(outside_code_digest(subject.setting));
  return field.bytes();
}

Shipment unpack_shipment(Store& store, std::string_view bytes, std::set<Hash>& known) {
  Reader field(bytes);
  known = unpack_parcel(store, field.next<std::string>());
  Shipment shipment{.subject = {.run = load_run(store, field.next<std::string>())}};
  Subject& subject = shipment.subject;
  subject.setting.launch = subject.run.launch;
  field(subject.setting.launch.variables);
  subject.setting.time_limit = Seconds(field.next<double>());
  if (const auto passed = field.next<std::optional<bool>>()) subject.run.info.outcome = Outcome{*passed};
  subject_fields(subject, field);
  option_fields(shipment.options, field);
  if (field.next<std::string>() != outside_code_digest(subject.setting)) {
    throw refusal(
        "a worker does not have today's version of the agent's files outside the workspace",
        "Put them at the same path on every node, or move them into the workspace, which is shipped.");
  }
  return shipment;
}

std::string pack_order(Store& store, const Order& order, std::set<Hash> known) {
  Writer field;
  order_fields(order, field);
  field(order.spec.intervention.files.size());
  for (const auto& [path, content] : order.spec.intervention.files) field(path, content);
  if (!order.other_arm.empty()) field(pack_parcel(store, {order.other_arm}, {}, known));
  return field.bytes();
}

Order unpack_order(Store& store, std::string_view bytes) {
  Reader field(bytes);
  Order order;
  order_fields(order, field);
  for (auto left = field.next<std::size_t>(); left > 0; --left)
    field(order.spec.intervention.files[field.next<fs::path>()]);
  if (!order.other_arm.empty()) unpack_parcel(store, field.next<std::string>());
  return order;
}

std::string pack_delivery(Store& store, const Delivery& delivery, std::set<Hash> known) {
  Writer field;
  field(Status::done, pack_parcel(store, {delivery.rerun.run.info.id}, {}, known));
  delivery_fields(delivery, field);
  return field.bytes();
}

std::string pack_error(const Error& error) {
  Writer field;
  field(error.status(), error.what(), error.remedy());
  return field.bytes();
}

Delivery unpack_delivery(Store& store, std::string_view bytes) {
  Reader field(bytes);
  if (const auto status = field.next<Status>(); status != Status::done) {
    const auto cause = field.next<std::string>();
    throw Error(status, "on a worker, " + cause, field.next<std::string>());
  }
  unpack_parcel(store, field.next<std::string>());
  Delivery delivery;
  delivery_fields(delivery, field);
  delivery.rerun.run.info = find_run(store, delivery.rerun.run.info.id);
  return delivery;
}

}  // namespace elsewise
