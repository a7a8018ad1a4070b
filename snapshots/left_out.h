// Which paths a snapshot does not hold.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "snapshots/disk.h"

namespace elsewise {

enum class Treatment {
  captured,
  left_out,  // noted in the snapshot, without its content
  debris,    // not noted, and cleared away by a restore: compiled Python, sockets, pipes and devices
  ignored,   // neither noted nor touched: the store's side files
};

/// What a name alone decides.
Treatment treatment_by_name(std::string_view name);

class LeftOut {
 public:
  LeftOut(const fs::path& root, const fs::path& store, const std::vector<fs::path>& exclude);

  /// `path` is relative to the root and ends in `name`, which is in `folder`.
  [[nodiscard]] Treatment treatment_of(const std::string& path, int folder, const std::string& name,
                                       const Stamp& stamp) const;

 private:
  std::set<std::string> excluded_;
  std::string store_;
};

}  // namespace elsewise
