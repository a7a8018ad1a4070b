// What a folder held when it was last seen, kept in memory so that capture and restore touch only what has
// changed since.
//
// A survey brings the mirror up to date with the disk without reading any file: it marks as stale what may
// differ from its entry. It looks only where the watcher points, and at the few entries that could change
// unreported. Capture and restore then read what is stale. A node that is not stale has its content in the
// store.
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "snapshots/left_out.h"
#include "snapshots/tree.h"
#include "snapshots/watcher.h"
#include "support/secrets.h"

namespace elsewise {

struct Node {
  Entry entry;
  Stamp stamp;
  Treatment treatment = Treatment::captured;
  bool stale = true;
  bool fresh = false;      // a further change might have left `stamp` as it is
  bool watched = false;    // changes are reported; for a folder, those to its entries
  bool stands_in = false;  // a restore put or found it here, empty, in place of a left-out path
  Writers writers = Writers::none;

  std::map<std::string, Node> children;
  // Summed up over all below.
  Extent extent;
  bool restless = false;  // something must be looked at in every survey
  bool untidy = false;    // a restore may have to remove something that no listing shows

  /// For a folder: whether a restore of this listing would have nothing to do.
  [[nodiscard]] bool holds(const Hash& listing) const {
    return !stale && !untidy && entry.content == listing;
  }
  /// Brings the sums up to date with the children.
  void sum_up();
  /// Whether this child is the log or journal of a database beside it, and so part of that.
  [[nodiscard]] bool is_side_file(const std::string& name) const;
};

class Mirror {
 public:
  Mirror(const fs::path& root, LeftOut left_out, const Secrets& secrets);

  /// With `limited`, refuses a folder that is too large as soon as that shows.
  void survey(bool limited);
  /// Makes the next survey take nothing for granted.
  void distrust() { trusted_ = false; }

  /// A file or link as it is now, with its content in the batch. Nothing if it has gone.
  std::optional<Entry> read(Cursor& cursor, const std::string& path, Node& node, Batch& batch);
  /// Whether any process has the file open for writing.
  bool has_writer(Cursor& cursor, const std::string& path, Node& node);

  Node& top() { return top_; }
  [[nodiscard]] const fs::path& root() const { return root_; }
  [[nodiscard]] const Secrets& secrets() const { return secrets_; }
  /// The left-out paths that the first survey found. No snapshot could bring them back.
  [[nodiscard]] const std::set<std::string>& irreplaceable() const { return irreplaceable_; }

 private:
  class Survey;
  enum class Depth { hinted, every_stamp, every_byte };

  fs::path root_;
  LeftOut left_out_;
  const Secrets& secrets_;
  Watcher watcher_;
  Node top_;
  std::set<std::string> irreplaceable_;
  bool surveyed_ = false;
  bool trusted_ = false;
  std::chrono::steady_clock::time_point next_audit_;
};

}  // namespace elsewise
