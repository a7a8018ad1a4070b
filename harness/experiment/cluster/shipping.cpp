#include "harness/experiment/cluster/shipping.h"

#include "harness/experiment/cluster/message.h"
#include "harness/experiment/cluster/parcel.h"
#include "harness/experiment/todays_code.h"
#include "harness/replay/launch.h"
#include "harness/run/run_store.h"

namespace elsewise {
namespace {

using message::Reader;
using message::Writer;

// A struct of which only a part is sent is taken apart by a structured binding, which stops compiling when
// the struct gains a field.

/// What a subject has beside the stored run, and its snapshots, which today's code may have changed.
void subject_fields(auto& subject, auto& field) {
  [[maybe_unused]] auto& [run, setting, max_steps, todays_code, changed_files, fingerprint] = subject;
  field(setting, max_steps, todays_code, fingerprint, run.info.outcome);
  for (auto* snapshot : snapshots_of(run)) field(snapshot->folders);
}

/// The budget, the stored trials and the executor are the driver's business.
void option_fields(auto& options, auto& field) {
  [[maybe_unused]] auto& [sandbox, upstreams, open_hosts, noisy, allowance, reuse_trials, shortcuts,
                          allow_changed_tools, executor] = options;
  field(sandbox, upstreams, open_hosts, noisy, shortcuts, allow_changed_tools);
}

void delivery_fields(auto& delivery, auto& field) {
  auto& [rerun, spent] = delivery;
  field(rerun.run.info.id, rerun.output, rerun.could_not_stay, rerun.findings.shared_answers,
        rerun.findings.dropped_thinking, rerun.findings.blocked, spent);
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

  Writer field;
  field(pack_parcel(store, line_of(store, subject.run.info), folders, known), subject.run.info.id);
  subject_fields(subject, field);
  option_fields(options, field);
  field(today.variables, outside_code_digest(subject.setting));
  return field.bytes();
}

Shipment unpack_shipment(Store& store, std::string_view bytes, std::set<Hash>& known) {
  Reader field(bytes);
  known = unpack_parcel(store, field.next<std::string>());
  Shipment shipment{.subject = {.run = load_run(store, field.next<std::string>())}};
  Subject& subject = shipment.subject;
  subject_fields(subject, field);
  option_fields(shipment.options, field);
  field(subject.setting.launch.variables);
  if (field.next<std::string>() != outside_code_digest(subject.setting)) {
    throw refusal(
        "a worker does not have today's version of the agent's files outside the workspace",
        "Put them at the same path on every node, or move them into the workspace, which is shipped.");
  }
  return shipment;
}

std::string pack_order(Store& store, const Order& order, std::set<Hash> known) {
  Writer field;
  field(order);
  if (!order.other_arm.empty()) field(pack_parcel(store, {order.other_arm}, {}, known));
  return field.bytes();
}

Order unpack_order(Store& store, std::string_view bytes) {
  Reader field(bytes);
  auto order = field.next<Order>();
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
  field(error.status(), std::string(error.what()), error.remedy());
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
