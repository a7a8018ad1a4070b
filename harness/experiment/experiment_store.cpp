#include "harness/experiment/experiment_store.h"

#include <nlohmann/json.hpp>

#include "harness/run/run_store.h"
#include "support/secrets.h"

namespace elsewise {
namespace {

constexpr const char* record_kind = "experiment";

}  // namespace

void save_experiment(Store& store, std::string_view type, const std::string& run_id, const std::string& title,
                     Json& answer) {
  const Secrets secrets(present_variables());
  const std::string id = new_id();
  answer["experiment"] = id;
  answer["type"] = type;
  store.transaction([&] {
    store.save({.id = id,
                .kind = record_kind,
                .parent = run_id,
                .created_ms = now_ms(),
                .summary = secrets.hidden(dump({{"type", type}, {"title", title}}))});
    store.set_parts(id, {{0, store.put(secrets.hidden(dump(answer)))}});
  });
}

Json list_experiments(Store& store) {
  Json list = Json::array();
  for (const Record& record : store.find({.kind = record_kind})) {
    list.push_back({{"experiment", record.id}, {"run", record.parent}, {"created_ms", record.created_ms}});
    list.back().update(Json::parse(record.summary));
  }
  return list;
}

Json load_experiment(Store& store, std::string_view id_prefix) {
  const auto records = store.find({.id_prefix = std::string(id_prefix), .kind = record_kind, .limit = 1});
  if (records.empty()) return nullptr;
  return Json::parse(store.get(store.parts(records.front().id).at(0)).bytes);
}

}  // namespace elsewise
