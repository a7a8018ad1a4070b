// What a scenario may ask of a single trial, beside its grade.
#pragma once

#include <optional>
#include <string>
#include <variant>

#include "harness/run/run.h"
#include "snapshots/store.h"

namespace elsewise {

/// Counts calls after the fork alone: those before it are the recording's.
struct ToolCalled {
  std::string tool;
  bool wanted = true;
};

struct QueryGives {
  fs::path database;
  std::string query;
  std::string expected;  // JSON: one value, one row, one column, or a list of rows
};

struct FileIs {
  fs::path path;
  bool exists = true;
  std::optional<std::string> equals;  // space at either end does not count
  std::optional<std::string> contains;
  std::optional<std::string> lacks;
};

using Check = std::variant<ToolCalled, QueryGives, FileIs>;

std::string describe(const Check& check);

/// Throws for a check that is most likely mistyped, such as one that no trial could break.
void try_on_recording(const Check& check, const Run& recording);

/// True if nothing that a trial went on to do could mend a violation.
bool stays_violated(const Check& check);

/// What the trial did instead, or nothing if the check holds.
std::optional<std::string> violation(Store& store, const Check& check, const Run& trial);

}  // namespace elsewise
