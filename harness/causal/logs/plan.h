#pragma once

#include "harness/causal/logs/question.h"

namespace elsewise {

/// The question, checked against the table and with what it left open filled in: the covariates take in the
/// models' terms and the columns of the segment and the target, and identifiers are marked as categories.
Question completed(const Table& table, Question question);

/// Every column that a completed question reads.
std::vector<std::string> columns_for(const Table& table, const Question& question);

}  // namespace elsewise
