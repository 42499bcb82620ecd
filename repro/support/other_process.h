// Holds device memory in another process, as a second rank on the same GPU does.
#pragma once

#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>

#include "repro/support/ballast.h"

namespace repro {

class OtherProcess : public Holder {
 public:
  // Construct it before the first CUDA call: a process forked later cannot use CUDA.
  OtherProcess() {
    int ends[2] = {-1, -1};
    const pid_t parent = getpid();
    if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) != 0) return;
    const bool is_holder = fork() == 0;
    socket_ = ends[is_holder ? 1 : 0];
    close(ends[is_holder ? 0 : 1]);
    if (!is_holder) return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    size_t request = 0;
    if (getppid() == parent && receive(request) && send(Holder::fill(request)) && receive(request)) {
      Holder::release();
      send(free_at_release);
    }
    _exit(0);
  }

  Reading fill(size_t headroom) override {
    Reading reading{cudaErrorUnknown, 0, 0};
    filled_ = send(headroom) && receive(reading);
    return reading;
  }

  void release() override {
    if (filled_) lost = !(send(size_t{0}) && receive(free_at_release));
    filled_ = false;
  }

  bool lost = false;  // the other process died early, and its memory came back

 private:
  template <class T>
  bool send(const T& message) const {
    return ::send(socket_, &message, sizeof message, MSG_NOSIGNAL) == static_cast<ssize_t>(sizeof message);
  }

  template <class T>
  bool receive(T& message) const {
    return recv(socket_, &message, sizeof message, 0) == static_cast<ssize_t>(sizeof message);
  }

  int socket_ = -1;
  bool filled_ = false;
};

}  // namespace repro
