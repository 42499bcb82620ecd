// One run of one case: its parameters, its steps and the point where memory runs short.
#pragma once

#include <cublas_v2.h>
#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

#include "repro/support/ballast.h"

// Makes a call and reports its status. After the first failure no further step runs, as after an exception in PyTorch.
#define REPRO_STEP(trial, call, ...) (trial).step(#call, [&] { return call(__VA_ARGS__); })

namespace repro {

enum class Api { cublas, runtime, driver };
inline Api api_of(cublasStatus_t /*status*/) { return Api::cublas; }
inline Api api_of(cudaError_t /*status*/) { return Api::runtime; }

struct Step {
  const char* call;
  const char* phase;
  std::string detail;
  Api api;
  int code;
};

// Why a trial ends although no call under test has failed.
enum class Stop { no_algorithm, wrong_result, unsupported, unsafe, own_failure };

struct Params : std::map<std::string, std::string> {
  long long integer(const char* name) const { return std::strtoll(at(name).c_str(), nullptr, 10); }
  int size(const char* name) const { return static_cast<int>(integer(name)); }
  float real(const char* name) const { return std::strtof(at(name).c_str(), nullptr); }
};

// Toolkit 11.8's cuBLAS 11.11.3 gives 111103. It needs no context.
inline int cublas_version() {
  int part[3] = {};
  for (int i = 0; i < 3; ++i) cublasGetProperty(static_cast<libraryPropertyType>(i), &part[i]);
  return part[0] * 10000 + part[1] * 100 + part[2];
}

class Trial {
 public:
  Params params;
  std::string fault;  // the deliberate fault of this variant, if any
  Holder* holder = nullptr;
  size_t headroom = 0;
  const char* phase = "setup";

  virtual ~Trial() = default;
  bool ok() const { return ok_; }

  // A step whose failure does not end the pattern.
  template <class Call>
  bool observe(const char* name, Call call, const std::string& detail = "") {
    Step step{name, phase, detail, api_of(decltype(call()){}), 0};
    on_call(step);
    step.code = static_cast<int>(call());
    on_status(step);
    return step.code == 0;
  }

  template <class Call>
  void step(const char* name, Call call, const std::string& detail = "") {
    if (ok_) ok_ = observe(name, call, detail);
  }

  void stop(Stop reason, const std::string& why) {
    if (ok_) on_stop(reason, why);
    ok_ = false;
  }

  // Starts a phase of the pattern. Memory is filled on entering the one that `pressure_at` names.
  void enter(const char* name) {
    if (ok_) phase = name;
    if (!ok_ || holder == nullptr || params.at("pressure_at") != name) return;
    Reading reading{};
    step("fill", [&] { return (reading = holder->fill(headroom)).status; });
    if (ok_) on_pressure(reading);
  }

  // Ends the pattern. Only now may we wait for the device, which shows a kernel's fault, or the error behind a status.
  bool finish() {
    if (ok_) {
      phase = "finish";
      REPRO_STEP(*this, cudaDeviceSynchronize, );
    } else if (std::string(phase) != "setup") {
      phase = "diagnosis";
      observe("cudaDeviceSynchronize", cudaDeviceSynchronize);
    }
    if (holder != nullptr) holder->release();
    phase = "check";
    return ok_;
  }

  virtual void on_call(const Step& /*step*/) {}
  virtual void on_status(const Step& step) = 0;
  virtual void on_pressure(const Reading& reading) = 0;
  virtual void on_check(const char* name, size_t compared, double worst_share_of_tolerance) = 0;
  virtual void on_stop(Stop reason, const std::string& why) = 0;

 private:
  bool ok_ = true;
};

}  // namespace repro
