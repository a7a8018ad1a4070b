// Experiments on an imported run, which brings a conversation and nothing else: no agent, no workspace, no
// upstream. harness/replay/imported/ runs the trials.
#pragma once

#include <optional>
#include <string>

#include "harness/causal/receipt.h"
#include "harness/experiment/subject.h"

namespace elsewise {

/// True also of a fork of an imported run.
bool is_imported(Store& store, const Run& run);

/// Gives the run today's workspace, as `snapshot` holds it, and the commands that the user has just typed.
/// Nothing that a log or an earlier fork names is ever run.
void adopt_log(Run& run, const fs::path& workspace, const Hash& snapshot, const SubjectOptions& options,
               Secrets& secrets);

/// Refuses to send one provider's conversation to another that the user never named.
void check_log_upstream(const Subject& subject, const Intervention& intervention, Upstreams& upstreams);

/// "next_reply" or "mcp_tools" for an imported run, and "agent" for a recording.
std::string_view continuation_kind(const Subject& subject);
/// What a trial of an imported run is, in a sentence.
std::optional<std::string> continuation_note(const Subject& subject);
/// Rewrites the lines that assume a recording.
void amend_for_log(Receipt& receipt, const Subject& subject);

}  // namespace elsewise
