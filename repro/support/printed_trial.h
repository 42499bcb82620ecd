// A trial that prints what happens.
#pragma once

#include <fstream>
#include <set>

#include "repro/support/cublas_status.h"
#include "repro/support/trial.h"

namespace repro {

class PrintedTrial : public Trial {
 public:
  int exit_status() const { return ok() ? 0 : skipped_ ? 77 : 1; }

  static void print_libraries() {
    const int version = cublas_version();
    std::printf("cuBLAS %d.%d.%d\n", version / 10000, version / 100 % 100, version % 100);
    std::ifstream maps("/proc/self/maps");
    std::set<std::string> seen;
    for (std::string line; std::getline(maps, line);) {
      if (line.find("/libcublas") == std::string::npos) continue;
      if (seen.insert(line.erase(0, line.find('/'))).second) std::printf("loaded %s\n", line.c_str());
    }
  }

  // The call is printed before it is made, so that a crash or a hang names it.
  void on_call(const Step& step) override {
    std::printf("%-9s %s(%s) -> ", step.phase, step.call, step.detail.c_str());
    std::fflush(stdout);
  }
  void on_status(const Step& step) override {
    const bool cublas = step.api == Api::cublas;
    std::puts(cublas ? cublas_status_name(step.code).c_str() : cudaGetErrorName(static_cast<cudaError_t>(step.code)));
  }
  void on_pressure(const Reading& reading) override {
    std::printf("%zu MiB can be allocated; %zu MiB are reported free\n", reading.allocatable / kMiB,
                reading.reported_free / kMiB);
  }
  void on_check(const char* name, size_t compared, double worst) override {
    std::printf("%s: %zu values checked, the worst at %.3g of its tolerance\n", name, compared, worst);
  }
  void on_stop(Stop reason, const std::string& why) override {
    skipped_ = reason != Stop::wrong_result && reason != Stop::no_algorithm;
    std::printf("%s: %s\n", skipped_ ? "skipped" : "failed", why.c_str());
  }

 private:
  bool skipped_ = false;
};

}  // namespace repro
