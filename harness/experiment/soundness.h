// When a rerun cannot stand for the agent: what the sandbox did to it must never be scored as its own doing.
#pragma once

#include "harness/experiment/lab.h"

namespace elsewise {

/// Refuses unless the null fork at this step was the recorded run.
void require_reproduced(const Subject& subject, int at, const Plan& plan, const Rehearsal& rehearsal,
                        bool allow_changed_tools);

/// Breaks a trial in which a tool tried a shut host, and says so. Refuses if that tool worked when recorded.
bool break_if_blocked(const Run& recording, const Rehearsal& rehearsal, Rerun& rerun);

/// Breaks a trial that met a read-only path or a missing network, where the recording never did.
void break_if_confined(const Run& recording, Rerun& rerun);

}  // namespace elsewise
