// The options of `estimate` that go beyond adjusting for covariates: a graph, instruments and proxies.
#pragma once

#include "tools/cli/question_options.h"

namespace elsewise {

std::vector<Option> graph_options();
/// The question, held against --graph if there is one.
Question checked_by_graph(const Arguments& arguments, const Table& table, Question question);

Identification by_instruments();
Identification by_proxies();

}  // namespace elsewise
