#include "src/base/interrupt.h"

#include <csignal>
#include <thread>

namespace suite {
namespace {
volatile std::sig_atomic_t received = 0;
}

void catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    const auto before = std::signal(signal, [](int number) { received = number; });
    if (signal == SIGHUP && before == SIG_IGN) std::signal(signal, SIG_IGN);  // nohup
  }
}

void throw_if_interrupted() {
  if (received != 0) throw Interrupted{received};
}

void pause_for(Seconds time) {
  throw_if_interrupted();
  std::this_thread::sleep_for(time);
}

}  // namespace suite
