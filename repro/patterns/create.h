// A handle and nothing else.
#pragma once

#include "repro/support/trial.h"

namespace repro {

// cublasCreate gives one status for many causes, so the runtime's answer goes beside it. Counting creates no context.
inline cublasHandle_t count_devices_and_create(Trial& trial) {
  int devices = 0;
  cublasHandle_t handle = nullptr;
  trial.enter("create");
  if (trial.ok()) trial.observe("cudaGetDeviceCount", [&] { return cudaGetDeviceCount(&devices); });
  REPRO_STEP(trial, cublasCreate, &handle);
  return handle;
}

}  // namespace repro
