#include "support/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>

#include "support/error.h"

namespace elsewise {

Descriptor::~Descriptor() {
  if (fd_ >= 0) ::close(fd_);
}

TemporaryFolder::TemporaryFolder() {
  std::string name = fs::canonical(fs::temp_directory_path()) / "elsewise-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw system_error("make " + name);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code error;
  fs::remove_all(path_, error);
  if (!error) return;
  // Read-only folders cannot be emptied.
  for (fs::recursive_directory_iterator entry(path_, error), end; entry != end; entry.increment(error)) {
    if (!fs::is_directory(entry->symlink_status(error))) continue;
    fs::permissions(entry->path(), fs::perms::owner_all, fs::perm_options::add, error);
  }
  fs::remove_all(path_, error);
}

std::string read_all(int fd) {
  std::string bytes;
  std::array<char, 65536> buffer;
  while (const ssize_t count = ::read(fd, buffer.data(), buffer.size())) {
    if (count < 0 && errno != EINTR) throw system_error("read");
    if (count > 0) bytes.append(buffer.data(), count);
  }
  return bytes;
}

std::string read_file(const fs::path& path) {
  if (fs::is_directory(path)) throw bad_input(path.string() + " is a folder, not a file");
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw system_error("read " + path.string());
  return read_all(file.get());
}

bool write_all(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(fd, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(count);
  }
  return true;
}

void write_file(const fs::path& path, std::string_view bytes) {
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file || !write_all(file.get(), bytes)) throw system_error("write " + path.string());
}

bool is_within(const fs::path& path, const fs::path& folder) {
  const fs::path relative = path.lexically_normal().lexically_relative(folder.lexically_normal());
  return !relative.empty() && *relative.begin() != "..";
}

}  // namespace elsewise
