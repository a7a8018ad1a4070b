#pragma once

namespace elsewise {

/// From now on Ctrl-C, a hang-up or a request to terminate is noted instead of ending the program, so
/// that agents are stopped and finished work is kept.
void catch_interrupts();
bool signalled();

/// While it is set, work stops as it does after a signal. For a program that goes on to other work.
void set_cancelled(bool cancelled);

/// True if either has happened.
bool interrupted();

}  // namespace elsewise
