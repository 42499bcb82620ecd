// Ctrl-C and its kin unwind the stack, so that children are stopped and reaped before the program ends.
#pragma once

#include <chrono>

namespace suite {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;
using Deadline = std::chrono::time_point<Clock, Seconds>;

struct Interrupted {
  int signal;
};

void catch_interrupts();
void throw_if_interrupted();
void pause_for(Seconds time);

}  // namespace suite
