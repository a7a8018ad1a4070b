#include <fmt/format.h>

#include <set>
#include <unordered_map>

#include "snapshots/maintenance.h"
#include "snapshots/packing.h"
#include "snapshots/store_file.h"

namespace elsewise {
namespace {

constexpr std::size_t max_problems = 100;

class Verifier {
 public:
  explicit Verifier(Store& store) : tables_(store) {}

  Verified run() && {
    // One read transaction shows the store as it was at one moment.
    tables_->run("SAVEPOINT verifying");
    attempt([&] {
      for (std::string& problem : structural_problems(tables_)) report(std::move(problem));
    });
    attempt([&] { check_objects(); });
    attempt([&] { check_parts(); });
    attempt([&] { check_records(); });
    attempt([&] { tables_->run("RELEASE verifying"); });
    verified_.damaged_records.assign(damaged_.begin(), damaged_.end());
    return std::move(verified_);
  }

 private:
  void check_objects() {
    for (auto row = tables_->query("SELECT key, size, needs, body FROM objects ORDER BY rowid");
         row.next();) {
      ++verified_.objects;
      const std::optional<std::string> bytes = unpack_body(row.bytes(3), row.integer(1));
      bool whole = bytes && key_of(object_hash(row.bytes(2), *bytes)) == row.bytes(0);
      if (whole) {
        for (const Hash& need : unpack_needs(row.bytes(2))) whole &= is_whole(need);
      } else {
        report(fmt::format("object {:.16} does not match its hash", hash_from(row.bytes(0)).hex()));
      }
      whole_[row.text(0)] = whole;
    }
  }

  void check_parts() {
    auto row = tables_->query(
        "SELECT id, slot, hash, parts.checksum FROM parts LEFT JOIN records ON number = record");
    while (row.next()) {
      const std::string id = row.text(0);
      const bool matches = checksum(id, row.integer(1), row.bytes(2)) == row.integer(3);
      if (!matches)
        report(fmt::format("part {} of record '{}' does not match its checksum", row.integer(1), id));
      if (!id.empty() && !(matches && is_whole(hash_from(row.bytes(2))))) damaged_.insert(id);
    }
  }

  void check_records() {
    std::set<std::string> ids;
    std::multimap<std::string, std::string> children;
    for (auto row = tables_->query(fmt::format("SELECT {} FROM records", record_columns)); row.next();) {
      ++verified_.records;
      ids.insert(row.text(0));
      if (const std::optional<Record> record = unpack_record(row)) {
        if (!record->parent.empty()) children.emplace(record->parent, record->id);
      } else {
        report(fmt::format("record {} does not match its checksum", row.bytes(0)));
        damaged_.insert(row.text(0));
      }
    }
    for (const auto& [parent, child] : children) {
      if (ids.contains(parent)) continue;
      report(fmt::format("record {} needs record {}, which is missing", child, parent));
      damaged_.insert(child);
    }
    for (std::vector<std::string> left(damaged_.begin(), damaged_.end()); !left.empty();) {
      auto [child, end] = children.equal_range(left.back());
      for (left.pop_back(); child != end; ++child) {
        if (damaged_.insert(child->second).second) left.push_back(child->second);
      }
    }
  }

  bool is_whole(const Hash& hash) {
    const auto [found, is_missing] = whole_.try_emplace(std::string(key_of(hash)), false);
    if (is_missing) report(fmt::format("object {:.16} is missing", hash.hex()));
    return found->second;
  }

  void attempt(const std::function<void()>& check) {
    try {
      check();
    } catch (const Error& error) {
      if (error.status() == Status::refused) throw;  // the disk or a lock is at fault, not the store
      report(error.what());
    }
  }

  void report(std::string problem) {
    if (verified_.problems.size() < max_problems) verified_.problems.push_back(std::move(problem));
  }

  Tables tables_;
  std::unordered_map<std::string, bool> whole_;  // by key: whether an object and all it needs can be read
  std::set<std::string> damaged_;
  Verified verified_;
};

}  // namespace

Verified verify(Store& store) { return Verifier(store).run(); }

}  // namespace elsewise
