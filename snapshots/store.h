// The store is one SQLite file with two things in it: immutable objects, addressed by their content, and
// records that name the objects worth keeping. Objects list the objects they need, so checking, merging
// and collecting work without knowing what any object means. docs/store.md specifies the format.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "snapshots/hash.h"
#include "support/files.h"

namespace elsewise {

inline constexpr std::size_t max_object_bytes = std::size_t{256} << 20;

struct Object {
  std::vector<Hash> needs;
  std::string bytes;
};

struct Record {
  std::string id;
  std::string kind;
  std::string name;    // need not be unique
  std::string parent;  // the id of a record that this one cannot be read without, or empty
  std::string key;     // lets work already done be found again, or empty
  std::int64_t created_ms = 0;
  std::string summary;  // short text for listings

  bool operator==(const Record&) const = default;
};

/// A record's objects, by slot.
using Parts = std::map<std::int64_t, Hash>;

/// Every field that is set must match.
struct RecordQuery {
  std::optional<std::string> id_prefix;
  std::optional<std::string> kind;
  std::optional<std::string> name;
  std::optional<std::string> parent;
  std::optional<std::string> key;
  std::optional<int> limit;
};

/// Thread-safe, and several processes may share one file. What a call has committed survives a kill.
class Store {
 public:
  /// `alone` is refused while the store is open elsewhere, and then keeps everyone else waiting.
  enum class Open { existing, or_create, alone };

  Store(const fs::path& path, Open mode);
  ~Store();

  [[nodiscard]] const fs::path& path() const;

  Hash put(std::string_view bytes, const std::vector<Hash>& needs = {});
  /// Throws if the object is missing or does not match its hash.
  Object get(const Hash& hash);
  bool contains(const Hash& hash);

  /// Inserts the record or replaces the one with its id, keeping that one's parts.
  void save(const Record& record);
  /// Sets these slots of a saved record and leaves the others.
  void set_parts(std::string_view id, const Parts& parts);
  Parts parts(std::string_view id);
  /// Newest first.
  std::vector<Record> find(const RecordQuery& query);

  /// Commits all that `work` writes at once, or none of it if `work` throws. May be nested.
  void transaction(const std::function<void()>& work);
  /// Lets `work`, which only reads, see the store at one moment. Many reads are quicker so. May be nested.
  void reading(const std::function<void()>& work);
  /// How many transactions have failed. While this stays the same, whatever was put is still there.
  [[nodiscard]] int rollbacks() const;

 private:
  friend class Tables;
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace elsewise
