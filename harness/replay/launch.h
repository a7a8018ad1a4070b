// How an agent was started, and how it is started again.
#pragma once

#include <string>

#include "harness/replay/agent/process.h"
#include "harness/replay/upstreams.h"
#include "harness/run/run.h"

namespace elsewise {

/// Notes in `launch` the variables that may be stored: not credentials, addresses of upstreams or proxies,
/// or what belongs to one terminal.
void note_variables(Launch& launch, const Variables& present, const Upstreams& upstreams);

/// The present variables over the recorded ones. A credential that is not set now gets its mask, which is
/// enough for a client to start and for a replay.
Variables variables_for_rerun(const Launch& launch, Variables present, bool sandboxed);

/// The variables that a rerun gets with another value than the recording had, but for search paths.
std::vector<std::string> changed_variables(const Launch& launch);

/// Points an agent at the doors. In its command, {OPENAI_BASE_URL} and the like become those addresses.
void attach(ProcessSpec& agent, const Launch& launch, const Upstreams& upstreams,
            const std::string& proxy_url, const fs::path& socket);

/// Ties the launch's commands to this user and machine. A run whose seal differs came from someone else.
std::string seal_of(const Launch& launch);

/// The command as a shell would take it.
std::string command_line(const std::vector<std::string>& command);

}  // namespace elsewise
