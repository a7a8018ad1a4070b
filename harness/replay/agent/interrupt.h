#pragma once

namespace elsewise {

/// From now on Ctrl-C, a hang-up or a request to terminate is noted instead of ending the program, so
/// that agents are stopped and finished work is kept.
void catch_interrupts();
bool interrupted();

}  // namespace elsewise
