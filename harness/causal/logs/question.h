#pragma once

#include <map>
#include <optional>
#include <string>

#include "harness/causal/models/fitting.h"
#include "harness/causal/table/terms.h"

namespace elsewise {

enum class Method { aipw, standardize, ipw };
/// The effect on all units, or on those that were treated.
enum class Estimand { ate, att };
enum class Weighting { hajek, stabilized, horvitz_thompson };

/// A population with another mix than the log's.
struct Target {
  Terms terms;                           // what the mix is over; the covariates if empty
  std::map<std::string, double> shares;  // by the terms' values, as "low" or "low/eu"
  std::optional<Table> sample;           // in place of shares: units drawn from the population
};

/// What the user knows and no table shows, for the receipt.
struct Declared {
  std::string population;
  std::string arms;
  std::string outcome;
  std::string interference;
  std::string graph;  // the file of the graph that the design was checked against
  bool randomized = false;
  bool arose_in_run = false;  // the treatment is something that happened, such as a tool's error
};

struct Question {
  std::string treatment;  // a column, or a factor such as I(errors>0)
  std::string outcome;    // likewise
  Terms covariates;
  std::string treated;  // the treatment's value in each arm, where it is not plain
  std::string control;
  std::string cluster;
  std::string segment;  // a factor by whose values effects are also given

  Method method = Method::aipw;
  Estimand estimand = Estimand::ate;
  std::optional<Target> target;
  double level = 0.95;

  std::string logged_propensity;  // a column with each unit's chance of treatment
  Terms propensity_model;         // terms for one model, in place of the covariates
  Terms outcome_model;
  Fitting fitting;

  Weighting weighting = Weighting::hajek;
  std::optional<double> clip_propensity;  // keep propensities this far from 0 and 1
  std::optional<double> clip_weights;     // cap weights at this
  /// These two drop rows, and so change the population.
  bool overlap_only = false;   // strata and ranges of a covariate that lack an arm
  std::optional<double> trim;  // those, and rows with a propensity this near to 0 or 1

  Declared declared;
};

}  // namespace elsewise
