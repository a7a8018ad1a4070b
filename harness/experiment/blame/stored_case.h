#pragma once

#include <functional>
#include <map>
#include <variant>

#include "harness/experiment/blame/case.h"
#include "harness/experiment/blame/likeness.h"
#include "harness/experiment/lab.h"

namespace elsewise::blame {

/// An answer that the user thinks a step should have given.
struct Guess {
  std::string step;  // "tool:NAME" with no "#N" stands for every call of the tool
  std::string text;
};

/// A step of a stored run.
struct Origin {
  std::string run;
  int step = 0;
};

/// A run in the store, rerun by the lab.
class StoredCase : public Case {
 public:
  StoredCase(Lab& lab, const Subject& subject, const std::vector<Guess>& guesses, int jobs,
             std::function<void()> on_trial = {});

  [[nodiscard]] const std::vector<RecordedStep>& steps() const override { return steps_; }
  [[nodiscard]] std::vector<std::vector<Pin>> guesses() const override { return guessed_; }
  std::vector<std::vector<Pin>> candidates() override;
  std::vector<Result> rerun(std::span<const Attempt> attempts) override;

  [[nodiscard]] Lab& lab() const { return lab_; }
  [[nodiscard]] const Subject& subject() const { return subject_; }
  [[nodiscard]] const Step& recorded(int step) const { return *numbered_.at(step - 1); }
  /// Where an answer was seen, or nothing for a guess.
  [[nodiscard]] std::optional<Origin> origin(Answer answer) const;
  /// The step as it is with this pin.
  [[nodiscard]] Step pinned(const Pin& pin) const;
  [[nodiscard]] Edit edit_for(const Pin& pin) const;
  /// Why the first broken trial broke.
  [[nodiscard]] const std::string& problem() const { return problem_; }
  /// What the grader printed for the first trial that failed.
  [[nodiscard]] const std::string& complaint() const { return complaint_; }

 private:
  Answer remember(std::variant<Origin, std::string> source);
  void add_guesses(const std::vector<Guess>& guesses);
  std::vector<Pin> results_in(const Run& passing);
  [[nodiscard]] TrialSpec spec_for(const Attempt& attempt) const;
  Result read(const Run& trial, int keep);

  Lab& lab_;
  const Subject& subject_;
  int jobs_;
  std::function<void()> on_trial_;
  StepHasher hasher_;
  std::vector<const Step*> numbered_;
  std::vector<RecordedStep> steps_;
  std::map<std::string, int> addresses_;  // step numbers by selector
  std::vector<std::variant<Origin, std::string>> answers_;
  std::vector<std::vector<Pin>> guessed_;
  std::string problem_;
  std::string complaint_;
};

}  // namespace elsewise::blame
