// Logs come as JSON Lines, as one document, or as one array of documents, and any of them can be far larger
// than memory. All three are read as a sequence of records, of which only the present one is held: a line,
// the document, or an element of the array. A damaged record costs that record alone.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "harness/formats/trajectories/fields.h"
#include "harness/formats/trajectories/problems.h"
#include "support/files.h"

struct gzFile_s;

namespace elsewise {

class Records {
 public:
  static constexpr std::size_t max_record_bytes = std::size_t{1} << 30;

  /// The file may be compressed with gzip.
  Records(const fs::path& path, Problems& problems);

  /// The bytes that have not been read as records: their start, to tell a file's kind by, or all of them.
  std::string_view head();
  std::string_view rest();

  /// The present record, or null at the end. It stays valid until the `peek` that follows `pop`.
  const Fields* peek();
  void pop() { present_ = {}; }

  /// Where the present record is.
  [[nodiscard]] std::string place() const;
  /// Which top-level array holds it, counting from 1; 0 for none.
  [[nodiscard]] int array() const { return in_array_ ? arrays_ : 0; }

 private:
  [[nodiscard]] std::string_view unread() const;
  bool read_more();
  void advance(std::size_t bytes);
  bool seek_value();
  std::size_t line_size();
  std::size_t value_size();
  void skip_damage();

  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  Problems& problems_;
  std::string buffer_;
  std::size_t begin_ = 0;  // of the unread bytes
  std::size_t end_ = 0;
  std::size_t line_ = 1;

  Fields present_;
  std::size_t present_line_ = 0;
  std::size_t item_ = 0;
  bool in_array_ = false;
  int arrays_ = 0;
};

}  // namespace elsewise
