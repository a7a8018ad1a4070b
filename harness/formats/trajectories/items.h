// Conversations as the providers' APIs spell them, read through the dialects.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "harness/dialects/dialect.h"
#include "harness/formats/trajectories/reader.h"
#include "harness/formats/trajectories/threads.h"

namespace elsewise {

/// The dialect that one item of a conversation is written in, or null if it is no such item. A log rarely
/// says which API it was made for.
const Dialect* dialect_of_item(const Fields& item);

/// Says a list of items to a builder, one at a time.
class ItemFeed {
 public:
  ItemFeed(RunBuilder& run, const Reading& in) : run_(run), in_(in) {}

  void add(const Fields& item, const Occasion& occasion = {});
  void add_all(JsonSpan items);

 private:
  RunBuilder& run_;
  const Reading& in_;
  bool in_reply_ = false;
  bool was_piece_ = false;  // Responses spreads one reply over neighbouring items
  int count_ = 0;
};

/// The system prompt and the conversation of a request.
std::vector<Message> read_history(const Dialect& dialect, JsonSpan request);

/// Reads model calls from their HTTP bodies, remembering recent ones for requests that only refer to them.
class ExchangeReader {
 public:
  LoggedCall read(const Dialect& dialect, const ModelRequest& request, const HttpAnswer& answer);

 private:
  std::deque<EarlierCall> recent_;
  std::size_t recent_bytes_ = 0;
};

}  // namespace elsewise
