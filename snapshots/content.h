// A file's bytes are cut into chunks of a fixed size under a shallow tree, so an appended line or a changed
// database page stores little more than one chunk.
#pragma once

#include <string>
#include <string_view>

#include "snapshots/tree.h"
#include "support/secrets.h"

namespace elsewise {

/// These set the entry's content and size. Its kind chooses the size of the chunks.
void put_content(Batch& batch, std::string_view bytes, Entry& entry);
/// Reads at most `entry.size` bytes, masking credentials on the way.
void put_content(Batch& batch, int fd, const Secrets& secrets, Entry& entry);

/// The bytes as they are stored, with masks.
std::string get_content(Store& store, const Entry& entry);
/// Writes a plain file's bytes with credentials put back. False, with `errno` set, if writing fails.
bool write_content(Store& store, const Entry& entry, const Secrets& secrets, int fd);

}  // namespace elsewise
