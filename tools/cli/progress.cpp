#include "tools/cli/progress.h"

#include <fmt/format.h>
#include <unistd.h>

#include "support/files.h"
#include "support/text.h"

namespace elsewise {
namespace {

constexpr std::size_t bar_width = 20;
constexpr const char* erase_line = "\r\x1b[K";

}  // namespace

Progress::Progress() : visible_(::isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (visible_) write_all(STDERR_FILENO, erase_line);
}

void Progress::show(std::size_t done, std::optional<std::size_t> total, const std::string& note) const {
  if (!visible_) return;
  std::string bar;
  for (std::size_t i = 0; i < bar_width; ++i)
    bar += (total ? i * *total < done * bar_width : i == done % bar_width) ? "█" : "░";
  const std::string count = total ? fmt::format("{}/{}", done, *total) : std::to_string(done);
  write_all(STDERR_FILENO, fmt::format("{}{} {} {}", erase_line, bar, count, printable(excerpt(note, 48))));
}

}  // namespace elsewise
