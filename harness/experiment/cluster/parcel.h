// Records and objects on their way between two stores. A store file would carry all that a trial needs,
// its whole recording included; a parcel leaves out what the other side is known to have.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "snapshots/store.h"

namespace elsewise {

/// Packs these records, without their ancestors, and these objects. `known` are left out, and it gains all
/// that was packed.
std::string pack_parcel(Store& store, const std::vector<std::string>& ids, const std::vector<Hash>& objects,
                        std::set<Hash>& known);

/// Stores all that the parcel holds in one commit, and returns its objects' hashes.
std::set<Hash> unpack_parcel(Store& store, std::string_view parcel);

}  // namespace elsewise
