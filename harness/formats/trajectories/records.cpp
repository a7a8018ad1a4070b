#include "harness/formats/trajectories/records.h"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <cstring>

#include "support/error.h"

namespace elsewise {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::size_t chunk_bytes = std::size_t{1} << 18;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

}  // namespace

Records::Records(const fs::path& path, Problems& problems)
    : file_(gzopen(path.c_str(), "rbe"), gzclose), problems_(problems) {
  if (!file_) throw system_error("read it");
  if (head().starts_with("\xFF\xFE") || head().starts_with("\xFE\xFF"))
    throw bad_input("it is saved as UTF-16", "Save it as UTF-8.");
}

std::string_view Records::unread() const { return std::string_view(buffer_).substr(begin_, end_ - begin_); }

bool Records::read_more() {
  if (end_ - begin_ > max_record_bytes)
    throw bad_input(fmt::format("the record at line {} is larger than 1 GB", line_), "Split it into lines.");
  if (begin_ > 0) std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
  end_ -= std::exchange(begin_, 0);
  buffer_.resize(std::max(buffer_.size(), end_ + chunk_bytes));
  const int count = gzread(file_.get(), buffer_.data() + end_, chunk_bytes);
  int code = Z_OK;
  const char* message = gzerror(file_.get(), &code);
  if (count <= 0 && code != Z_OK) throw bad_input(fmt::format("cannot read {}", message));
  end_ += count;
  return count > 0;
}

std::string_view Records::head() {
  if (end_ == 0) read_more();
  return unread();
}

std::string_view Records::rest() {
  while (read_more()) {
  }
  return unread();
}

void Records::advance(std::size_t bytes) {
  line_ += std::ranges::count(unread().substr(0, bytes), '\n');
  begin_ += bytes;
}

/// Moves past spaces and a top-level array's punctuation. False at the end of the file.
bool Records::seek_value() {
  while (!unread().empty() || read_more()) {
    const char next = unread().front();
    if (unread().starts_with(byte_order_mark)) {
      advance(byte_order_mark.size());
    } else if (next == (in_array_ ? ']' : '[')) {
      in_array_ = !in_array_;
      arrays_ += in_array_ ? 1 : 0;
      item_ = 0;
      advance(1);
    } else if (next == ',' || static_cast<unsigned char>(next) <= ' ') {
      advance(1);
    } else {
      return true;
    }
  }
  if (std::exchange(in_array_, false))
    problems_.add(fmt::format("line {}", line_), "the file ends inside an array");
  return false;
}

std::size_t Records::line_size() {
  for (std::size_t searched = 0;;) {
    if (const std::size_t end = unread().find('\n', searched); end != npos) return end;
    searched = unread().size();
    if (!read_more()) return searched;
  }
}

/// The length of the object or array that starts here, going by its brackets. It stops where a line that
/// was cut short would run on into the next.
std::size_t Records::value_size() {
  int depth = 0;
  bool in_string = false;
  char last = 0;  // outside strings and spaces
  std::size_t at = 0;
  do {
    for (const std::string_view text = unread(); at < text.size(); ++at) {
      const char c = text[at];
      if (in_string) {
        if (c == '\n') return at;
        if (c == '\\') ++at;
        in_string = c != '"';
      } else if (static_cast<unsigned char>(c) > ' ') {
        if (c == '{' && depth > 0 && last != ',' && last != '[' && last != ':') return at;
        depth += static_cast<int>(c == '{' || c == '[') - static_cast<int>(c == '}' || c == ']');
        if (depth <= 0) return at + 1;
        in_string = c == '"';
        last = c;
      }
    }
  } while (read_more());
  return unread().size();
}

/// Moves to the next line that opens an object at its margin.
void Records::skip_damage() {
  const std::string where = place();
  std::size_t last_line = 0;
  do {
    const std::size_t size = line_size();
    if (size > 1) last_line = line_;
    advance(std::min(size + 1, unread().size()));
  } while ((!unread().empty() || read_more()) && unread().front() != '{');
  problems_.add(where, last_line > present_line_ ? fmt::format("not valid JSON, to line {}", last_line)
                                                 : "not valid JSON");
  in_array_ = false;
}

const Fields* Records::peek() {
  while (!present_.whole() && seek_value()) {
    present_line_ = line_;
    ++item_;
    if (!in_array_) {
      const std::size_t size = line_size();
      present_ = JsonSpan::parse(unread().substr(0, size));
      if (present_.whole()) {
        begin_ += size;
        break;
      }
    }
    const std::size_t size = value_size();
    if (size > 1) present_ = JsonSpan::parse(unread().substr(0, size));
    present_.whole() ? advance(size) : skip_damage();
  }
  return present_.whole() ? &present_ : nullptr;
}

std::string Records::place() const {
  return in_array_ ? fmt::format("line {}, item {}", present_line_, item_)
                   : fmt::format("line {}", present_line_);
}

}  // namespace elsewise
