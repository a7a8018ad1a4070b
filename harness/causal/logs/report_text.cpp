#include <fmt/format.h>

#include <algorithm>

#include "harness/causal/logs/report.h"
#include "harness/causal/logs/wording.h"
#include "support/text.h"

namespace elsewise {
namespace {

using Lines = std::vector<std::vector<std::string>>;

std::string comparison(const LogEstimate& result, const Scale& scale) {
  const Question& question = result.fit.study.question;
  const auto line = [&](const std::string& name, const Effect& effect) {
    return std::vector{name,
                       scale.mean(effect.means[treated_arm]),
                       scale.mean(effect.means[control_arm]),
                       scale.difference(effect.estimate) + scale.unit(),
                       scale.interval(effect.interval),
                       std::to_string(effect.rows[0] + effect.rows[1])};
  };
  Lines lines = {{"", "treated", "control", "difference", percent(question.level) + " interval", "rows"},
                 line("naive", result.naive)};
  const char* population = question.target                      ? "target mix"
                           : question.estimand == Estimand::att ? "ATT"
                                                                : "ATE";
  if (is_identified(question)) lines.push_back(line(fmt::format("adjusted ({})", population), result.effect));
  return fmt::format("Effect of {} on {}\n{}", question.treatment, question.outcome, columns(lines));
}

std::string reading(const LogEstimate& result, const Scale& scale) {
  const Effect& effect = result.effect;
  const Question& question = result.fit.study.question;
  if (!is_identified(question)) {
    return paragraph(
        "Nothing was adjusted for, so this is an association. Name the common causes with --adjust, or say "
        "--randomized.");
  }
  std::string text;
  if (result.reverses()) {
    text = fmt::format(
        "Adjusting reverses the sign: the treated look {} in the raw log, and {} among units that are "
        "alike. ",
        effect.estimate > 0 ? "lower" : "higher", effect.estimate > 0 ? "higher" : "lower");
  }
  if (!result.doubts.empty()) {
    text += fmt::format("Do not rely on this yet. {}", fmt::join(result.doubts, " "));
  } else if (effect.interval.contains(0)) {
    text += fmt::format("The log does not settle the direction: effects from {} to {}{} fit it.",
                        scale.difference(effect.interval.low), scale.difference(effect.interval.high),
                        scale.unit());
  } else {
    text += fmt::format("If {}, {} {} {}.",
                        question.covariates.empty() ? "the assignment was as stated"
                                                    : "the covariates hold every common cause",
                        question.treatment, effect.estimate > 0 ? "raises" : "lowers", question.outcome);
  }
  if (std::abs(effect.remainder) > effect.se) {
    text += fmt::format(
        " The models had more to learn, so the interval reaches {}{} further than sampling error alone "
        "would.",
        scale.difference(effect.remainder), scale.unit());
  }
  if (const std::size_t dropped = result.fit.without_overlap + result.fit.trimmed; dropped > 0) {
    text += fmt::format(" This is for the {} rows with overlap, and says nothing of the other {}.",
                        result.fit.study.size(), dropped);
  }
  return paragraph(text);
}

std::string missing(const LogEstimate& result, const Scale& scale) {
  const Missing& missing = result.missing;
  if (missing.rows() == 0) return {};

  return paragraph(fmt::format(
      "The estimate leaves out {} without an outcome or a treatment. If those may hold any outcome from {:g} "
      "to {:g}, the effect lies in {}, or {} with sampling error.",
      counted(missing.rows(), "row"), missing.range.low, missing.range.high, scale.interval(missing.bounds),
      scale.interval(missing.interval)));
}

std::string strata(const LogEstimate& result, const Scale& scale) {
  constexpr std::size_t most_shown = 12;
  if (result.strata.empty() || result.strata.size() > most_shown) return {};
  const Study& study = result.fit.study;
  const auto cell = [&](const Cell& cell) {
    return cell.rows == 0 ? "none" : fmt::format("{} of {}", scale.mean(cell.mean), cell.rows);
  };
  Lines lines = {{"", "treated", "control", "difference", "propensity", "share"}};
  for (const auto& [label, stratum, share] : result.strata) {
    lines.push_back({excerpt(label, 40), cell(stratum.cells[treated_arm]), cell(stratum.cells[control_arm]),
                     share > 0 ? scale.difference(stratum.effect()) : "",
                     fmt::format("{:.2f}", stratum.propensity()), percent(share)});
  }
  return fmt::format("Within {}\n{}", fmt::join(columns_in(study.table, study.question.covariates), "/"),
                     columns(lines));
}

std::string segments(const LogEstimate& result, const Scale& scale) {
  if (result.segments.empty()) return {};
  const Question& question = result.fit.study.question;
  Lines lines = {{"", "effect", percent(question.level) + " for all at once", "rows"}};
  for (const Segment& segment : result.segments) {
    lines.push_back({excerpt(segment.label, 40),
                     segment.effect ? scale.difference(segment.effect->estimate) : "",
                     segment.effect ? scale.interval(segment.simultaneous) : "too few in one arm",
                     std::to_string(segment.rows)});
  }
  return fmt::format("By {}\n{}", question.segment, columns(lines));
}

std::string sparkline(const ArmOverlap& arm) {
  constexpr std::array bars = {"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const std::size_t tallest = std::ranges::max(arm.histogram);
  std::string line;
  for (const std::size_t rows : arm.histogram)
    line += bars[(rows * (bars.size() - 1) + tallest - 1) / tallest];
  return line;
}

std::string overlap(const LogEstimate& result) {
  const Fit& fit = result.fit;
  const Question& question = fit.study.question;
  if (question.covariates.empty() && question.logged_propensity.empty()) return {};
  Lines lines = {{"", "propensity, 0 to 1", "rows", "effective rows"}};
  for (const std::size_t arm : {treated_arm, control_arm}) {
    const ArmOverlap& own = result.overlap.arms[arm];
    lines.push_back({arm_names[arm], sparkline(own), std::to_string(result.effect.rows[arm]),
                     fmt::format("{:.0f}", own.effective_rows)});
  }
  std::string text = fmt::format("Overlap\n{}  The largest weight is {:.1f}.\n", columns(lines),
                                 result.overlap.weights.high);
  if (const std::size_t rows = fit.weights.propensities_clipped; rows > 0) {
    text += fmt::format("  Propensities were clipped {:.2g} from 0 and 1 in {}.\n",
                        *fit.weights.propensity_bound, counted(rows, "row"));
  }
  if (question.clip_weights)
    text += fmt::format("  Weights were capped at {:g} in {}.\n", *question.clip_weights,
                        counted(fit.weights.capped, "row"));
  if (question.trim)
    text += fmt::format("  Trimming at {:g} dropped {}.\n", *question.trim, counted(fit.trimmed, "row"));
  return text;
}

std::string balance(const LogEstimate& result) {
  constexpr std::size_t most_shown = 5;
  if (result.balance.empty()) return {};
  const auto worst = std::ranges::max_element(result.balance, {},
                                              [](const Balance& entry) { return std::abs(entry.after); });
  const Scale hundredths(false, 0.1);
  Lines lines = {{"", "raw", "weighted"}};
  for (const Balance& entry : result.balance) {
    if (lines.size() > most_shown && &entry != &*worst) continue;
    lines.push_back({excerpt(entry.feature, 40), hundredths.difference(entry.before),
                     hundredths.difference(entry.after)});
  }
  const bool balanced = std::abs(worst->after) <= 0.1;
  return fmt::format("Balance (treated minus control, in standard deviations)\n{}  {}\n", columns(lines),
                     balanced ? "Weighting brings every covariate within 0.1."
                              : "Weighting leaves " + worst->feature + " over 0.1 apart.");
}

std::string odds_words(std::optional<double> ratio) {
  return ratio ? fmt::format("{:.2f}", *ratio) : fmt::format("over {}", Sensitivity::strongest);
}

std::string sensitivity(const LogEstimate& result, const Scale& scale) {
  const Sensitivity& sensitivity = result.sensitivity;
  Lines lines = {{"odds ratio", "estimate within", "interval"}};
  for (const auto& [ratio, bounds, interval] : sensitivity.curve) {
    if (ratio > 1 && ratio <= 2)
      lines.push_back({fmt::format("{:g}", ratio), scale.interval(bounds), scale.interval(interval)});
  }
  std::string words = fmt::format(
      "To explain the estimate away, something unlogged would have to change the odds of treatment by a "
      "factor of {} (marginal sensitivity model); ",
      odds_words(sensitivity.estimate_reaches_zero));
  words += result.effect.interval.contains(0) ? "the interval includes zero without any."
                                              : fmt::format("at {} the interval reaches zero.",
                                                            odds_words(sensitivity.interval_reaches_zero));
  if (const auto& value = result.e_value) {
    words += fmt::format(
        " The E-value, a risk ratio with both treatment and outcome, is {:.2f}, and {:.2f} for the interval.",
        value->point, value->limit);
  }
  if (const auto& pairs = result.pairs) {
    words += fmt::format(
        " The treated unit is higher in {} of {} unequal pairs, which is significant up to a Rosenbaum's "
        "gamma, the odds ratio within a pair, of {:.2f}.",
        pairs->treated_higher, pairs->discordant, pairs->gamma_at_significance);
  }
  return "Hidden confounding\n" + columns(lines) + paragraph(words);
}

std::string responses(const LogEstimate& result) {
  if (!result.responses || !is_identified(result.fit.study.question)) return {};
  const ResponseBounds& bounds = *result.responses;
  const auto line = [](const char* name, const ResponseTypes& types) {
    return std::vector<std::string>{name, percent(types.always), percent(types.helped), percent(types.harmed),
                                    percent(types.never)};
  };
  return "Who is helped (anything between these fits the two rates, taken as exact)\n" +
         columns({{"", "always 1", "helped to 1", "harmed to 0", "never 1"},
                  line("least harm", bounds.least_harm),
                  line("most harm", bounds.most_harm)});
}

}  // namespace

std::string estimate_text(const LogEstimate& result) {
  const Scale scale(result);
  std::vector sections = {comparison(result, scale), reading(result, scale),
                          missing(result, scale),    strata(result, scale),
                          segments(result, scale),   overlap(result),
                          balance(result),           sensitivity(result, scale),
                          responses(result),         receipt_text(result.receipt)};
  std::erase(sections, "");
  return fmt::to_string(fmt::join(sections, "\n"));
}

}  // namespace elsewise
