// What a sandbox must know of the machine around it, as it is now.
#pragma once

#include <set>
#include <vector>

#include "support/files.h"

namespace elsewise {

/// The files of the Unix sockets that are open.
std::set<fs::path> host_sockets();

std::vector<fs::path> mount_points();

}  // namespace elsewise
