#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

namespace elsewise {

namespace fs = std::filesystem;

/// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_ = -1;
};

/// A new folder that only its owner can enter, removed with all in it when this goes.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

/// Reads to the end; also right for pipes and /proc.
std::string read_all(int fd);
std::string read_file(const fs::path& path);
/// False, with `errno` set, if not everything could be written.
bool write_all(int fd, std::string_view bytes);
void write_file(const fs::path& path, std::string_view bytes);

/// True if `path` is `folder` or lies under it, going by the names alone.
bool is_within(const fs::path& path, const fs::path& folder);

}  // namespace elsewise
