// The receipt goes with every estimate, from replays or from logs, and says what it rests on.
#pragma once

#include <string>
#include <vector>

#include "support/json.h"

namespace elsewise {

/// What the user did not declare and the data cannot show is unresolved.
enum class Standing { observed, assumed, unresolved };

struct ReceiptLine {
  Standing standing = Standing::unresolved;
  std::string text = "not declared";
};

struct Receipt {
  ReceiptLine population;
  ReceiptLine arms;
  ReceiptLine outcome;
  ReceiptLine assignment;
  ReceiptLine adjustment;
  ReceiptLine overlap;
  ReceiptLine effect;
  ReceiptLine missing;
  ReceiptLine interference;
};

/// An object with one member a line, each {"status", "text"}.
Json receipt_json(const Receipt& receipt);
std::string receipt_text(const Receipt& receipt);

}  // namespace elsewise
