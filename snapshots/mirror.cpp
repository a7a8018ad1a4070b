#include "snapshots/mirror.h"

#include <sys/stat.h>

#include <cerrno>

#include "snapshots/content.h"
#include "snapshots/database_file.h"
#include "support/error.h"

namespace elsewise {
namespace {

/// Whether a failure to open means only that the entry changed after the survey.
bool has_gone(int error) { return error == ENOENT || error == ELOOP || error == ENXIO || error == EBADF; }

}  // namespace

void Node::sum_up() {
  extent = {.entries = 1, .bytes = treatment == Treatment::captured && S_ISREG(stamp.mode) ? stamp.size : 0};
  // SQLite writes with ordinary calls, so a database may stay open without being read again and again.
  const bool writes_are_seen =
      writers == Writers::none || (writers == Writers::some && entry.kind == FileKind::database);
  restless = treatment == Treatment::captured && (!watched || !writes_are_seen);
  untidy = treatment == Treatment::debris || treatment == Treatment::left_out;
  for (const auto& [name, child] : children) {
    extent.entries += child.extent.entries;
    extent.bytes += child.extent.bytes;
    restless |= child.restless;
    untidy |= child.untidy;
  }
}

bool Node::is_side_file(const std::string& name) const {
  const std::string_view base = database_beside(name);
  const auto database = base.empty() ? children.end() : children.find(std::string(base));
  return database != children.end() && database->second.entry.kind == FileKind::database;
}

Mirror::Mirror(const fs::path& root, LeftOut left_out, const Secrets& secrets)
    : root_(root), left_out_(std::move(left_out)), secrets_(secrets), watcher_(root) {}

std::optional<Entry> Mirror::read(Cursor& cursor, const std::string& path, Node& node, Batch& batch) {
  const auto [folder, name] = cursor.at(path);
  Entry entry{.mode = node.stamp.mode & 0777, .mtime_ns = node.stamp.mtime_ns};
  if (S_ISLNK(node.stamp.mode)) {
    const std::optional<std::string> target = read_link(folder, name);
    if (!target) return std::nullopt;
    entry.kind = FileKind::link;
    put_content(batch, secrets_.hidden(*target), entry);
    return entry;
  }

  const Descriptor file = open_to_read(folder, name);
  if (!file && errno == EACCES) return Entry{.kind = FileKind::left_out, .mode = plain_file_mode};
  if (!file && !has_gone(errno)) throw system_error("read " + (root_ / path).string());
  const std::optional<Stamp> stamp = file ? stamp_of(file.get()) : std::nullopt;
  if (!stamp || !S_ISREG(stamp->mode)) return std::nullopt;
  node.writers = watcher_.writers_of(path, file.get(), stamp->inode);

  if (starts_like_database(read_at(file.get(), 0, database_header_bytes))) {
    std::string image = read_database_image(folder, name, file.get());
    hide_in_database(secrets_, image);
    entry.kind = FileKind::database;
    put_content(batch, image, entry);
  } else {
    entry.size = stamp->size;
    put_content(batch, file.get(), secrets_, entry);
  }
  return entry;
}

bool Mirror::has_writer(Cursor& cursor, const std::string& path, Node& node) {
  const auto [folder, name] = cursor.at(path);
  if (const Descriptor file = open_to_read(folder, name))
    node.writers = watcher_.writers_of(path, file.get(), node.stamp.inode);
  return node.writers == Writers::some;
}

}  // namespace elsewise
