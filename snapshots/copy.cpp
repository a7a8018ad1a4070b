#include <set>

#include "snapshots/batch.h"
#include "snapshots/maintenance.h"
#include "support/error.h"

namespace elsewise {
namespace {

constexpr std::size_t records_per_commit = 500;

Record record_with_id(Store& store, const std::string& id) {
  for (Record& record : store.find({.id_prefix = id})) {
    if (record.id == id) return std::move(record);
  }
  throw bad_input("the store " + store.path().string() + " has no record " + id);
}

class Copier {
 public:
  Copier(Store& from, Store& to) : from_(from), to_(to), batch_(to) {}

  void copy_with_ancestors(const Record& record) {
    if (!seen_records_.insert(record.id).second) return;
    std::vector<Record> line = {record};
    while (!line.back().parent.empty() && seen_records_.insert(line.back().parent).second)
      line.push_back(record_with_id(from_, line.back().parent));
    for (; !line.empty(); line.pop_back()) copy_record(line.back());
  }

  Copied finish() {
    commit();
    return copied_;
  }

 private:
  void copy_record(const Record& record) {
    Parts parts = from_.parts(record.id);
    if (has_record(to_, record.id) && to_.parts(record.id).size() >= parts.size()) {
      ++copied_.already_there;
      return;
    }
    for (const auto& [slot, hash] : parts) copy_object(hash);
    waiting_.emplace_back(record, std::move(parts));
    if (waiting_.size() == records_per_commit) commit();
  }

  /// A chain of needs can be as long as a run, so the walk keeps its own stack.
  void copy_object(const Hash& top) {
    std::vector<std::pair<Object, std::size_t>> stack;  // each with how many of its needs are done
    const auto enter = [&](Hash hash) {
      if (seen_objects_.insert(hash).second && !to_.contains(hash)) stack.emplace_back(from_.get(hash), 0);
    };
    for (enter(top); !stack.empty();) {
      auto& [object, done] = stack.back();
      if (done < object.needs.size()) {
        enter(object.needs[done++]);
        continue;
      }
      batch_.put(object.bytes, object.needs);
      ++copied_.objects;
      stack.pop_back();
    }
  }

  void commit() {
    batch_.commit();
    if (waiting_.empty()) return;
    to_.transaction([&] {
      for (const auto& [record, parts] : waiting_) {
        to_.save(record);
        to_.set_parts(record.id, parts);
      }
    });
    copied_.records += std::ssize(waiting_);
    waiting_.clear();
    seen_objects_.clear();
  }

  Store& from_;
  Store& to_;
  Batch batch_;
  std::set<std::string> seen_records_;
  std::set<Hash> seen_objects_;  // since the last commit
  std::vector<std::pair<Record, Parts>> waiting_;
  Copied copied_;
};

}  // namespace

Copied& Copied::operator+=(const Copied& more) {
  records += more.records;
  objects += more.objects;
  already_there += more.already_there;
  return *this;
}

Copied copy_records(Store& from, Store& to, const std::vector<std::string>& ids) {
  Copier copier(from, to);
  for (const std::string& id : ids) copier.copy_with_ancestors(record_with_id(from, id));
  return copier.finish();
}

Copied merge(Store& from, Store& to) {
  Copier copier(from, to);
  from.reading([&] {
    for (std::vector<Record> left = from.find({}); !left.empty(); left.pop_back())
      copier.copy_with_ancestors(left.back());
  });
  return copier.finish();
}

}  // namespace elsewise
