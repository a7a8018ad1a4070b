#include "harness/experiment/cluster/parcel.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "support/json.h"

namespace elsewise {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Record, id, kind, name, parent, key, created_ms, summary)

namespace {

using Parcel = nlohmann::json;  // sent as MessagePack, whose strings may hold any bytes

/// Appends an object after all that it needs. A chain of needs can be as long as a run, hence no recursion.
void pack_object(Store& store, const Hash& top, std::set<Hash>& known, Parcel& objects) {
  std::vector<std::pair<Object, std::size_t>> stack;  // each with how many of its needs are done
  const auto enter = [&](Hash hash) {
    if (known.insert(hash).second) stack.emplace_back(store.get(hash), 0);
  };
  for (enter(top); !stack.empty();) {
    auto& [object, done] = stack.back();
    if (done < object.needs.size()) {
      enter(object.needs[done++]);
      continue;
    }
    Parcel needs = Parcel::array();
    for (const Hash& need : object.needs) needs.push_back(bytes_of(need));
    objects.push_back({{"needs", std::move(needs)}, {"bytes", std::move(object.bytes)}});
    stack.pop_back();
  }
}

Hash hash_in(const Parcel& text) { return hash_from(text.get<std::string>()); }

}  // namespace

std::string pack_parcel(Store& store, const std::vector<std::string>& ids, const std::vector<Hash>& objects,
                        std::set<Hash>& known) {
  Parcel parcel;
  for (const Hash& hash : objects) pack_object(store, hash, known, parcel["objects"]);
  for (const std::string& id : ids) {
    Parcel record = store.find({.id_prefix = id}).at(0);
    for (const auto& [slot, hash] : store.parts(id)) {
      pack_object(store, hash, known, parcel["objects"]);
      record["parts"].push_back({{"slot", slot}, {"hash", bytes_of(hash)}});
    }
    parcel["records"].push_back(std::move(record));
  }
  std::string bytes;
  Parcel::to_msgpack(parcel, bytes);
  return bytes;
}

std::set<Hash> unpack_parcel(Store& store, std::string_view bytes) {
  Parcel parcel = Parcel::from_msgpack(bytes);
  std::set<Hash> hashes;
  store.transaction([&] {
    for (const Parcel& object : parcel["objects"]) {
      std::vector<Hash> needs;
      std::ranges::transform(object.at("needs"), std::back_inserter(needs), hash_in);
      hashes.insert(store.put(object.at("bytes").get_ref<const std::string&>(), needs));
    }
    for (const Parcel& record : parcel["records"]) {
      Parts parts;
      for (const Parcel& part : record.at("parts")) parts[part.at("slot")] = hash_in(part.at("hash"));
      store.save(record.get<Record>());
      store.set_parts(record.at("id").get<std::string>(), parts);
    }
  });
  return hashes;
}

}  // namespace elsewise
