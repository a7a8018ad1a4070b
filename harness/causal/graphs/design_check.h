// Holds an estimate's design against a graph, before anything is fitted.
#pragma once

#include "harness/causal/graphs/graph_text.h"
#include "harness/causal/logs/question.h"

namespace elsewise {

struct GraphDesign {
  std::vector<std::string> conditions;  // by which the table's rows were kept
  Terms instruments;
  Terms treatment_proxies;
  Terms outcome_proxies;
};

/// Refuses a design that the graph shows to be biased, printing the path. A node without a column counts as
/// latent. Returns the question's covariates, or where it has none, those that the graph calls for.
Terms checked_covariates(Diagram diagram, const Table& table, Question question, const GraphDesign& design);

}  // namespace elsewise
